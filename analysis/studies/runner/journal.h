/* The runs that a study has done so far, in a hidden file of its folder, so that it can resume after being killed.
 *
 * The file is named by the experiment's fingerprint: no other study reads it.
 */
#pragma once

#include "analysis/studies/experiment.h"

#include <stdio.h>

/* It lasts as long as the experiment. */
typedef struct {
    const char *path;
    FILE *file;
    size_t resumed; /* the runs that it held */
} Journal;

/* Creates the folder, and gives the study the runs that the journal holds. Torn lines are passed over. */
bool journal_open(const char *folder, Experiment *experiment, Journal *journal, GError **error);
bool journal_add(Journal *journal, size_t run, const char *json, GError **error);
