/* The deciders of deciders.h that limit how many recoveries run at once. */
#include "models/elasticsearch/deciders/deciders.h"

static bool opens_locally(const ShardRouting *entry)
{
    return entry->primary && entry->state == UNASSIGNED;
}

static bool in_new_replica_pool(const Allocator *allocator, const ShardRouting *entry)
{
    return allocator->profile->is_opensearch && entry->reason == INDEX_CREATED;
}

bool deciders_has_incoming_slot(const Allocator *allocator, const ShardRouting *entry, NodeId node)
{
    const RoutingNode *member = routing_node_at(allocator, node);
    if (opens_locally(entry))
        return member->opening_primaries < allocator->settings.initial_primaries;
    if (in_new_replica_pool(allocator, entry))
        return member->new_incoming < allocator->settings.initial_replicas;
    return member->incoming < cluster_settings_incoming(&allocator->settings);
}

bool deciders_node_can_send(const Allocator *allocator, NodeId node)
{
    return routing_node_at(allocator, node)->outgoing < cluster_settings_outgoing(&allocator->settings);
}

bool deciders_has_outgoing_slot(const Allocator *allocator, const ShardRouting *entry)
{
    const ShardRouting *primary = primary_of(allocator, entry->shard);
    if (!entry_is_active(primary))
        return true;
    if (in_new_replica_pool(allocator, entry))
        return routing_node_at(allocator, primary->node)->new_outgoing < allocator->settings.initial_replicas;
    return deciders_node_can_send(allocator, primary->node);
}

bool deciders_throttle_everywhere(const Allocator *allocator, const ShardRouting *entry)
{
    return !deciders_has_outgoing_slot(allocator, entry) ||
           concurrent_recoveries_allocate(allocator, entry, ID_NONE, NULL) != YES;
}

const char *deciders_throttling_setting(const Allocator *allocator, const ShardRouting *entry)
{
    const ClusterSettings *settings = &allocator->settings;
    if (concurrent_recoveries_allocate(allocator, entry, ID_NONE, NULL) != YES)
        return ALLOCATION "cluster_concurrent_recoveries";
    if (opens_locally(entry))
        return ALLOCATION "node_initial_primaries_recoveries";
    if (in_new_replica_pool(allocator, entry))
        return ALLOCATION "node_initial_replicas_recoveries";
    if (!deciders_has_outgoing_slot(allocator, entry))
        return settings->outgoing_recoveries == SETTING_UNSET ? ALLOCATION "node_concurrent_recoveries"
                                                              : ALLOCATION "node_concurrent_outgoing_recoveries";
    return settings->incoming_recoveries == SETTING_UNSET ? ALLOCATION "node_concurrent_recoveries"
                                                          : ALLOCATION "node_concurrent_incoming_recoveries";
}

Decision throttling_allocate(const Allocator *allocator, const ShardRouting *entry, NodeId node, GString *why)
{
    if (!deciders_has_outgoing_slot(allocator, entry))
        return SAY(THROTTLE, why, "the primary's node, %s, sends all that %s allows",
                   node_name(allocator, primary_of(allocator, entry->shard)->node),
                   deciders_throttling_setting(allocator, entry));
    if (!deciders_has_incoming_slot(allocator, entry, node))
        return SAY(THROTTLE, why, "%s recovers all that %s allows", node_name(allocator, node),
                   deciders_throttling_setting(allocator, entry));
    return YES;
}

Decision concurrent_recoveries_allocate(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *entry,
                                        G_GNUC_UNUSED NodeId node, GString *why)
{
    int limit = allocator->settings.concurrent_relocations;
    if (allocator->profile->is_opensearch && limit >= 0 && allocator->relocations >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_recoveries is %d",
                   allocator->relocations, limit);
    return YES;
}
