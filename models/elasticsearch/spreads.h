/* An index's spread is its highest weight less its lowest. The balancer takes the widest first. */
#pragma once

#include "models/elasticsearch/allocator.h"

float spreads_measure(const Allocator *allocator, DataId index);
/* Those of all indices, beside `index_order`. */
void spreads_list(Allocator *allocator, float *spreads);
