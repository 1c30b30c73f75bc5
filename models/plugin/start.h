/* A whole policy starts from the same placement as the policy that it is compared with. */
#pragma once

#include "models/cluster/cluster.h"

/* The cluster has a plug-in attached, and no copies yet. */
void start_like_stock(Cluster *cluster);
