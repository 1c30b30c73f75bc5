#include "models/elasticsearch/master/warm_up.h"

#include "models/cluster/state/data.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/ageing.h"
#include "models/elasticsearch/master/indices.h"
#include "models/elasticsearch/master/reports.h"
#include "models/elasticsearch/master/reroute.h"
#include "models/elasticsearch/routing/routing.h"

/* Under settings that never settle, time starts after this many changes to the table for each copy. */
enum { MOST_CHANGES_PER_COPY = 40 };

static void place_as_given(Allocator *allocator, DataId id)
{
    indices_register(allocator, id);
    IndexMetadata *index = index_at(allocator, id);
    index->frozen = true;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        const uint32_t *row = NULL;
        uint32_t length = data_placement_row(allocator->cluster, shard, &row);
        /* Where the primary is null, the first replica has been promoted. */
        for (uint32_t i = 0; i < length; i++)
            if (row[i] != PLACEMENT_NULL)
                routing_place(
                    allocator,
                    routing_add(allocator, shard, shard_table_at(allocator, shard)->first == ID_NONE, REPLICA_ADDED),
                    row[i]);
    }
}

static void forget_calm_nodes(Allocator *allocator)
{
    GArray *dirty_nodes = allocator->dirty_nodes;
    for (uint32_t i = dirty_nodes->len; i-- > 0;) {
        RoutingNode *routing_node = routing_node_at(allocator, ids_at(dirty_nodes, i));
        routing_node->dirty_nodes =
            routing_node->busy->len > 0 || balancer_node_is_dirty(allocator, ids_at(dirty_nodes, i));
        if (!routing_node->dirty_nodes)
            g_array_remove_index_fast(dirty_nodes, i);
    }
}

static void settle(Allocator *allocator)
{
    uint64_t last = allocator->decisions + MOST_CHANGES_PER_COPY * (uint64_t)allocator->wanted_copies;
    while (allocator->decisions <= last) {
        cluster_info_refresh(allocator);
        forget_calm_nodes(allocator);
        reroute_now(allocator);
        if (allocator->recovered->len == 0)
            return;
        reports_hear_batch(allocator);
    }
}

static bool has_placement(const Allocator *allocator, DataId id)
{
    return cluster_data(allocator->cluster, id)->spec->placement.row_starts != NULL;
}

/* For the settings `model.start.*`. */
static void note_start(Allocator *allocator)
{
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++)
        routing_node_at(allocator, node)->first_copies = routing_node_at(allocator, node)->copies;
    for (RoutingId id = 0; allocator->settings.starts_with_failures && id < allocator->routings->len; id++) {
        ShardRouting *copy = routing_at(allocator, id);
        if (copy->state == UNASSIGNED)
            copy->failures = (uint32_t)MAX(index_at(allocator, copy->index)->settings.max_retries, 1);
    }
}

void warm_up(Allocator *allocator)
{
    uint32_t count = allocator->cluster->data->len;
    uint32_t placed = 0;
    for (DataId id = 0; id < count; id++) {
        if (has_placement(allocator, id)) {
            place_as_given(allocator, id);
            placed++;
        }
    }
    allocator->placing = true;
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        node_mark_dirty(allocator, ids_at(allocator->nodes, i));
    for (DataId id = 0; id < count; id++) {
        if (!has_placement(allocator, id)) {
            indices_created(allocator, id);
            settle(allocator);
        }
    }
    allocator->placing = false;
    if (placed < count && allocator->cluster->scenario->start == START_AGED) {
        ageing_shuffle(allocator);
        /* The master that placed them would want them back. */
        allocator->term++;
        desired_forget(allocator);
    }
    if (placed < count)
        settle(allocator);
    for (DataId id = 0; id < count; id++) {
        index_at(allocator, id)->frozen = false;
        indices_fill(allocator, id, REPLICA_ADDED);
    }
    /* What could not be placed by now is missing, and its recovery will be a rebuild. */
    for (RoutingId id = 0; id < allocator->routings->len; id++)
        routing_at(allocator, id)->first_copy = false;
    note_start(allocator);
    allocator->may_auto_expand = true;
    allocator->monitor.due = true;
}
