/* The part of extension.h that reads the master's state. */
#include "models/cluster/cluster.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/info/forecast.h"
#include "models/elasticsearch/master/allocator.h"
#include "models/elasticsearch/routing/departures.h"
#include "models/elasticsearch/routing/recovery.h"

void *extension_context(const Allocator *allocator)
{
    return allocator->allocation.extension.context;
}

bool extension_can_export(const Allocator *allocator, GError **error)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    const Cluster *cluster = allocation->cluster;
    if (!allocation->has_other_kinds)
        return true;
    for (DataId index = 0; index < cluster->data->len; index++) {
        const DataSpec *spec = cluster_data(cluster, index)->spec;
        const char *feature = index_kind_feature(cluster->scenario, spec);
        if (feature)
            return source_location_fail(spec->location, error,
                                        "%s has %s, which --upstream cannot pass to the real allocator",
                                        spec->naming.name, feature);
    }
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        NodeKind kind = routing_node_at(allocation, node)->kind;
        if (kind.warm || kind.search)
            return source_location_fail(cluster_node(cluster, node)->spec->location, error,
                                        "%s is a %s node, which --upstream cannot pass to the real allocator",
                                        node_name(allocation, node), kind.warm ? "warm" : "search");
    }
    return true;
}

ExportedMaster extension_master(const Allocator *allocator)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    return (ExportedMaster){
        allocation->cluster, allocation->routing_nodes->len,     allocation->indices->len,        allocator->term,
        allocation->placing, allocation->profile->is_opensearch, allocation->extension.unshuffled
    };
}

ExportedNode extension_node(const Allocator *allocator, NodeId id)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    const RoutingNode *node = routing_node_at(allocation, id);
    ExportedNode exported = { .id = node->id,
                              .present = node->present,
                              .drained = node->drained,
                              .has_disk = cluster_info_has_disk(allocation, node),
                              .frozen_only = node->rebalanced_apart,
                              .version = node->version,
                              .total_bytes = node->disk.total_bytes,
                              .free_bytes = node->disk.free_bytes,
                              .reserved_bytes = node->disk.reserved_bytes };
    const SettingValue *type = family_value(allocation->settings.shutdown_types, node_name(allocation, id));
    const SettingValue *target = family_value(allocation->settings.shutdown_targets, node_name(allocation, id));
    const SettingValue *delay = family_value(allocation->settings.shutdown_delays, node_name(allocation, id));
    if (!type || type->count == SHUTDOWN_NONE)
        return exported;
    exported.shutdown = type->row->choices[type->count];
    /* Upstream insists on a target, but not that it exists. */
    if (type->count == SHUTDOWN_REPLACE)
        exported.replacement = target ? target->text : "no node yet";
    if (type->count == SHUTDOWN_RESTART && delay)
        exported.restart_delay_ns = &delay->time_ns;
    return exported;
}

ExportedIndex extension_index(const Allocator *allocator, DataId id)
{
    const IndexMetadata *index = index_at(&allocator->allocation, id);
    return (ExportedIndex){ .first_shard = index->first_shard,
                            .shards = index->shards,
                            .copies = index->copies,
                            .frozen = index->frozen,
                            .in_snapshot = index->settings.snapshot_running,
                            .rolled = index->rolled_ns != SIM_NEVER,
                            .write_load = forecast_write_load(&allocator->allocation, index),
                            .size_forecast = index->size_forecast };
}

static CopyLocation location_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!copy)
        return (CopyLocation){ .id = ID_NONE, .node = ID_NONE };
    return (CopyLocation){ routing_id(allocation, copy), copy->node,
                           copy->node != ID_NONE && cluster_info_saw(allocation, copy),
                           copy->reserved_in == allocation->info.number };
}

static CopyRow row_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    static const char *const states[] = { "UNASSIGNED", "INITIALIZING", "STARTED", "RELOCATING" };
    return (CopyRow){ .shard = copy->shard,
                      .at = location_of(allocation, copy),
                      .target = location_of(allocation, routing_or_null(allocation, copy->partner)),
                      .state = states[copy->state],
                      .reason = unassigned_reason_names[copy->reason],
                      .primary = copy->primary,
                      .active = routing_is_active(copy),
                      .delayed = copy->delayed,
                      .empty = copy->empty_store,
                      .failures = copy->failures,
                      .unassigned_ns = copy->unassigned_ns,
                      .last_node = copy->last_node };
}

