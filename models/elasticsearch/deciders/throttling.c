/* The deciders of deciders.h that limit how many recoveries run at once. */
#include "models/elasticsearch/deciders/deciders.h"

static bool opens_locally(const ShardRouting *copy)
{
    return copy->primary && copy->state == UNASSIGNED;
}

static bool in_new_replica_pool(const Allocator *allocator, const ShardRouting *copy)
{
    return allocator->profile->is_opensearch && copy->reason == INDEX_CREATED;
}

bool deciders_has_incoming_slot(const Allocator *allocator, const ShardRouting *copy, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocator, node);
    if (opens_locally(copy))
        return routing_node->opening_primaries < allocator->settings.initial_primaries;
    if (in_new_replica_pool(allocator, copy))
        return routing_node->new_incoming < allocator->settings.initial_replicas;
    return routing_node->incoming < cluster_settings_incoming(&allocator->settings);
}

bool deciders_node_can_send(const Allocator *allocator, NodeId node)
{
    return routing_node_at(allocator, node)->outgoing < cluster_settings_outgoing(&allocator->settings);
}

bool deciders_has_outgoing_slot(const Allocator *allocator, const ShardRouting *copy)
{
    const ShardRouting *primary = primary_of(allocator, copy->shard);
    if (!routing_is_active(primary))
        return true;
    if (in_new_replica_pool(allocator, copy))
        return routing_node_at(allocator, primary->node)->new_outgoing < allocator->settings.initial_replicas;
    return deciders_node_can_send(allocator, primary->node);
}

bool deciders_throttle_everywhere(const Allocator *allocator, const ShardRouting *copy)
{
    return !deciders_has_outgoing_slot(allocator, copy) ||
           concurrent_recoveries_allocate(allocator, copy, ID_NONE, NULL) != YES;
}

const char *deciders_throttling_setting(const Allocator *allocator, const ShardRouting *copy)
{
    const ClusterSettings *settings = &allocator->settings;
    if (concurrent_recoveries_allocate(allocator, copy, ID_NONE, NULL) != YES)
        return ALLOCATION "cluster_concurrent_recoveries";
    if (opens_locally(copy))
        return ALLOCATION "node_initial_primaries_recoveries";
    if (in_new_replica_pool(allocator, copy))
        return ALLOCATION "node_initial_replicas_recoveries";
    if (!deciders_has_outgoing_slot(allocator, copy))
        return settings->outgoing_recoveries == SETTING_UNSET ? ALLOCATION "node_concurrent_recoveries"
                                                              : ALLOCATION "node_concurrent_outgoing_recoveries";
    return settings->incoming_recoveries == SETTING_UNSET ? ALLOCATION "node_concurrent_recoveries"
                                                          : ALLOCATION "node_concurrent_incoming_recoveries";
}

Decision throttling_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!deciders_has_outgoing_slot(allocator, copy))
        return SAY(THROTTLE, why, "the primary's node, %s, sends all that %s allows",
                   node_name(allocator, primary_of(allocator, copy->shard)->node),
                   deciders_throttling_setting(allocator, copy));
    if (!deciders_has_incoming_slot(allocator, copy, node))
        return SAY(THROTTLE, why, "%s recovers all that %s allows", node_name(allocator, node),
                   deciders_throttling_setting(allocator, copy));
    return YES;
}

Decision concurrent_recoveries_allocate(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *copy,
                                        G_GNUC_UNUSED NodeId node, GString *why)
{
    int limit = allocator->settings.concurrent_relocations;
    if (allocator->profile->is_opensearch && limit >= 0 && allocator->relocations >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_recoveries is %d",
                   allocator->relocations, limit);
    return YES;
}
