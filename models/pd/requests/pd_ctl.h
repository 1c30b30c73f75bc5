/* pd-ctl's commands as lines for a shell, and the ids that they need. The texts live in the console's arena. */
#pragma once

#include "models/cluster/procedure/console.h"

#define PD_URL_VARIABLE "PD_URL"

/* The arguments are ready for a shell. */
void pd_ctl(Instruction *instruction, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A command that must succeed. pd-ctl's exit status does not tell. */
void pd_ctl_change(Instruction *instruction, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The real id, if the scenario has it. Otherwise a shell variable, and `part` of the procedure says how to set it. */
const char *pd_ctl_store(const Console *console, NodeId node, Procedure *procedure, Part part);
const char *pd_ctl_region(const Console *console, const ManualMove *move, Procedure *procedure);
/* A user's text as one argument that is no flag. */
const char *pd_ctl_word(const Console *console, const char *text);
