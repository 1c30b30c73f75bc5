/* The routing table at time 0. */
#pragma once

#include "models/elasticsearch/master/allocator.h"

/* Indices with a placement are put there. The others are then created one after another, with recoveries that take no
 * time, shuffled if the start is aged, and rebalanced until the allocation is content. */
void warm_up(Allocator *allocator);
