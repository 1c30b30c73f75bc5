/* A routing table in upstream's form, in which a relocation is one row. */
#pragma once

#include <jansson.h>

#include "models/elasticsearch/routing/allocator.h"

typedef struct {
    ShardId shard;
    RoutingId entry; /* ID_NONE if upstream made the copy anew */
    NodeId node, target;
    RoutingState state;
    UnassignedReason reason;
    uint32_t failures;
    bool primary, delayed;
    const char *why; /* it must leave its node; borrowed from the answer, or NULL */
} UpstreamRow;

/* Upstream's words, by RoutingState. */
extern const char *const state_names[];

/* A shard's rows follow each other. */
GArray *rows_of_answer(const Allocator *allocator, const json_t *answer);
GArray *rows_of_table(const Allocator *allocator);
