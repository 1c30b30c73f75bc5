#include "models/elasticsearch/routing/departures.h"

#include "models/elasticsearch/routing/mutable.h"

/* ID_NONE if there is none. A refresh empties the list and leaves the shards' positions in it stale. */
static uint32_t latest(const RoutingAllocation *allocation, ShardId shard)
{
    const GArray *departures = allocation->info.departures;
    uint32_t position = shard_table_at(allocation, shard)->last_departure;
    return position < departures->len && g_array_index(departures, Departure, position).shard == shard ? position
                                                                                                       : ID_NONE;
}

void departures_note(RoutingAllocation *allocation, const ShardRouting *copy)
{
    if (!allocation->profile->charges_finished_moves || allocation->is_scratch || copy->state == UNASSIGNED ||
        !routing_node_at(allocation, copy->node)->disk.known || copy->info_number == allocation->info.number ||
        departures_include(allocation, copy->shard, copy->node))
        return;
    Departure departure = { copy->shard, copy->node, latest(allocation, copy->shard) };
    shard_table_mut(allocation, copy->shard)->last_departure = allocation->info.departures->len;
    g_array_append_val(allocation->info.departures, departure);
}

const Departure *departures_next(const RoutingAllocation *allocation, ShardId shard, const Departure *previous)
{
    uint32_t position = previous ? previous->earlier : latest(allocation, shard);
    return position == ID_NONE ? NULL : &g_array_index(allocation->info.departures, Departure, position);
}

bool departures_include(const RoutingAllocation *allocation, ShardId shard, NodeId node)
{
    for (const Departure *gone = NULL; (gone = departures_next(allocation, shard, gone));)
        if (gone->node == node)
            return true;
    return false;
}