static GArray *list_stores(const RoutingAllocation *allocation, ShardId shard)
{
    GArray *stores = g_array_new(FALSE, FALSE, sizeof(StoreRow));
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, shard, stored));) {
        Holding holding = recovery_holding(allocation, shard, stored->node);
        StoreRow store = { .node = stored->node,
                           .in_sync = gateway_in_sync(allocation, shard, stored->node),
                           .was_primary = stored->node == shard_table_at(allocation, shard)->last_primary,
                           .same_files = holding == HOLDS_SAME_FILES,
                           .leased = holding >= HOLDS_HISTORY,
                           .missed_bytes = copy_missed_bytes(allocation->cluster, stored) };
        g_array_append_val(stores, store);
    }
    /* Replicas that are catching up have leases too, and so have active ones, which the reroute may drop. */
    EACH_ROUTING (allocation, shard, copy)
        if (!copy->primary &&
            (copy->state == INITIALIZING ? copy->by_operations
                                         : routing_is_active(copy) && node_is_up(allocation->cluster, copy->node)))
            g_array_append_vals(stores,
                                &(StoreRow){ copy->node, .leased = true, .missed_bytes = !routing_is_active(copy) }, 1);
    return stores;
}

static int compare_queued(const void *left, const void *right, void *allocation)
{
    return ORDER_OF(routing_at(allocation, ((const CopyRow *)left)->at.id)->queued,
                    routing_at(allocation, ((const CopyRow *)right)->at.id)->queued);
}

ExportedShard extension_shard(const Allocator *allocator, ShardId id)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    const ShardSizes *sizes = cluster_info_sizes(allocation, id);
    ExportedShard shard = { sizes->primary_bytes,
                            sizes->replica_bytes,
                            g_array_new(FALSE, FALSE, sizeof(CopyRow)),
                            NULL,
                            ids_new(),
                            ids_new(),
                            ids_new() };
    for (const Departure *gone = NULL; (gone = departures_next(allocation, id, gone));)
        ids_add(shard.departed_nodes, gone->node);
    EACH_ROUTING (allocation, id, copy) {
        if (routing_is_relocation_target(copy))
            continue;
        CopyRow row = row_of(allocation, copy);
        g_array_append_val(shard.copies, row);
        if (!row.active && !shard.stores)
            shard.stores = list_stores(allocation, id);
    }
    g_array_sort_with_data(shard.copies, compare_queued, (void *)allocation);
    for (uint32_t i = 0; i < allocation->ignored_nodes->len; i++)
        if (g_array_index(allocation->ignored_nodes, IgnoredNode, i).shard == id)
            ids_add(shard.ignored_nodes, g_array_index(allocation->ignored_nodes, IgnoredNode, i).node);
    const NodeId *nodes = NULL;
    uint32_t count = desired_nodes(allocation->desired, id, &nodes);
    g_array_append_vals(shard.desired_nodes, nodes, count);
    return shard;
}

void exported_shard_clear(ExportedShard *shard)
{
    g_array_unref(shard->copies);
    g_clear_pointer(&shard->stores, g_array_unref);
    g_array_unref(shard->ignored_nodes);
    g_array_unref(shard->desired_nodes);
    g_array_unref(shard->departed_nodes);
}

bool extension_is_drained(const Allocator *allocator, NodeId node)
{
    return routing_node_at(&allocator->allocation, node)->drained;
}

bool extension_tiers_admit(const Allocator *allocator, DataId index, NodeId node)
{
    return filter_tier_admits(&allocator->allocation, index, node, NULL) &&
           filter_frozen_node_admits(&allocator->allocation, index, node, NULL) &&
           filter_cluster_tiers_admit(&allocator->allocation, node, NULL);
}

char *extension_setting_text(const SettingValue *value)
{
    return elasticsearch_setting_text(value);
}
