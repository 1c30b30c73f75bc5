#include "models/elasticsearch/allocator/gateway.h"

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

const Copy *gateway_next_on_disk(const Allocator *allocator, ShardId shard, const Copy *stored)
{
    const Cluster *cluster = allocator->cluster;
    for (CopyId id = stored ? stored->next : cluster_shard(cluster, shard)->first_copy; id != ID_NONE;
         id = stored->next) {
        stored = cluster_copy(cluster, id);
        if (stored->state == COPY_IDLE && stored->complete && routing_node_at(allocator, stored->node)->present &&
            cluster_node(cluster, stored->node)->state == NODE_UP && !routing_on_node(allocator, shard, stored->node))
            return stored;
    }
    return NULL;
}

bool gateway_in_sync(const Allocator *allocator, ShardId shard, NodeId node)
{
    const Copy *stored = copy_on(allocator->cluster, shard, node);
    return stored && stored->complete && !(stored->marks & COPY_OUT_OF_SYNC) &&
           copy_missed_bytes(allocator->cluster, stored) == 0;
}

typedef struct {
    NodeId node;
    Decision decision;
} Choice;

static Choice best_home_for_primary(const Allocator *allocator, const ShardRouting *copy, AllocationMode mode)
{
    Choice best = { ID_NONE, NO };
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocator, copy->shard, stored));) {
        if (!gateway_in_sync(allocator, copy->shard, stored->node))
            continue;
        Decision decision = deciders_can_allocate(allocator, copy, stored->node, mode, NULL);
        if (decision < best.decision ||
            (decision == best.decision && stored->node == shard_table_at(allocator, copy->shard)->last_primary))
            best = (Choice){ stored->node, decision };
    }
    return best;
}

static void take_up(Allocator *allocator, ShardRouting *copy, Choice choice)
{
    copy->held_back = true;
    if (choice.decision == YES)
        routing_initialize(allocator, routing_id(allocator, copy), choice.node, "the node still has its data");
    else if (choice.decision == THROTTLE)
        allocator->hold = deciders_throttling_setting(allocator, copy);
}

static void allocate_primary(Allocator *allocator, ShardRouting *copy)
{
    Choice choice = best_home_for_primary(allocator, copy, ASK_USUAL);
    take_up(allocator, copy,
            choice.decision == NO ? best_home_for_primary(allocator, copy, ASK_FORCED_PRIMARY) : choice);
}

static bool some_node_says_yes(Allocator *allocator, const ShardRouting *copy)
{
    if (!routing_is_active(primary_of(allocator, copy->shard)))
        return false;
    bool throttled = !deciders_has_outgoing_slot(allocator, copy);
    for (uint32_t i = 0; i < allocator->nodes->len && deciders_has_outgoing_slot(allocator, copy); i++) {
        NodeId node = ids_at(allocator->nodes, i);
        if (!deciders_has_incoming_slot(allocator, copy, node))
            throttled = true;
        else if (deciders_can_allocate(allocator, copy, node, ASK_LEASED, NULL) == YES)
            return true;
    }
    if (throttled)
        allocator->hold = deciders_throttling_setting(allocator, copy);
    return false;
}

static void allocate_replica(Allocator *allocator, ShardRouting *copy)
{
    Choice best = { ID_NONE, NO };
    Holding best_holding = HOLDS_NOTHING;
    double least_missed = INFINITY;
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocator, copy->shard, stored));) {
        Holding holding = recovery_holding(allocator, copy->shard, stored->node);
        Decision decision = deciders_can_allocate(allocator, copy, stored->node,
                                                  holding >= HOLDS_HISTORY ? ASK_LEASED : ASK_USUAL, NULL);
        double missed = copy_missed_bytes(allocator->cluster, stored);
        if (decision == NO || holding < best_holding || (holding == best_holding && missed >= least_missed))
            continue;
        best = (Choice){ stored->node, decision };
        best_holding = holding;
        least_missed = missed;
    }
    if (best_holding >= HOLDS_SAME_FILES)
        take_up(allocator, copy, best);
    else
        copy->held_back = (copy->delayed && best_holding == HOLDS_NOTHING) || !some_node_says_yes(allocator, copy);
}

