#include "models/elasticsearch/sorter.h"

void sorter_start(Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        allocator->balancer->order[i] = ids_at(allocator->nodes, i);
    g_array_set_size(allocator->balancer->postponed, 0);
}

void sorter_postpone(Allocator *allocator, DataId index)
{
    GArray *postponed = allocator->balancer->postponed;
    /* Sorting twice by the same weights is sorting once. */
    if (postponed->len == 0 || ids_at(postponed, postponed->len - 1) != index)
        ids_add(postponed, index);
}

static void insertion_sort(NodeId *nodes, float *weights, uint32_t count)
{
    for (uint32_t next = 1; next < count; next++) {
        NodeId node = nodes[next];
        float weight = weights[next];
        uint32_t place = next;
        for (; place > 0 && weights[place - 1] > weight; place--) {
            nodes[place] = nodes[place - 1];
            weights[place] = weights[place - 1];
        }
        nodes[place] = node;
        weights[place] = weight;
    }
}

/* Stable. Weights take few distinct values, so splitting three ways around one of them ends in a few passes. */
static void sort_range(NodeId *nodes, float *weights, uint32_t count)
{
    enum { FEW = 12 };
    while (count > FEW) {
        g_autofree NodeId *old_nodes = g_memdup2(nodes, count * sizeof *nodes);
        g_autofree float *old_weights = g_memdup2(weights, count * sizeof *weights);
        float pivot = weights[count / 2];
        uint32_t below = 0;
        uint32_t above = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += weights[i] < pivot;
            above += weights[i] > pivot;
        }
        uint32_t places[] = { 0, below, count - above };
        for (uint32_t i = 0; i < count; i++) {
            uint32_t place = places[1 + ORDER_OF(old_weights[i], pivot)]++;
            nodes[place] = old_nodes[i];
            weights[place] = old_weights[i];
        }
        sort_range(nodes + count - above, weights + count - above, above);
        count = below;
    }
    insertion_sort(nodes, weights, count);
}

static void weigh(const Allocator *allocator, DataId index, uint32_t first, uint32_t count)
{
    Balancer *balancer = allocator->balancer;
    Scale scale = weights_scale(allocator, index, FOR_MOVING);
    for (uint32_t i = first; i < first + count; i++)
        balancer->weights[i] = weight_of(&scale, balancer->order[i]);
}

/* Whether weights follow from the counts of copies alone. */
static bool counts_decide(const Allocator *allocator)
{
    return !hooks_weigh(allocator) && !allocator->balancer->bytes && !allocator->settings.prefer_primary &&
           !allocator->settings.rebalance_primaries;
}

/* True only if the nodes weigh the same for every index. */
static bool always_tie(const Allocator *allocator, const NodeId *nodes, uint32_t count)
{
    uint64_t holdings = counts_decide(allocator) ? member_at(allocator, nodes[0])->holdings : 0;
    for (uint32_t i = 0; i < count; i++)
        if (member_at(allocator, nodes[i])->holdings != holdings)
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

/* Sorts a range by the latest of the first `sorts` postponed indices, and each run of ties by those before it. */
static void refine(Allocator *allocator, uint32_t first, uint32_t count, uint32_t sorts)
{
    Balancer *balancer = allocator->balancer;
    const NodeId *nodes = balancer->order + first;
    if (count < 2 || always_tie(allocator, nodes, count))
        return;
    bool same_totals = counts_decide(allocator) && all_equal(balancer->copies, nodes, count);
    uint32_t end = first + count;
    do {
        while (same_totals && sorts > 0 &&
               all_equal(index_model(allocator, ids_at(balancer->postponed, sorts - 1))->copies, nodes, count))
            sorts--;
        if (sorts == 0)
            return;
        weigh(allocator, ids_at(balancer->postponed, --sorts), first, count);
        sort_range(balancer->order + first, balancer->weights + first, count);
    } while (balancer->weights[first] == balancer->weights[end - 1]);
    while (sorts > 0 && first < end) {
        uint32_t tied = 1;
        while (first + tied < end && balancer->weights[first + tied] == balancer->weights[first])
            tied++;
        refine(allocator, first, tied, sorts);
        first += tied;
    }
}

void sorter_catch_up(Allocator *allocator)
{
    refine(allocator, 0, allocator->nodes->len, allocator->balancer->postponed->len);
    g_array_set_size(allocator->balancer->postponed, 0);
}

void sorter_sort(Allocator *allocator, DataId index, uint32_t count)
{
    bool catches_up = allocator->balancer->postponed->len > 0;
    if (catches_up) {
        sorter_postpone(allocator, index);
        sorter_catch_up(allocator);
    }
    weigh(allocator, index, 0, count);
    if (!catches_up)
        sort_range(allocator->balancer->order, allocator->balancer->weights, count);
}

void sorter_resort(Allocator *allocator, uint32_t count)
{
    insertion_sort(allocator->balancer->order, allocator->balancer->weights, count);
}
