/* The deciders that take only a few lines. They are inline for deciders.c, whose table lists them all. */
#pragma once

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/routing/routing.h"

static inline const IndexSettings *settings_of(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return &index_at(allocation, copy->index)->settings;
}

static inline Decision just_failed(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                   GString *why)
{
    for (uint32_t i = 0; i < allocation->ignored_nodes->len; i++)
        if (g_array_index(allocation->ignored_nodes, IgnoredNode, i).shard == copy->shard &&
            g_array_index(allocation->ignored_nodes, IgnoredNode, i).node == node)
            return SAY(NO, why, "a recovery of the shard has just failed on %s", node_name(allocation, node));
    return YES;
}

static inline Decision max_retry(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    if (!allocation->simulates && copy->failures > 0 &&
        (int)copy->failures >= settings_of(allocation, copy)->max_retries)
        return SAY(NO, why, "its recovery has failed %u times, the most that index.allocation.max_retries allows",
                   copy->failures);
    return just_failed(allocation, copy, node, why);
}

static inline Decision resize(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    const char *name = copy->empty_store ? settings_of(allocation, copy)->resize_source : NULL;
    for (uint32_t i = 0; name && i < allocation->index_order->len; i++) {
        DataId id = ids_at(allocation->index_order, i);
        if (!g_str_equal(cluster_data(allocation->cluster, id)->name, name))
            continue;
        const IndexMetadata *source = index_at(allocation, id);
        uint32_t shards = index_at(allocation, copy->index)->shards;
        /* A shrink is bound by filters instead. */
        if (shards < source->shards)
            return YES;
        const ShardRouting *origin =
            primary_of(allocation, source->first_shard + (uint32_t)((uint64_t)copy->number * source->shards / shards));
        if (routing_is_active(origin) && origin->node == node)
            return YES;
        return SAY(NO, why, "it must start beside the primary of %s/%u", name, origin->number);
    }
    return name ? SAY(NO, why, "its source, %s, does not exist", name) : YES;
}

static inline Decision replica_after_primary(const RoutingAllocation *allocation, const ShardRouting *copy,
                                             G_GNUC_UNUSED NodeId node, GString *why)
{
    if (!copy->primary && !routing_is_active(primary_of(allocation, copy->shard)))
        return SAY(NO, why, "its primary is not active");
    return YES;
}

static inline Decision only_when_active(const RoutingAllocation *allocation, const ShardRouting *copy,
                                        G_GNUC_UNUSED NodeId node, GString *why)
{
    EACH_ROUTING (allocation, copy->shard, sibling)
        if (!routing_is_active(sibling) &&
            !(allocation->profile->parallel_relocations && routing_is_relocation_target(sibling)))
            return SAY(NO, why, "another copy of the shard is not active");
    return YES;
}

static inline Decision cluster_rebalance(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                         G_GNUC_UNUSED NodeId node, GString *why)
{
    int when = allocation->settings.allow_rebalance;
    if (when == SETTING_UNSET)
        when = allocation->settings.allocator_type == TYPE_DESIRED ? WHEN_ALWAYS : WHEN_ALL_ACTIVE;
    if (when != WHEN_ALWAYS && (when == WHEN_ALL_ACTIVE ? allocation->inactive : allocation->inactive_primaries) > 0)
        return SAY(NO, why, ALLOCATION "allow_rebalance waits for copies that are not active");
    return YES;
}

static inline Decision rebalance_slot(const RoutingAllocation *allocation, bool frozen, GString *why)
{
    const ClusterSettings *settings = &allocation->settings;
    bool own_limit = frozen && settings->concurrent_frozen_rebalance != SETTING_UNSET;
    int limit = own_limit ? settings->concurrent_frozen_rebalance : settings->concurrent_rebalance;
    int running = frozen ? allocation->frozen_relocations : allocation->relocations - allocation->frozen_relocations;
    if (limit >= 0 && running >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_%srebalance is %d",
                   running, own_limit ? "frozen_" : "", limit);
    return YES;
}

