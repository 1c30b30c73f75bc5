/* Estimates from a point's seeds, with 95% intervals. */
#pragma once

#include "analysis/studies/study.h"

#define STATISTICS_EACH_TAIL 0.025

/* By Student's t, with the interval cut to what a figure can be: `least` to `most`. `figures` has no NAN. */
Spread statistics_spread(const double *figures, size_t count, double least, double most);

/* Clopper and Pearson's exact interval, which says something even of 0 in `count`. */
Estimate statistics_share(size_t hits, size_t count);

/* One share less another, from the pairs in which only one of the two happened. Bonett and Price's adjusted interval
 * keeps a width where no pair differs. */
Estimate statistics_paired_shares(size_t only_first, size_t only_second, size_t pairs);

/* The nearest rank, between two order statistics that assume no distribution. `sorted` rises and may end in INFINITY.
 */
Estimate statistics_quantile(const double *sorted, size_t count, double share);

/* Whether the lowest and the highest row of a table differ by more than noise. It has a column for each seed, and
 * is one of `tables` that share a 5% chance of a false yes. */
bool statistics_rows_differ(const double *table, size_t rows, size_t seeds, size_t tables);

/* False if no figures at all could show a difference between so few runs. */
bool statistics_can_tell(size_t rows, size_t seeds);
