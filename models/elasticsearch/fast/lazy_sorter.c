#include "models/elasticsearch/fast/lazy_sorter.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/fast/weights/scales.h"

LazySorter *lazy_sorter_new(uint32_t nodes)
{
    LazySorter *sorter = g_new(LazySorter, 1);
    *sorter = (LazySorter){ .postponed = ids_new(),
                            .tie_breaks = ids_new(),
                            .ties = g_new(Tie, nodes),
                            .tie_weights = g_new(float, nodes),
                            .sort = weight_sort_new(nodes),
                            .holder_ties = holder_ties_new(nodes) };
    return sorter;
}

void lazy_sorter_free(LazySorter *sorter)
{
    g_array_unref(sorter->postponed);
    g_array_unref(sorter->tie_breaks);
    g_free(sorter->ties);
    weight_sort_clear(&sorter->sort);
    holder_ties_clear(&sorter->holder_ties);
    g_free(sorter->tie_weights);
    g_free(sorter);
}

void lazy_sorter_start(RoutingAllocation *allocation)
{
    LazySorter *sorter = allocation->caches->sorter;
    node_sorter_start(allocation);
    index_spreads_prepare(allocation->caches->spreads, allocation);
    sorter->front = allocation->nodes->len;
    sorter->gathered = false;
    g_array_set_size(sorter->postponed, 0);
    g_array_set_size(sorter->tie_breaks, 0);
}

void lazy_sorter_postpone(RoutingAllocation *allocation, DataId index)
{
    GArray *postponed = allocation->caches->sorter->postponed;
    /* Sorting twice by the same weights is sorting once. */
    if (postponed->len == 0 || ids_at(postponed, postponed->len - 1) != index)
        ids_add(postponed, index);
}

void lazy_sorter_postpone_all(RoutingAllocation *allocation)
{
    g_array_append_vals(allocation->caches->sorter->postponed, allocation->index_order->data,
                        allocation->index_order->len);
}

static void weigh_and_sort(const RoutingAllocation *allocation, DataId index, NodeId *nodes, float *weights,
                           uint32_t count)
{
    node_sorter_weigh(allocation, index, nodes, weights, count);
    weight_sort(&allocation->caches->sorter->sort, nodes, weights, count);
}

/* Makes a group of each run of equal weights. */
static void note_ties(LazySorter *sorter, const NodeId *nodes, const float *weights, uint32_t count, uint32_t sorts)
{
    uint32_t group = sorter->groups + 1;
    for (uint32_t i = 0; i < count; i++) {
        group += i > 0 && weights[i] != weights[i - 1];
        sorter->ties[nodes[i]] = (Tie){ group, sorts };
    }
    sorter->groups = group;
}

/* True only if the nodes weigh the same for every index. */
static bool always_tie(const RoutingAllocation *allocation, const NodeId *nodes, uint32_t count)
{
    const uint64_t *holdings = &g_array_index(allocation->caches->holdings, uint64_t, 0);
    uint64_t shared = weights_are_plain(allocation) ? holdings[nodes[0]] : 0;
    for (uint32_t i = 0; i < count; i++)
        if (holdings[nodes[i]] != shared)
            return false;
    return !allocation->extension.weigh;
}

static bool all_equal(const int32_t *by_node, const NodeId *nodes, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (by_node[nodes[i]] != by_node[nodes[0]])
            return false;
    return true;
}

/* Going through the holders of each index pays for more nodes than an index has holders. */
static bool holders_pay(const RoutingAllocation *allocation, uint32_t nodes)
{
    return (int64_t)nodes * allocation->index_order->len >= allocation->wanted_copies;
}

/* Breaks the ties of the groups in that stretch of the order, as far as holder_ties.h can. Only those with `sorts`
 * count. */
static void break_by_holders(const RoutingAllocation *allocation, uint32_t first, uint32_t end, uint32_t sorts)
{
    LazySorter *sorter = allocation->caches->sorter;
    const NodeId *order = allocation->model->order;
    const DataId *tie_breaks = &g_array_index(sorter->tie_breaks, DataId, 0);
    WeightFunction function = weight_function(allocation, tie_breaks[sorts - 1], FOR_MOVING);
    for (uint32_t next = first; first < end; first = next) {
        Tie tie = sorter->ties[order[first]];
        while (next < end && sorter->ties[order[next]].group == tie.group)
            next++;
        if (tie.sorts != sorts || next - first < 2 ||
            !holder_ties_apply(&function, allocation, order + first, next - first))
            continue;
        holder_ties_add(&sorter->holder_ties, order, first, next - first);
        for (uint32_t i = first; i < next; i++)
            sorter->ties[order[i]].sorts = 0;
    }
    holder_ties_break(&sorter->holder_ties, allocation->caches->spreads, allocation, tie_breaks, sorts);
}

static bool covers_any(const RoutingAllocation *allocation, const Shape *shape, const NodeId *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (shape_covers(allocation, shape, nodes[i]))
            return true;
    return false;
}

static bool is_on_any(const RoutingAllocation *allocation, DataId index, const NodeId *nodes, uint32_t count)
{
    const int32_t *copies = index_counts(allocation, index)->copies;
    return copies[nodes[0]] > 0 || !all_equal(copies, nodes, count);
}

/* Indices with one mean and no copy on the nodes give them the same weights, so the latest of a run of such tie-breaks
 * stands for all. Returns how many of the `sorts` come before that run, or else before the latest. */
