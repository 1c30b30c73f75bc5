/* The filling of one copy. actions.h has what a policy does with it. */
#pragma once

#include "models/cluster/mutable.h"

void transfer_flow_done(Cluster *cluster, TransferId id);
/* A node is back: ends the stages that waited for that. */
void transfers_resume(Cluster *cluster);
