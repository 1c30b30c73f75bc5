#include "models/elasticsearch/deciders/node_attributes.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/routing.h"

/* "2.19.1" orders after "2.9.0". 0 for a node without the label. */
static double version_of(const Node *node)
{
    const char *text = node_label(node, "_version");
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ".", 3);
    double version = 0;
    for (int i = 0; parts[i]; i++)
        version += (double)g_ascii_strtoull(parts[i], NULL, 10) / pow(1000, i);
    return version;
}

static void read_shutdown(RoutingAllocation *allocation, NodeId node)
{
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    const SettingValue *type = family_value(allocation->settings.shutdown_types, node_name(allocation, node));
    const SettingValue *target = family_value(allocation->settings.shutdown_targets, node_name(allocation, node));
    int shutdown = type ? type->count : SHUTDOWN_NONE;
    bool was_leaving = routing_node->shutdown >= SHUTDOWN_REMOVE;
    if (was_leaving ? shutdown < SHUTDOWN_REMOVE && routing_node->present : shutdown >= SHUTDOWN_REMOVE)
        NOTIFY(removals_changed, allocation);
    if (allocation->profile->marker_resets_failures &&
        (was_leaving ? shutdown == SHUTDOWN_NONE && routing_node->present : shutdown >= SHUTDOWN_REMOVE))
        routing_reset_failures(allocation);
    routing_node->shutdown = shutdown;
    allocation->has_shutdowns |= routing_node->shutdown != SHUTDOWN_NONE;
    if (routing_node->shutdown == SHUTDOWN_REPLACE && target)
        routing_node->replacement = node_named(allocation->cluster, target->text);
    if (routing_node->replacement != ID_NONE)
        routing_node_mut(allocation, routing_node->replacement)->replaces = node;
}

static void read_nodes(RoutingAllocation *allocation)
{
    allocation->has_versions = allocation->has_shutdowns = allocation->has_tiered_nodes = allocation->has_nodes_apart =
        false;
    AdmittedNodes *admitted = &allocation->admitted;
    admitted->by_cluster = g_renew(bool, admitted->by_cluster, allocation->node_room);
    admitted->all_by_cluster = true;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_mut(allocation, node);
        admitted->by_cluster[node] = filter_cluster_admits(allocation, node, NULL);
        routing_node->host = node_label(cluster_node(allocation->cluster, node), "host");
        routing_node->version = version_of(cluster_node(allocation->cluster, node));
        routing_node->replacement = routing_node->replaces = ID_NONE;
        allocation->has_versions |= routing_node->version > 0;
        allocation->has_tiered_nodes |= routing_node->present && !filter_in_every_tier(allocation, node);
        allocation->has_nodes_apart |= routing_node->present && routing_node->rebalanced_apart;
        admitted->all_by_cluster &= admitted->by_cluster[node] || !routing_node->present;
    }
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        read_shutdown(allocation, node);
}

static uint32_t number_of(GHashTable *numbers, const char *value)
{
    void *number = NULL;
    if (!g_hash_table_lookup_extended(numbers, value, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(numbers));
        g_hash_table_insert(numbers, (char *)value, number);
    }
    return GPOINTER_TO_UINT(number);
}

/* Numbers the values of the search nodes, or of all others, and counts them. */
static uint32_t number_values(const RoutingAllocation *allocation, Awareness *awareness, bool of_search_nodes)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    bool some_lack_it = false;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        if (routing_node_at(allocation, node)->kind.search != of_search_nodes)
            continue;
        const char *value = node_label(cluster_node(allocation->cluster, node), awareness->label);
        awareness->value_of[node] = value ? number_of(numbers, value) : ID_NONE;
        some_lack_it |= !value;
    }
    const SettingValue *forced = family_value(allocation->settings.forced_awareness, awareness->label);
    for (size_t i = 0; forced && i < forced->words.count; i++)
        number_of(numbers, forced->words.items[i]);
    return g_hash_table_size(numbers) + (some_lack_it && allocation->profile->counts_missing_label);
}

static Awareness read_awareness(const RoutingAllocation *allocation, const char *label)
{
    Awareness awareness = { .label = label, .value_of = g_new0(uint32_t, allocation->node_room) };
    for (int search = 0; search <= 1; search++)
        awareness.values[search] = number_values(allocation, &awareness, search);
    return awareness;
}

void node_attributes_clear(RoutingAllocation *allocation)
{
    for (uint32_t i = 0; i < allocation->awareness->len; i++)
        g_free(g_array_index(allocation->awareness, Awareness, i).value_of);
    g_array_set_size(allocation->awareness, 0);
}

void node_attributes_refresh_index(RoutingAllocation *allocation, DataId id)
{
    const AdmittedNodes *admitted = &allocation->admitted;
    allocation->may_auto_expand |=
        index_at(allocation, id)->settings.auto_expand || index_at(allocation, id)->settings.auto_expand_search;
    g_autofree char *description = filter_describe_index(allocation, id);
    void **nodes = &admitted->by_index->pdata[id];
    if (!g_hash_table_lookup_extended(admitted->by_description, description, NULL, nodes)) {
        *nodes = filter_admitted_nodes(allocation, id);
        g_hash_table_insert(admitted->by_description, g_steal_pointer(&description), *nodes);
    }
    NOTIFY(index_changed, allocation, id);
}

void node_attributes_refresh(RoutingAllocation *allocation)
{
    if (!allocation->attributes_stale)
        return;
    allocation->attributes_stale = false;
    read_nodes(allocation);
    node_attributes_clear(allocation);
    for (size_t i = 0; i < allocation->settings.awareness.count; i++) {
        Awareness awareness = read_awareness(allocation, allocation->settings.awareness.items[i]);
        g_array_append_val(allocation->awareness, awareness);
    }
    for (DataId id = 0; id < allocation->admitted.by_index->len; id++)
        allocation->admitted.by_index->pdata[id] = NULL;
    g_hash_table_remove_all(allocation->admitted.by_description);
    for (uint32_t i = 0; i < allocation->index_order->len; i++)
        node_attributes_refresh_index(allocation, ids_at(allocation->index_order, i));
    NOTIFY(attributes_refreshed, allocation);
}