static uint32_t sorts_before_latest(const RoutingAllocation *allocation, const NodeId *nodes, uint32_t count,
                                    uint32_t sorts)
{
    const IndexSpreads *spreads = allocation->caches->spreads;
    const DataId *tie_breaks = &g_array_index(allocation->caches->sorter->tie_breaks, DataId, 0);
    WeightFunction latest = weight_function(allocation, tie_breaks[--sorts], FOR_MOVING);
    if (!scales_go_by_terms(allocation) || is_on_any(allocation, latest.index, nodes, count))
        return sorts;
    for (uint32_t foreign_kin = ID_NONE; sorts > 0; sorts--) {
        uint16_t kin = g_array_index(spreads->outlines, Outline, tie_breaks[sorts - 1]).kin;
        if (kin == foreign_kin)
            continue;
        const Shape *shape = kin == NO_KIN ? NULL : &g_array_index(spreads->shapes, Shape, kin);
        if (!shape || shape->index_mean != latest.index_mean)
            break;
        if (!covers_any(allocation, shape, nodes, count))
            foreign_kin = kin;
        else if (is_on_any(allocation, tie_breaks[sorts - 1], nodes, count))
            break;
    }
    return sorts;
}

/* Sorts a group by all of its tie-breaks, or else by the latest that may tell its nodes apart. */
static void split_group(RoutingAllocation *allocation, uint32_t first, uint32_t count)
{
    LazySorter *sorter = allocation->caches->sorter;
    NodeId *nodes = allocation->model->order + first;
    uint32_t sorts = count < 2 || always_tie(allocation, nodes, count) ? 0 : sorter->ties[nodes[0]].sorts;
    if (sorts > 0 && holders_pay(allocation, count)) {
        break_by_holders(allocation, first, first + count, sorts);
        sorts = sorter->ties[nodes[0]].sorts;
    }
    if (weights_are_plain(allocation) && all_equal(allocation->model->copies, nodes, count))
        while (sorts > 0 &&
               all_equal(index_counts(allocation, ids_at(sorter->tie_breaks, sorts - 1))->copies, nodes, count))
            sorts--;
    if (sorts == 0) {
        for (uint32_t i = 0; i < count; i++)
            sorter->ties[nodes[i]].sorts = 0;
        return;
    }
    weigh_and_sort(allocation, ids_at(sorter->tie_breaks, sorts - 1), nodes, sorter->tie_weights, count);
    note_ties(sorter, nodes, sorter->tie_weights, count, sorts_before_latest(allocation, nodes, count, sorts));
}

G_GNUC_NO_INLINE static void split_group_at(RoutingAllocation *allocation, uint32_t position)
{
    const LazySorter *sorter = allocation->caches->sorter;
    const NodeId *order = allocation->model->order;
    uint32_t group = sorter->ties[order[position]].group;
    uint32_t first = position;
    uint32_t end = position + 1;
    while (first > 0 && sorter->ties[order[first - 1]].group == group)
        first--;
    while (end < sorter->front && sorter->ties[order[end]].group == group)
        end++;
    split_group(allocation, first, end - first);
}

NodeId lazy_sorter_node(RoutingAllocation *allocation, uint32_t position)
{
    const LazySorter *sorter = allocation->caches->sorter;
    while (sorter->tie_breaks->len > 0 && sorter->ties[allocation->model->order[position]].sorts > 0)
        split_group_at(allocation, position);
    return allocation->model->order[position];
}

static void break_ties(RoutingAllocation *allocation)
{
    const LazySorter *sorter = allocation->caches->sorter;
    GArray *tie_breaks = sorter->tie_breaks;
    if (tie_breaks->len == 0)
        return;
    if (holders_pay(allocation, sorter->front))
        break_by_holders(allocation, 0, sorter->front, tie_breaks->len);
    for (uint32_t position = 0; position < sorter->front; position++)
        lazy_sorter_node(allocation, position);
    g_array_set_size(tie_breaks, 0);
}

void lazy_sorter_sort(RoutingAllocation *allocation, DataId index, uint32_t count)
{
    LazySorter *sorter = allocation->caches->sorter;
    break_ties(allocation);
    weigh_and_sort(allocation, index, allocation->model->order, allocation->model->weights, count);
    if (sorter->postponed->len == 0)
        return;
    GArray *emptied = sorter->tie_breaks;
    sorter->tie_breaks = sorter->postponed;
    sorter->postponed = emptied;
    sorter->groups = 0;
    note_ties(sorter, allocation->model->order, allocation->model->weights, count, sorter->tie_breaks->len);
    /* A plug-in's weight for one node may follow from what is on another. */
    if (allocation->extension.weigh)
        break_ties(allocation);
}

void lazy_sorter_catch_up(RoutingAllocation *allocation)
{
    const GArray *postponed = allocation->caches->sorter->postponed;
    if (postponed->len > 0)
        lazy_sorter_sort(allocation, ids_at(postponed, postponed->len - 1), allocation->caches->sorter->front);
    break_ties(allocation);
}

uint32_t lazy_sorter_gather(const IndexBalance *run)
{
    RoutingAllocation *allocation = run->allocation;
    LazySorter *sorter = allocation->caches->sorter;
    const bool *admits = filter_index_nodes(allocation, run->index);
    bool has_strays = index_spread(allocation->caches->spreads, allocation, run->index)->has_strays;
    if (sorter->gathered ? sorter->admits == admits && !sorter->with_strays && !has_strays
                         : filter_admits_all(allocation, run->index))
        return sorter->front;
    lazy_sorter_catch_up(allocation);
    sorter->front = balance_gather_relevant(run);
    sorter->admits = admits;
    sorter->with_strays = has_strays;
    sorter->gathered = true;
    return sorter->front;
}
