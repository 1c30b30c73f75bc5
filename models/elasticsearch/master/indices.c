#include "models/elasticsearch/master/indices.h"

#include "models/cluster/state/data.h"
#include "models/cluster/state/shard.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/external_allocator.h"
#include "models/elasticsearch/info/forecast.h"
#include "models/elasticsearch/master/admission.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/routing/routing.h"

void index_clear(void *item)
{
    IndexMetadata *index = item;
    settings_clear(index_setting_table, &index->settings);
    g_free(index->admits);
    *index = (IndexMetadata){ 0 };
}

void indices_set_storage(Allocator *allocator, DataId index)
{
    data_set_storage(allocator->cluster, index,
                     (Storage){ .keeps_old_versions = true,
                                .overhead = allocator->settings.segment_overhead,
                                .most_waste = index_at(allocator, index)->settings.deletes_percent / 100,
                                .merge_amplification = allocator->settings.merge_amplification });
}

void indices_want_copies(Allocator *allocator, DataId id, uint32_t copies)
{
    IndexMetadata *index = index_at(allocator, id);
    allocator->wanted_copies += (int64_t)index->shards * ((int64_t)copies - index->copies);
    index->copies = copies;
    for (uint32_t number = 0; number < index->shards; number++)
        shard_set_wanted(allocator->cluster, index->first_shard + number, copies);
    weights_reset(allocator);
}

/* A node that is being replaced, and the one that replaces it, count as one, and only if they hold the index. */
static bool shutdowns_allow_expanding(const Allocator *allocator, DataId index, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocator, node);
    bool replaced_yet =
        routing_node->replacement != ID_NONE && routing_node_at(allocator, routing_node->replacement)->present;
    if (routing_node->shutdown == SHUTDOWN_REMOVE || replaced_yet)
        return false;
    const int32_t *routed = counts_of(allocator, index)->routed;
    if (routing_node->replaces != ID_NONE)
        return routed[node] + routed[routing_node->replaces] > 0;
    return routing_node->shutdown != SHUTDOWN_REPLACE || routed[node] > 0;
}

/* Before version 8, an index with too few nodes for the least of its range keeps the copies that it has. */
static uint32_t expanded_copies(const Allocator *allocator, DataId id, uint32_t copies)
{
    const IndexMetadata *index = index_at(allocator, id);
    int nodes = 0;
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        nodes += filter_admits(allocator, index, ids_at(allocator->nodes, i)) &&
                 shutdowns_allow_expanding(allocator, id, ids_at(allocator->nodes, i));
    if (nodes - 1 < index->settings.auto_expand->least && !allocator->profile->always_expands_to_least)
        return copies;
    return 1 + (uint32_t)CLAMP(nodes - 1, index->settings.auto_expand->least, index->settings.auto_expand->most);
}

/* After every index whose hash is no higher. */
static uint32_t position_in_order(const Allocator *allocator, uint64_t hash)
{
    uint32_t low = 0;
    for (uint32_t high = allocator->index_order->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index_at(allocator, ids_at(allocator->index_order, middle))->hash > hash)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void indices_register(Allocator *allocator, DataId id)
{
    const Cluster *cluster = allocator->cluster;
    const DataSet *data = cluster_data(cluster, id);
    const ShardRoutingTable empty = { .first = ID_NONE, .primary = ID_NONE, .last_primary = ID_NONE };
    while (allocator->shard_tables->len < cluster->shards->len)
        g_array_append_val(allocator->shard_tables, empty);
    g_array_set_size(allocator->indices, cluster->data->len);

    IndexMetadata *index = index_at(allocator, id);
    *index = (IndexMetadata){ .shards = data->spec->shards,
                              .first_shard = ids_at(data->shards, 0),
                              .hash = random_hash(cluster->seed, data->name, 1),
                              .created_ns = cluster_now(cluster),
                              .rolled_ns = SIM_NEVER,
                              .fingerprint = random_hash(0, "holdings", id) };
    settings_apply(cluster->scenario->data_settings, &index->settings);
    settings_apply(data->spec->settings, &index->settings);
    index->made_with_filter =
        filters_are_set(&index->settings.filters) && !allocator->profile->default_tier_despite_filters;
    if (allocator->profile->forecasts_at_rollover)
        forecast_at_rollover(allocator, id);
    weights_add_index(allocator);
    counts_add_index(allocator);
    indices_set_storage(allocator, id);

    g_array_insert_val(allocator->index_order, position_in_order(allocator, index->hash), id);
    allocator->wanted_primaries += index->shards;
    node_attributes_refresh(allocator);
    node_attributes_refresh_index(allocator, id);
    bool expands = index->settings.auto_expand && !data->spec->placement.row_starts;
    uint32_t copies = index_first_copies(cluster->scenario, data->spec);
    indices_want_copies(allocator, id, expands ? expanded_copies(allocator, id, copies) : copies);
}

/* A relocation is one copy. */
static uint32_t copies_in_table(const Allocator *allocator, ShardId shard)
{
    uint32_t count = 0;
    EACH_ROUTING (allocator, shard, copy)
        count += !routing_is_relocation_target(copy);
    return count;
}

void indices_fill(Allocator *allocator, DataId id, UnassignedReason reason)
{
    const IndexMetadata *index = index_at(allocator, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        for (uint32_t count = copies_in_table(allocator, shard); count < index->copies; count++)
            routing_add(allocator, shard, count == 0, reason);
}

static void drop(Allocator *allocator, const ShardRouting *copy)
{
    RoutingId id = routing_id(allocator, copy);
    if (copy->state == RELOCATING)
        routing_cancel_relocation(allocator, id);
    routing_remove(allocator, id);
}

static bool is_dropped_before(const Allocator *allocator, const ShardRouting *copy, const ShardRouting *other)
{
    if (copy->state == UNASSIGNED || other->state == UNASSIGNED)
        return copy->state == UNASSIGNED && (other->state != UNASSIGNED || copy->queued < other->queued);
    if (!allocator->profile->is_opensearch && routing_is_active(copy) != routing_is_active(other))
        return routing_is_active(other);
    return routing_node_at(allocator, copy->node)->hash < routing_node_at(allocator, other->node)->hash;
}

/* An unassigned replica if there is one; in Elasticsearch then an initializing one; else the first in the nodes' order,
 * even if another has to leave its node. */
static const ShardRouting *spare_replica(const Allocator *allocator, ShardId shard)
{
    const ShardRouting *spare = NULL;
    EACH_ROUTING (allocator, shard, copy)
        if (!copy->primary && !routing_is_relocation_target(copy) &&
            (!spare || is_dropped_before(allocator, copy, spare)))
            spare = copy;
    return spare;
}

static void set_copies(Allocator *allocator, DataId id, uint32_t copies)
{
    IndexMetadata *index = index_at(allocator, id);
    if (copies == index->copies)
        return;
    indices_want_copies(allocator, id, copies);
    indices_fill(allocator, id, REPLICA_ADDED);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        while (copies_in_table(allocator, shard) > copies)
            drop(allocator, spare_replica(allocator, shard));
        routing_clean_disks(allocator, shard);
    }
}

static void follow_setting(Allocator *allocator, const AllocationRequest *request)
{
    set_copies(allocator, request->index, request->copies);
}

void indices_auto_expand(Allocator *allocator)
{
    allocator->may_auto_expand = allocator->has_shutdowns;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId id = ids_at(allocator->index_order, i);
        const IndexMetadata *index = index_at(allocator, id);
        if (index->settings.auto_expand && !index->frozen)
            set_copies(allocator, id, expanded_copies(allocator, id, index->copies));
    }
}

