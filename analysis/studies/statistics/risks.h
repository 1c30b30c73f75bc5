/* Judges the lines on shares and tails.
 *
 * Each says that few runs miss: `loss_chance < 1%` that under 1% lose data, and `recovery_tail.p95 < 2h` that under 5%
 * take 2h or more. It holds only if the whole 95% interval of that share lies below what it allows.
 */
#pragma once

#include "analysis/studies/study.h"

bool risk_is_missed(const RiskLine *line, RunStanding standing);
/* The share of runs that may miss. It is 0 for `max`, which speaks only of the seeds that are run. */
double risk_allowed_share(const RiskLine *line);

/* Whether so few misses in so many runs establish the line. */
bool risk_is_shown(const RiskLine *line, size_t misses, size_t runs);
/* The fewest runs that would establish it if this share of them missed; INFINITY if no number would. */
double risk_seeds_needed(const RiskLine *line, double missed_share);

RiskFinding risk_judge(const RiskLine *line, const StudyRun *runs, size_t count);
/* Such as "loss_chance < 1% is unproved: ...". */
void risk_append_finding(GString *text, const RiskLine *line, const RiskFinding *finding, size_t runs);

/* Whether only lines that are unproved keep the point from serving. */
bool risk_leaves_point_open(const Study *study, const StudyPoint *point);
/* Whether a line is on the chance of loss, and so allows for some. */
bool risk_bounds_loss(const Study *study);
