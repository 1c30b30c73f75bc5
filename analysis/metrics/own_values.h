/* A plug-in's own parameters and figures, as values of the summary. */
#pragma once

#include "analysis/metrics/metric_value.h"
#include "models/record/record.h"

#define FIGURES_KEY "figures"
/* For each figure, one of `unit_names`. */
#define FIGURE_UNITS_KEY "figure_units"

MetricValue own_value_measure(const OwnValue *value);
/* In a list of OwnValue, which may be NULL. NULL if there is none. Letter case is ignored. */
const OwnValue *own_value_find(const GArray *values, const char *name);
/* Adds nothing for a record without any. */
void own_values_put(json_t *summary, const Record *record);
