#include "models/elasticsearch/allocator/gateway.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

const Copy *gateway_next_on_disk(const Allocator *allocator, ShardId shard, const Copy *copy)
{
    const Cluster *cluster = allocator->cluster;
    for (CopyId id = copy ? copy->next : cluster_shard(cluster, shard)->first_copy; id != ID_NONE; id = copy->next) {
        copy = cluster_copy(cluster, id);
        if (copy->state == COPY_IDLE && copy->complete && routing_node_at(allocator, copy->node)->present &&
            cluster_node(cluster, copy->node)->state == NODE_UP && !routing_entry_on(allocator, shard, copy->node))
            return copy;
    }
    return NULL;
}

bool gateway_in_sync(const Allocator *allocator, ShardId shard, NodeId node)
{
    const Copy *copy = copy_on(allocator->cluster, shard, node);
    return copy && copy->complete && !(copy->marks & COPY_OUT_OF_SYNC) &&
           copy_missed_bytes(allocator->cluster, copy) == 0;
}

typedef struct {
    NodeId node;
    Decision verdict;
} Choice;

static Choice best_home_for_primary(const Allocator *allocator, const ShardRouting *entry, AllocationMode asker)
{
    Choice best = { ID_NONE, NO };
    for (const Copy *copy = NULL; (copy = gateway_next_on_disk(allocator, entry->shard, copy));) {
        if (!gateway_in_sync(allocator, entry->shard, copy->node))
            continue;
        Decision verdict = deciders_can_allocate(allocator, entry, copy->node, asker, NULL);
        if (verdict < best.verdict ||
            (verdict == best.verdict && copy->node == group_at(allocator, entry->shard)->last_primary))
            best = (Choice){ copy->node, verdict };
    }
    return best;
}

static void take_up(Allocator *allocator, ShardRouting *entry, Choice choice)
{
    entry->held_back = true;
    if (choice.verdict == YES)
        routing_initialize(allocator, entry_id(allocator, entry), choice.node, "the node still has its data");
    else if (choice.verdict == THROTTLE)
        allocator->hold = deciders_throttling_setting(allocator, entry);
}

static void allocate_primary(Allocator *allocator, ShardRouting *entry)
{
    Choice choice = best_home_for_primary(allocator, entry, ASK_USUAL);
    take_up(allocator, entry,
            choice.verdict == NO ? best_home_for_primary(allocator, entry, ASK_FORCED_PRIMARY) : choice);
}

