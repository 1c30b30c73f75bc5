/* Skips: in balance_by_weights, the indices whose weights are all close, everything after the limit on concurrent
 * moves is reached, and searching a heavy node for the same candidates again for each light one.
 * Safe because: the rule would move nothing of such an index, and past the limit it moves copies in its model alone.
 * Invalidated by: a move, real or simulated. After one, deltas are measured and candidates searched for anew.
 */
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/delta_bounds.h"
#include "models/elasticsearch/fast/lazy_sorter.h"

typedef struct {
    IndexBalance rule;  /* first, so that it stands for the whole */
    GArray *candidates; /* those found so far on `candidates_node` */
    NodeId candidates_node;
    uint32_t searched;
    bool model_changed;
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

static bool all_admit(const RoutingAllocation *allocation, DataId index)
{
    return allocation->admitted.all_by_cluster && !filter_index_nodes(allocation, index);
}

/* False once the limit is reached, or the round is over. */
static bool balance_index(Rebalance *run)
{
    RoutingAllocation *allocation = run->rule.allocation;
    uint32_t relevant = allocation->nodes->len;
    if (!all_admit(allocation, run->rule.index)) {
        lazy_sorter_catch_up(allocation);
        relevant = balance_gather_relevant(&run->rule);
    }
    if (relevant < 2)
        return true;
    lazy_sorter_sort(allocation, run->rule.index, relevant);
    run->candidates_node = ID_NONE;
    while (!index_at(allocation, run->rule.index)->frozen && balance_move_one(&run->rule, relevant))
        if (balance_ends_early(allocation) || deciders_can_rebalance_any(allocation) != YES)
            return false;
    return true;
}

static void balance_indices(Rebalance *run)
{
    RoutingAllocation *allocation = run->rule.allocation;
    g_auto(DeltaBounds) bounds = delta_bounds_start(allocation);
    lazy_sorter_postpone_all(allocation);
    for (uint32_t turn = 0; turn < allocation->index_order->len; turn++) {
        float delta = 0;
        DataId index = delta_bounds_take(&bounds, &delta);
        balance_turn_to(&run->rule, index);
        bool settled = !run->model_changed && balance_is_close(&run->rule, delta);
        /* Where each index has a threshold of its own, a narrower delta may still be too wide. */
        if (settled && !allocation->model->bytes)
            return;
        if (all_admit(allocation, index) &&
            (settled || (run->model_changed && balance_is_close(&run->rule, delta_bounds_measure(allocation, index)))))
            lazy_sorter_postpone(allocation, index);
        else if (!balance_index(run))
            return;
    }
}

void settled_indices_balance_by_weights(RoutingAllocation *allocation)
{
    if (!balance_may_start(allocation))
        return;
    g_autoptr(GArray) candidates = ids_new();
    if (allocation->index_order->len > 0)
        balance_indices(&(Rebalance){ { allocation, lazy_sorter_node, .try_relocate_shard = try_relocate_shard },
                                      .candidates = candidates });
    balance_note_limit(allocation);
}
