/* Carries a request out, or only loads its scenario. */
#include "api/call/call.h"
#include "api/call/gate.h"
#include "api/error.h"
#include "sim/util/each.h"
#include "sim/util/files.h"
#include "sim/util/secrets.h"

static void refuse(const ShardsimRequest *request, GError *cause, ShardsimError **error)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_extend(arguments, request->operands, NULL, NULL);
    EACH_ITEM (request->options, const GivenOption, given)
        if (given->value)
            g_ptr_array_add(arguments, given->value);
    g_ptr_array_add(arguments, NULL);
    g_autofree char *message = secrets_hide_arguments(cause->message, (char **)arguments->pdata);
    error_hand_over(&(GError){ cause->domain, cause->code, message }, error);
}

ShardsimResult *shardsim_execute(const ShardsimRequest *request, ShardsimError **error)
{
    INSIDE_GATE;
    const Command *command = request->command;
    g_autoptr(ShardsimResult) result = result_new(command->about.name);
    g_autoptr(GError) cause = NULL;
    Call call = { 0 };
    if (!call_start(&call, request, result, &cause) || !command->run(&call, &cause)) {
        if (call.is_cancelled)
            error_set(SHARDSIM_STATUS_CANCELLED, "cancelled", error);
        else
            refuse(request, cause, error);
        return NULL;
    }
    if (result->undrawn)
        call_note(&call, "%s; shardsim report draws them later", result->undrawn->message);
    result->prints_json = command_find_option(command, "json") && call_has(&call, "json");
    return g_steal_pointer(&result);
}

/* The text is kept, so that later changes are laid over what was checked. */
static ShardsimScenario *load(Call *call, GError **error)
{
    if (g_strcmp0(call->request->command->about.operand, SCENARIO_OPERAND) != 0) {
        input_error(call->name, error, "it has no scenario to load; make the request for check");
        return NULL;
    }
    OriginalRequest origin = call_origin(call);
    g_autoptr(GString) read =
        origin.source ? NULL : file_read(origin.path, TREE_MAX_FILE_BYTES, (SourceLocation){ 0 }, error);
    origin.source = origin.source ? origin.source : read;
    return origin.source ? call_load(call, &origin, NULL, error) : NULL;
}

ShardsimScenario *shardsim_scenario_load(const ShardsimRequest *request, ShardsimError **error)
{
    INSIDE_GATE;
    g_autoptr(ShardsimResult) scratch = result_new(request->command->about.name);
    g_autoptr(GError) cause = NULL;
    Call call = { 0 };
    ShardsimScenario *scenario = call_start(&call, request, scratch, &cause) ? load(&call, &cause) : NULL;
    if (!scenario)
        refuse(request, cause, error);
    return scenario;
}

void shardsim_scenario_free(ShardsimScenario *scenario)
{
    INSIDE_GATE;
    if (scenario)
        loaded_release(scenario);
}

const char *shardsim_scenario_name(const ShardsimScenario *scenario)
{
    return scenario->scenario->name;
}

const char *shardsim_scenario_yaml(ShardsimScenario *scenario)
{
    INSIDE_GATE;
    return loaded_yaml(scenario);
}
