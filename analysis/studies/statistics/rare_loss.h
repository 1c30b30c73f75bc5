/* What a point's forced runs say of its chance of loss and its mean time to data loss. */
#pragma once

#include "analysis/studies/study.h"

#define RARE_YEAR_S (365 * 86400.0)

/* How many times as many runs an interval within 20% needs, as far as the sample shows, or INFINITY. */
double rare_loss_shortfall(const RareSample *sample);

/* Sets the point's `rare_ending`, `loss_chance` and `mttdl`. Its `loss_chance` must be that of its plain runs. */
void rare_loss_measure(StudyPoint *point);
bool rare_loss_is_estimated(const StudyPoint *point);
/* Judges the lines on `loss_chance` again, by the estimate if there is one. */
void rare_loss_judge(const Study *study, StudyPoint *point);
