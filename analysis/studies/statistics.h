/* Estimates from a point's seeds, with 95% intervals. */
#pragma once

#include "analysis/studies/study.h"

/* By Student's t. NANs are left out. */
Spread statistics_spread(const double *figures, size_t count);

/* Clopper and Pearson's exact interval, which says something even of 0 in `count`. */
Estimate statistics_share(size_t hits, size_t count);

/* The nearest rank, between two order statistics that assume no distribution. `sorted` rises and may end in INFINITY.
 */
Estimate statistics_quantile(const double *sorted, size_t count, double share);

/* Whether the mean of paired differences is not 0, with the 5% chance of a false yes split among `tests` tests. */
bool statistics_differ(const double *differences, size_t count, double tests);

/* The same for the rows `low` and `high` of a table with a column for each seed, with the noise judged from all its
 * rows: a few seeds then suffice. The pair's own noise counts instead if it is larger. */
bool statistics_rows_differ(const double *table, size_t rows, size_t count, size_t low, size_t high, double tests);
