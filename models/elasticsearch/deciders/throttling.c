/* The deciders of deciders.h that limit how many recoveries run at once. */
#include "models/elasticsearch/deciders/deciders.h"

static bool opens_locally(const ShardRouting *copy)
{
    return copy->primary && copy->state == UNASSIGNED;
}

static bool in_new_replica_pool(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return allocation->profile->is_opensearch && copy->reason == INDEX_CREATED;
}

static bool is_unthrottled(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return allocation->settings.unthrottles_simulated_replicas && allocation->simulates && copy->state == UNASSIGNED;
}

bool deciders_has_incoming_slot(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    if (opens_locally(copy))
        return routing_node->opening_primaries < allocation->settings.initial_primaries;
    if (in_new_replica_pool(allocation, copy))
        return routing_node->new_incoming < allocation->settings.initial_replicas;
    return routing_node->incoming < cluster_settings_incoming(&allocation->settings) ||
           is_unthrottled(allocation, copy);
}

bool deciders_node_can_send(const RoutingAllocation *allocation, NodeId node)
{
    return routing_node_at(allocation, node)->outgoing < cluster_settings_outgoing(&allocation->settings);
}

bool deciders_has_outgoing_slot(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    NodeId sender = routing_sender(allocation, copy);
    if (sender == ID_NONE || is_unthrottled(allocation, copy))
        return true;
    if (in_new_replica_pool(allocation, copy))
        return routing_node_at(allocation, sender)->new_outgoing < allocation->settings.initial_replicas;
    return deciders_node_can_send(allocation, sender);
}

bool deciders_throttle_everywhere(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return !deciders_has_outgoing_slot(allocation, copy) ||
           concurrent_recoveries_allocate(allocation, copy, ID_NONE, NULL) != YES;
}

const char *deciders_slot_setting(const RoutingAllocation *allocation, bool outgoing)
{
    const ClusterSettings *settings = &allocation->settings;
    if ((outgoing ? settings->outgoing_recoveries : settings->incoming_recoveries) == SETTING_UNSET)
        return ALLOCATION "node_concurrent_recoveries";
    return outgoing ? ALLOCATION "node_concurrent_outgoing_recoveries"
                    : ALLOCATION "node_concurrent_incoming_recoveries";
}

const char *deciders_throttling_setting(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (concurrent_recoveries_allocate(allocation, copy, ID_NONE, NULL) != YES)
        return ALLOCATION "cluster_concurrent_recoveries";
    if (opens_locally(copy))
        return ALLOCATION "node_initial_primaries_recoveries";
    if (in_new_replica_pool(allocation, copy))
        return ALLOCATION "node_initial_replicas_recoveries";
    return deciders_slot_setting(allocation, !deciders_has_outgoing_slot(allocation, copy));
}

Decision throttling_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (!deciders_has_outgoing_slot(allocation, copy))
        return SAY(THROTTLE, why, "the primary's node, %s, sends all that %s allows",
                   node_name(allocation, primary_of(allocation, copy->shard)->node),
                   deciders_throttling_setting(allocation, copy));
    if (!deciders_has_incoming_slot(allocation, copy, node))
        return SAY(THROTTLE, why, "%s recovers all that %s allows", node_name(allocation, node),
                   deciders_throttling_setting(allocation, copy));
    return YES;
}

Decision concurrent_recoveries_allocate(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy,
                                        G_GNUC_UNUSED NodeId node, GString *why)
{
    int limit = allocation->settings.concurrent_relocations;
    if (allocation->profile->is_opensearch && limit >= 0 && allocation->relocations >= limit)
        return SAY(THROTTLE, why, "%d relocations are running, and " ALLOCATION "cluster_concurrent_recoveries is %d",
                   allocation->relocations, limit);
    return YES;
}
