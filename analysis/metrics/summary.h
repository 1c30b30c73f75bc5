/* A run's figures as one JSON object. */
#pragma once

#include "analysis/metrics/metric_value.h"
#include "models/record/record.h"

json_t *summary_new(const Record *record);
json_t *summary_without_nodes(const Record *record);
/* The text of summary.json. The caller frees it. */
char *summary_text(const Record *record);
/* Of a run that could not start: `error` says why, and every figure is null. */
json_t *summary_of_unstarted(const char *name, const char *system, uint64_t seed, const char *why);
/* The number that a key of an `expect` line has in a summary; NAN if that is null or no number. */
double summary_figure(const json_t *summary, const char *key);
