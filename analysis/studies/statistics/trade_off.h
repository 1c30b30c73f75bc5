/* Whether a sweep weighs the speed of copying against what clients feel. */
#pragma once

#include "analysis/studies/study.h"

/* The time that `peak_slowdown` buys: recovery_time, or finish_time if nothing is recovered. STUDY_NONE unless the
 * study is a sweep that copies, and either varies a setting of the pace or finds slowdowns that differ by a tenth. */
size_t trade_off_time_metric(const Study *study);
