#include "models/elasticsearch/master/membership.h"

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/elasticsearch/allocator/weight_function.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/external_allocator.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static void make_room(Allocator *allocator)
{
    uint32_t old_room = allocator->node_room;
    if (allocator->cluster->nodes->len <= old_room)
        return;
    uint32_t wanted = allocator->cluster->nodes->len + allocator->cluster->nodes->len / 8;
    allocator->node_room = (wanted + NODE_BLOCK - 1) / NODE_BLOCK * NODE_BLOCK;
    counts_forget_all(allocator->counts);
    weights_make_room(allocator, old_room);
}

/* Version 8 gives failed copies a fresh start when a node joins, if any of them is unassigned. */
static void forgive_failures(Allocator *allocator)
{
    bool any = false;
    for (RoutingId id = 0; id < allocator->routings->len; id++)
        any |= routing_at(allocator, id)->state == UNASSIGNED && routing_at(allocator, id)->failures > 0;
    for (RoutingId id = 0; any && id < allocator->routings->len; id++)
        if (routing_at(allocator, id)->state != INITIALIZING)
            routing_at(allocator, id)->failures = 0;
}

static void join(Allocator *allocator, NodeId node)
{
    RoutingNode *routing_node = routing_node_at(allocator, node);
    if (allocator->profile->join_resets_failures)
        forgive_failures(allocator);
    if (!cluster_node(allocator->cluster, node)->spec->holds_data)
        return;
    uint32_t position = allocator->nodes->len;
    while (position > 0 &&
           routing_node_at(allocator, ids_at(allocator->nodes, position - 1))->hash > routing_node->hash)
        position--;
    g_array_insert_val(allocator->nodes, position, node);
    routing_node->present = true;
    allocator->attributes_stale = true;
    allocator->monitor.due = true;
    reroute_soon(allocator);
}

void membership_node_added(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    RoutingNode routing_node = { .hash = random_hash(allocator->cluster->seed, node_name(allocator, node), 0),
                                 .routings = ids_new(),
                                 .busy = ids_new(),
                                 .limiter = LINK_NONE };
    routing_node.id = routing_node.hash;
    g_array_append_val(allocator->routing_nodes, routing_node);
    make_room(allocator);
    recovery_set_limiters(allocator, node);
    join(allocator, node);
}

/* The active replica on the newest version. Among equals, the first in the nodes' order, for all shards alike. */
static ShardRouting *choose_successor(const Allocator *allocator, ShardId shard)
{
    ShardRouting *best = NULL;
    EACH_ROUTING (allocator, shard, copy) {
        if (copy->primary || !routing_is_active(copy))
            continue;
        const RoutingNode *routing_node = routing_node_at(allocator, copy->node);
        const RoutingNode *rival = best ? routing_node_at(allocator, best->node) : NULL;
        if (!rival || routing_node->version > rival->version ||
            (routing_node->version == rival->version && routing_node->hash < rival->hash))
            best = copy;
    }
    return best;
}

static void lose_primary(Allocator *allocator, ShardRouting *primary, UnassignedReason reason)
{
    routing_fail_followers(allocator, primary);
    routing_unassign(allocator, routing_id(allocator, primary), reason);
    const ShardRouting *successor = choose_successor(allocator, primary->shard);
    if (successor)
        routing_promote(allocator, routing_id(allocator, successor));
}

static void lose_copies(Allocator *allocator, const AllocationRequest *request)
{
    RoutingNode *routing_node = routing_node_at(allocator, request->node);
    /* Version 7 takes any marker for a restart, though only a restart's lengthens the delay. */
    bool restarts = allocator->profile->tells_restart_from_removal ? routing_node->shutdown == SHUTDOWN_RESTART
                                                                   : routing_node->shutdown != SHUTDOWN_NONE;
    UnassignedReason reason = restarts ? NODE_RESTARTING : NODE_LEFT;
    listing_sort_node(allocator, routing_node);
    while (routing_node->routings->len > 0) {
        RoutingId id = ids_at(routing_node->routings, routing_node->routings->len - 1);
        ShardRouting *copy = routing_at(allocator, id);
        if (routing_is_relocation_target(copy))
            routing_fail_target(allocator, copy);
        else if (copy->primary)
            lose_primary(allocator, copy, reason);
        else if (copy->state == RELOCATING)
            routing_orphan_target(allocator, id);
        else
            routing_unassign(allocator, id, reason);
    }
}

