#include "models/elasticsearch/deciders/node_attributes.h"

#include "models/cluster/state/node.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/routing/observers.h"
#include "models/elasticsearch/routing/shard_routing.h"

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

static void read_shutdown(Allocator *allocator, NodeId node)
{
    RoutingNode *routing_node = routing_node_at(allocator, node);
    const SettingValue *type = family_value(allocator->settings.shutdown_types, node_name(allocator, node));
    const SettingValue *target = family_value(allocator->settings.shutdown_targets, node_name(allocator, node));
    int shutdown = type ? type->count : SHUTDOWN_NONE;
    bool was_leaving = routing_node->shutdown >= SHUTDOWN_REMOVE;
    if (was_leaving ? shutdown < SHUTDOWN_REMOVE && routing_node->present : shutdown >= SHUTDOWN_REMOVE)
        notify_removals_changed(allocator);
    routing_node->shutdown = shutdown;
    allocator->has_shutdowns |= routing_node->shutdown != SHUTDOWN_NONE;
    if (routing_node->shutdown == SHUTDOWN_REPLACE && target)
        routing_node->replacement = node_named(allocator->cluster, target->text);
    if (routing_node->replacement != ID_NONE)
        routing_node_at(allocator, routing_node->replacement)->replaces = node;
}

static void read_nodes(Allocator *allocator)
{
    allocator->has_versions = allocator->has_shutdowns = allocator->has_tiered_nodes = false;
    allocator->all_admit = true;
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        RoutingNode *routing_node = routing_node_at(allocator, node);
        routing_node->admits = filter_cluster_admits(allocator, node, NULL);
        routing_node->host = node_label(cluster_node(allocator->cluster, node), "host");
        routing_node->version = version_of(cluster_node(allocator->cluster, node));
        routing_node->replacement = routing_node->replaces = ID_NONE;
        allocator->has_versions |= routing_node->version > 0;
        allocator->has_tiered_nodes |= routing_node->present && !filter_in_every_tier(allocator, node);
        allocator->all_admit &= routing_node->admits || !routing_node->present;
    }
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++)
        read_shutdown(allocator, node);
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

static Awareness read_awareness(const Allocator *allocator, const char *label)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    Awareness awareness = { .label = label, .value_of = g_new0(uint32_t, allocator->node_room) };
    bool some_lack_it = false;
    for (uint32_t i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        const char *value = node_label(cluster_node(allocator->cluster, node), label);
        awareness.value_of[node] = value ? number_of(numbers, value) : ID_NONE;
        some_lack_it |= !value;
    }
    const SettingValue *forced = family_value(allocator->settings.forced_awareness, label);
    for (size_t i = 0; forced && i < forced->words.count; i++)
        number_of(numbers, forced->words.items[i]);
    awareness.values = g_hash_table_size(numbers) + (some_lack_it && allocator->profile->counts_missing_label);
    return awareness;
}

void node_attributes_clear(Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->awareness->len; i++)
        g_free(g_array_index(allocator->awareness, Awareness, i).value_of);
    g_array_set_size(allocator->awareness, 0);
}

void node_attributes_refresh_index(Allocator *allocator, DataId id)
{
    IndexMetadata *index = index_at(allocator, id);
    allocator->may_auto_expand |= index->settings.auto_expand != NULL;
    g_free(index->admits);
    index->admits = filter_admitted_nodes(allocator, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        EACH_ROUTING (allocator, shard, copy)
            shard_routing_mark_dirty(allocator, copy);
}

void node_attributes_refresh(Allocator *allocator)
{
    if (!allocator->attributes_stale)
        return;
    allocator->attributes_stale = false;
    read_nodes(allocator);
    node_attributes_clear(allocator);
    for (size_t i = 0; i < allocator->settings.awareness.count; i++) {
        Awareness awareness = read_awareness(allocator, allocator->settings.awareness.items[i]);
        g_array_append_val(allocator->awareness, awareness);
    }
    for (uint32_t i = 0; i < allocator->index_order->len; i++)
        node_attributes_refresh_index(allocator, ids_at(allocator->index_order, i));
    notify_attributes_refreshed(allocator);
}