static inline Decision concurrent_rebalance(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                            NodeId node, GString *why)
{
    return rebalance_slot(allocation,
                          allocation->has_nodes_apart && routing_node_at(allocation, node)->rebalanced_apart, why);
}

static inline Decision enable_allocate(const RoutingAllocation *allocation, const ShardRouting *copy,
                                       G_GNUC_UNUSED NodeId node, GString *why)
{
    int own = settings_of(allocation, copy)->allocation_enable;
    int enable = own == SETTING_UNSET ? allocation->settings.allocation_enable : own;
    if (enable == ALLOCATE_ALL || allocation->simulates || (enable == ALLOCATE_PRIMARIES && copy->primary) ||
        (enable == ALLOCATE_NEW_PRIMARIES && copy->empty_store))
        return YES;
    return SAY(NO, why, "%senable is %s", own == SETTING_UNSET ? ALLOCATION : INDEX_ALLOCATION,
               allocation_enable_choices[enable]);
}

static inline Decision enable_rebalance(const RoutingAllocation *allocation, const ShardRouting *copy,
                                        G_GNUC_UNUSED NodeId node, GString *why)
{
    int own = settings_of(allocation, copy)->rebalance_enable;
    int enable = own == SETTING_UNSET ? allocation->settings.rebalance_enable : own;
    if (enable == REBALANCE_ALL || enable == (copy->primary ? REBALANCE_PRIMARIES : REBALANCE_REPLICAS))
        return YES;
    return SAY(NO, why, "%s.routing.rebalance.enable is %s", own == SETTING_UNSET ? "cluster" : "index",
               rebalance_enable_choices[enable]);
}

/* An older node could not read the primary's segments. */
static inline Decision segment_version(const RoutingAllocation *allocation, const ShardRouting *primary, NodeId node,
                                       GString *why)
{
    EACH_ROUTING (allocation, primary->shard, replica)
        if (!replica->primary && routing_is_active(replica) &&
            routing_node_at(allocation, replica->node)->version < routing_node_at(allocation, node)->version)
            return SAY(NO, why, "%s runs a newer version than a replica's node, %s", node_name(allocation, node),
                       node_name(allocation, replica->node));
    return YES;
}

static inline Decision node_version(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                    GString *why)
{
    if (allocation->has_versions && copy->primary && allocation->settings.replication == REPLICATE_SEGMENTS &&
        segment_version(allocation, copy, node, why) == NO)
        return NO;
    const ShardRouting *primary = allocation->has_versions ? primary_of(allocation, copy->shard) : NULL;
    if (primary && routing_is_active(primary) &&
        routing_node_at(allocation, node)->version < routing_node_at(allocation, primary->node)->version)
        return SAY(NO, why, "%s runs an older version than the primary's node, %s", node_name(allocation, node),
                   node_name(allocation, primary->node));
    return YES;
}

static inline Decision snapshot_in_progress(const RoutingAllocation *allocation, const ShardRouting *copy,
                                            G_GNUC_UNUSED NodeId node, GString *why)
{
    if (copy->primary && routing_is_active(copy) && !allocation->simulates &&
        settings_of(allocation, copy)->snapshot_running)
        return SAY(THROTTLE, why, "a snapshot is reading the primary");
    return YES;
}

static inline Decision node_shutdown(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                     NodeId node, GString *why)
{
    if (allocation->has_shutdowns && routing_node_at(allocation, node)->shutdown >= SHUTDOWN_REMOVE)
        return SAY(NO, why, "%s is marked for removal", node_name(allocation, node));
    return YES;
}

/* Once the old node has gone, the new one is kept for the copies that it left unassigned. */
static inline bool replacement_is_over(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId replaced)
{
    const RoutingNode *source = routing_node_at(allocation, replaced);
    if (source->present)
        return source->routings->len == 0;
    if (allocation->unassigned_drained || (copy->state == UNASSIGNED && copy->last_node == replaced))
        return true;
    for (uint32_t i = 0; i < allocation->unassigned->len; i++) {
        const ShardRouting *waiting = routing_at(allocation, ids_at(allocation->unassigned, i));
        bool set_aside = waiting->held_back && allocation->arrivals > 0;
        if (waiting->state == UNASSIGNED && waiting->last_node == replaced && !set_aside)
            return false;
    }
    return true;
}

