/* PD's checkers and balancers before time 0, with operators that take no time. */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* Until they move no more peers, if they ever stop. Tables with a placement stay as they are. */
void settle_before_start(PdCluster *pd);
