#include "models/elasticsearch/master/membership.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/allocator/model.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/routing/commits.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static void make_room(RoutingAllocation *allocation)
{
    if (allocation->cluster->nodes->len <= allocation->node_room)
        return;
    uint32_t wanted = allocation->cluster->nodes->len + allocation->cluster->nodes->len / 8;
    allocation->node_room = (wanted + NODE_BLOCK - 1) / NODE_BLOCK * NODE_BLOCK;
    NOTIFY(resized, allocation);
}

static void join(Allocator *allocator, NodeId node)
{
    RoutingAllocation *allocation = &allocator->allocation;
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    if (allocation->profile->join_resets_failures)
        routing_reset_failures(allocation);
    if (!cluster_node(allocation->cluster, node)->spec->holds_data)
        return;
    uint32_t position = allocation->nodes->len;
    while (position > 0 &&
           routing_node_at(allocation, ids_at(allocation->nodes, position - 1))->hash > routing_node->hash)
        position--;
    g_array_insert_val(allocation->nodes, position, node);
    routing_node->present = true;
    allocation->attributes_stale = true;
    allocator->monitor.due = true;
    reroute_soon(allocator);
}

void membership_node_added(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    RoutingNode routing_node = { .hash = random_hash(allocation->cluster->seed, node_name(allocation, node), 0),
                                 .routings = ids_new(),
                                 .busy = ids_new(),
                                 .kind = node_kind(allocation->cluster->scenario,
                                                   cluster_node(allocation->cluster, node)->spec),
                                 .limiter = LINK_NONE,
                                 .restorer = LINK_NONE,
                                 .left_in = ID_NONE };
    routing_node.id = routing_node.hash;
    routing_node.disk.is_cache = routing_node.kind.frozen_only || routing_node.kind.warm_only;
    allocation->has_warm_nodes |= routing_node.kind.warm;
    allocation->has_other_kinds |= routing_node.kind.warm || routing_node.kind.search;
    if (routing_node.kind.search)
        node_take_reads(allocation->cluster, node);
    routing_node.rebalanced_apart = allocation->profile->rebalances_frozen_apart && routing_node.kind.frozen_only;
    g_array_append_val(allocation->routing_nodes, routing_node);
    make_room(allocation);
    recovery_set_limiters(allocation, node);
    join(allocator, node);
}

/* The active replica on the newest version, or the oldest. Among equals, the first in the nodes' order, for all shards
 * alike. */
static const ShardRouting *choose_successor(const RoutingAllocation *allocation, ShardId shard)
{
    const ShardRouting *best = NULL;
    bool copies_segments = index_at(allocation, primary_of(allocation, shard)->index)->kind.remote_store;
    double sign = allocation->profile->promotes_oldest_version || copies_segments ? -1 : 1;
    EACH_ROUTING (allocation, shard, copy) {
        if (copy->primary || copy->search_only || !routing_is_active(copy))
            continue;
        const RoutingNode *routing_node = routing_node_at(allocation, copy->node);
        const RoutingNode *rival = best ? routing_node_at(allocation, best->node) : NULL;
        if (!rival || sign * routing_node->version > sign * rival->version ||
            (routing_node->version == rival->version && routing_node->hash < rival->hash))
            best = copy;
    }
    return best;
}

static void lose_primary(RoutingAllocation *allocation, const ShardRouting *primary, UnassignedReason reason)
{
    routing_fail_followers(allocation, primary);
    routing_unassign(allocation, routing_id(allocation, primary), reason);
    const ShardRouting *successor = choose_successor(allocation, primary->shard);
    if (successor)
        routing_promote(allocation, routing_id(allocation, successor));
}

static void lose_copies(Allocator *allocator, const AllocationRequest *request)
{
    RoutingAllocation *allocation = &allocator->allocation;
    const RoutingNode *routing_node = routing_node_at(allocation, request->node);
    /* Version 7 takes any marker for a restart, though only a restart's lengthens the delay. */
    bool restarts = allocation->profile->tells_restart_from_removal ? routing_node->shutdown == SHUTDOWN_RESTART
                                                                    : routing_node->shutdown != SHUTDOWN_NONE;
    UnassignedReason reason = restarts ? NODE_RESTARTING : NODE_LEFT;
    listing_sort_node(allocation, request->node);
    while (routing_node->routings->len > 0) {
        RoutingId id = ids_at(routing_node->routings, routing_node->routings->len - 1);
        ShardRouting *copy = routing_mut(allocation, id);
        if (routing_is_relocation_target(copy))
            routing_fail_target(allocation, copy);
        else if (copy->primary)
            lose_primary(allocation, copy, reason);
        else if (copy->state == RELOCATING)
            routing_orphan_target(allocation, id);
        else
            routing_unassign(allocation, id, reason);
    }
}

