/* Gives the native model upstream's order of ties, and compares what the two have decided. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/external_allocator.h"

typedef struct {
    const char *version;
    const json_t *request, *answer;
} Exchange;

void lockstep_adopt_orders(Allocator *allocator, const json_t *answer);
/* Whether the routing table is the answer's. The error lists the copies that differ, and then the request. */
bool lockstep_compare(const Allocator *allocator, const AllocationRequest *allocation, Exchange exchange,
                      GError **error);
