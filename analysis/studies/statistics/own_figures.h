/* The figures of a study's plug-ins, as metrics. */
#pragma once

#include "analysis/studies/study.h"

/* Keeps what is needed of a run's summary: NULL if it has no such figures. */
const char *own_figures_keep(Arena *arena, const json_t *summary);
/* Adds a metric figures.NAME for each that some run has. It is null in the other runs. */
void own_figures_add_metrics(Study *study);
