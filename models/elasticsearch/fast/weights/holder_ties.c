#include "models/elasticsearch/fast/weights/holder_ties.h"

#include <float.h>
#include <string.h>

#include "models/elasticsearch/fast/weights/scales.h"

/* Nodes that no sort has told apart yet, and the places in the order that they will take. */
struct TiePart {
    uint32_t first, count;
    uint32_t heir, step; /* the part that took its holders in that step */
    uint32_t look;       /* the last at its nodes' weights without a copy, */
    float bare_weight;   /* and the first of those; NaN if they differ */
};

HolderTies holder_ties_new(uint32_t node_room)
{
    size_t parts = (size_t)node_room + 2;
    return (HolderTies){ .part_of = g_new0(uint32_t, node_room),
                         .parts = g_new(TiePart, parts),
                         .free_parts = g_new(uint32_t, parts),
                         .tied = g_new(NodeId, node_room),
                         .open = g_new(NodeId, node_room),
                         .weighed = g_new(NodeId, node_room),
                         .weights = g_new(float, node_room),
                         .sort = weight_sort_new(node_room),
                         .last_break = g_array_new(FALSE, TRUE, sizeof(uint64_t)) };
}

void holder_ties_clear(HolderTies *ties)
{
    g_free(ties->part_of);
    g_free(ties->parts);
    g_free(ties->free_parts);
    g_free(ties->tied);
    g_free(ties->open);
    g_free(ties->weighed);
    g_free(ties->weights);
    weight_sort_clear(&ties->sort);
    g_array_unref(ties->last_break);
}

static bool are_alike(const BalancerModel *model, NodeId one, NodeId other)
{
    return model->copies[one] == model->copies[other] &&
           (!model->bytes || (model->loads[one] == model->loads[other] && model->bytes[one] == model->bytes[other]));
}

/* Whether no rounding can hide one more copy of an index on the node. */
static bool shows_each_copy(const WeightFunction *function, const RoutingAllocation *allocation, NodeId node)
{
    const BalancerModel *model = allocation->model;
    float load = model->bytes ? load_term(function, node) : 0;
    float bytes = model->bytes ? bytes_term(function, node) : 0;
    /* A weight is rounded five times, each by at most half an epsilon of this. */
    float size = fabsf(total_term(function, node)) + fabsf(load) + fabsf(bytes) +
                 function->index_factor *
                     ((float)model->copies[node] + (float)allocation->wanted_copies / (float)allocation->nodes->len);
    return function->index_factor > 8 * FLT_EPSILON * size;
}

bool holder_ties_apply(const WeightFunction *function, const RoutingAllocation *allocation, const NodeId *nodes,
                       uint32_t count)
{
    if (!scales_go_by_terms(allocation))
        return false;
    const BalancerModel *model = allocation->model;
    for (uint32_t i = 1; i < count; i++)
        if (!are_alike(model, nodes[0], nodes[i]) && !(model->bytes && shows_each_copy(function, allocation, nodes[i])))
            return false;
    return shows_each_copy(function, allocation, nodes[0]);
}

void holder_ties_add(HolderTies *ties, const NodeId *order, uint32_t first, uint32_t count)
{
    uint32_t group = ++ties->groups;
    ties->parts[group] = (TiePart){ .first = first, .count = count };
    for (uint32_t i = first; i < first + count; i++) {
        ties->part_of[order[i]] = group;
        ties->tied[ties->count++] = order[i];
    }
}

typedef struct {
    HolderTies ties;
    uint32_t made, freed; /* parts */
    uint32_t step;        /* one for each index and count, or weight */
    /* The rest is for groups whose nodes are not alike. */
    WeightFunction function;
    uint32_t open, looks;
    float tied_mean; /* for which the nodes of each part weigh the same without a copy; or NaN */
} Splitting;

static inline void take_to_back(Splitting *splitting, NodeId node)
{
    const HolderTies *ties = &splitting->ties;
    uint32_t number = ties->part_of[node];
    TiePart *part = &ties->parts[number];
    if (part->step != splitting->step) {
        part->step = splitting->step;
        part->heir = splitting->freed > 0 ? ties->free_parts[--splitting->freed] : ++splitting->made;
        ties->parts[part->heir] = (TiePart){ 0 };
    }
    TiePart *heir = &ties->parts[part->heir];
    heir->first = part->first + --part->count;
    heir->count++;
    ties->part_of[node] = part->heir;
    if (part->count == 0)
        ties->free_parts[splitting->freed++] = number;
}

/* A node that is found alone in its part takes its place, so that later indices pass it over at a glance. */
static inline void split_by_counts(Splitting *splitting, NodeId *order, const Holder *holders, uint32_t count)
{
    const HolderTies *ties = &splitting->ties;
    int32_t copies = 0;
    for (const Holder *holder = holders; holder < holders + count; holder++) {
        if (G_LIKELY(ties->part_of[holder->node] == 0))
            continue;
        splitting->step += holder->copies != copies;
        copies = holder->copies;
        const TiePart *part = &ties->parts[ties->part_of[holder->node]];
        if (part->count > 1 || part->step == splitting->step) {
            take_to_back(splitting, holder->node);
        } else {
            order[part->first] = holder->node;
            ties->part_of[holder->node] = 0;
        }
    }
}

