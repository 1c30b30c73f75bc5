/* How far a run got, and which of its figures count when runs are compared.
 *
 * A run that loses its data has nothing left to copy, and one that is stuck stops early. Their short times are no
 * merit, so they count as times without an end.
 */
#pragma once

#include "analysis/studies/study.h"
#include "models/scenario/scenario.h"

/* From the run's summary. */
RunStanding standing_of(const json_t *summary);

/* Why a time of this name has no end, as "lost data", though a duration may have cut it short; or NULL. */
const char *standing_endless(const json_t *summary, const char *key);

/* Whether the end of a candidate's run left the figure too low to be compared. */
bool standing_is_cut_short(const json_t *summary, const char *key);

/* Whether the line, if it holds, shows that the user allows for what went wrong in the run. */
bool standing_is_allowed_by(const json_t *summary, const Expectation *line);

/* The run's figure, or NAN for a time to a goal that it did not reach. */
double standing_counted_figure(const Study *study, const StudyRun *run, size_t metric);