static bool some_node_says_yes(Allocator *allocator, const ShardRouting *entry)
{
    if (!entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    bool throttled = !deciders_has_outgoing_slot(allocator, entry);
    for (uint32_t i = 0; i < allocator->nodes->len && deciders_has_outgoing_slot(allocator, entry); i++) {
        NodeId node = ids_at(allocator->nodes, i);
        if (!deciders_has_incoming_slot(allocator, entry, node))
            throttled = true;
        else if (deciders_can_allocate(allocator, entry, node, ASK_LEASED, NULL) == YES)
            return true;
    }
    if (throttled)
        allocator->hold = deciders_throttling_setting(allocator, entry);
    return false;
}

static void allocate_replica(Allocator *allocator, ShardRouting *entry)
{
    Choice best = { ID_NONE, NO };
    Holding best_holding = HOLDS_NOTHING;
    double least_missed = INFINITY;
    for (const Copy *copy = NULL; (copy = gateway_next_on_disk(allocator, entry->shard, copy));) {
        Holding holding = recovery_holding(allocator, entry->shard, copy->node);
        Decision verdict = deciders_can_allocate(allocator, entry, copy->node,
                                                 holding >= HOLDS_HISTORY ? ASK_LEASED : ASK_USUAL, NULL);
        double missed = copy_missed_bytes(allocator->cluster, copy);
        if (verdict == NO || holding < best_holding || (holding == best_holding && missed >= least_missed))
            continue;
        best = (Choice){ copy->node, verdict };
        best_holding = holding;
        least_missed = missed;
    }
    if (best_holding >= HOLDS_SAME_FILES)
        take_up(allocator, entry, best);
    else
        entry->held_back = (entry->delayed && best_holding == HOLDS_NOTHING) || !some_node_says_yes(allocator, entry);
}

static bool has_free_alternative(const Allocator *allocator, const ShardRouting *entry)
{
    for (const Copy *copy = NULL; (copy = gateway_next_on_disk(allocator, entry->shard, copy));)
        if (recovery_holding(allocator, entry->shard, copy->node) == HOLDS_EVERYTHING &&
            deciders_can_allocate(allocator, entry, copy->node, ASK_LEASED, NULL) != NO)
            return true;
    return false;
}

static int compare_places(const void *left, const void *right, void *allocator)
{
    const ShardRouting *a = entry_at(allocator, *(const EntryId *)left);
    const ShardRouting *b = entry_at(allocator, *(const EntryId *)right);
    int order = ORDER_OF(routing_node_at(allocator, a->node)->hash, routing_node_at(allocator, b->node)->hash);
    return order ? order : ORDER_OF(a->place, b->place);
}

/* All are chosen before any is cancelled. Whatever their priority, they then queue behind the other replicas. */
static void cancel_needless_rebuilds(Allocator *allocator, GArray *queue)
{
    g_autoptr(GArray) needless = ids_new();
    for (TransferId id = 0; id < allocator->cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(allocator->cluster, id)->plan;
        if (plan->shard == ID_NONE || plan->purpose == PURPOSE_MOVE)
            continue;
        const ShardRouting *entry = entry_at(allocator, plan->owner);
        if (!entry->primary && entry->reason != INDEX_CREATED && !entry->by_operations &&
            has_free_alternative(allocator, entry)) {
            listing_sort_node(allocator, routing_node_at(allocator, entry->node));
            ids_add(needless, plan->owner);
        }
    }
    g_array_sort_with_data(needless, compare_places, allocator);
    for (uint32_t i = 0; i < needless->len; i++) {
        routing_unassign(allocator, ids_at(needless, i), REALLOCATED_REPLICA);
        ids_add(queue, ids_at(needless, i));
    }
}

static int compare_turns(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(group_at(allocator, entry_at(allocator, *(const EntryId *)left)->shard)->turn,
                    group_at(allocator, entry_at(allocator, *(const EntryId *)right)->shard)->turn);
}

/* Before version 8, upstream shuffles the copies of each index. That matters only to those that have data somewhere. */
static GArray *in_turn(Allocator *allocator, bool primaries)
{
    const GArray *unassigned = listing_unassigned(allocator);
    GArray *turns = ids_new();
    bool any_on_disk = false;
    uint32_t first = 0;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *entry = entry_at(allocator, ids_at(unassigned, i));
        if (entry->primary == primaries) {
            entry->held_back = false;
            if (primaries ? !entry->empty_store : entry->reason != INDEX_CREATED) {
                ids_add(turns, ids_at(unassigned, i));
                any_on_disk = any_on_disk || gateway_next_on_disk(allocator, entry->shard, NULL);
            }
        }
        if (i + 1 < unassigned->len && entry_at(allocator, ids_at(unassigned, i + 1))->index == entry->index)
            continue;
        if (any_on_disk && !allocator->profile->gateway_keeps_order && !allocator->profile->unshuffled)
            random_shuffle(allocator->random, &g_array_index(turns, EntryId, first), turns->len - first,
                           sizeof(EntryId));
        else if (allocator->profile->unshuffled && turns->len > first)
            g_qsort_with_data(&g_array_index(turns, EntryId, first), (int)(turns->len - first), sizeof(EntryId),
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
        allocate_primary(allocator, entry_at(allocator, ids_at(primaries, i)));
    g_autoptr(GArray) replicas = in_turn(allocator, false);
    cancel_needless_rebuilds(allocator, replicas);
    for (uint32_t i = 0; i < replicas->len; i++)
        allocate_replica(allocator, entry_at(allocator, ids_at(replicas, i)));
}
