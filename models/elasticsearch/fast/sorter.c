#include "models/elasticsearch/fast/sorter.h"

#include <string.h>

Sorter *sorter_new(void)
{
    Sorter *sorter = g_new(Sorter, 1);
    *sorter = (Sorter){ .postponed = ids_new(), .tie_breaks = ids_new() };
    return sorter;
}

void sorter_make_room(Sorter *sorter, uint32_t nodes)
{
    sorter->order = g_renew(NodeId, sorter->order, nodes);
    sorter->weights = g_renew(float, sorter->weights, nodes);
    sorter->ties = g_renew(Tie, sorter->ties, nodes);
    sorter->spare_order = g_renew(NodeId, sorter->spare_order, nodes);
    sorter->spare_weights = g_renew(float, sorter->spare_weights, nodes);
    sorter->tie_weights = g_renew(float, sorter->tie_weights, nodes);
}

void sorter_free(Sorter *sorter)
{
    g_array_unref(sorter->postponed);
    g_array_unref(sorter->tie_breaks);
    g_free(sorter->order);
    g_free(sorter->weights);
    g_free(sorter->ties);
    g_free(sorter->spare_order);
    g_free(sorter->spare_weights);
    g_free(sorter->tie_weights);
    g_free(sorter);
}

void sorter_start(Allocator *allocator)
{
    Sorter *sorter = allocator->balancer->sorter;
    memcpy(sorter->order, allocator->nodes->data, allocator->nodes->len * sizeof(NodeId));
    g_array_set_size(sorter->postponed, 0);
    g_array_set_size(sorter->tie_breaks, 0);
}

void sorter_postpone(Allocator *allocator, DataId index)
{
    GArray *postponed = allocator->balancer->sorter->postponed;
    /* Sorting twice by the same weights is sorting once. */
    if (postponed->len == 0 || ids_at(postponed, postponed->len - 1) != index)
        ids_add(postponed, index);
}

void sorter_postpone_all(Allocator *allocator)
{
    g_array_append_vals(allocator->balancer->sorter->postponed, allocator->index_order->data,
                        allocator->index_order->len);
}

static void insertion_sort(NodeId *nodes, float *weights, uint32_t count)
{
    for (uint32_t next = 1; next < count; next++) {
        NodeId node = nodes[next];
        float weight = weights[next];
        uint32_t position = next;
        for (; position > 0 && weights[position - 1] > weight; position--) {
            nodes[position] = nodes[position - 1];
            weights[position] = weights[position - 1];
        }
        nodes[position] = node;
        weights[position] = weight;
    }
}

/* Stable. Weights take few distinct values, so splitting three ways around one of them ends in a few passes. */
static void sort_range(const Sorter *sorter, NodeId *nodes, float *weights, uint32_t count)
{
    enum { FEW = 12 };
    while (count > FEW) {
        float pivot = weights[count / 2];
        uint32_t below = 0;
        uint32_t above = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += weights[i] < pivot;
            above += weights[i] > pivot;
        }
        if (below + above == 0)
            return;
        const NodeId *old_nodes = memcpy(sorter->spare_order, nodes, count * sizeof *nodes);
        const float *old_weights = memcpy(sorter->spare_weights, weights, count * sizeof *weights);
        uint32_t positions[] = { 0, below, count - above };
        for (uint32_t i = 0; i < count; i++) {
            uint32_t position = positions[1 + ORDER_OF(old_weights[i], pivot)]++;
            nodes[position] = old_nodes[i];
            weights[position] = old_weights[i];
        }
        sort_range(sorter, nodes + count - above, weights + count - above, above);
        count = below;
    }
    insertion_sort(nodes, weights, count);
}

static void weigh_and_sort(const Allocator *allocator, DataId index, NodeId *nodes, float *weights, uint32_t count)
{
    WeightFunction function = weight_function(allocator, index, FOR_MOVING);
    for (uint32_t i = 0; i < count; i++)
        weights[i] = weight_of(&function, nodes[i]);
    sort_range(allocator->balancer->sorter, nodes, weights, count);
}