static void leave(Allocator *allocator, NodeId node)
{
    RoutingNode *routing_node = routing_node_at(allocator, node);
    queue_cancel(allocator->cluster->queue, &routing_node->removal);
    if (!routing_node->present)
        return;
    node_attributes_refresh(allocator);
    external_allocator_decide(
        allocator, &(AllocationRequest){ .kind = REQUEST_NODE_LEFT, .decide_natively = lose_copies, .node = node });
    g_array_remove_index(allocator->nodes, ids_find(allocator->nodes, node));
    routing_node->present = routing_node->over_a_mark = false;
    routing_node->disk.known = false;
    allocator->attributes_stale = true;
    reroute_soon(allocator);
}

static void checks_run_out(void *policy, uint32_t node)
{
    Allocator *allocator = policy;
    recorder_mark(allocator->cluster, MARK_NOTICE, "%s has not answered its checks, and is removed",
                  node_name(allocator, node));
    leave(allocator, node);
}

void membership_node_lost(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    Cluster *cluster = allocator->cluster;
    const ClusterSettings *settings = &allocator->settings;
    if (cluster_node(cluster, node)->state == NODE_DOWN) {
        leave(allocator, node);
    } else if (routing_node_at(allocator, node)->present) {
        double interval_s = sim_seconds(settings->check_interval_ns);
        double silence_s = settings->check_retries * (sim_seconds(settings->check_timeout_ns) + interval_s) -
                           interval_s * random_uniform(allocator->random);
        routing_node_at(allocator, node)->removal = queue_schedule(
            cluster->queue, sim_after_seconds(cluster_now(cluster), silence_s), checks_run_out, policy, node);
    }
}

/* The master never knew that it was gone. */
static void resume(Allocator *allocator, NodeId node)
{
    RoutingNode *routing_node = routing_node_at(allocator, node);
    queue_cancel(allocator->cluster->queue, &routing_node->removal);
    listing_sort_node(allocator, routing_node);
    for (uint32_t i = 0; i < routing_node->routings->len; i++) {
        const ShardRouting *copy = routing_at(allocator, ids_at(routing_node->routings, i));
        if (!routing_is_active(copy))
            continue;
        copy_serve(allocator->cluster, copy->shard, node);
        if (copy->primary)
            shard_set_leader(allocator->cluster, copy->shard, node);
    }
    reroute_soon(allocator);
}

void membership_node_back(void *policy, NodeId node)
{
    Allocator *allocator = policy;
    if (routing_node_at(allocator, node)->present)
        resume(allocator, node);
    else
        join(allocator, node);
    g_autoptr(GArray) copies = g_array_copy(cluster_node(allocator->cluster, node)->copies);
    for (uint32_t i = 0; i < copies->len; i++) {
        ShardId shard = cluster_copy(allocator->cluster, ids_at(copies, i))->shard;
        if (shard != ID_NONE)
            routing_clean_disks(allocator, shard);
    }
}

bool membership_drain(void *policy, NodeId node, bool remove, G_GNUC_UNUSED GString *refusal)
{
    Allocator *allocator = policy;
    routing_node_at(allocator, node)->drained = true;
    routing_node_at(allocator, node)->leaves_when_empty = remove;
    allocator->attributes_stale = true;
    reroute_soon(allocator);
    return true;
}

void membership_release_drained(Allocator *allocator)
{
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_at(allocator, node);
        /* A node that is down may hold the last copy of a shard, so it waits for its return. */
        if (!routing_node->leaves_when_empty || routing_node->routings->len > 0 ||
            !node_is_up(allocator->cluster, node))
            continue;
        routing_node->leaves_when_empty = false;
        leave(allocator, node);
        node_remove(allocator->cluster, node);
    }
}

bool membership_in_doubt(const Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        if (!node_is_up(allocator->cluster, ids_at(allocator->nodes, i)))
            return true;
    return false;
}
