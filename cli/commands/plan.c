#include "cli/study.h"

static bool plan(const Command *command, char **argv, Status *status, GError **error)
{
    GOptionEntry least = { .long_name = "least",
                           .description = "The key to find, and the values to try",
                           .arg_description = "KEY=LOW..HIGH[:STEP]" };
    return study_command_run(command, STUDY_PLAN, least, argv, status, error);
}

const Command plan_command = {
    .name = "plan",
    .operand = "SCENARIO",
    .summary = "Find the least value at which every expect line holds.",
    .run = plan,
};
