#include "models/elasticsearch/fast/weights/index_spreads.h"

#include "models/elasticsearch/deciders/filter.h"

/* A longer list is made anew when it is needed, as that is cheaper than searching it at each change. */
enum { MOST_FOLLOWED_HOLDERS = 32 };

static GArray *new_list(guint item_size)
{
    return g_array_sized_new(FALSE, TRUE, item_size, 1);
}

IndexSpreads *index_spreads_new(const IndexSpreads *original)
{
    IndexSpreads *spreads = g_new(IndexSpreads, 1);
    *spreads = (IndexSpreads){ .of_index = original ? g_array_copy(original->of_index) : new_list(sizeof(Spread)),
                               .holders = original ? g_array_copy(original->holders) : new_list(sizeof(Holder)),
                               .shapes = original ? g_array_copy(original->shapes) : new_list(sizeof(Shape)),
                               .changed = original ? dirty_set_copy(&original->changed) : dirty_set_new(),
                               .outlines = original ? g_array_copy(original->outlines) : new_list(sizeof(Outline)),
                               .terms = new_list(sizeof(float)) };
    return spreads;
}

void index_spreads_free(IndexSpreads *spreads)
{
    g_array_unref(spreads->of_index);
    g_array_unref(spreads->holders);
    g_array_unref(spreads->shapes);
    g_array_unref(spreads->outlines);
    g_array_unref(spreads->terms);
    dirty_set_free(spreads->changed);
    g_free(spreads);
}

void index_spreads_prepare(IndexSpreads *spreads, const RoutingAllocation *allocation)
{
    if (spreads->holders->len > 2 * allocation->wanted_copies ||
        spreads->shapes->len > 4 * allocation->index_order->len) {
        g_array_set_size(spreads->of_index, 0);
        g_array_set_size(spreads->outlines, 0);
        g_array_set_size(spreads->holders, 0);
        g_array_set_size(spreads->shapes, 0);
        dirty_set_add_all(&spreads->changed, allocation->index_order);
    }
    g_array_set_size(spreads->of_index, allocation->indices->len);
    while (spreads->outlines->len < allocation->indices->len)
        g_array_append_vals(spreads->outlines, &UNKNOWN_OUTLINE, 1);
}

static Spread *spread_at(const IndexSpreads *spreads, DataId index)
{
    return &g_array_index(spreads->of_index, Spread, index);
}

static Shape *relevant_shape_of(const IndexSpreads *spreads, const Spread *spread)
{
    return &g_array_index(spreads->shapes, Shape, spread->relevant_shape);
}

static void leave_shape(const IndexSpreads *spreads, Spread *spread)
{
    if (!spread->is_member)
        return;
    if (spread->previous_member == ID_NONE)
        relevant_shape_of(spreads, spread)->first_member = spread->next_member;
    else
        spread_at(spreads, spread->previous_member)->next_member = spread->next_member;
    if (spread->next_member != ID_NONE)
        spread_at(spreads, spread->next_member)->previous_member = spread->previous_member;
    spread->is_member = false;
}

static void join_shape(const IndexSpreads *spreads, DataId index, float unit)
{
    Spread *spread = spread_at(spreads, index);
    Shape *shape = relevant_shape_of(spreads, spread);
    shape->least_unit = shape->first_member == ID_NONE ? unit : MIN(unit, shape->least_unit);
    if (spread->is_member)
        return;
    spread->previous_member = ID_NONE;
    spread->next_member = shape->first_member;
    spread->is_member = true;
    if (shape->first_member != ID_NONE)
        spread_at(spreads, shape->first_member)->previous_member = index;
    shape->first_member = index;
}

void index_spreads_complete(IndexSpreads *spreads, const RoutingAllocation *allocation, const WeightFunction *function)
{
    for (uint32_t i = 0; i < spreads->changed.ids->len; i++) {
        DataId index = ids_at(spreads->changed.ids, i);
        if (index_at(allocation, index)->shards == 0) {
            leave_shape(spreads, spread_at(spreads, index));
        } else {
            index_spread(spreads, allocation, index);
            join_shape(spreads, index, weight_of_one_copy(function, index));
        }
    }
    dirty_set_empty(&spreads->changed);
}

void index_spreads_forget_units(IndexSpreads *spreads)
{
    for (uint32_t number = 0; number < spreads->shapes->len; number++)
        g_array_index(spreads->shapes, Shape, number).least_unit = 0;
}

static uint32_t number_of(GArray *shapes, Shape shape)
{
    for (uint32_t number = 0; number < shapes->len; number++) {
        const Shape *known = &g_array_index(shapes, Shape, number);
        if (known->index_mean == shape.index_mean && known->admits == shape.admits && known->most == shape.most &&
            known->least == shape.least && known->on_all_nodes == shape.on_all_nodes)
            return number;
    }
    return g_array_append_val(shapes, shape)->len - 1;
}

static int compare_holders(const void *left, const void *right)
{
    return ORDER_OF(((const Holder *)right)->copies, ((const Holder *)left)->copies);
}

