/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/fast/node_tournament.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    NodeTournament tournament;
    GArray *postponed;
} Placing;

static bool some_node_would_take(const Allocator *allocator, const ShardRouting *entry)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        if (deciders_can_allocate(allocator, entry, ids_at(allocator->nodes, i), ASK_USUAL, NULL) != NO)
            return true;
    return false;
}

static Decision put_on_best_node(Allocator *allocator, ShardRouting *entry, NodeTournament *tournament)
{
    Prospect best = node_tournament_best(tournament, entry);
    if (best.verdict == NO)
        return NO;
    if (best.verdict == THROTTLE)
        weights_simulate_move(allocator, entry, best.node);
    else
        routing_initialize(allocator, entry_id(allocator, entry), best.node,
                           unassigned_reason(allocator, entry, "the lightest node that the deciders allow"));
    node_tournament_note(tournament, entry, best.node);
    return best.verdict;
}

static void catch_up(Allocator *allocator, GArray *postponed, NodeTournament *tournament)
{
    for (uint32_t i = 0; i < postponed->len; i++)
        put_on_best_node(allocator, entry_at(allocator, ids_at(postponed, i)), tournament);
    g_array_set_size(postponed, 0);
}

/* True if it is now initializing. */
static bool place(Allocator *allocator, ShardRouting *entry, void *context)
{
    Placing *placing = context;
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    Decision verdict = NO;
    if (!deciders_throttle_everywhere(allocator, entry)) {
        catch_up(allocator, placing->postponed, &placing->tournament);
        verdict = put_on_best_node(allocator, entry, &placing->tournament);
    } else if (some_node_would_take(allocator, entry)) {
        ids_add(placing->postponed, entry_id(allocator, entry));
        verdict = THROTTLE;
    }
    if (verdict == THROTTLE)
        allocator->hold = deciders_throttling_setting(allocator, entry);
    return verdict == YES;
}

GArray *balancer_allocate_unassigned(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return ids_new();
    Placing placing = { node_tournament_start(allocator), ids_new() };
    unassigned_visit(allocator, place, &placing);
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
