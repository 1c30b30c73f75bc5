#include "models/elasticsearch/master/indices.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/info/forecast.h"
#include "models/elasticsearch/master/admission.h"
#include "models/elasticsearch/routing/commits.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/routing.h"

void index_clear(void *item)
{
    IndexMetadata *index = item;
    settings_clear(index_setting_table, &index->settings);
    *index = (IndexMetadata){ .earlier_gap = index->earlier_gap };
}

void indices_set_storage(RoutingAllocation *allocation, DataId index)
{
    data_set_storage(allocation->cluster, index,
                     (Storage){ .keeps_old_versions = true,
                                .overhead = allocation->settings.segment_overhead,
                                .most_waste = index_at(allocation, index)->settings.deletes_percent / 100,
                                .merge_amplification = allocation->settings.merge_amplification });
}

void indices_want_copies(RoutingAllocation *allocation, DataId id, uint32_t copies)
{
    IndexMetadata *index = index_mut(allocation, id);
    allocation->wanted_copies += (int64_t)index->shards * ((int64_t)copies - index->copies);
    index->copies = copies;
    for (uint32_t number = 0; number < index->shards; number++)
        shard_set_wanted(allocation->cluster, index->first_shard + number, copies);
    NOTIFY(index_changed, allocation, id);
}

/* A node that is being replaced, and the one that replaces it, count as one, and only if they hold the index. */
static bool shutdowns_allow_expanding(const RoutingAllocation *allocation, DataId index, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    bool replaced_yet =
        routing_node->replacement != ID_NONE && routing_node_at(allocation, routing_node->replacement)->present;
    if (routing_node->shutdown == SHUTDOWN_REMOVE || replaced_yet)
        return false;
    const int32_t *routed = index_counts(allocation, index)->routed;
    if (routing_node->replaces != ID_NONE)
        return routed[node] + routed[routing_node->replaces] > 0;
    return routing_node->shutdown != SHUTDOWN_REPLACE || routed[node] > 0;
}

static int nodes_to_expand_to(const RoutingAllocation *allocation, DataId index, bool search_nodes)
{
    int count = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        count += routing_node_at(allocation, node)->kind.search == search_nodes &&
                 filter_admits(allocation, index, node) && shutdowns_allow_expanding(allocation, index, node);
    }
    return count;
}

static uint32_t expanded_search_copies(const RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    const AutoExpand *range = index->settings.auto_expand_search;
    int nodes = nodes_to_expand_to(allocation, id, true);
    return nodes < range->least ? index->search_copies : (uint32_t)MIN(nodes, range->most);
}

/* Before version 8, an index with too few nodes for the least of its range keeps the copies that it has. */
static uint32_t expanded_copies(const RoutingAllocation *allocation, DataId id, uint32_t copies)
{
    const IndexMetadata *index = index_at(allocation, id);
    int nodes = nodes_to_expand_to(allocation, id, false);
    if (nodes - 1 < index->settings.auto_expand->least && !allocation->profile->always_expands_to_least)
        return copies;
    return 1 + (uint32_t)CLAMP(nodes - 1, index->settings.auto_expand->least, index->settings.auto_expand->most);
}

static Backing backing_of(IndexKind kind)
{
    if (kind.mounted)
        return kind.cached ? BACKING_CACHED : BACKING_SNAPSHOT;
    return kind.remote_store ? BACKING_STORE : BACKING_NONE;
}

