#include "models/elasticsearch/allocator/weight_function.h"

#include <string.h>

/* OpenSearch divides whole numbers, and counts what is in the model. Elasticsearch counts what should exist. */
static float mean_copies(const RoutingAllocation *allocation)
{
    int64_t whole_mean = allocation->model->total_copies / MAX(allocation->nodes->len, 1);
    return allocation->profile->is_opensearch ? (float)whole_mean
                                              : (float)allocation->wanted_copies / (float)allocation->nodes->len;
}

static int32_t cap_at(double mean)
{
    return (int32_t)fmin(ceil(mean), INT32_MAX);
}

bool weights_are_plain(const RoutingAllocation *allocation)
{
    return !allocation->extension.weigh && !allocation->model->bytes && !allocation->settings.prefer_primary &&
           !allocation->settings.rebalance_primaries;
}

WeightFunction weight_function(const RoutingAllocation *allocation, DataId id, Use use)
{
    const ClusterSettings *settings = &allocation->settings;
    const IndexMetadata *index = index_at(allocation, id);
    float nodes = (float)allocation->nodes->len;
    float sum = (float)settings->balance_shard + (float)settings->balance_index + (float)settings->balance_load +
                (float)settings->balance_bytes;
    WeightFunction function = { .model = allocation->model,
                                .counts = index_counts(allocation, id),
                                .shard_factor = (float)settings->balance_shard / sum,
                                .index_factor = (float)settings->balance_index / sum,
                                .load_factor = (float)settings->balance_load / sum,
                                .bytes_factor = (float)settings->balance_bytes / sum,
                                .mean = mean_copies(allocation),
                                .index_mean = index_mean(allocation, id),
                                .hooked = allocation->extension.weigh ? &allocation->extension : NULL,
                                .index = id,
                                .adds_index_last =
                                    allocation->model->bytes && allocation->profile->adds_index_term_last,
                                .copies_cap = INT32_MAX,
                                .index_primaries_cap = INT32_MAX,
                                .primaries_cap = INT32_MAX };
    if (use == FOR_PLACING && allocation->profile->is_opensearch)
        function.copies_cap = cap_at(function.index_mean);
    if (settings->prefer_primary)
        function.index_primaries_cap = cap_at((float)index->shards / nodes);
    if (use == FOR_PLACING ? settings->prefer_primary : settings->rebalance_primaries) {
        float buffer = use == FOR_PLACING ? 0 : (float)settings->primary_buffer;
        int fixed_penalty = allocation->profile->primary_penalty;
        function.primaries_cap = cap_at((float)allocation->wanted_primaries / nodes * (1 + buffer));
        function.primaries_penalty = fixed_penalty > 0 ? fixed_penalty : settings->primary_penalty;
    }
    function.plain = weights_are_plain(allocation) && function.copies_cap == INT32_MAX;
    return function;
}

void node_sorter_start(RoutingAllocation *allocation)
{
    memcpy(allocation->model->order, allocation->nodes->data, allocation->nodes->len * sizeof(NodeId));
}

void node_sorter_weigh(const RoutingAllocation *allocation, DataId index, const NodeId *nodes, float *weights,
                       uint32_t count)
{
    WeightFunction function = weight_function(allocation, index, FOR_MOVING);
    for (uint32_t i = 0; i < count; i++)
        weights[i] = weight_of(&function, nodes[i]);
}

void node_sorter_sort(NodeId *nodes, float *weights, uint32_t count)
{
    for (uint32_t next = 1; next < count; next++) {
        NodeId node = nodes[next];
        float weight = weights[next];
        uint32_t position = next;
        for (; position > 0 && weights[position - 1] > weight; position--) {
            nodes[position] = nodes[position - 1];
            weights[position] = weights[position - 1];
        }
        nodes[position] = node;
        weights[position] = weight;
    }
}

void node_sorter_reset(RoutingAllocation *allocation, DataId index, uint32_t count)
{
    BalancerModel *model = allocation->model;
    node_sorter_weigh(allocation, index, model->order, model->weights, count);
    node_sorter_sort(model->order, model->weights, count);
}
