/* Skips: weighing, sorting and asking the nodes for each copy that must move, to find the first that will take it.
 * Safe because: that is the lightest of those that will, and sort_history.h breaks the tie. The nodes' weights are kept
 * as if they held none of the index, and its holders are weighed for each copy.
 * Invalidated by: other filters or another mean of the index, which weigh all anew; and a move, for its two nodes.
 */
#pragma once

#include "models/elasticsearch/fast/sort_history.h"
#include "models/elasticsearch/fast/zones.h"

typedef struct Takers {
    SortHistory *history;
    bool are_listed;
    const bool *admits; /* as filter_index_nodes gave it for them */
    float index_mean;
    /* The nodes that pass the filters, in the model's order. */
    uint32_t count;
    NodeId *nodes;
    uint32_t *keys;             /* see weight_as_key */
    uint32_t *traits;           /* bits: the zone, and more */
    uint32_t *positions;        /* by node: among those, or ID_NONE */
    NodeId *tied;               /* room for a search */
    NodeId in_zone[MOST_ZONES]; /* one of those nodes, or ID_NONE */
} Takers;

Takers *takers_new(uint32_t node_room);
void takers_free(Takers *takers);

/* See sort_history_start. Until the next start, the model may change only by moves that takers_find has chosen. */
void takers_start(Takers *takers, const RoutingAllocation *allocation);
/* A DecideMove, for a copy whose index is the last in the history. */
NodeId takers_find(RoutingAllocation *allocation, const ShardRouting *copy);
/* The copy has begun to move. */
void takers_note_move(Takers *takers, const RoutingAllocation *allocation, const ShardRouting *copy);
