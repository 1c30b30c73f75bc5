/* A request as its caller made it. Nothing in it has been checked but the names of the options. */
#pragma once

#include "api/call/command.h"

typedef struct {
    const ShardsimOption *option;
    char *value; /* NULL for a switch */
} GivenOption;

/* The name of the one that shardsim_request_set_policy gives. */
#define SET_POLICY_NAME "(policy in memory)"

typedef struct {
    char *name, *identity;
    ShardsimPlugin calls;
} OfferedPolicy;

struct ShardsimRequest {
    const Command *command;
    GPtrArray *operands;
    GArray *options; /* GivenOption, in the order given */
    bool uses_default_folder, joins_ranks;

    /* At most one of these two is set. */
    ShardsimScenario *scenario;
    GString *source;
    char *source_path;

    GArray *policies; /* OfferedPolicy, each with a name of its own */

    ShardsimNoteFunction note;
    ShardsimProgressFunction progress;
    ShardsimForkFunction fork;
    ShardsimWriteFunction write;
    void *note_context, *progress_context, *fork_context, *write_context;
};
