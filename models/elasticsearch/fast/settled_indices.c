/* Skips: in balance_by_weights, the indices whose weights are close wherever a copy may go, everything after the last
 * that is not or after the limit on concurrent moves is reached, and searching a heavy node for the same candidates
 * again for each light one.
 * Safe because: the rule would move nothing of such an index, and past the limit it moves copies in its model alone.
 * Invalidated by: a move, real or simulated. After one, weights are measured and candidates searched for anew.
 */
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/lazy_sorter.h"
#include "models/elasticsearch/fast/weights/delta_bounds.h"
#include "models/elasticsearch/fast/weights/refused_moves.h"
#include "models/elasticsearch/fast/weights/zone_gaps.h"

typedef struct {
    IndexBalance rule;  /* first, so that it stands for the whole */
    GArray *candidates; /* those found so far on `candidates_node` */
    NodeId candidates_node;
    uint32_t searched;
    Scales *scales;     /* of the model as it is, unless it has changed */
    Scales later;       /* what they are after the first change */
    bool model_changed; /* since they were made */
} Rebalance;

static const ShardRouting *candidate(Rebalance *run, uint32_t position)
{
    if (position < run->candidates->len)
        return routing_at(run->rule.allocation, ids_at(run->candidates, position));
    const ShardRouting *copy = balance_next_candidate(&run->rule, run->candidates_node, &run->searched);
    if (copy)
        ids_add(run->candidates, routing_id(run->rule.allocation, copy));
    return copy;
}

static Decision try_relocate_shard(IndexBalance *rule, NodeId heavy, NodeId light, float delta)
{
    Rebalance *run = (Rebalance *)rule;
    if (run->candidates_node != heavy) {
        run->candidates_node = heavy;
        run->searched = 0;
        g_array_set_size(run->candidates, 0);
    }
    const ShardRouting *copy = NULL;
    for (uint32_t i = 0; (copy = candidate(run, i)); i++) {
        Decision decision = balance_relocate(rule, copy, light, delta);
        if (decision != NO) {
            run->candidates_node = ID_NONE;
            run->model_changed = true;
            return decision;
        }
    }
    return NO;
}

static void follow_model(Rebalance *run)
{
    if (!run->model_changed)
        return;
    if (run->scales == &run->later)
        scales_clear(&run->later);
    run->later = scales_start(run->rule.allocation, run->rule.allocation->caches->spreads);
    run->scales = &run->later;
    run->model_changed = false;
}

static inline bool is_settled(const Rebalance *run, DataId index)
{
    const RoutingAllocation *allocation = run->rule.allocation;
    Scales *scales = run->scales;
    IndexBalance of_index = { run->rule.allocation, .index = index,
                              .threshold =
                                  weights_threshold(allocation, weight_of_one_copy(&scales->function, index)) };
    uint32_t shape = index_spread(scales->spreads, allocation, index)->relevant_shape;
    if (balance_is_close(&of_index, scales_bound(scales, shape)) || index_at(allocation, index)->frozen ||
        zone_gaps_are_close(scales, &of_index))
        return true;
    /* The deciders are asked again after each move, and only a round of the desired balance is sure to make few. */
    return allocation->simulates && refused_moves_are_all(scales, &of_index);
}

/* A shape whose bound is close for its lightest copies answers for all of its members. The spreads are complete. */
static bool shape_is_settled(const Rebalance *run, uint32_t number)
{
    float least_unit = g_array_index(run->scales->spreads->shapes, Shape, number).least_unit;
    IndexBalance lightest = { .threshold = weights_threshold(run->rule.allocation, least_unit) };
    return balance_is_close(&lightest, scales_bound(run->scales, number));
}

