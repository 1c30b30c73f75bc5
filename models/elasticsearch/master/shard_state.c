#include "models/elasticsearch/master/shard_state.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/elasticsearch/routing/routing.h"

static ShardRouting *owner_of(RoutingAllocation *allocation, TransferId transfer)
{
    return routing_mut(allocation, cluster_transfer(allocation->cluster, transfer)->plan.owner);
}

void shard_state_stage_done(void *policy, TransferId transfer)
{
    Allocator *allocator = policy;
    if (recovery_end_stage(&allocator->allocation, owner_of(&allocator->allocation, transfer)))
        reroute_soon(allocator);
}

void shard_state_failed(void *policy, TransferId transfer)
{
    Allocator *allocator = policy;
    RoutingAllocation *allocation = &allocator->allocation;
    const ShardRouting *copy = owner_of(allocation, transfer);
    log_add(allocation->cluster, LOG_NOTICE, "the recovery of %s/%u fails: the disk of %s is full",
            cluster_data(allocation->cluster, copy->index)->name, copy->number, node_name(allocation, copy->node));
    ShardRouting *failed =
        routing_mut(allocation, copy->partner != ID_NONE ? copy->partner : routing_id(allocation, copy));
    IgnoredNode ignored = { copy->shard, copy->node };
    g_array_append_val(allocation->ignored_nodes, ignored);
    failed->failures += failed->state == RELOCATING && allocation->profile->counts_failed_relocations;
    if (failed->state == RELOCATING)
        routing_fail_target(allocation, copy);
    else
        routing_unassign(allocation, routing_id(allocation, failed), ALLOCATION_FAILED);
    reroute_soon(allocator);
}

/* A reroute waits for all reports that have queued up, so there are few batches however many recoveries end. */
enum { BATCHES = 3 };

static bool is_limited(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    const IndexSettings *own = &index_at(allocation, copy->index)->settings;
    return own->shards_per_node > 0 || own->primaries_per_node > 0 || allocation->settings.shards_per_node > 0 ||
           allocation->settings.primaries_per_node > 0;
}

/* Before time 0 the order counts only for copies under a limit, where it decides whether the last finds a node at all;
 * and not with a desired balance, which has chosen every copy's node beforehand. */
static bool order_counts(RoutingAllocation *allocation)
{
    if (allocation->cluster->begun)
        return true;
    if (allocation->settings.allocator_type == TYPE_DESIRED)
        return false;
    const GArray *waiting = listing_unassigned(allocation);
    for (uint32_t i = 0; i < waiting->len; i++)
        if (is_limited(allocation, routing_at(allocation, ids_at(waiting, i))))
            return true;
    return false;
}

/* Moves the reports of the batch to the front, and counts them. Those of one shard stay together. */
static uint32_t draw_batch(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    RoutingId *reports = &g_array_index(allocation->recovered, RoutingId, 0);
    uint64_t draw = random_hash(allocation->cluster->seed, "reports", allocation->decisions);
    uint32_t batches = allocator->batches_left--;
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocation->recovered->len; i++) {
        RoutingId id = reports[i];
        if (random_mix(random_mix(draw + batches) ^ routing_at(allocation, id)->shard) % batches == 0) {
            reports[i] = reports[count];
            reports[count++] = id;
        }
    }
    return count;
}

void shard_state_hear_batch(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    uint32_t count = allocation->recovered->len;
    if (count > 1) {
        if (allocator->batches_left == 0)
            allocator->batches_left = order_counts(allocation) ? BATCHES : 1;
        do
            count = draw_batch(allocator);
        while (count == 0);
    }
    routing_start_recovered(allocation, count);
    if (allocation->recovered->len == 0)
        allocator->batches_left = 0;
}
