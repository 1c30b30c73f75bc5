#include "models/elasticsearch/fast/weights/holder_ties.h"

#include <float.h>

#include "models/elasticsearch/fast/weights/scales.h"

/* Nodes that no sort has told apart yet, and the places in the order that they will take. */
struct TiePart {
    uint32_t first, count;
    uint32_t heir, step; /* the part that took its holders in that step */
};

HolderTies holder_ties_new(uint32_t node_room)
{
    size_t parts = (size_t)node_room + 2;
    return (HolderTies){ .part_of = g_new0(uint32_t, node_room),
                         .parts = g_new(TiePart, parts),
                         .free_parts = g_new(uint32_t, parts),
                         .tied = g_new(NodeId, node_room),
                         .last_break = g_array_new(FALSE, TRUE, sizeof(uint64_t)) };
}

void holder_ties_clear(HolderTies *ties)
{
    g_free(ties->part_of);
    g_free(ties->parts);
    g_free(ties->free_parts);
    g_free(ties->tied);
    g_array_unref(ties->last_break);
}

bool holder_ties_apply(const WeightFunction *function, const RoutingAllocation *allocation, const NodeId *nodes,
                       uint32_t count)
{
    if (!scales_go_by_terms(function))
        return false;
    const BalancerModel *model = allocation->model;
    NodeId first = nodes[0];
    float load = model->bytes ? load_term(function, first) : 0;
    float bytes = model->bytes ? bytes_term(function, first) : 0;
    for (uint32_t i = 1; i < count; i++) {
        NodeId node = nodes[i];
        if (model->copies[node] != model->copies[first] ||
            (model->bytes && (load_term(function, node) != load || bytes_term(function, node) != bytes)))
            return false;
    }
    /* A weight is rounded five times, each by at most half an epsilon of this. */
    float size = fabsf(total_term(function, first)) + fabsf(load) + fabsf(bytes) +
                 function->index_factor *
                     ((float)model->copies[first] + (float)allocation->wanted_copies / (float)allocation->nodes->len);
    return function->index_factor > 8 * FLT_EPSILON * size;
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
    uint32_t step;        /* one for each index and count */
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

void holder_ties_break(HolderTies *ties, IndexSpreads *spreads, const RoutingAllocation *allocation,
                       const DataId *sorts, uint32_t sort_count)
{
    uint64_t *last_break = (uint64_t *)(void *)g_array_set_size(ties->last_break, allocation->indices->len)->data;
    ties->breaks++;
    Splitting splitting = { *ties, .made = ties->groups };
    /* Part 0 has the nodes outside the groups, which are passed over like those that are alone in theirs. */
    ties->parts[0] = (TiePart){ .count = 1 };
    for (uint32_t sort = sort_count; sort-- > 0 && splitting.made - splitting.freed < ties->count;) {
        /* An index's latest sort leaves nothing for its earlier ones to tell apart. */
        if (last_break[sorts[sort]] == ties->breaks)
            continue;
        last_break[sorts[sort]] = ties->breaks;
        const Spread *spread = index_spread(spreads, allocation, sorts[sort]);
        const Holder *holders = spread_holders(spreads, spread);
        for (uint32_t i = 0, count = spread->holders; i < count; i++) {
            splitting.step += i == 0 || holders[i].copies != holders[i - 1].copies;
            const TiePart *part = &ties->parts[ties->part_of[holders[i].node]];
            if ((part->count > 1) | (part->step == splitting.step))
                take_to_back(&splitting, holders[i].node);
        }
    }
    for (uint32_t i = 0; i < ties->count; i++) {
        NodeId node = ties->tied[i];
        allocation->model->order[ties->parts[ties->part_of[node]].first++] = node;
        ties->part_of[node] = 0;
    }
    ties->groups = ties->count = 0;
}
