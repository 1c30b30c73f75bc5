/* What the verdict says of a run under PD. Both are PolicyType's. */
#pragma once

#include "models/pd/pd.h"

bool findings_is_stuck(void *policy, GString *why);
/* Heat that the schedulers cannot spread, or that keeps them from balancing. */
void findings_conclude(void *policy);
