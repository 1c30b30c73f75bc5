/* What every command that simulates shares: its options, and its folder. */
#pragma once

#include "analysis/report/report.h"
#include "api/call/call.h"

extern const ShardsimOption common_options[];

/* The call's origin, with whose code decides. */
bool common_read(Call *call, OriginalRequest *origin, GError **error);
/* So that a user's file in the way is found before the work, not after it. `name` is that of the default folder. Both
 * lists end with NULL. `output` is NULL if nothing is to be saved. */
bool common_open_folder(Call *call, const char *name, const char *const *files, const char *const *report_files,
                        Output **output, GError **error);
/* Saves the result there, unless `output` is NULL. If the call was cancelled, it fails without an error. */
bool common_save(Call *call, Output *output, GError **error);
