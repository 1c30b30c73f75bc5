/* Skips: in allocate_unassigned, choosing a node for a copy that every node would throttle.
 * Safe because: such a copy goes to its node in the model alone, which shows only in later choices. It is postponed,
 * and put there if such a choice comes.
 * Invalidated by: any change to the routing table, so the postponed copies are caught up with before one.
 */
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/node_tournament.h"

typedef struct {
    NodeTournament tournament;
    GArray *postponed;
} Placing;

static bool some_node_would_take(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        if (deciders_can_allocate(allocation, copy, ids_at(allocation->nodes, i), ASK_USUAL, NULL) != NO)
            return true;
    return false;
}

static Decision put_on_best_node(RoutingAllocation *allocation, const ShardRouting *copy, NodeTournament *tournament)
{
    NodeDecision best = node_tournament_best(tournament, copy);
    allocate_unassigned_to(allocation, copy, best);
    if (best.decision != NO)
        node_tournament_note(tournament, copy, best.node);
    return best.decision;
}

static void catch_up(RoutingAllocation *allocation, GArray *postponed, NodeTournament *tournament)
{
    for (uint32_t i = 0; i < postponed->len; i++)
        put_on_best_node(allocation, routing_at(allocation, ids_at(postponed, i)), tournament);
    g_array_set_size(postponed, 0);
}

static bool allocate(RoutingAllocation *allocation, const ShardRouting *copy, void *context)
{
    Placing *placing = context;
    if (!copy->primary && !routing_is_active(primary_of(allocation, copy->shard)))
        return false;
    if (!deciders_throttle_everywhere(allocation, copy)) {
        catch_up(allocation, placing->postponed, &placing->tournament);
        return put_on_best_node(allocation, copy, &placing->tournament) == YES;
    }
    /* Catching up drops a copy that no node will have, so only the hold needs to know before. */
    const char *setting = deciders_throttling_setting(allocation, copy);
    if (allocation->hold == setting || some_node_would_take(allocation, copy)) {
        ids_add(placing->postponed, routing_id(allocation, copy));
        allocation->hold = setting;
    }
    return false;
}

GArray *postponed_copies_allocate_unassigned(RoutingAllocation *allocation)
{
    if (allocation->inactive == 0)
        return ids_new();
    Placing placing = { node_tournament_start(allocation), ids_new() };
    unassigned_visit(allocation, allocate, &placing);
    node_tournament_clear(&placing.tournament);
    return placing.postponed;
}

void postponed_copies_catch_up(RoutingAllocation *allocation, GArray *postponed)
{
    if (postponed->len == 0)
        return;
    g_auto(NodeTournament) tournament = node_tournament_start(allocation);
    catch_up(allocation, postponed, &tournament);
}
