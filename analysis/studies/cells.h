/* A point's figures in words, as the terminal's table, the finding and the report all show them. */
#pragma once

#include "analysis/studies/study.h"

/* A count may have decimals, as a mean does. NAN is "?", and INFINITY "never". */
void cell_append_amount(GString *cell, Unit unit, double amount);
/* The mean, its interval, and how many seeds count if not all do. */
void cell_append_spread(GString *cell, const Study *study, const StudyPoint *point, size_t metric);
/* Such as "2 stuck, 1 unrecovered". */
void cell_append_troubles(GString *cell, const StudyPoint *point);
