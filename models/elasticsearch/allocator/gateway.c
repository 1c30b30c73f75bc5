#include "models/elasticsearch/allocator/gateway.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

const Copy *gateway_next_on_disk(const RoutingAllocation *allocation, ShardId shard, const Copy *stored)
{
    const Cluster *cluster = allocation->cluster;
    for (CopyId id = stored ? stored->next : cluster_shard(cluster, shard)->first_copy; id != ID_NONE;
         id = stored->next) {
        stored = cluster_copy(cluster, id);
        if (stored->state == COPY_IDLE && stored->complete && routing_node_at(allocation, stored->node)->present &&
            cluster_node(cluster, stored->node)->state == NODE_UP && !routing_on_node(allocation, shard, stored->node))
            return stored;
    }
    return NULL;
}

bool gateway_in_sync(const RoutingAllocation *allocation, ShardId shard, NodeId node)
{
    const Copy *stored = copy_on(allocation->cluster, shard, node);
    return stored && stored->complete && !(stored->marks & COPY_OUT_OF_SYNC) &&
           copy_missed_bytes(allocation->cluster, stored) == 0;
}

typedef struct {
    NodeId node;
    Decision decision;
} Choice;

static Choice best_home_for_primary(const RoutingAllocation *allocation, const ShardRouting *copy, AllocationMode mode)
{
    Choice best = { ID_NONE, NO };
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, copy->shard, stored));) {
        if (!gateway_in_sync(allocation, copy->shard, stored->node))
            continue;
        Decision decision = deciders_can_allocate(allocation, copy, stored->node, mode, NULL);
        if (decision < best.decision ||
            (decision == best.decision && stored->node == shard_table_at(allocation, copy->shard)->last_primary))
            best = (Choice){ stored->node, decision };
    }
    return best;
}

static void take_up(RoutingAllocation *allocation, ShardRouting *copy, Choice choice)
{
    copy->held_back = true;
    if (choice.decision == YES)
        routing_initialize(allocation, routing_id(allocation, copy), choice.node, "the node still has its data");
    else if (choice.decision == THROTTLE)
        allocation->hold = deciders_throttling_setting(allocation, copy);
}

/* SearchableSnapshotAllocator: a node that has the files is preferred, but any other will do. */
static void allocate_mounted(RoutingAllocation *allocation, ShardRouting *copy)
{
    Choice best = { ID_NONE, NO };
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, copy->shard, stored));) {
        Decision decision = deciders_can_allocate(allocation, copy, stored->node, ASK_USUAL, NULL);
        if (decision < best.decision)
            best = (Choice){ stored->node, decision };
    }
    take_up(allocation, copy, best);
    copy->held_back = best.decision != NO || copy->delayed;
}

static void allocate_primary(RoutingAllocation *allocation, ShardRouting *copy)
{
    if (copy->mounted) {
        allocate_mounted(allocation, copy);
        return;
    }
    Choice choice = best_home_for_primary(allocation, copy, ASK_USUAL);
    if (choice.decision == NO)
        choice = best_home_for_primary(allocation, copy, ASK_FORCED_PRIMARY);
    take_up(allocation, copy, choice);
    copy->held_back = choice.decision != NO || !routing_is_restorable(allocation, copy);
}

static bool some_node_says_yes(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!routing_is_active(primary_of(allocation, copy->shard)))
        return false;
    bool throttled = !deciders_has_outgoing_slot(allocation, copy);
    for (uint32_t i = 0; i < allocation->nodes->len && deciders_has_outgoing_slot(allocation, copy); i++) {
        NodeId node = ids_at(allocation->nodes, i);
        if (!deciders_has_incoming_slot(allocation, copy, node))
            throttled = true;
        else if (deciders_can_allocate(allocation, copy, node, ASK_LEASED, NULL) == YES)
            return true;
    }
    if (throttled)
        allocation->hold = deciders_throttling_setting(allocation, copy);
    return false;
}

static void allocate_replica(RoutingAllocation *allocation, ShardRouting *copy)
{
    if (copy->mounted) {
        allocate_mounted(allocation, copy);
        return;
    }
    Choice best = { ID_NONE, NO };
    Holding best_holding = HOLDS_NOTHING;
    double least_missed = INFINITY;
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, copy->shard, stored));) {
        Holding holding = recovery_holding(allocation, copy->shard, stored->node);
        Decision decision = deciders_can_allocate(allocation, copy, stored->node,
                                                  holding >= HOLDS_HISTORY ? ASK_LEASED : ASK_USUAL, NULL);
        double missed = copy_missed_bytes(allocation->cluster, stored);
        if (decision == NO || holding < best_holding || (holding == best_holding && missed >= least_missed))
            continue;
        best = (Choice){ stored->node, decision };
        best_holding = holding;
        least_missed = missed;
    }
    if (best_holding >= HOLDS_SAME_FILES)
        take_up(allocation, copy, best);
    else
        copy->held_back = (copy->delayed && best_holding == HOLDS_NOTHING) || !some_node_says_yes(allocation, copy);
}

