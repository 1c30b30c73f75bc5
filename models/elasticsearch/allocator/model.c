#include "models/elasticsearch/allocator/model.h"

#include <string.h>

#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/info/forecast.h"
#include "models/elasticsearch/routing/observers.h"

typedef struct {
    RoutingId copy;
    NodeId from, to; /* `from` is ID_NONE for an unassigned copy */
} SimulatedMove;

static void count_nodes(const RoutingAllocation *allocation, BalancerModel *model)
{
    model->total_copies = 0;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        model->copies[node] =
            routing_node_at(allocation, node)->copies - routing_node_at(allocation, node)->remote_copies;
        model->primaries[node] =
            routing_node_at(allocation, node)->primaries - routing_node_at(allocation, node)->remote_primaries;
        model->total_copies += model->copies[node];
    }
}

BalancerModel *model_new(const RoutingAllocation *allocation)
{
    uint32_t room = allocation->node_room;
    BalancerModel *model = g_new(BalancerModel, 1);
    *model = (BalancerModel){ .node_room = room,
                              .copies = g_new0(int32_t, room),
                              .primaries = g_new0(int32_t, room),
                              .counted = index_counts_new(room),
                              .simulated_moves = g_array_new(FALSE, FALSE, sizeof(SimulatedMove)),
                              .simulated_nodes = ids_new(),
                              .order = g_new(NodeId, room),
                              .weights = g_new(float, room) };
    count_nodes(allocation, model);
    return model;
}

void model_free(BalancerModel *model)
{
    void *arrays[] = { model->copies, model->primaries, model->counted.copies, model->loads,
                       model->bytes,  model->sizes,     model->order,          model->weights };
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    g_array_unref(model->simulated_moves);
    g_array_unref(model->simulated_nodes);
    g_free(model);
}

/* A replica of unknown size does not take its primary's here. 0 if there is no forecast either. */
static inline double weighed_bytes(const ShardSizes *sizes, bool primary, double forecast)
{
    return MAX(primary ? sizes->primary_bytes : sizes->replica_bytes, forecast);
}

static inline void add_copy_sizes(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int sign)
{
    BalancerModel *model = allocation->model;
    const IndexSizes *index = &model->sizes[copy->index];
    model->loads[node] += sign * index->write_load;
    model->bytes[node] +=
        sign * weighed_bytes(cluster_info_sizes(allocation, copy->shard), copy->primary, index->size_forecast);
}

void model_add_shard_sizes(RoutingAllocation *allocation, ShardId shard, int sign)
{
    EACH_ROUTING (allocation, shard, copy)
        if (copy->state == STARTED || copy->state == INITIALIZING)
            add_copy_sizes(allocation, copy, copy->node, sign);
}

IndexSizes model_index_sizes(const RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    IndexSizes sizes = { .write_load = forecast_write_load(allocation, index), .size_forecast = index->size_forecast };
    double sized = 0;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        const ShardSizes *seen = cluster_info_sizes(allocation, shard);
        double replica_bytes = weighed_bytes(seen, false, index->size_forecast);
        double primary_bytes = weighed_bytes(seen, true, index->size_forecast);
        sizes.largest_bytes = MAX(sizes.largest_bytes, MAX(replica_bytes, primary_bytes));
        sizes.total_bytes += replica_bytes * (index->copies - 1) + primary_bytes;
        sized += (replica_bytes > 0 || seen->replica_is_empty) * (index->copies - 1) +
                 (primary_bytes > 0 || seen->primary_is_empty);
    }
    double copies = (double)index->shards * index->copies;
    if (sized != copies && sized > 0)
        sizes.total_bytes = floor(sizes.total_bytes / sized) * copies;
    sizes.total_load = sizes.write_load * index->shards * index->copies;
    return sizes;
}

void model_add_sizes(RoutingAllocation *allocation)
{
    if (!allocation->profile->weighs_load_and_bytes || allocation->nodes->len == 0)
        return;
    BalancerModel *model = allocation->model;
    model->loads = g_new0(double, allocation->node_room);
    model->bytes = g_new0(double, allocation->node_room);
    model->sizes = g_new0(IndexSizes, allocation->indices->len + 1);
    model->total_load = model->total_bytes = 0;
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        DataId id = ids_at(allocation->index_order, i);
        const IndexMetadata *index = index_at(allocation, id);
        model->sizes[id] = model_index_sizes(allocation, id);
        model->total_load += model->sizes[id].total_load;
        model->total_bytes += model->sizes[id].total_bytes;
        for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
            model_add_shard_sizes(allocation, shard, 1);
    }
    model->mean_load = model->total_load / allocation->nodes->len;
    model->mean_bytes = model->total_bytes / allocation->nodes->len;
}

