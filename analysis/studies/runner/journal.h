/* The runs that a study has done so far, in a hidden file of its folder, so that it can resume after being killed.
 *
 * The file is named by the experiment's fingerprint: no other study reads it.
 */
#pragma once

#include "analysis/studies/experiment.h"

typedef struct Journal Journal;

/* Creates the folder, and gives the study the runs that the journal holds. Torn lines are passed over. */
Journal *journal_open(const char *folder, Experiment *experiment, size_t *resumed, GError **error);
bool journal_add(Journal *journal, size_t run, const char *json, GError **error);
const char *journal_path(const Journal *journal);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)
