/* Comparison of runs. Each function describes the first difference, or returns NULL. The caller frees the text. */
#pragma once

#include "models/cluster/record.h"

/* What a run has even without history: totals, watermarks, tallies, findings, refusals and the nodes at the end. */
char *totals_difference(const Record *a, const Record *b);
/* That, and the moves, marks, placement and samples. The scenarios' names and texts may differ. */
char *record_difference(const Record *a, const Record *b);
