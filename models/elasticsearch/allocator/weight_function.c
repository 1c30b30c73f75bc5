#include "models/elasticsearch/allocator/weight_function.h"

#include "models/elasticsearch/fast/sorter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/info/forecast.h"

AllocatorBalancer *weights_new(void)
{
    AllocatorBalancer *balancer = g_new0(AllocatorBalancer, 1);
    balancer->indices = g_array_new(FALSE, TRUE, sizeof(IndexModel));
    balancer->simulated_moves = g_array_new(FALSE, FALSE, sizeof(SimulatedMove));
    balancer->epoch = 1;
    balancer->sorter = sorter_new();
    return balancer;
}

AllocatorBalancer *weights_copy(const Allocator *allocator)
{
    const AllocatorBalancer *old = allocator->balancer;
    size_t size = allocator->node_room * sizeof(int32_t);
    AllocatorBalancer *balancer = weights_new();
    balancer->copies = g_memdup2(old->copies, size);
    balancer->primaries = g_memdup2(old->primaries, size);
    sorter_make_room(balancer->sorter, allocator->node_room);
    balancer->total_copies = old->total_copies;
    balancer->epoch = old->epoch;
    g_array_append_vals(balancer->indices, old->indices->data, old->indices->len);
    return balancer;
}

void weights_drop_sizes(AllocatorBalancer *balancer)
{
    g_clear_pointer(&balancer->loads, g_free);
    g_clear_pointer(&balancer->bytes, g_free);
}

void weights_free(AllocatorBalancer *balancer)
{
    weights_drop_sizes(balancer);
    g_array_unref(balancer->indices);
    g_array_unref(balancer->simulated_moves);
    sorter_free(balancer->sorter);
    g_free(balancer->copies);
    g_free(balancer->primaries);
    g_free(balancer);
}

static int32_t *widen(int32_t *counts, uint32_t old_room, uint32_t room)
{
    counts = g_renew(int32_t, counts, room + 1);
    for (uint32_t node = old_room; node < room; node++)
        counts[node] = 0;
    return counts;
}

void weights_make_room(Allocator *allocator, uint32_t old_room)
{
    AllocatorBalancer *balancer = allocator->balancer;
    balancer->copies = widen(balancer->copies, old_room, allocator->node_room);
    balancer->primaries = widen(balancer->primaries, old_room, allocator->node_room);
    sorter_make_room(balancer->sorter, allocator->node_room);
}

void weights_add_index(Allocator *allocator)
{
    g_array_set_size(allocator->balancer->indices, allocator->indices->len);
}

void weights_reset(Allocator *allocator)
{
    allocator->balancer->epoch++;
}

/* A replica of unknown size does not take its primary's here. 0 if there is no forecast either. */
static inline double weighed_bytes(const Allocator *allocator, DataId index, ShardId shard, bool primary)
{
    const ShardRoutingTable *table = shard_table_at(allocator, shard);
    if (table->info_number != allocator->monitor.number)
        cluster_info_note_sizes((Allocator *)allocator, shard);
    return MAX(primary ? table->primary_bytes : table->replica_bytes, index_at(allocator, index)->size_forecast);
}

/* Returns the bytes of all its copies, taking those of unknown size to be like the others. */
static double add_index_sizes(Allocator *allocator, DataId id)
{
    AllocatorBalancer *balancer = allocator->balancer;
    const IndexMetadata *index = index_at(allocator, id);
    IndexModel *model = index_model(allocator, id);
    double total_bytes = 0;
    double sized = 0;
    model->write_load = forecast_write_load(allocator, index);
    model->largest_bytes = 0;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        double bytes[] = { weighed_bytes(allocator, id, shard, false), weighed_bytes(allocator, id, shard, true) };
        model->largest_bytes = MAX(model->largest_bytes, MAX(bytes[0], bytes[1]));
        total_bytes += bytes[0] * (index->copies - 1) + bytes[1];
        sized += (bytes[0] > 0) * (index->copies - 1) + (bytes[1] > 0);
        EACH_ROUTING (allocator, shard, copy) {
            if (copy->state == STARTED || copy->state == INITIALIZING) {
                balancer->loads[copy->node] += model->write_load;
                balancer->bytes[copy->node] += bytes[copy->primary];
            }
        }
    }
    double copies = (double)index->shards * index->copies;
    return sized == copies || sized == 0 ? total_bytes : floor(total_bytes / sized) * copies;
}

void weights_add_sizes(Allocator *allocator)
{
    if (!allocator->profile->weighs_load_and_bytes || allocator->nodes->len == 0)
        return;
    AllocatorBalancer *balancer = allocator->balancer;
    balancer->loads = g_new0(double, allocator->node_room);
    balancer->bytes = g_new0(double, allocator->node_room);
    double total_load = 0;
    double total_bytes = 0;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId id = ids_at(allocator->index_order, i);
        total_bytes += add_index_sizes(allocator, id);
        total_load +=
            index_model(allocator, id)->write_load * index_at(allocator, id)->shards * index_at(allocator, id)->copies;
    }
    balancer->mean_load = total_load / allocator->nodes->len;
    balancer->mean_bytes = total_bytes / allocator->nodes->len;
}

