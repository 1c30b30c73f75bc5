/* Charts of every node over time, which stay legible however many there are. */
#pragma once

#include "analysis/report/charts/chart.h"
#include "models/record/record.h"

void node_charts_add_disks(GPtrArray *charts, const Record *record);
void node_charts_add_copies(GPtrArray *charts, const Record *record);
/* Adds nothing if no client load was served. */
void node_charts_add_load(GPtrArray *charts, const Record *record);