static void list_holders(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId id)
{
    Spread *spread = &g_array_index(spreads->of_index, Spread, id);
    const IndexMetadata *index = index_at(allocation, id);
    uint32_t room = MIN(index->shards * index->copies, allocation->nodes->len);
    if (spread->room < room) {
        *spread = (Spread){ .first = spreads->holders->len, .room = room };
        g_array_set_size(spreads->holders, spread->first + room);
    }
    Holder *holders = &g_array_index(spreads->holders, Holder, spread->first);
    const int32_t *copies = index_counts(allocation, id)->copies;
    uint32_t count = 0;
    bool in_order = true;
    for (NodeId node = 0, nodes = allocation->routing_nodes->len; node < nodes; node++) {
        if (G_LIKELY(copies[node] == 0) || !routing_node_at(allocation, node)->present)
            continue;
        g_assert(count < room);
        in_order &= count == 0 || holders[count - 1].copies >= copies[node];
        holders[count++] = (Holder){ node, copies[node] };
    }
    if (!in_order)
        qsort(holders, count, sizeof *holders, compare_holders);
    spread->holders = count;
    spread->listed = true;
}

/* It stops counting once they are more than `enough`. */
static uint32_t count_covered(const RoutingAllocation *allocation, const Shape *shape, uint32_t enough)
{
    uint32_t covered = 0;
    for (uint32_t i = 0; i < allocation->nodes->len && covered <= enough; i++)
        covered += shape_covers(allocation, shape, ids_at(allocation->nodes, i));
    return covered;
}

static void find_shapes(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index)
{
    Spread *spread = spread_at(spreads, index);
    leave_shape(spreads, spread);
    if (!spread->listed)
        list_holders(spreads, allocation, index);
    const Holder *holders = spread_holders(spreads, spread);
    int32_t fewest = spread->holders > 0 ? holders[spread->holders - 1].copies : 0;
    Shape shape = { .on_all_nodes = true,
                    .first_member = ID_NONE,
                    .index_mean = index_mean(allocation, index),
                    .least = spread->holders == allocation->nodes->len ? fewest : 0,
                    .most = spread->holders > 0 ? holders[0].copies : 0 };
    spread->shape = spread->relevant_shape = number_of(spreads->shapes, shape);
    spread->has_strays = false;
    spread->confined_by = NOT_ASKED;
    spread->known = true;
    spread->is_sparse = filter_admits_all(allocation, index) && spread->room < allocation->nodes->len;
    if (filter_admits_all(allocation, index))
        return;
    for (uint32_t i = 0; i < spread->holders; i++)
        spread->has_strays |= !filter_admits(allocation, index, holders[i].node);
    if (spread->has_strays)
        return;
    shape.on_all_nodes = false;
    shape.admits = filter_index_nodes(allocation, index);
    uint32_t covered = count_covered(allocation, &shape, spread->room);
    spread->is_sparse = spread->room < covered;
    shape.least = spread->holders == covered ? fewest : 0;
    spread->relevant_shape = number_of(spreads->shapes, shape);
}

void index_spreads_work_out(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index)
{
    find_shapes(spreads, allocation, index);
    const Spread *spread = spread_at(spreads, index);
    uint32_t kin = spread->has_strays ? NO_KIN : MIN(spread->relevant_shape, NO_KIN);
    g_array_index(spreads->outlines, Outline, index) =
        (Outline){ NAN, (uint16_t)MIN(spread->shape, NO_KIN), (uint16_t)kin };
}

static void forget_shapes(IndexSpreads *spreads, DataId index)
{
    dirty_set_add(&spreads->changed, index);
    spread_at(spreads, index)->known = false;
    g_array_index(spreads->outlines, Outline, index) = UNKNOWN_OUTLINE;
}

void index_spreads_forget(IndexSpreads *spreads, DataId index)
{
    if (index < spreads->of_index->len) {
        forget_shapes(spreads, index);
        spread_at(spreads, index)->listed = false;
    } else {
        dirty_set_add(&spreads->changed, index);
    }
}

/* The holder trades places with the first or the last of its equals, which keeps the order. False if the list cannot
 * follow. */
static bool count_holder(Spread *spread, Holder *holders, NodeId node, int sign)
{
    uint32_t position = 0;
    while (position < spread->holders && holders[position].node != node)
        position++;
    if (position == spread->holders && (sign < 0 || position == spread->room))
        return false;
    if (position == spread->holders)
        holders[spread->holders++] = (Holder){ node, 0 };
    int32_t copies = holders[position].copies;
    uint32_t edge = position;
    while (sign > 0 && edge > 0 && holders[edge - 1].copies == copies)
        edge--;
    while (sign < 0 && edge + 1 < spread->holders && holders[edge + 1].copies == copies)
        edge++;
    holders[position] = holders[edge];
    holders[edge] = (Holder){ node, copies + sign };
    spread->holders -= copies + sign == 0;
    return true;
}

void index_spreads_count(IndexSpreads *spreads, const RoutingAllocation *allocation, DataId index, NodeId node,
                         int sign)
{
    Spread *spread = index < spreads->of_index->len ? spread_at(spreads, index) : NULL;
    if (!spread || !spread->listed || spread->room > MOST_FOLLOWED_HOLDERS || allocation->attributes_stale ||
        !count_holder(spread, &g_array_index(spreads->holders, Holder, spread->first), node, sign)) {
        index_spreads_forget(spreads, index);
    } else if (spread->known && spread->is_sparse && spread->holders > 0 && filter_admits(allocation, index, node) &&
               spread_holders(spreads, spread)->copies == relevant_shape_of(spreads, spread)->most) {
        spread->confined_by = NOT_ASKED;
        g_array_index(spreads->outlines, Outline, index).heaviest = NAN;
    } else {
        forget_shapes(spreads, index);
    }
}