static bool has_free_alternative(const Allocator *allocator, const ShardRouting *copy)
{
    for (const Copy *stored = NULL; (stored = gateway_next_on_disk(allocator, copy->shard, stored));)
        if (recovery_holding(allocator, copy->shard, stored->node) == HOLDS_EVERYTHING &&
            deciders_can_allocate(allocator, copy, stored->node, ASK_LEASED, NULL) != NO)
            return true;
    return false;
}

static int compare_positions(const void *left, const void *right, void *allocator)
{
    const ShardRouting *a = routing_at(allocator, *(const RoutingId *)left);
    const ShardRouting *b = routing_at(allocator, *(const RoutingId *)right);
    int order = ORDER_OF(routing_node_at(allocator, a->node)->hash, routing_node_at(allocator, b->node)->hash);
    return order ? order : ORDER_OF(a->position, b->position);
}

/* All are chosen before any is cancelled. Whatever their priority, they then queue behind the other replicas. */
static void cancel_needless_rebuilds(Allocator *allocator, GArray *queue)
{
    g_autoptr(GArray) needless = ids_new();
    for (TransferId id = 0; id < allocator->cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(allocator->cluster, id)->plan;
        if (plan->shard == ID_NONE || plan->purpose == PURPOSE_MOVE)
            continue;
        const ShardRouting *copy = routing_at(allocator, plan->owner);
        if (!copy->primary && copy->reason != INDEX_CREATED && !copy->by_operations &&
            has_free_alternative(allocator, copy)) {
            listing_sort_node(allocator, routing_node_at(allocator, copy->node));
            ids_add(needless, plan->owner);
        }
    }
    g_array_sort_with_data(needless, compare_positions, allocator);
    for (uint32_t i = 0; i < needless->len; i++) {
        routing_unassign(allocator, ids_at(needless, i), REALLOCATED_REPLICA);
        ids_add(queue, ids_at(needless, i));
    }
}

static int compare_turns(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(shard_table_at(allocator, routing_at(allocator, *(const RoutingId *)left)->shard)->turn,
                    shard_table_at(allocator, routing_at(allocator, *(const RoutingId *)right)->shard)->turn);
}

/* Before version 8, upstream shuffles the copies of each index. That matters only to those that have data somewhere. */
static GArray *in_turn(Allocator *allocator, bool primaries)
{
    const GArray *unassigned = listing_unassigned(allocator);
    GArray *turns = ids_new();
    bool any_on_disk = false;
    uint32_t first = 0;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *copy = routing_at(allocator, ids_at(unassigned, i));
        if (copy->primary == primaries) {
            copy->held_back = false;
            if (primaries ? !copy->empty_store : copy->reason != INDEX_CREATED) {
                ids_add(turns, ids_at(unassigned, i));
                any_on_disk = any_on_disk || gateway_next_on_disk(allocator, copy->shard, NULL);
            }
        }
        if (i + 1 < unassigned->len && routing_at(allocator, ids_at(unassigned, i + 1))->index == copy->index)
            continue;
        if (any_on_disk && !allocator->profile->gateway_keeps_order && !allocator->profile->unshuffled)
            random_shuffle(allocator->random, &g_array_index(turns, RoutingId, first), turns->len - first,
                           sizeof(RoutingId));
        else if (allocator->profile->unshuffled && turns->len > first)
            g_qsort_with_data(&g_array_index(turns, RoutingId, first), (int)(turns->len - first), sizeof(RoutingId),
                              compare_turns, allocator);
        any_on_disk = false;
        first = turns->len;
    }
    return turns;
}

void gateway_allocate(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return;
    g_autoptr(GArray) primaries = in_turn(allocator, true);
    for (uint32_t i = 0; i < primaries->len; i++)
        allocate_primary(allocator, routing_at(allocator, ids_at(primaries, i)));
    g_autoptr(GArray) replicas = in_turn(allocator, false);
    cancel_needless_rebuilds(allocator, replicas);
    for (uint32_t i = 0; i < replicas->len; i++)
        allocate_replica(allocator, routing_at(allocator, ids_at(replicas, i)));
}
