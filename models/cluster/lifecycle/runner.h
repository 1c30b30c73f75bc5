/* Takes each data set through its steps, and has it wait between them. */
#pragma once

#include "models/cluster/lifecycle/managed.h"

/* Sets the timer for the present step, which is taken from the queue even if it is due now. */
void runner_await(Cluster *cluster, Managed *managed);
/* Whether one that waits for the cluster need wait no more. */
bool runner_may_go_on(const Cluster *cluster, const Managed *managed);
void runner_end(Cluster *cluster, Managed *managed);
