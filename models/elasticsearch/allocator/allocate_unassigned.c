/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/fast/node_tournament.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    NodeTournament tournament;
    GArray *postponed;
} Placing;

static bool some_node_would_take(const Allocator *allocator, const ShardRouting *copy)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        if (deciders_can_allocate(allocator, copy, ids_at(allocator->nodes, i), ASK_USUAL, NULL) != NO)
            return true;
    return false;
}

static Decision put_on_best_node(Allocator *allocator, ShardRouting *copy, NodeTournament *tournament)
{
    NodeDecision best = node_tournament_best(tournament, copy);
    if (best.decision == NO)
        return NO;
    if (best.decision == THROTTLE)
        weights_simulate_move(allocator, copy, best.node);
    else
        routing_initialize(allocator, routing_id(allocator, copy), best.node,
                           unassigned_reason(allocator, copy, "the lightest node that the deciders allow"));
    node_tournament_note(tournament, copy, best.node);
    return best.decision;
}

static void catch_up(Allocator *allocator, GArray *postponed, NodeTournament *tournament)
{
    for (uint32_t i = 0; i < postponed->len; i++)
        put_on_best_node(allocator, routing_at(allocator, ids_at(postponed, i)), tournament);
    g_array_set_size(postponed, 0);
}

/* True if it is now initializing. */
static bool allocate(Allocator *allocator, ShardRouting *copy, void *context)
{
    Placing *placing = context;
    if (!copy->primary && !routing_is_active(primary_of(allocator, copy->shard)))
        return false;
    Decision decision = NO;
    if (!deciders_throttle_everywhere(allocator, copy)) {
        catch_up(allocator, placing->postponed, &placing->tournament);
        decision = put_on_best_node(allocator, copy, &placing->tournament);
    } else if (some_node_would_take(allocator, copy)) {
        ids_add(placing->postponed, routing_id(allocator, copy));
        decision = THROTTLE;
    }
    if (decision == THROTTLE)
        allocator->hold = deciders_throttling_setting(allocator, copy);
    return decision == YES;
}

GArray *balancer_allocate_unassigned(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return ids_new();
    Placing placing = { node_tournament_start(allocator), ids_new() };
    unassigned_visit(allocator, allocate, &placing);
    node_tournament_clear(&placing.tournament);
    return placing.postponed;
}

void balancer_place_postponed(Allocator *allocator, GArray *postponed)
{
    if (postponed->len == 0)
        return;
    g_auto(NodeTournament) tournament = node_tournament_start(allocator);
    catch_up(allocator, postponed, &tournament);
}