static inline Decision node_replacement(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                        GString *why)
{
    if (!allocation->has_shutdowns)
        return YES;
    const RoutingNode *source = copy->node == ID_NONE ? NULL : routing_node_at(allocation, copy->node);
    NodeId replaced = routing_node_at(allocation, node)->replaces;
    if (source && source->shutdown == SHUTDOWN_REPLACE && source->replacement != node)
        return SAY(NO, why, "the copies of %s go only to the node that replaces it", node_name(allocation, copy->node));
    if (replaced != ID_NONE && replaced != copy->node &&
        !(allocation->profile->replacement_ends_when_empty && replacement_is_over(allocation, copy, replaced)))
        return SAY(NO, why, "%s takes only the copies of %s", node_name(allocation, node),
                   node_name(allocation, replaced));
    return YES;
}

/* Filters and tiers share one cache, which answers unless someone asks why. */
static inline Decision filter(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!why)
        return filter_admits(allocation, copy->index, node) ? YES : NO;
    return filter_cluster_admits(allocation, node, why) && filter_index_admits(allocation, copy->index, node, why) ? YES
                                                                                                                   : NO;
}

static inline Decision data_tier(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    return !why || filter_tier_admits(allocation, copy->index, node, why) ? YES : NO;
}

static inline Decision has_frozen_cache(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                        GString *why)
{
    return !why || filter_has_frozen_cache(allocation, copy->index, node, why) ? YES : NO;
}

static inline Decision dedicated_frozen_node(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                             GString *why)
{
    return !why || filter_frozen_node_admits(allocation, copy->index, node, why) ? YES : NO;
}

static inline Decision same_node(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    if (routing_on_node(allocation, copy->shard, node))
        return SAY(NO, why, "%s already has a copy of the shard", node_name(allocation, node));
    return YES;
}

static inline Decision same_host(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    const char *host = allocation->settings.same_host ? routing_node_at(allocation, node)->host : NULL;
    if (!host || (!allocation->profile->is_opensearch && index_is_everywhere(allocation, copy->index)))
        return YES;
    EACH_ROUTING (allocation, copy->shard, sibling)
        if (sibling->node != ID_NONE && routing_node_at(allocation, sibling->node)->host == host)
            return SAY(NO, why, "host %s already has a copy of the shard, on %s", host,
                       node_name(allocation, sibling->node));
    return YES;
}

static inline Decision same_shard(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                  GString *why)
{
    return same_node(allocation, copy, node, why) == NO ? NO : same_host(allocation, copy, node, why);
}

static inline Decision ask_plugin(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                  bool remaining, GString *why)
{
    g_autoptr(GArray) others = ids_new();
    EACH_ROUTING (allocation, copy->shard, other)
        if (other != copy && other->node != ID_NONE && other->state != RELOCATING)
            ids_add(others, other->node);
    const Extension *plugin = &allocation->extension;
    DeciderQuestion question = { copy->shard, copy->primary, node, copy->node, others };
    return (remaining ? plugin->can_remain : plugin->can_allocate)(plugin->context, &question, why) ? YES : NO;
}

static inline Decision plugin_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                       GString *why)
{
    return G_UNLIKELY(allocation->extension.can_allocate) ? ask_plugin(allocation, copy, node, false, why) : YES;
}

static inline bool plugin_evicts(const RoutingAllocation *allocation)
{
    return allocation->extension.can_remain != NULL;
}

static inline Decision plugin_remain(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                     GString *why)
{
    return G_UNLIKELY(plugin_evicts(allocation)) ? ask_plugin(allocation, copy, node, true, why) : YES;
}