static bool all_are_settled(const Rebalance *run)
{
    const RoutingAllocation *allocation = run->rule.allocation;
    IndexSpreads *spreads = run->scales->spreads;
    index_spreads_complete(spreads, allocation, &run->scales->function);
    for (uint32_t number = 0; number < spreads->shapes->len; number++) {
        Shape *shape = &g_array_index(spreads->shapes, Shape, number);
        if (shape->first_member == ID_NONE || shape_is_settled(run, number))
            continue;
        float least_unit = INFINITY;
        for (DataId index = shape->first_member; index != ID_NONE;
             index = index_spread(spreads, allocation, index)->next_member) {
            if (!is_settled(run, index))
                return false;
            least_unit = MIN(weight_of_one_copy(&run->scales->function, index), least_unit);
        }
        shape->least_unit = least_unit;
    }
    return true;
}

/* The position in `index_order` of an index that is neither settled nor taken, or ID_NONE. It is sought from `first`
 * on, and then from the start. `bounds` is NULL while none is taken. */
static uint32_t find_unsettled(const Rebalance *run, const DeltaBounds *bounds, uint32_t first)
{
    if (all_are_settled(run))
        return ID_NONE;
    const GArray *indices = run->rule.allocation->index_order;
    for (uint32_t i = first, count = indices->len; i < first + count; i++) {
        uint32_t position = i < count ? i : i - count;
        if (!(bounds && delta_bounds_is_taken(bounds, position)) && !is_settled(run, ids_at(indices, position)))
            return position;
    }
    return ID_NONE;
}

/* False once the limit is reached, or the round is over. */
static bool balance_index(Rebalance *run, uint32_t relevant)
{
    RoutingAllocation *allocation = run->rule.allocation;
    balance_turn_to(&run->rule, run->rule.index);
    lazy_sorter_sort(allocation, run->rule.index, relevant);
    run->candidates_node = ID_NONE;
    while (balance_move_one(&run->rule, relevant))
        if (balance_ends_early(allocation) || deciders_can_rebalance_any(allocation) != YES)
            return false;
    return true;
}

/* The index that was just taken moves nothing. Its kin have the same nodes gathered, so they too are only sorted by. */
static void pass_over(const Rebalance *run, DeltaBounds *bounds)
{
    RoutingAllocation *allocation = run->rule.allocation;
    lazy_sorter_postpone(allocation, run->rule.index);
    if (shape_is_settled(run, index_spread(run->scales->spreads, allocation, run->rule.index)->relevant_shape))
        delta_bounds_take_kin(bounds, allocation->caches->sorter->postponed);
}

static void balance_indices(Rebalance *run)
{
    RoutingAllocation *allocation = run->rule.allocation;
    uint32_t unsettled = find_unsettled(run, NULL, 0);
    if (unsettled == ID_NONE)
        return;
    g_auto(DeltaBounds) bounds = delta_bounds_start(run->scales);
    lazy_sorter_postpone_all(allocation);
    while (unsettled != ID_NONE) {
        uint32_t position = delta_bounds_take(&bounds);
        run->rule.index = ids_at(allocation->index_order, position);
        uint32_t relevant = lazy_sorter_gather(&run->rule);
        if (relevant < 2 || is_settled(run, run->rule.index))
            pass_over(run, &bounds);
        else if (!balance_index(run, relevant))
            return;
        bool in_doubt = position == unsettled || run->model_changed;
        follow_model(run);
        if (in_doubt)
            unsettled = find_unsettled(run, &bounds, unsettled);
    }
}

void settled_indices_balance_by_weights(RoutingAllocation *allocation)
{
    if (!balance_may_start(allocation))
        return;
    if (allocation->index_order->len > 0) {
        g_autoptr(GArray) candidates = ids_new();
        g_auto(Scales) at_start = scales_start(allocation, allocation->caches->spreads);
        Rebalance run = { { allocation, lazy_sorter_node, .try_relocate_shard = try_relocate_shard },
                          .candidates = candidates,
                          .scales = &at_start };
        balance_indices(&run);
        if (run.scales == &run.later)
            scales_clear(&run.later);
    }
    balance_note_limit(allocation);
}
