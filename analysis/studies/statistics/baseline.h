/* How each point of a sweep differs from one of them, seed by seed. */
#pragma once

#include "analysis/studies/study.h"

/* Fills in the points' `differences`, if the study is a sweep of several. */
void baseline_compare(Study *study);
