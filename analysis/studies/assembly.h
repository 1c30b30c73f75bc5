/* How a Study comes together. A run arrives as one line of JSON, be it from a worker, a rank, the journal or
 * results.h5. */
#pragma once

#include "analysis/studies/study.h"

/* Has the metrics, but for those of tiers. The caller fills in the names, seeds, keys and requirements, and then lays
 * it out. */
Study *study_new(StudyKind kind);

/* Makes the points and their runs, none of them done. Fails with an INPUT_ERROR past the limits on size. */
bool study_lay_out(Study *study, GError **error);
/* The same for the points that a tuning ran. Its answer is the first of the least that are confirmed. */
void study_lay_out_tuned(Study *study, const TunedPoint *points, size_t count);

/* The grid is every mix of the keys' values, with the last key changing fastest. */
double study_grid_size(const Study *study);
void study_grid_indices(const Study *study, size_t place, size_t *value_indices);
/* As a point's. */
const char *study_label(Arena *arena, const Study *study, const size_t *value_indices);

/* False, and nothing changes, if `json` is not the summary of that run. */
bool study_take_run(Study *study, size_t run, const char *json);

/* How many runs, from the first, the study needs. A plan needs fewer once a point is seen to serve. */
size_t study_runs_needed(const Study *study);

/* Once the needed runs are done: drops the others, and works out the points' figures and the finding. */
void study_conclude(Study *study);
