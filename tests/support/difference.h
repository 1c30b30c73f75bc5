/* Comparison of runs, in every column that results.h5 has but for the scenario's name, description and text.
 * Each function describes the first difference, or returns NULL. The caller frees the text. */
#pragma once

#include "models/record/record.h"

/* To the last bit. */
char *record_difference(const Record *a, const Record *b);
/* For runs whose clocks took different steps: more steps cut a stretch of time into more terms, whose sum rounds
 * differently. `except` is NULL, or a list of "TABLE.COLUMN" or "TABLE" that ends with NULL. */
char *rounded_difference(const Record *a, const Record *b, const char *const *except);
/* In what a run has even without history: no moves or placement, only findings and refusals, and the last sample. */
char *totals_difference(const Record *a, const Record *b);
