/* The commands and their options. The program's parser and help read the same rows. */
#pragma once

#include <glib.h>

#include "include/shardsim/shardsim.h"

#define SWITCH_OPTION(flag, text)                                                                                      \
    {                                                                                                                  \
        .name = (flag), .kind = SHARDSIM_OPTION_SWITCH, .help = (text)                                                 \
    }
#define TEXT_OPTION(flag, value, text)                                                                                 \
    {                                                                                                                  \
        (flag), SHARDSIM_OPTION_TEXT, (text), .value_name = (value)                                                    \
    }
#define LIST_OPTION(flag, value, text)                                                                                 \
    {                                                                                                                  \
        (flag), SHARDSIM_OPTION_LIST, (text), .value_name = (value)                                                    \
    }
#define OUTPUT_OPTION(value, text)                                                                                     \
    {                                                                                                                  \
        "output", SHARDSIM_OPTION_TEXT, (text), (value), 'o'                                                           \
    }
#define SET_OPTION LIST_OPTION("set", "KEY=VALUE", "Change a setting, or a path in the scenario; repeatable")

/* A command with just this operand also takes a scenario that is in memory. */
#define SCENARIO_OPERAND "SCENARIO"

typedef struct Call Call;

typedef struct {
    ShardsimCommand about; /* first, so that it leads back to the whole */
    bool operand_optional, takes_many;
    const ShardsimOption *options[3]; /* tables that each end with a row without a name */
    /* Fills in the call's result. */
    bool (*run)(Call *call, GError **error);
} Command;

extern const Command run_command, sweep_command, plan_command, audit_command, tune_command, advise_command;
extern const Command check_command, import_command, calibrate_command, report_command, explain_command;
extern const Command export_command, settings_command, schema_command, examples_command;

/* NULL past the last. */
const ShardsimOption *command_option_at(const Command *command, size_t index);
/* NULL if it has none of that name. */
const ShardsimOption *command_find_option(const Command *command, const char *name);
