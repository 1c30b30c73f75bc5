/* Skips: in allocate_unassigned, weighing and asking every node for each copy.
 * Safe because: the nodes stand in a tournament tree, ranked by weight and then by the rule's tie-breaks, and each one
 * is asked that could beat the best so far. Those that the index's filters refuse would say NO, and are left out.
 * For an index that is on few nodes, all are ranked as if they held none of it, which is the best that they can be.
 * Invalidated by: another mean, other filters or a plug-in's weight, which rank all nodes anew. So does another index
 * or a lower shard number, unless it is on few nodes. A placement ranks its own node anew.
 */
#pragma once

#include "models/elasticsearch/allocator/balancer.h"

typedef struct {
    uint64_t *ranks; /* slot i holds the lower of 2i and 2i + 1; the nodes' own start at `leaves` */
    bool holds;
} RankTree;

typedef struct {
    const RoutingAllocation *allocation;
    WeightFunction function;   /* that the ranks are for */
    bool is_sparse;            /* its index is on few nodes, and has no part in the ranks */
    uint32_t number;           /* of the shard that they are for */
    uint32_t *above_primaries; /* by node: one more than the highest shard number among its primaries, or 0 */
    const bool *admits;        /* as filter_index_nodes gave it for the entrants */
    NodeId *entrants;          /* the nodes that pass the filters, in hash order */
    uint32_t count;            /* of those */
    uint32_t *positions;       /* by node: among those, or ID_NONE */
    uint32_t *put_off;         /* room for a search */
    uint32_t leaves;
    /* By the best that any node could say. For a YES, a node without a free slot comes after its equals. */
    RankTree trees[THROTTLE + 1];
    ShardRouting slot_seeker; /* a copy that needs the kind of slot meant there */
} NodeTournament;

/* Until it is cleared, the model may change only by placements that node_tournament_note is told of. */
NodeTournament node_tournament_start(const RoutingAllocation *allocation);
void node_tournament_clear(NodeTournament *tournament);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeTournament, node_tournament_clear)

/* Among the lightest nodes that do not say NO, a YES comes before a THROTTLE. The decision is NO if there is none. */
NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy);
/* The copy that was last asked about has been put on the node, if only in the model. */
void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node);
