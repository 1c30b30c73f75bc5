#include "api/error.h"

#include "sim/util/source_location.h"

struct ShardsimError {
    ShardsimStatus status;
    char *message;
};

void error_set(ShardsimStatus status, const char *message, ShardsimError **error)
{
    if (error)
        *error = g_memdup2(&(ShardsimError){ status, g_strdup(message) }, sizeof **error);
}

void error_hand_over(const GError *cause, ShardsimError **error)
{
    error_set(cause->domain == INPUT_ERROR ? SHARDSIM_STATUS_BAD_INPUT : SHARDSIM_STATUS_FAULT, cause->message, error);
}

ShardsimStatus shardsim_error_status(const ShardsimError *error)
{
    return error->status;
}

const char *shardsim_error_message(const ShardsimError *error)
{
    return error->message;
}

void shardsim_error_free(ShardsimError *error)
{
    if (error)
        g_free(error->message);
    g_free(error);
}