void indices_register(RoutingAllocation *allocation, DataId id)
{
    const Cluster *cluster = allocation->cluster;
    const DataSet *data = cluster_data(cluster, id);
    const ShardRoutingTable empty = { .first = ID_NONE, .primary = ID_NONE, .last_primary = ID_NONE };
    while (allocation->shard_tables->len < cluster->shards->len)
        g_array_append_val(allocation->shard_tables, empty);
    g_array_set_size(allocation->indices, cluster->data->len);

    IndexMetadata *index = index_mut(allocation, id);
    *index = (IndexMetadata){ .kind = index_kind(cluster->scenario, data->spec),
                              .shards = data->spec->shards,
                              .first_shard = ids_at(data->shards, 0),
                              .hash = random_hash(cluster->seed, data->name, 1),
                              .created_ns = cluster_now(cluster),
                              .rolled_ns = SIM_NEVER };
    settings_apply(cluster->scenario->data_settings, &index->settings);
    settings_apply(data->spec->settings, &index->settings);
    index->made_with_filter =
        filters_are_set(&index->settings.filters) && !allocation->profile->default_tier_despite_filters;
    allocation->has_other_kinds |= index->kind.mounted || index->kind.remote_store || index->kind.ignores_watermarks;
    data_set_backing(allocation->cluster, id, backing_of(index->kind));
    if (allocation->profile->forecasts_at_rollover)
        forecast_at_rollover(allocation, id);
    NOTIFY(resized, allocation);
    indices_set_storage(allocation, id);

    g_array_insert_val(allocation->index_order, listing_indices_up_to(allocation, index->hash), id);
    allocation->wanted_primaries += index->shards;
    node_attributes_refresh(allocation);
    node_attributes_refresh_index(allocation, id);
    bool expands = index->settings.auto_expand && !data->spec->placement.row_starts;
    uint32_t copies = index_first_copies(cluster->scenario, data->spec);
    index->search_copies = (uint32_t)index->settings.search_replicas;
    if (index->settings.auto_expand_search && !data->spec->placement.row_starts)
        index->search_copies = expanded_search_copies(allocation, id);
    indices_want_copies(allocation, id,
                        index->search_copies + (expands ? expanded_copies(allocation, id, copies) : copies));
}

/* The primary and the replicas that could take its place. */
static uint32_t writers_of(const IndexMetadata *index)
{
    return index->copies - index->search_copies;
}

/* A relocation is one copy. */
static uint32_t copies_in_table(const RoutingAllocation *allocation, ShardId shard, bool search_only)
{
    uint32_t count = 0;
    EACH_ROUTING (allocation, shard, copy)
        count += copy->search_only == search_only && !routing_is_relocation_target(copy);
    return count;
}

void indices_fill(RoutingAllocation *allocation, DataId id, UnassignedReason reason)
{
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        for (uint32_t count = copies_in_table(allocation, shard, false); count < writers_of(index); count++)
            routing_add(allocation, shard, count == 0, reason);
        for (uint32_t count = copies_in_table(allocation, shard, true); count < index->search_copies; count++)
            routing_add_search_replica(allocation, shard, reason);
    }
}

static void drop(RoutingAllocation *allocation, const ShardRouting *copy)
{
    RoutingId id = routing_id(allocation, copy);
    if (copy->state == RELOCATING)
        routing_cancel_relocation(allocation, id);
    routing_remove(allocation, id);
}

static bool is_dropped_before(const RoutingAllocation *allocation, const ShardRouting *copy, const ShardRouting *other)
{
    if (copy->state == UNASSIGNED || other->state == UNASSIGNED)
        return copy->state == UNASSIGNED && (other->state != UNASSIGNED || copy->queued < other->queued);
    if (!allocation->profile->is_opensearch && routing_is_active(copy) != routing_is_active(other))
        return routing_is_active(other);
    return routing_node_at(allocation, copy->node)->hash < routing_node_at(allocation, other->node)->hash;
}

/* An unassigned replica if there is one; in Elasticsearch then an initializing one; else the first in the nodes' order,
 * even if another has to leave its node. */
static const ShardRouting *spare_replica(const RoutingAllocation *allocation, ShardId shard, bool search_only)
{
    const ShardRouting *spare = NULL;
    EACH_ROUTING (allocation, shard, copy)
        if (!copy->primary && copy->search_only == search_only && !routing_is_relocation_target(copy) &&
            (!spare || is_dropped_before(allocation, copy, spare)))
            spare = copy;
    return spare;
}

static void set_copies(RoutingAllocation *allocation, DataId id, uint32_t writers, uint32_t search_copies)
{
    IndexMetadata *index = index_mut(allocation, id);
    if (writers == writers_of(index) && search_copies == index->search_copies)
        return;
    index->search_copies = search_copies;
    indices_want_copies(allocation, id, writers + search_copies);
    indices_fill(allocation, id, REPLICA_ADDED);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        for (int search = 0; search <= 1; search++)
            while (copies_in_table(allocation, shard, search) > (search ? search_copies : writers))
                drop(allocation, spare_replica(allocation, shard, search));
        routing_clean_disks(allocation, shard);
    }
}

