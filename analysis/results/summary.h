/* A run's figures as one JSON object. */
#pragma once

#include "analysis/results/figure.h"
#include "models/cluster/record.h"

json_t *summary_new(const Record *record);
/* The text of summary.json. The caller frees it. */
char *summary_text(const Record *record);