bool indices_may_create(void *policy, const DataSpec *spec, GString *refusal)
{
    const Allocator *allocator = policy;
    if (!allocator->monitor.blocks_creation)
        return admission_allows_index(admission_by(allocator), spec, refusal);
    g_string_printf(refusal, "index creation is blocked, as %s",
                    allocator->settings.create_block ? CREATE_BLOCK_KEY " was set"
                                                     : "every node was past the high watermark");
    return false;
}

bool indices_may_set(void *policy, const GArray *indices, SettingList values, GString *refusal)
{
    return admission_allows_settings(admission_by(policy), indices, values, refusal);
}

static void set_flood_block(Allocator *allocator, DataId index, bool blocked)
{
    data_block_writes(allocator->cluster, index, blocked);
    /* The monitor counts them anew at its next look. */
    allocator->monitor.blocked_indices += blocked;
    allocator->monitor.disk_changes = UINT64_MAX;
}

void indices_start_blocked(Allocator *allocator, DataId index)
{
    data_set_read_only(allocator->cluster, index, index_at(allocator, index)->settings.write_block);
    if (index_at(allocator, index)->settings.flood_block)
        set_flood_block(allocator, index, true);
}

void indices_created(void *policy, DataId index)
{
    indices_register(policy, index);
    indices_fill(policy, index, INDEX_CREATED);
    if (((Allocator *)policy)->cluster->begun)
        indices_start_blocked(policy, index);
    reroute_soon(policy);
}

void indices_deleting(void *policy, DataId id)
{
    Allocator *allocator = policy;
    IndexMetadata *index = index_at(allocator, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        while (shard_table_at(allocator, shard)->first != ID_NONE) {
            const ShardRouting *copy = routing_at(allocator, shard_table_at(allocator, shard)->first);
            drop(allocator, routing_is_relocation_target(copy) ? routing_at(allocator, copy->partner) : copy);
        }
    }
    indices_want_copies(allocator, id, 0);
    allocator->wanted_primaries -= index->shards;
    g_array_remove_index(allocator->index_order, ids_find(allocator->index_order, id));
    counts_forget(allocator->counts, id);
    index_clear(index);
    reroute_soon(allocator);
}

void indices_set(void *policy, DataId id, SettingList values)
{
    Allocator *allocator = policy;
    IndexMetadata *index = index_at(allocator, id);
    settings_apply(values, &index->settings);
    allocator->unassigned_in_order = false;
    node_attributes_refresh(allocator);
    node_attributes_refresh_index(allocator, id);
    indices_set_storage(allocator, id);
    data_set_read_only(allocator->cluster, id, index->settings.write_block);
    if (settings_find(values, FLOOD_BLOCK_KEY))
        set_flood_block(allocator, id, index->settings.flood_block);
    const SettingValue *replicas = settings_find(values, REPLICAS_KEY);
    if (replicas && !index->settings.auto_expand)
        external_allocator_decide(
            allocator,
            &(AllocationRequest){ REQUEST_REPLICAS, follow_setting, .index = id,
                                  .copies = 1 + (uint32_t)index_replicas(allocator->cluster->scenario, replicas) });
    reroute_soon(allocator);
}
