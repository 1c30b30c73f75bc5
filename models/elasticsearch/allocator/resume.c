#include "models/elasticsearch/allocator/resume.h"

#include "models/elasticsearch/allocator/simulation.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/info/desired.h"
#include "models/elasticsearch/routing/listing.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/routing.h"
#include "sim/util/resort.h"

bool resume_has_home(const RoutingAllocation *scratch, const ShardRouting *copy)
{
    return copy->state == UNASSIGNED && copy->reason != REALLOCATED_REPLICA && copy->last_node != ID_NONE &&
           routing_node_at(scratch, copy->last_node)->present;
}

GArray *resume_release_held(RoutingAllocation *scratch)
{
    GArray *released = ids_new();
    const GArray *unassigned = listing_unassigned(scratch);
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *copy = routing_mut(scratch, ids_at(unassigned, i));
        if (copy->held_back && resume_has_home(scratch, copy)) {
            copy->held_back = false;
            ids_add(released, ids_at(unassigned, i));
        }
    }
    return released;
}

static int compare_node_ids(const void *left, const void *right, void *allocation)
{
    return ORDER_OF(routing_node_at(allocation, *(const NodeId *)left)->id,
                    routing_node_at(allocation, *(const NodeId *)right)->id);
}

/* Where the last result had the shard, and where its unassigned copies last were; in the order of the nodes' ids. */
static void list_targets(RoutingAllocation *scratch, ShardId shard, GArray *targets)
{
    const NodeId *nodes = NULL;
    g_array_set_size(targets, 0);
    for (uint32_t i = scratch->desired->forgotten ? 0 : desired_nodes(scratch->desired, shard, &nodes); i-- > 0;)
        if (routing_node_at(scratch, nodes[i])->present)
            ids_add(targets, nodes[i]);
    EACH_ROUTING (scratch, shard, copy)
        if (resume_has_home(scratch, copy) && !ids_contain(targets, copy->last_node))
            ids_add(targets, copy->last_node);
}

typedef struct {
    RoutingId copy; /* first, so that offers sort as their copies do */
    NodeId node;
} Offer;

Resumption resume_begin(RoutingAllocation *scratch)
{
    return (Resumption){ scratch, ids_new(), ids_new(), ids_new(), g_array_new(FALSE, FALSE, sizeof(Offer)) };
}

/* Copies that are off the targets jump to those that are open, and one that refuses is used up. Each unassigned copy
 * is then offered one of the rest. */
void resume_shard(Resumption *resumption, ShardId shard)
{
    RoutingAllocation *scratch = resumption->scratch;
    GArray *targets = resumption->targets;
    GArray *strays = resumption->strays;
    list_targets(scratch, shard, targets);
    g_array_set_size(strays, 0);
    EACH_ROUTING (scratch, shard, copy) {
        if (copy->state == STARTED && ids_contain(targets, copy->node))
            ids_remove(targets, copy->node);
        else if (copy->state == STARTED)
            ids_add(strays, copy->node);
    }
    if (targets->len == 0)
        return;
    resort(targets, sizeof(NodeId), compare_node_ids, scratch);
    resort(strays, sizeof(NodeId), compare_node_ids, scratch);
    uint32_t next = 0;
    for (uint32_t moved = 0; moved < strays->len && next < targets->len; next++) {
        const ShardRouting *copy = routing_on_node(scratch, shard, ids_at(strays, moved));
        if (deciders_can_allocate(scratch, copy, ids_at(targets, next), ASK_USUAL, NULL) != NO)
            routing_relocate(scratch, routing_id(scratch, copy), ids_at(targets, next), "");
        moved += simulation_complete(scratch);
    }
    GArray *waiting = g_array_set_size(resumption->waiting, 0);
    EACH_ROUTING (scratch, shard, copy)
        if (copy->state == UNASSIGNED && !copy->held_back)
            ids_add(waiting, routing_id(scratch, copy));
    resort(waiting, sizeof(RoutingId), simulation_compare_in_table, scratch);
    for (int primary = 1; primary >= 0; primary--)
        for (uint32_t i = 0; i < waiting->len && next < targets->len; i++)
            if (routing_at(scratch, ids_at(waiting, i))->primary == primary)
                g_array_append_vals(resumption->offers, &(Offer){ ids_at(waiting, i), ids_at(targets, next++) }, 1);
}

static void take_offer(RoutingAllocation *scratch, Offer offer)
{
    if (deciders_can_allocate(scratch, routing_at(scratch, offer.copy), offer.node, ASK_USUAL, NULL) != NO)
        routing_initialize(scratch, offer.copy, offer.node, "");
    if (simulation_complete(scratch) && scratch->profile->resumed_copy_is_empty)
        simulation_note_empty(scratch, routing_at(scratch, offer.copy));
}

void resume_end(Resumption *resumption)
{
    GArray *offers = resumption->offers;
    g_array_sort_with_data(offers, simulation_compare_in_table, resumption->scratch);
    for (int primary = 1; primary >= 0; primary--)
        for (uint32_t i = 0; i < offers->len; i++)
            if (routing_at(resumption->scratch, g_array_index(offers, Offer, i).copy)->primary == primary)
                take_offer(resumption->scratch, g_array_index(offers, Offer, i));
    g_array_unref(resumption->targets);
    g_array_unref(resumption->strays);
    g_array_unref(resumption->waiting);
    g_array_unref(offers);
}

void resume_last_result(RoutingAllocation *scratch)
{
    g_autofree bool *done = g_new0(bool, scratch->shard_tables->len + 1);
    g_autoptr(GArray) shards = g_array_copy(scratch->desired->first_shards);
    for (uint32_t i = 0; i < scratch->index_order->len; i++) {
        const IndexMetadata *index = index_at(scratch, ids_at(scratch->index_order, i));
        for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
            ids_add(shards, shard);
    }
    Resumption resumption = resume_begin(scratch);
    for (uint32_t i = 0; i < shards->len; i++) {
        if (!done[ids_at(shards, i)])
            resume_shard(&resumption, ids_at(shards, i));
        done[ids_at(shards, i)] = true;
    }
    resume_end(&resumption);
}

void resume_commands(RoutingAllocation *scratch)
{
    GArray *commands = scratch->desired->commands;
    for (uint32_t i = 0; i < commands->len; i++) {
        MoveCommand command = g_array_index(commands, MoveCommand, i);
        const ShardRouting *copy = routing_on_node(scratch, command.shard, command.from);
        if (copy && copy->state == STARTED && routing_node_at(scratch, command.to)->present &&
            deciders_can_allocate(scratch, copy, command.to, ASK_COMMAND, NULL) != NO)
            routing_relocate(scratch, routing_id(scratch, copy), command.to, "");
        if (scratch->profile->commands_end_at_once)
            simulation_complete(scratch);
    }
    g_array_set_size(commands, 0);
}