/* Makes a group of each run of equal weights. */
static void note_ties(Sorter *sorter, const NodeId *nodes, const float *weights, uint32_t count, uint32_t sorts)
{
    uint32_t group = sorter->groups + 1;
    for (uint32_t i = 0; i < count; i++) {
        group += i > 0 && weights[i] != weights[i - 1];
        sorter->ties[nodes[i]] = (Tie){ group, sorts };
    }
    sorter->groups = group;
}

/* True only if the nodes weigh the same for every index. */
static bool always_tie(const Allocator *allocator, const NodeId *nodes, uint32_t count)
{
    uint64_t holdings = weights_are_plain(allocator) ? routing_node_at(allocator, nodes[0])->holdings : 0;
    for (uint32_t i = 0; i < count; i++)
        if (routing_node_at(allocator, nodes[i])->holdings != holdings)
            return false;
    return !hooks_weigh(allocator);
}

static bool all_equal(const int32_t *by_node, const NodeId *nodes, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (by_node[nodes[i]] != by_node[nodes[0]])
            return false;
    return true;
}

/* Sorts a group by the latest of its tie-breaks that may tell its nodes apart. */
static void split_group(Allocator *allocator, NodeId *nodes, uint32_t count)
{
    Sorter *sorter = allocator->balancer->sorter;
    uint32_t sorts = count < 2 || always_tie(allocator, nodes, count) ? 0 : sorter->ties[nodes[0]].sorts;
    if (weights_are_plain(allocator) && all_equal(allocator->balancer->copies, nodes, count))
        while (sorts > 0 &&
               all_equal(counts_of(allocator, ids_at(sorter->tie_breaks, sorts - 1))->copies, nodes, count))
            sorts--;
    if (sorts == 0) {
        for (uint32_t i = 0; i < count; i++)
            sorter->ties[nodes[i]].sorts = 0;
        return;
    }
    weigh_and_sort(allocator, ids_at(sorter->tie_breaks, sorts - 1), nodes, sorter->tie_weights, count);
    note_ties(sorter, nodes, sorter->tie_weights, count, sorts - 1);
}

G_GNUC_NO_INLINE static void split_group_at(Allocator *allocator, uint32_t position)
{
    const Sorter *sorter = allocator->balancer->sorter;
    NodeId *order = sorter->order;
    uint32_t group = sorter->ties[order[position]].group;
    uint32_t first = position;
    uint32_t end = position + 1;
    while (first > 0 && sorter->ties[order[first - 1]].group == group)
        first--;
    while (end < allocator->nodes->len && sorter->ties[order[end]].group == group)
        end++;
    split_group(allocator, order + first, end - first);
}

NodeId sorter_node(Allocator *allocator, uint32_t position)
{
    const Sorter *sorter = allocator->balancer->sorter;
    while (sorter->tie_breaks->len > 0 && sorter->ties[sorter->order[position]].sorts > 0)
        split_group_at(allocator, position);
    return sorter->order[position];
}

static void break_ties(Allocator *allocator)
{
    GArray *tie_breaks = allocator->balancer->sorter->tie_breaks;
    if (tie_breaks->len == 0)
        return;
    for (uint32_t position = 0; position < allocator->nodes->len; position++)
        sorter_node(allocator, position);
    g_array_set_size(tie_breaks, 0);
}

void sorter_sort(Allocator *allocator, DataId index, uint32_t count)
{
    Sorter *sorter = allocator->balancer->sorter;
    break_ties(allocator);
    weigh_and_sort(allocator, index, sorter->order, sorter->weights, count);
    if (sorter->postponed->len == 0)
        return;
    GArray *emptied = sorter->tie_breaks;
    sorter->tie_breaks = sorter->postponed;
    sorter->postponed = emptied;
    sorter->groups = 0;
    note_ties(sorter, sorter->order, sorter->weights, count, sorter->tie_breaks->len);
    /* A hook's weight for one node may follow from what is on another. */
    if (hooks_weigh(allocator))
        break_ties(allocator);
}

void sorter_catch_up(Allocator *allocator)
{
    const GArray *postponed = allocator->balancer->sorter->postponed;
    if (postponed->len > 0)
        sorter_sort(allocator, ids_at(postponed, postponed->len - 1), allocator->nodes->len);
    break_ties(allocator);
}

void sorter_resort(Allocator *allocator, uint32_t count)
{
    insertion_sort(allocator->balancer->sorter->order, allocator->balancer->sorter->weights, count);
}
