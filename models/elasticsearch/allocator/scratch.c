#include "models/elasticsearch/allocator/scratch.h"

#include "models/elasticsearch/allocator/weight_function.h"

static GArray *copy_list(const GArray *list)
{
    guint item_size = g_array_get_element_size((GArray *)list);
    return g_array_append_vals(g_array_sized_new(FALSE, TRUE, item_size, list->len + 8), list->data, list->len);
}

static void each_list(Allocator *allocator, GArray *(*replace)(const GArray *))
{
    GArray **lists[] = { &allocator->routing_nodes, &allocator->indices,       &allocator->shard_tables,
                         &allocator->routings,      &allocator->free_routings, &allocator->unassigned,
                         &allocator->dirty_shards,  &allocator->recovered,     &allocator->ignored_nodes,
                         &allocator->dirty_nodes };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = replace(*lists[i]);
}

Allocator *scratch_new(const Allocator *allocator)
{
    Allocator *scratch = g_memdup2(allocator, sizeof *allocator);
    scratch->is_scratch = true;
    scratch->original = allocator;
    each_list(scratch, copy_list);
    for (NodeId node = 0; node < scratch->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_at(scratch, node);
        routing_node->routings = copy_list(routing_node->routings);
        routing_node->busy = copy_list(routing_node->busy);
    }
    scratch->counts = counts_copy(allocator);
    for (RoutingId id = 0; id < scratch->routings->len; id++)
        routing_at(scratch, id)->transfer = ID_NONE;
    scratch->balancer = weights_copy(allocator);
    return scratch;
}

static GArray *drop_list(const GArray *list)
{
    g_array_unref((GArray *)list);
    return NULL;
}

void scratch_free(Allocator *scratch)
{
    for (NodeId node = 0; node < scratch->routing_nodes->len; node++) {
        g_array_unref(routing_node_at(scratch, node)->routings);
        g_array_unref(routing_node_at(scratch, node)->busy);
    }
    counts_free(scratch->counts);
    each_list(scratch, drop_list);
    weights_free(scratch->balancer);
    g_free(scratch);
}
