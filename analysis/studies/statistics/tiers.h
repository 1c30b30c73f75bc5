/* A study's figures for each tier, named tiers.TIER.FIGURE. Which tiers there are is known only from the runs. */
#pragma once

#include "analysis/studies/study.h"

/* Once the runs are done: adds a metric for each figure of each tier that some run has, and each run's figures. */
void tiers_add_metrics(Study *study);
