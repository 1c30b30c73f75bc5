/* The nodes in the order in which the unassigned copies of one index prefer them: the lightest first, then the one with
 * the next higher primary of the index, wrapping around, then in hash order. That deals consecutive shards round them.
 *
 * Upstream weighs and asks every node for each copy. Here they stand in a tournament tree, and only those are asked
 * that could beat the best so far.
 */
#pragma once

#include "models/elasticsearch/allocator/weight_function.h"

typedef struct {
    const Allocator *allocator;
    WeightFunction function;   /* that the ranks are for */
    uint32_t number;           /* of the shard that they are for */
    uint32_t *above_primaries; /* by node: one more than the highest shard number among its primaries, or 0 */
    uint32_t *positions;       /* by node: in the allocator's `nodes` */
    uint64_t *ranks;           /* slot i holds the lower of 2i and 2i + 1; the nodes' own start at `leaves` */
    uint32_t leaves;
} NodeTournament;

typedef struct {
    NodeId node;
    Decision decision;
} NodeDecision;

/* Until it is cleared, the model may change only by placements that node_tournament_note is told of. */
NodeTournament node_tournament_start(const Allocator *allocator);
void node_tournament_clear(NodeTournament *tournament);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeTournament, node_tournament_clear)

/* Among the lightest nodes that do not say NO, a YES comes before a THROTTLE. The decision is NO if there is none. */
NodeDecision node_tournament_best(NodeTournament *tournament, const ShardRouting *copy);
/* The copy that was last asked about has been put on the node, if only in the model. */
void node_tournament_note(NodeTournament *tournament, const ShardRouting *copy, NodeId node);
