#include "cli/study.h"

static bool sweep(const Command *command, char **argv, Status *status, GError **error)
{
    GOptionEntry vary = { .long_name = "vary",
                          .description = "Try each value, or each of LOW..HIGH[:STEP]; repeatable",
                          .arg_description = "KEY=V1,V2,..." };
    return study_command_run(command, STUDY_SWEEP, vary, argv, status, error);
}

const Command sweep_command = {
    .name = "sweep",
    .operand = "SCENARIO",
    .summary = "Compare settings: run every mix of values on several seeds.",
    .run = sweep,
};
