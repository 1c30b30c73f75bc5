/* What sweep and plan share, which is all but their one flag. */
#pragma once

#include "analysis/studies/study.h"
#include "cli/command.h"

/* `key_flag` gives the flag's name and help. */
bool study_command_run(const Command *command, StudyKind kind, GOptionEntry key_flag, char **argv, Status *status,
                       GError **error);
