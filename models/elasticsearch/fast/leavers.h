/* Skips: in move_shards, listing all copies in the order of their visits. Only those that may have to leave their nodes
 * are listed, and the list is kept from one reroute to the next.
 * Safe because: dirty_shards.c says which copies to ask again. One that a filter drives off stays so until it is dirty,
 * and all others in the list are asked in every reroute.
 * Invalidated by: for a copy's place in the list, a change to its node's copies. In OpenSearch, each reroute.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

typedef struct {
    uint64_t major, minor; /* the round and the node's turn, as in node_interleaved_shards */
    RoutingId copy;
    DataId index;
    NodeId node, sender;
    uint32_t listing;      /* of its node, that its place was worked out from; 0 if none */
    bool in_second_pass;   /* primaries and replicas may have one each */
    bool precedes_primary; /* in its node's list, as the phase began */
    bool is_filtered_out;
} Leaver;

/* Takes in the dirty copies. False if none may have to leave. */
bool leavers_find(RoutingAllocation *allocation);
/* Puts them in the order in which the rule would come to them. */
void leavers_sort(RoutingAllocation *allocation);
