/* A point's figures in words, as the terminal's table, the finding and the report all show them. */
#pragma once

#include "analysis/studies/study.h"

/* A count may have decimals, as a mean does. NAN is "?", and INFINITY "never". */
void cell_append_amount(GString *cell, MetricUnit unit, double amount);
/* Such as "2.5% (0.0633 to 13.2)". */
void cell_append_chance(GString *cell, Estimate chance);
/* What a null means for this metric: "no end" or "no figure". */
const char *cell_null_words(const StudyMetric *metric);
/* The mean; or, if some runs have no figure, such as "no end in 2 of 10". */
void cell_append_mean(GString *cell, const Study *study, const StudyPoint *point, size_t metric);
/* The same with its interval, and then with what the other runs come to. */
void cell_append_spread(GString *cell, const Study *study, const StudyPoint *point, size_t metric);
/* From the baseline, such as "-2m (-3m to -1m)". */
void cell_append_difference(GString *cell, const Study *study, const StudyPoint *point, size_t metric);
/* Such as "unproved, needs 368 seeds". */
void cell_append_risk(GString *cell, const Study *study, const StudyPoint *point, size_t line);
/* Such as "2 stuck, 1 unrecovered". */
void cell_append_troubles(GString *cell, const StudyPoint *point);