static bool has_free_alternative(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocation, copy->shard, stored));)
        if (recovery_holding(allocation, copy->shard, stored->node) == HOLDS_EVERYTHING &&
            deciders_can_allocate(allocation, copy, stored->node, ASK_LEASED, NULL) != NO)
            return true;
    return false;
}

static int compare_positions(const void *left, const void *right, void *allocation)
{
    const ShardRouting *a = routing_at(allocation, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocation, *(const RoutingId *)right);
    int order = ORDER_OF(routing_node_at(allocation, a->node)->hash, routing_node_at(allocation, b->node)->hash);
    return order ? order : ORDER_OF(a->position, b->position);
}

/* All are chosen before any is cancelled. Whatever their priority, they then queue behind the other replicas. */
static void cancel_needless_rebuilds(RoutingAllocation *allocation, GArray *queue)
{
    g_autoptr(GArray) needless = ids_new();
    for (TransferId id = 0; id < allocation->cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(allocation->cluster, id)->plan;
        if (plan->shard == ID_NONE || plan->purpose == PURPOSE_MOVE)
            continue;
        const ShardRouting *copy = routing_at(allocation, plan->owner);
        if (!copy->primary && copy->reason != INDEX_CREATED && !copy->by_operations && !copy->mounted &&
            has_free_alternative(allocation, copy)) {
            listing_sort_node(allocation, copy->node);
            ids_add(needless, plan->owner);
        }
    }
    g_array_sort_with_data(needless, compare_positions, allocation);
    for (uint32_t i = 0; i < needless->len; i++) {
        routing_unassign(allocation, ids_at(needless, i), REALLOCATED_REPLICA);
        ids_add(queue, ids_at(needless, i));
    }
}

static int compare_turns(const void *left, const void *right, void *allocation)
{
    return ORDER_OF(shard_table_at(allocation, routing_at(allocation, *(const RoutingId *)left)->shard)->turn,
                    shard_table_at(allocation, routing_at(allocation, *(const RoutingId *)right)->shard)->turn);
}

/* Before version 8, upstream shuffles the copies of each index. That matters only to those that have data somewhere. */
static GArray *in_turn(RoutingAllocation *allocation, bool primaries)
{
    const GArray *unassigned = listing_unassigned(allocation);
    GArray *turns = ids_new();
    bool shuffles = !allocation->profile->gateway_keeps_order && !allocation->extension.unshuffled;
    bool any_on_disk = false;
    uint32_t first = 0;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *copy = routing_mut(allocation, ids_at(unassigned, i));
        if (copy->primary == primaries) {
            copy->held_back = false;
            if (primaries ? !copy->empty_store : copy->reason != INDEX_CREATED) {
                ids_add(turns, ids_at(unassigned, i));
                any_on_disk = any_on_disk || (shuffles && gateway_next_on_disk(allocation, copy->shard, NULL));
            }
        }
        if (i + 1 < unassigned->len && routing_at(allocation, ids_at(unassigned, i + 1))->index == copy->index)
            continue;
        if (any_on_disk)
            random_shuffle(allocation->random, &g_array_index(turns, RoutingId, first), turns->len - first,
                           sizeof(RoutingId));
        else if (allocation->extension.unshuffled && turns->len > first)
            g_qsort_with_data(&g_array_index(turns, RoutingId, first), (int)(turns->len - first), sizeof(RoutingId),
                              compare_turns, allocation);
        any_on_disk = false;
        first = turns->len;
    }
    return turns;
}

void gateway_allocate(RoutingAllocation *allocation)
{
    if (allocation->inactive == 0)
        return;
    g_autoptr(GArray) primaries = in_turn(allocation, true);
    for (uint32_t i = 0; i < primaries->len; i++)
        allocate_primary(allocation, routing_mut(allocation, ids_at(primaries, i)));
    g_autoptr(GArray) replicas = in_turn(allocation, false);
    cancel_needless_rebuilds(allocation, replicas);
    for (uint32_t i = 0; i < replicas->len; i++) {
        if (allocation->ops->is_known_to_wait(allocation, ids_at(replicas, i)))
            routing_mut(allocation, ids_at(replicas, i))->held_back = true;
        else
            allocate_replica(allocation, routing_mut(allocation, ids_at(replicas, i)));
    }
}
