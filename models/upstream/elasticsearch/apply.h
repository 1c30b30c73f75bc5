/* Carries out what upstream has decided. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/external_allocator.h"

/* Changes the routing table, through routing.h, into the answer's. */
void apply_answer(Allocator *allocator, const AllocationRequest *allocation, const json_t *answer);
