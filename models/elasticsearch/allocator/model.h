/* The balancer's model of the nodes (ModelNode). It follows the routing table, but a throttled copy moves in the model
 * alone, until the balancer is done.
 */
#pragma once

#include "models/elasticsearch/routing/routing_allocation.h"

/* Arrays by node hold whole blocks of so many, for vector loops. */
enum { NODE_BLOCK = 16 };

typedef struct {
    double write_load, size_forecast, largest_bytes; /* of one copy */
    double total_load, total_bytes;
} IndexSizes;

struct BalancerModel {
    uint32_t node_room;
    int32_t *copies, *primaries; /* by node */
    int64_t total_copies;
    IndexCounts counted; /* the answer of model_count_index */

    /* NULL until model_add_sizes. */
    double *loads, *bytes; /* by node */
    IndexSizes *sizes;     /* by index */
    double total_load, total_bytes, mean_load, mean_bytes;

    GArray *simulated_moves; /* SimulatedMove */
    GArray *simulated_nodes; /* see model_simulated_node */
    NodeId *order;           /* see node_sorter_start */
    float *weights;
};

/* With the copies of the routing table, and without sizes. */
BalancerModel *model_new(const RoutingAllocation *allocation);
void model_free(BalancerModel *model);
/* buildModelFromAssigned: counts the copies anew, and adds their sizes. */
void model_build(RoutingAllocation *allocation);
/* In version 8, write load and bytes weigh too from now on. The cluster info must not change before they are dropped.
 */
void model_add_sizes(RoutingAllocation *allocation);
void model_drop_sizes(RoutingAllocation *allocation);
/* The two parts of that. The first takes copies of unknown size to be like the others. */
IndexSizes model_index_sizes(const RoutingAllocation *allocation, DataId index);
void model_add_shard_sizes(RoutingAllocation *allocation, ShardId shard, int sign);
/* For RoutingObserver. */
void model_count(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int sign, bool simulated);

void model_simulate_move(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node);
void model_end_simulated_moves(RoutingAllocation *allocation);

/* Where the copy has been put in the model alone, or ID_NONE. */
static inline NodeId model_simulated_node(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    const GArray *nodes = allocation->model->simulated_nodes;
    return routing_id(allocation, copy) < nodes->len ? ids_at(nodes, routing_id(allocation, copy)) : ID_NONE;
}

/* Free them with g_free(counts.copies). */
IndexCounts index_counts_new(uint32_t node_room);
void index_counts_fill(const RoutingAllocation *allocation, DataId index, IndexCounts counts);
/* For AllocatorOps.index_counts. */
const IndexCounts *model_count_index(const RoutingAllocation *allocation, DataId index);

/* ID_NONE if the primary of that shard of the index is nowhere in the model. */
NodeId model_primary_node(const RoutingAllocation *allocation, DataId index, uint32_t number);
/* Fills in, by node, one more than the highest shard number among its primaries of the index, or 0. */
void model_find_highest_primaries(const RoutingAllocation *allocation, DataId index, uint32_t *above_primaries);
