#include "models/elasticsearch/fast/weights/heaviest_holders.h"

/* A simulated move is not among a node's routings, but its end invalidates the index's spread. */
void heaviest_holders_forget_node(const Scales *scales, NodeId node)
{
    const RoutingAllocation *allocation = scales->allocation;
    const GArray *routings = routing_node_at(allocation, node)->routings;
    Outline *outlines = &g_array_index(scales->spreads->outlines, Outline, 0);
    for (uint32_t i = 0; i < routings->len; i++)
        outlines[routing_at(allocation, ids_at(routings, i))->index].heaviest = NAN;
}

static bool has_other_terms(const Scales *scales, NodeId node)
{
    const float *before = &g_array_index(scales->spreads->terms, float, node);
    return scales->totals[node] != before[0] || scales->loads[node] != before[scales->nodes] ||
           scales->bytes[node] != before[2 * scales->nodes];
}

/* False if it is cheaper to forget all. */
static bool forget_changed_nodes(const Scales *scales)
{
    const RoutingAllocation *allocation = scales->allocation;
    g_autoptr(GArray) changed = ids_new();
    uint32_t copies = 0;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        if (!has_other_terms(scales, node))
            continue;
        ids_add(changed, node);
        copies += routing_node_at(allocation, node)->routings->len;
        if (copies > 2 * allocation->index_order->len)
            return false;
    }
    for (uint32_t i = 0; i < changed->len; i++)
        heaviest_holders_forget_node(scales, ids_at(changed, i));
    return true;
}

bool heaviest_holders_follow(Scales *scales)
{
    const RoutingAllocation *allocation = scales->allocation;
    IndexSpreads *spreads = scales->spreads;
    if (!scales->goes_by_holders)
        return false;
    bool keeps = spreads->terms->len == 3 * scales->nodes && spreads->index_factor == scales->function.index_factor &&
                 forget_changed_nodes(scales);
    for (uint32_t i = 0; !keeps && i < allocation->index_order->len; i++)
        g_array_index(spreads->outlines, Outline, ids_at(allocation->index_order, i)).heaviest = NAN;
    spreads->index_factor = scales->function.index_factor;
    g_array_append_vals(g_array_set_size(spreads->terms, 0), scales->totals, 3 * (guint)scales->nodes);
    scales->notes_heaviest = true;
    return keeps;
}