void model_drop_sizes(RoutingAllocation *allocation)
{
    g_clear_pointer(&allocation->model->loads, g_free);
    g_clear_pointer(&allocation->model->bytes, g_free);
    g_clear_pointer(&allocation->model->sizes, g_free);
}

void model_build(RoutingAllocation *allocation)
{
    count_nodes(allocation, allocation->model);
    model_drop_sizes(allocation);
    model_add_sizes(allocation);
}

void model_count(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int sign,
                 G_GNUC_UNUSED bool simulated)
{
    BalancerModel *model = allocation->model;
    if (copy->remote_pool)
        return;
    model->total_copies += sign;
    model->copies[node] += sign;
    model->primaries[node] += copy->primary ? sign : 0;
    if (model->bytes)
        add_copy_sizes(allocation, copy, node, sign);
}

static void shift(RoutingAllocation *allocation, SimulatedMove move, int sign)
{
    const ShardRouting *copy = routing_at(allocation, move.copy);
    if (move.from != ID_NONE)
        NOTIFY(copy_counted, allocation, copy, move.from, -sign, true);
    NOTIFY(copy_counted, allocation, copy, move.to, sign, true);
    g_array_index(allocation->model->simulated_nodes, NodeId, move.copy) = sign > 0 ? move.to : ID_NONE;
}

void model_simulate_move(RoutingAllocation *allocation, const ShardRouting *copy, NodeId node)
{
    SimulatedMove move = { routing_id(allocation, copy), copy->node, node };
    while (allocation->model->simulated_nodes->len <= move.copy)
        ids_add(allocation->model->simulated_nodes, ID_NONE);
    g_array_append_val(allocation->model->simulated_moves, move);
    shift(allocation, move, 1);
}

void model_end_simulated_moves(RoutingAllocation *allocation)
{
    GArray *moves = allocation->model->simulated_moves;
    for (uint32_t i = 0; i < moves->len; i++)
        shift(allocation, g_array_index(moves, SimulatedMove, i), -1);
    g_array_set_size(moves, 0);
}

IndexCounts index_counts_new(uint32_t node_room)
{
    int32_t *block = g_new(int32_t, 3 * (size_t)node_room + 1);
    return (IndexCounts){ block, block + node_room, block + 2 * (size_t)node_room };
}

void index_counts_fill(const RoutingAllocation *allocation, DataId id, IndexCounts counts)
{
    memset(counts.copies, 0, 3 * sizeof(int32_t) * allocation->node_room);
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        EACH_ROUTING (allocation, shard, copy) {
            NodeId node = copy->state == STARTED || copy->state == INITIALIZING ? copy->node : ID_NONE;
            if (node != ID_NONE)
                counts.routed[node]++;
            if (model_simulated_node(allocation, copy) != ID_NONE)
                node = model_simulated_node(allocation, copy);
            if (node != ID_NONE) {
                counts.copies[node]++;
                counts.primaries[node] += copy->primary;
            }
        }
    }
}

const IndexCounts *model_count_index(const RoutingAllocation *allocation, DataId index)
{
    index_counts_fill(allocation, index, allocation->model->counted);
    return &allocation->model->counted;
}

NodeId model_primary_node(const RoutingAllocation *allocation, DataId index, uint32_t number)
{
    const ShardRouting *primary = primary_of(allocation, index_at(allocation, index)->first_shard + number);
    NodeId node = primary->state == RELOCATING ? routing_at(allocation, primary->partner)->node : primary->node;
    return node == ID_NONE ? model_simulated_node(allocation, primary) : node;
}

void model_find_highest_primaries(const RoutingAllocation *allocation, DataId index, uint32_t *above_primaries)
{
    memset(above_primaries, 0, allocation->routing_nodes->len * sizeof *above_primaries);
    for (uint32_t number = 0, shards = index_at(allocation, index)->shards; number < shards; number++) {
        NodeId node = model_primary_node(allocation, index, number);
        if (node != ID_NONE)
            above_primaries[node] = number + 1;
    }
}
