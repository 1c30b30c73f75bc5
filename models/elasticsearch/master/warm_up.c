#include "models/elasticsearch/master/warm_up.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/master/ageing.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/monitor.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/master/shard_state.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/routing.h"

/* Under settings that never settle, time starts after this many changes to the table for each copy. */
enum { MOST_CHANGES_PER_COPY = 40 };

static void place_as_given(RoutingAllocation *allocation, DataId id)
{
    indices_register(allocation, id);
    IndexMetadata *index = index_mut(allocation, id);
    index->frozen = true;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        const uint32_t *row = NULL;
        uint32_t length = data_placement_row(allocation->cluster, shard, &row);
        /* Where the primary is null, the first replica has been promoted. */
        for (uint32_t i = 0; i < length; i++)
            if (row[i] != PLACEMENT_NULL && !routing_node_at(allocation, row[i])->kind.search)
                routing_place(
                    allocation,
                    routing_add(allocation, shard, shard_table_at(allocation, shard)->first == ID_NONE, REPLICA_ADDED),
                    row[i]);
        for (uint32_t i = 0; index->search_copies > 0 && i < length; i++) {
            if (row[i] == PLACEMENT_NULL || !routing_node_at(allocation, row[i])->kind.search)
                continue;
            if (shard_table_at(allocation, shard)->first == ID_NONE)
                routing_add(allocation, shard, true, REPLICA_ADDED);
            routing_place(allocation, routing_add_search_replica(allocation, shard, REPLICA_ADDED), row[i]);
        }
    }
}

static void settle(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    uint64_t last = allocation->decisions + MOST_CHANGES_PER_COPY * (uint64_t)allocation->wanted_copies;
    while (allocation->decisions <= last && cluster_goes_on(allocation->cluster)) {
        monitor_take_cluster_info(allocator);
        reroute_now(allocator);
        if (allocation->recovered->len == 0)
            return;
        shard_state_hear_batch(allocator);
    }
}

static bool has_placement(const RoutingAllocation *allocation, DataId id)
{
    return cluster_data(allocation->cluster, id)->spec->placement.row_starts != NULL;
}

/* For the settings `model.start.*`. */
static void note_start(RoutingAllocation *allocation)
{
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        routing_node_mut(allocation, node)->first_copies = routing_node_at(allocation, node)->copies;
    for (RoutingId id = 0; allocation->settings.starts_with_failures && id < allocation->routings->len; id++) {
        ShardRouting *copy = routing_mut(allocation, id);
        if (copy->state == UNASSIGNED)
            copy->failures = (uint32_t)MAX(index_at(allocation, copy->index)->settings.max_retries, 1);
    }
}

void warm_up(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    uint32_t count = allocation->cluster->data->len;
    uint32_t placed = 0;
    for (DataId id = 0; id < count; id++) {
        if (has_placement(allocation, id)) {
            place_as_given(allocation, id);
            placed++;
        }
    }
    allocation->placing = true;
    for (DataId id = 0; id < count; id++) {
        if (!has_placement(allocation, id)) {
            indices_created(allocator, id);
            settle(allocator);
        }
    }
    allocation->placing = false;
    if (placed < count && allocation->cluster->scenario->start == START_AGED && !allocation->cluster->failure) {
        ageing_shuffle(allocation);
        /* The master that placed them would want them back. */
        allocator->term++;
        desired_forget(allocation);
    }
    if (placed < count)
        settle(allocator);
    for (DataId id = 0; id < count; id++) {
        index_mut(allocation, id)->frozen = false;
        indices_fill(allocation, id, REPLICA_ADDED);
    }
    /* What could not be placed by now is missing, and its recovery will be a rebuild. */
    for (RoutingId id = 0; id < allocation->routings->len; id++)
        routing_mut(allocation, id)->first_copy = false;
    note_start(allocation);
    allocation->may_auto_expand = true;
    allocator->monitor.due = true;
}
