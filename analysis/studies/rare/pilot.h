/* Learns the perils' scales from pilot runs, which no estimate counts. Each round finds the perils that are one fault
 * further from a whole cluster, and moves the scales towards those of the runs that lost data. */
#pragma once

#include "analysis/studies/runner/forced_run.h"

/* `summaries` are of one round, run with the scales that `perils` have. False if another round is worth its cost. If it
 * `is_late` and no run lost data, every peril is made to strike in about half of the runs that meet it. */
bool pilot_learn(Peril *perils, size_t count, size_t fault_count, const json_t *summaries, bool is_late);
