#include "models/elasticsearch/master/reports.h"

#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/routing.h"

/* A reroute waits for all reports that have queued up, so there are few batches however many recoveries end. */
enum { BATCHES = 3 };

static bool is_limited(const Allocator *allocator, const ShardRouting *copy)
{
    const IndexSettings *own = &index_at(allocator, copy->index)->settings;
    return own->shards_per_node > 0 || own->primaries_per_node > 0 || allocator->settings.shards_per_node > 0 ||
           allocator->settings.primaries_per_node > 0;
}

/* Before time 0 the order counts only for copies under a limit, where it decides whether the last finds a node at all;
 * and not with a desired balance, which has chosen every copy's node beforehand. */
static bool order_counts(Allocator *allocator)
{
    if (allocator->cluster->begun)
        return true;
    if (allocator->settings.allocator_type == TYPE_DESIRED)
        return false;
    const GArray *waiting = listing_unassigned(allocator);
    for (uint32_t i = 0; i < waiting->len; i++)
        if (is_limited(allocator, routing_at(allocator, ids_at(waiting, i))))
            return true;
    return false;
}

/* Moves the reports of the batch to the front, and counts them. Those of one shard stay together. */
static uint32_t draw_batch(Allocator *allocator)
{
    RoutingId *reports = &g_array_index(allocator->recovered, RoutingId, 0);
    uint64_t draw = random_hash(allocator->cluster->seed, "reports", allocator->decisions);
    uint32_t batches = allocator->batches_left--;
    uint32_t count = 0;
    for (uint32_t i = 0; i < allocator->recovered->len; i++) {
        RoutingId id = reports[i];
        if (random_mix(random_mix(draw + batches) ^ routing_at(allocator, id)->shard) % batches == 0) {
            reports[i] = reports[count];
            reports[count++] = id;
        }
    }
    return count;
}

void reports_hear_batch(Allocator *allocator)
{
    uint32_t count = allocator->recovered->len;
    if (count > 1) {
        if (allocator->batches_left == 0)
            allocator->batches_left = order_counts(allocator) ? BATCHES : 1;
        do
            count = draw_batch(allocator);
        while (count == 0);
    }
    routing_start_recovered(allocator, count);
    if (allocator->recovered->len == 0)
        allocator->batches_left = 0;
}
