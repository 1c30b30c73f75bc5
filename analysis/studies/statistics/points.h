/* What each point's runs come to, and how the points compare. */
#pragma once

#include "analysis/studies/study.h"

/* Fills in the points' figures and counts, and marks the Pareto front. */
void points_measure(Study *study);

/* A way for a run to go wrong, and where a point counts it. */
typedef struct {
    const char *key, *words;
    size_t offset;
} Trouble;

/* Ends with a row that has no key. */
extern const Trouble troubles[];
size_t trouble_count(const Trouble *trouble, const StudyPoint *point);
bool point_is_troubled(const StudyPoint *point);

/* The metrics that the terminal's table and the finding look at, most telling first. The caller frees the size_t's. */
GArray *points_headline_metrics(const Study *study);

/* A tuning's points from the best down, with those that fail last and the nearest misses first among them; any other
 * study's as they are. */
GPtrArray *points_in_order_shown(const Study *study);
/* Of a tuning's points that fail or were refuted: the one that is just below the answer, or that fails the fewest lines
 * if there is no answer. NULL if there is none. */
const StudyPoint *points_nearest_miss(const Study *study);
