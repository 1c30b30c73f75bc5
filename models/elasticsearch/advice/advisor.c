/* Asks the deciders where a copy may go, and what is in the way of one that can go nowhere. */
#include "models/elasticsearch/advice/advisor.h"

#include "models/elasticsearch/advice/proposals.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/allocator.h"
#include "models/elasticsearch/routing/routing.h"

static bool may_move(void *policy, ShardId shard, NodeId from, NodeId to)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_refresh(allocation);
    const ShardRouting *copy = routing_on_node(allocation, shard, from);
    return copy && copy->state == STARTED && routing_node_at(allocation, to)->present &&
           deciders_can_allocate(allocation, copy, to, ASK_COMMAND, NULL) != NO;
}

typedef struct {
    bool shards_limit, disk, other;
} Objections;

static void note_objection(const char *decider, Decision decision, G_GNUC_UNUSED const char *reason, void *context)
{
    Objections *objections = context;
    if (decision != NO)
        return;
    if (g_str_equal(decider, "shards_limit"))
        objections->shards_limit = true;
    else if (g_str_equal(decider, "disk_threshold"))
        objections->disk = true;
    else
        objections->other = true;
}

static Objections hear(const RoutingAllocation *allocation, Query query, const ShardRouting *copy, NodeId node)
{
    Objections objections = { 0 };
    deciders_hear_all(allocation, query, copy, node, note_objection, &objections);
    return objections;
}

static double free_bytes_at(ShareOrBytes mark, const DiskUsage *disk)
{
    return mark.is_share ? (1 - mark.value) * disk->total_bytes : mark.value;
}

/* A node takes a copy if it is below the low watermark before, and below the high one after. */
static double bytes_in_the_way(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node)
{
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    double with_copy = free_bytes_at(disk->high, disk) + shard_disk_bytes(allocation->cluster, copy->shard);
    return fmax(free_bytes_at(disk->low, disk), with_copy) - disk->free_bytes;
}

static GArray *obstacles_to(const RoutingAllocation *allocation, const ShardRouting *copy, Arena *arena)
{
    GArray *obstacles = arena_array(arena, sizeof(Obstacle));
    int limit = index_at(allocation, copy->index)->settings.shards_per_node;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        if (!routing_node_at(allocation, node)->present || node == copy->node)
            continue;
        Objections objections = hear(allocation, QUERY_ALLOCATE, copy, node);
        if (objections.other || !(objections.disk || objections.shards_limit))
            continue;
        Obstacle obstacle = { node, limit > 0 && index_counts(allocation, copy->index)->routed[node] >= limit,
                              objections.disk ? bytes_in_the_way(allocation, copy, node) : 0 };
        g_array_append_val(obstacles, obstacle);
    }
    return obstacles;
}

/* A limit wants every copy off its node, but is content with a few. So one is taken from such a node at a time. */
static bool needs_a_place(const RoutingAllocation *allocation, const ShardRouting *copy, bool *relieved)
{
    if (copy->state == UNASSIGNED)
        return true;
    if (copy->state != STARTED || relieved[copy->node] || deciders_can_remain(allocation, copy, NULL) != NO)
        return false;
    relieved[copy->node] = !hear(allocation, QUERY_REMAIN, copy, copy->node).other;
    return true;
}

static GArray *blocked_copies(void *policy, uint32_t most, Arena *arena)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_refresh(allocation);
    GArray *blocked = arena_array(arena, sizeof(BlockedCopy));
    bool *relieved = arena_alloc(arena, allocation->routing_nodes->len, sizeof *relieved);
    for (RoutingId id = 0; id < allocation->routings->len && blocked->len < most; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        if (!needs_a_place(allocation, copy, relieved))
            continue;
        BlockedCopy found = { copy->shard, obstacles_to(allocation, copy, arena) };
        if (found.obstacles->len > 0)
            g_array_append_val(blocked, found);
    }
    return blocked;
}

const Advisor allocator_advisor = { allocator_propose_settings, may_move, blocked_copies };