float weights_of_one_copy(const Allocator *allocator, DataId index)
{
    if (!allocator->balancer->bytes)
        return 1;
    WeightFunction function = weight_function(allocator, index, FOR_MOVING);
    const IndexModel *model = index_model(allocator, index);
    return function.shard_factor + function.index_factor + function.load_factor * (float)model->write_load +
           function.bytes_factor * (float)model->largest_bytes;
}

void weights_count(Allocator *allocator, const ShardRouting *copy, NodeId node, int sign)
{
    AllocatorBalancer *balancer = allocator->balancer;
    IndexModel *model = index_model(allocator, copy->index);
    balancer->total_copies += sign;
    balancer->copies[node] += sign;
    balancer->primaries[node] += copy->primary ? sign : 0;
    IndexCounts *counts = counts_if_kept(allocator->counts, copy->index);
    if (counts) {
        counts->copies[node] += sign;
        counts->primaries[node] += copy->primary ? sign : 0;
    }
    model->terms_epoch = 0;
    routing_node_at(allocator, node)->holdings +=
        (uint64_t)(int64_t)sign * index_at(allocator, copy->index)->fingerprint;
    if (balancer->bytes) {
        balancer->loads[node] += sign * model->write_load;
        balancer->bytes[node] += sign * weighed_bytes(allocator, copy->index, copy->shard, copy->primary);
    }
}

static void shift(Allocator *allocator, SimulatedMove simulated, int sign)
{
    ShardRouting *copy = routing_at(allocator, simulated.copy);
    if (simulated.from != ID_NONE)
        weights_count(allocator, copy, simulated.from, -sign);
    weights_count(allocator, copy, simulated.to, sign);
    copy->model_node = sign > 0 ? simulated.to : ID_NONE;
}

void weights_simulate_move(Allocator *allocator, ShardRouting *copy, NodeId node)
{
    SimulatedMove simulated = { routing_id(allocator, copy), copy->node, node };
    g_array_append_val(allocator->balancer->simulated_moves, simulated);
    shift(allocator, simulated, 1);
}

void weights_end_simulated_moves(Allocator *allocator)
{
    GArray *simulated_moves = allocator->balancer->simulated_moves;
    for (uint32_t i = 0; i < simulated_moves->len; i++)
        shift(allocator, g_array_index(simulated_moves, SimulatedMove, i), -1);
    g_array_set_size(simulated_moves, 0);
}

/* OpenSearch divides whole numbers, and counts what is in the model. Elasticsearch counts what should exist. */
static float mean_copies(const Allocator *allocator)
{
    int64_t whole_mean = allocator->balancer->total_copies / MAX(allocator->nodes->len, 1);
    return allocator->profile->is_opensearch ? (float)whole_mean
                                             : (float)allocator->wanted_copies / (float)allocator->nodes->len;
}

static int32_t cap_at(double mean)
{
    return (int32_t)fmin(ceil(mean), INT32_MAX);
}

bool weights_are_plain(const Allocator *allocator)
{
    return !hooks_weigh(allocator) && !allocator->balancer->bytes && !allocator->settings.prefer_primary &&
           !allocator->settings.rebalance_primaries;
}

WeightFunction weight_function(const Allocator *allocator, DataId id, Use use)
{
    const ClusterSettings *settings = &allocator->settings;
    const IndexMetadata *index = index_at(allocator, id);
    float nodes = (float)allocator->nodes->len;
    float sum = (float)settings->balance_shard + (float)settings->balance_index + (float)settings->balance_load +
                (float)settings->balance_bytes;
    WeightFunction function = { .balancer = allocator->balancer,
                                .counts = counts_of(allocator, id),
                                .shard_factor = (float)settings->balance_shard / sum,
                                .index_factor = (float)settings->balance_index / sum,
                                .load_factor = (float)settings->balance_load / sum,
                                .bytes_factor = (float)settings->balance_bytes / sum,
                                .mean = mean_copies(allocator),
                                .index_mean = index_mean(allocator, id),
                                .hooked = hooks_weigh(allocator) ? allocator : NULL,
                                .index = id,
                                .copies_cap = INT32_MAX,
                                .index_primaries_cap = INT32_MAX,
                                .primaries_cap = INT32_MAX };
    if (use == FOR_PLACING && allocator->profile->is_opensearch)
        function.copies_cap = cap_at(function.index_mean);
    if (settings->prefer_primary)
        function.index_primaries_cap = cap_at((float)index->shards / nodes);
    if (use == FOR_PLACING ? settings->prefer_primary : settings->rebalance_primaries) {
        float buffer = use == FOR_PLACING ? 0 : (float)settings->primary_buffer;
        int fixed_penalty = allocator->profile->primary_penalty;
        function.primaries_cap = cap_at((float)allocator->wanted_primaries / nodes * (1 + buffer));
        function.primaries_penalty = fixed_penalty > 0 ? fixed_penalty : settings->primary_penalty;
    }
    function.plain = weights_are_plain(allocator) && function.copies_cap == INT32_MAX;
    return function;
}
