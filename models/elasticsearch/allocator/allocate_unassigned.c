/* The first phase of balancer.h: unassigned copies go to the lightest node that will have them. */
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/fast/node_tournament.h"
#include "models/elasticsearch/routing/routing.h"

typedef struct {
    Prospects prospects;
    GArray *postponed;
} Placing;

static bool some_node_would_take(const Allocator *allocator, const Entry *entry)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        if (deciders_can_allocate(allocator, entry, ids_at(allocator->nodes, i), ASK_USUAL, NULL) != NO)
            return true;
    return false;
}

static Verdict put_on_best_node(Allocator *allocator, Entry *entry, Prospects *prospects)
{
    Prospect best = prospects_best(prospects, entry);
    if (best.verdict == NO)
        return NO;
    if (best.verdict == THROTTLE)
        weights_pretend(allocator, entry, best.node);
    else
        routing_initialize(allocator, entry_id(allocator, entry), best.node,
                           unassigned_reason(allocator, entry, "the lightest node that the deciders allow"));
    prospects_note(prospects, entry, best.node);
    return best.verdict;
}

static void catch_up(Allocator *allocator, GArray *postponed, Prospects *prospects)
{
    for (uint32_t i = 0; i < postponed->len; i++)
        put_on_best_node(allocator, entry_at(allocator, ids_at(postponed, i)), prospects);
    g_array_set_size(postponed, 0);
}

/* True if it is now initializing. */
static bool place(Allocator *allocator, Entry *entry, void *context)
{
    Placing *placing = context;
    if (!entry->primary && !entry_is_active(primary_of(allocator, entry->shard)))
        return false;
    Verdict verdict = NO;
    if (!deciders_throttle_everywhere(allocator, entry)) {
        catch_up(allocator, placing->postponed, &placing->prospects);
        verdict = put_on_best_node(allocator, entry, &placing->prospects);
    } else if (some_node_would_take(allocator, entry)) {
        ids_add(placing->postponed, entry_id(allocator, entry));
        verdict = THROTTLE;
    }
    if (verdict == THROTTLE)
        allocator->hold = deciders_throttling_setting(allocator, entry);
    return verdict == YES;
}

GArray *balancer_place_unassigned(Allocator *allocator)
{
    if (allocator->inactive == 0)
        return ids_new();
    Placing placing = { prospects_start(allocator), ids_new() };
    unassigned_visit(allocator, place, &placing);
    prospects_clear(&placing.prospects);
    return placing.postponed;
}

void balancer_place_postponed(Allocator *allocator, GArray *postponed)
{
    if (postponed->len == 0)
        return;
    g_auto(Prospects) prospects = prospects_start(allocator);
    catch_up(allocator, postponed, &prospects);
}
