/* Skips: in allocate_unassigned, weighing and asking every node for each copy.
 * Safe because: the nodes stand in a tournament tree, ranked by weight and then by the rule's tie-breaks, and each one
 * is asked that could beat the best so far. Those that the index's filters refuse would say NO, and are left out.
 * Each zone has a tree of its own, as awareness refuses all of its nodes or none, and they tend to be the lightest.
 * For an index that is on few nodes, all are ranked as if they held none of it, which is the best that they can be.
 * Invalidated by: another mean, other filters or a plug-in's weight, which rank all nodes anew. So does another index
 * or a lower shard number, unless it is on few nodes. A placement ranks its own node anew.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/fast/rank_tree.h"
#include "models/elasticsearch/fast/zones.h"

typedef struct {
    NodeId node;
    uint32_t turn; /* in hash order */
} Entrant;

/* The nodes of one zone that pass the filters; or all that do, if they are not parted. */
typedef struct {
    Entrant *entrants; /* in hash order */
    uint32_t count;
    /* By the best that any node could say. For a YES, a node without a free slot comes after its equals. */
    RankTree trees[THROTTLE + 1];
} Bracket;

typedef struct {
    const RoutingAllocation *allocation;
    WeightFunction function;   /* that the ranks are for */
    bool is_sparse;            /* its index is on few nodes, and has no part in the ranks */
    uint32_t number;           /* of the shard that they are for */
    uint32_t *above_primaries; /* by node: one more than the highest shard number among its primaries, or 0 */
    const bool *admits;        /* as filter_index_nodes gave it for the entrants */
    const uint32_t *zone_of;   /* by node; NULL if they are not parted */
    Bracket brackets[MOST_ZONES];
    uint32_t bracket_count, entrant_count;
    uint32_t *leaf_of; /* by node */
    bool ranks_hold[THROTTLE + 1];
    ShardRouting slot_seeker; /* a copy that needs the kind of slot that the ranks are for */
    /* Room for the brackets, and for a search. */
    Entrant *entrants, *put_off;
    uint64_t *slots;
} NodeTournament;

/* Until it is cleared, the model may change only by placements that node_tournament_note is told of. */
NodeTournament node_tournament_start(const RoutingAllocation *allocation);
void node_tournament_clear(NodeTournament *tournament);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeTournament, node_tournament_clear)

/* Among the lightest nodes that do not say NO, a YES comes before a THROTTLE. The decision is NO if there is none. */
NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy);
/* The copy that was last asked about has been put on the node, if only in the model. */
void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node);