static void leave(Allocator *allocator, NodeId node)
{
    RoutingAllocation *allocation = &allocator->allocation;
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    queue_cancel(allocation->cluster->queue, &routing_node->removal);
    if (!routing_node->present)
        return;
    node_attributes_refresh(allocation);
    allocator_decide(allocator,
                     &(AllocationRequest){ .kind = REQUEST_NODE_LEFT, .decide_natively = lose_copies, .node = node });
    commits_abandon_leases(allocation, node);
    g_array_remove_index(allocation->nodes, ids_find(allocation->nodes, node));
    routing_node->present = routing_node->over_a_mark = false;
    if (routing_node->disk.known)
        routing_node->left_in = allocation->info.number;
    routing_node->disk.known = false;
    allocation->attributes_stale = true;
    reroute_soon(allocator);
}

static void checks_run_out(void *policy, uint32_t node)
{
    Allocator *allocator = policy;
    log_add(allocator->allocation.cluster, LOG_NOTICE, "%s has not answered its checks, and is removed",
            node_name(&allocator->allocation, node));
    leave(allocator, node);
}

void membership_node_lost(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    Cluster *cluster = allocation->cluster;
    const ClusterSettings *settings = &allocation->settings;
    if (cluster_node(cluster, node)->state == NODE_DOWN) {
        leave(allocator, node);
    } else if (routing_node_at(allocation, node)->present) {
        double interval_s = sim_seconds(settings->check_interval_ns);
        double silence_s = settings->check_retries * (sim_seconds(settings->check_timeout_ns) + interval_s) -
                           interval_s * random_uniform(allocation->random);
        routing_node_mut(allocation, node)->removal = queue_schedule(
            cluster->queue, sim_after_seconds(cluster_now(cluster), silence_s), checks_run_out, policy, node);
    }
}

/* The master never knew that it was gone. */
static void resume(Allocator *allocator, NodeId node)
{
    RoutingAllocation *allocation = &allocator->allocation;
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    queue_cancel(allocation->cluster->queue, &routing_node->removal);
    listing_sort_node(allocation, node);
    for (uint32_t i = 0; i < routing_node->routings->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(routing_node->routings, i));
        if (!routing_is_active(copy))
            continue;
        copy_serve(allocation->cluster, copy->shard, node);
        if (copy->primary)
            shard_set_leader(allocation->cluster, copy->shard, node);
    }
    reroute_soon(allocator);
}

void membership_node_back(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    if (routing_node_at(allocation, node)->present)
        resume(allocator, node);
    else
        join(allocator, node);
    g_autoptr(GArray) copies = g_array_copy(cluster_node(allocation->cluster, node)->copies);
    for (uint32_t i = 0; i < copies->len; i++) {
        ShardId shard = cluster_copy(allocation->cluster, ids_at(copies, i))->shard;
        if (shard != ID_NONE)
            routing_clean_disks(allocation, shard);
    }
}

bool membership_drain(void *policy, NodeId node, bool remove, G_GNUC_UNUSED GString *refusal)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    routing_node_mut(allocation, node)->drained = true;
    routing_node_mut(allocation, node)->leaves_when_empty = remove;
    allocator->has_had_drains = true;
    allocation->attributes_stale = true;
    reroute_soon(allocator);
    return true;
}

void membership_release_drained(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    for (NodeId node = 0; allocator->has_had_drains && node < allocation->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_mut(allocation, node);
        /* A node that is down may hold the last copy of a shard, so it waits for its return. */
        if (!routing_node->leaves_when_empty || routing_node->routings->len > 0 ||
            !node_is_up(allocation->cluster, node))
            continue;
        routing_node->leaves_when_empty = false;
        leave(allocator, node);
        node_remove(allocation->cluster, node);
    }
}

bool membership_in_doubt(const RoutingAllocation *allocation)
{
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        if (!node_is_up(allocation->cluster, ids_at(allocation->nodes, i)))
            return true;
    return false;
}