static void follow_setting(Allocator *allocator, const AllocationRequest *request)
{
    set_copies(&allocator->allocation, request->index, request->copies,
               index_at(&allocator->allocation, request->index)->search_copies);
}

void indices_auto_expand(RoutingAllocation *allocation)
{
    allocation->may_auto_expand = allocation->has_shutdowns;
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        DataId id = ids_at(allocation->index_order, i);
        const IndexMetadata *index = index_at(allocation, id);
        if (index->settings.auto_expand && !index->frozen)
            set_copies(allocation, id, expanded_copies(allocation, id, writers_of(index)), index->search_copies);
        if (index->settings.auto_expand_search && index->kind.remote_store && !index->frozen)
            set_copies(allocation, id, writers_of(index), expanded_search_copies(allocation, id));
    }
}

bool indices_may_create(void *policy, const DataSpec *spec, GString *refusal)
{
    const Allocator *allocator = policy;
    if (!allocator->monitor.blocks_creation)
        return admission_allows_index(admission_by(allocator), spec, refusal);
    g_string_printf(refusal, "index creation is blocked, as %s",
                    allocator->allocation.settings.create_block ? CREATE_BLOCK_KEY " was set"
                                                                : "every node was past the high watermark");
    return false;
}

bool indices_may_set(void *policy, const GArray *indices, SettingList values, GString *refusal)
{
    return admission_allows_settings(admission_by(policy), indices, values, refusal);
}

static void set_flood_block(Allocator *allocator, DataId index, bool blocked)
{
    data_block_writes(allocator->allocation.cluster, index, blocked);
    /* The monitor counts them anew at its next look. */
    allocator->monitor.blocked_indices += blocked;
    allocator->monitor.disk_changes = UINT64_MAX;
}

void indices_start_blocked(Allocator *allocator, DataId index)
{
    RoutingAllocation *allocation = &allocator->allocation;
    data_set_read_only(allocation->cluster, index, index_at(allocation, index)->settings.write_block);
    if (index_at(allocation, index)->settings.flood_block)
        set_flood_block(allocator, index, true);
}

void indices_created(void *policy, DataId index)
{
    RoutingAllocation *allocation = allocation_of(policy);
    indices_register(allocation, index);
    indices_fill(allocation, index, INDEX_CREATED);
    if (allocation->cluster->begun)
        indices_start_blocked(policy, index);
    reroute_soon(policy);
}

void indices_deleting(void *policy, DataId id)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    IndexMetadata *index = index_mut(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        while (shard_table_at(allocation, shard)->first != ID_NONE) {
            const ShardRouting *copy = routing_at(allocation, shard_table_at(allocation, shard)->first);
            drop(allocation, routing_is_relocation_target(copy) ? routing_at(allocation, copy->partner) : copy);
        }
    }
    indices_want_copies(allocation, id, 0);
    allocation->wanted_primaries -= index->shards;
    g_array_remove_index(allocation->index_order, listing_place_of_index(allocation, id));
    index_clear(index);
    reroute_soon(allocator);
}

void indices_set(void *policy, DataId id, SettingList values)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    IndexMetadata *index = index_mut(allocation, id);
    const SettingValue *flush = settings_find(values, FLUSH_KEY);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        (flush && flush->flag ? commits_flush : commits_catch_up)(allocation, shard);
    settings_apply(values, &index->settings);
    allocation->unassigned_in_order = false;
    node_attributes_refresh(allocation);
    node_attributes_refresh_index(allocation, id);
    indices_set_storage(allocation, id);
    data_set_read_only(allocation->cluster, id, index->settings.write_block);
    if (settings_find(values, FLOOD_BLOCK_KEY))
        set_flood_block(allocator, id, index->settings.flood_block);
    if (settings_find(values, SEARCH_REPLICAS_KEY) && index->kind.remote_store && !index->settings.auto_expand_search)
        set_copies(allocation, id, writers_of(index), (uint32_t)index->settings.search_replicas);
    const SettingValue *replicas = settings_find(values, REPLICAS_KEY);
    if (replicas && !index->settings.auto_expand)
        allocator_decide(allocator, &(AllocationRequest){ REQUEST_REPLICAS, follow_setting, .index = id,
                                                          .copies = 1 + (uint32_t)index_replicas(
                                                                            allocation->cluster->scenario, replicas) });
    reroute_soon(allocator);
}