/* Lists as weighed the nodes without a copy whose parts do not tie without one. Returns how many. */
static uint32_t weigh_untied_parts(Splitting *splitting, const int32_t *copies)
{
    const HolderTies *ties = &splitting->ties;
    uint32_t open = 0;
    splitting->looks++;
    splitting->tied_mean = splitting->function.index_mean;
    for (uint32_t i = 0; i < splitting->open; i++) {
        NodeId node = ties->open[i];
        TiePart *part = &ties->parts[ties->part_of[node]];
        if (part->count < 2)
            continue;
        ties->open[open++] = node;
        float weight = weight_with_sizes(&splitting->function, node, 0);
        if (part->look != splitting->looks)
            part->bare_weight = weight;
        else if (part->bare_weight != weight)
            part->bare_weight = splitting->tied_mean = NAN;
        part->look = splitting->looks;
    }
    splitting->open = open;
    uint32_t count = 0;
    for (uint32_t i = 0; isnan(splitting->tied_mean) && i < open; i++) {
        NodeId node = ties->open[i];
        if (isnan(ties->parts[ties->part_of[node]].bare_weight) && copies[node] == 0) {
            ties->weighed[count] = node;
            ties->weights[count++] = weight_with_sizes(&splitting->function, node, 0);
        }
    }
    return count;
}

static void split_by_weights(Splitting *splitting, const RoutingAllocation *allocation, IndexSpreads *spreads,
                             DataId index)
{
    const HolderTies *ties = &splitting->ties;
    const Spread *spread = index_spread(spreads, allocation, index);
    splitting->function.index_mean = spread_mean(spreads, spread);
    uint32_t count = splitting->function.index_mean == splitting->tied_mean
                         ? 0
                         : weigh_untied_parts(splitting, index_counts(allocation, index)->copies);
    const Holder *holders = spread_holders(spreads, spread);
    for (uint32_t i = 0; i < spread->holders; i++) {
        if (ties->parts[ties->part_of[holders[i].node]].count < 2)
            continue;
        ties->weighed[count] = holders[i].node;
        ties->weights[count++] = weight_with_sizes(&splitting->function, holders[i].node, holders[i].copies);
    }
    if (count > 1)
        weight_sort(&ties->sort, ties->weighed, ties->weights, count);
    for (uint32_t i = count; i-- > 0;) {
        splitting->step += i + 1 == count || ties->weights[i] != ties->weights[i + 1];
        take_to_back(splitting, ties->weighed[i]);
    }
}

/* Without sizes, holder_ties_apply has seen to it. */
static bool each_group_is_alike(const HolderTies *ties, const BalancerModel *model)
{
    for (uint32_t i = 1; model->bytes && i < ties->count; i++) {
        NodeId node = ties->tied[i];
        if (ties->part_of[node] == ties->part_of[ties->tied[i - 1]] && !are_alike(model, node, ties->tied[i - 1]))
            return false;
    }
    return true;
}

void holder_ties_break(HolderTies *ties, IndexSpreads *spreads, const RoutingAllocation *allocation,
                       const DataId *sorts, uint32_t sort_count)
{
    uint64_t *last_break = (uint64_t *)(void *)g_array_set_size(ties->last_break, allocation->indices->len)->data;
    ties->breaks++;
    Splitting splitting = { *ties, .made = ties->groups, .open = ties->count, .tied_mean = NAN };
    bool alike = each_group_is_alike(ties, allocation->model);
    if (!alike) {
        splitting.function = weight_function(allocation, sorts[sort_count - 1], FOR_MOVING);
        memcpy(ties->open, ties->tied, ties->count * sizeof *ties->open);
    }
    /* Part 0 has the nodes outside the groups and those that have their places, which are passed over like those that
     * are alone in theirs. */
    ties->parts[0] = (TiePart){ .count = 1 };
    for (uint32_t sort = sort_count; sort-- > 0 && splitting.made - splitting.freed < ties->count;) {
        /* An index's latest sort leaves nothing for its earlier ones to tell apart. */
        if (last_break[sorts[sort]] == ties->breaks)
            continue;
        last_break[sorts[sort]] = ties->breaks;
        const Spread *spread = index_spread(spreads, allocation, sorts[sort]);
        if (alike)
            split_by_counts(&splitting, allocation->model->order, spread_holders(spreads, spread), spread->holders);
        else
            split_by_weights(&splitting, allocation, spreads, sorts[sort]);
    }
    for (uint32_t i = 0; i < ties->count; i++) {
        NodeId node = ties->tied[i];
        if (ties->part_of[node] != 0)
            allocation->model->order[ties->parts[ties->part_of[node]].first++] = node;
        ties->part_of[node] = 0;
    }
    ties->groups = ties->count = 0;
}
