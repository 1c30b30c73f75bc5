/* What a point's forced runs say of its chance of loss and its mean time to data loss. */
#pragma once

#include "analysis/studies/study.h"

/* Both ends of an interval are to be within this share of the estimate. */
#define RARE_GOAL 0.2

/* How many times as many runs the goal needs, as far as the sample shows; INFINITY if it shows too little. */
double rare_loss_shortfall(const RareSample *sample);

/* Sets the point's `rare_ending`, `loss_chance` and `mttdl`. Its `loss_chance` must be that of its plain runs. */
void rare_loss_measure(StudyPoint *point);
