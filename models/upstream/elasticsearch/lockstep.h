/* Compares what the native model and upstream have decided. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/extension.h"

typedef struct {
    const char *version;
    const json_t *request, *answer;
} Exchange;

/* Whether the routing table is the answer's. The error lists the copies that differ, and then the request. */
bool lockstep_compare(const Allocator *allocator, const AllocationRequest *asked, Exchange exchange, GError **error);
