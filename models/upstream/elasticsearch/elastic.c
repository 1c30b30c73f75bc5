#include "models/upstream/elasticsearch/elastic.h"

#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/forecast.h"

void elastic_describe_index(const Allocator *allocator, DataId id, json_t *fields)
{
    if (allocator->profile->is_opensearch)
        return;
    const IndexMetadata *index = index_at(allocator, id);
    json_t *off_tier = json_object();
    for (guint i = 0; i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        if (!filter_tier_admits(allocator, id, node, NULL) || !filter_cluster_tiers_admit(allocator, node, NULL))
            json_object_set_new(off_tier, node_name(allocator, node), json_true());
    }
    json_object_update_new(fields,
                           json_pack("{so sb sf sI}", "off_tier", off_tier, "rolled", index->rolled_ns != SIM_NEVER,
                                     "write_load", forecast_write_load(allocator, index), "size_forecast",
                                     (json_int_t)fmin(index->size_forecast, 0x1p61)));
}

static json_t *shutdown_marker(const Allocator *allocator, NodeId node)
{
    const char *name = node_name(allocator, node);
    const SettingValue *type = family_value(allocator->settings.shutdown_types, name);
    const SettingValue *target = family_value(allocator->settings.shutdown_targets, name);
    const SettingValue *delay = family_value(allocator->settings.shutdown_delays, name);
    if (!type || type->count == SHUTDOWN_NONE)
        return NULL;
    json_t *marker = json_pack("{ss ss}", "node", name, "type", type->row->choices[type->count]);
    /* Upstream insists on a target, but not that it exists. */
    if (type->count == SHUTDOWN_REPLACE)
        json_object_set_new(marker, "target", json_string(target ? target->text : "no node yet"));
    if (type->count == SHUTDOWN_RESTART && delay)
        json_object_set_new(marker, "delay", json_integer(delay->time_ns));
    return marker;
}

void elastic_describe_shutdowns(const Allocator *allocator, json_t *request)
{
    json_t *markers = json_array();
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        json_t *marker = shutdown_marker(allocator, node);
        if (marker)
            json_array_append_new(markers, marker);
    }
    json_object_set_new(request, "shutdowns", markers);
}

void elastic_adopt_order(Allocator *allocator, const json_t *answer)
{
    const json_t *shards = json_object_get(answer, "shard_order");
    const json_t *listed = json_object_get(answer, "listed_order");
    for (uint32_t i = 0; i < json_array_size(listed); i++)
        shard_table_at(allocator, (ShardId)json_integer_value(json_array_get(listed, i)))->turn = i;
    g_array_set_size(allocator->desired->first_shards, 0);
    for (size_t i = 0; i < json_array_size(shards); i++)
        ids_add(allocator->desired->first_shards, (ShardId)json_integer_value(json_array_get(shards, i)));
}

static void describe_wish(const Allocator *allocator, ShardId id, const char *side, const json_t *nodes, GString *text)
{
    const Shard *shard = cluster_shard(allocator->cluster, id);
    g_autofree char *names = json_dumps(nodes, 0);
    g_string_append_printf(text, "\n  %s %s/%u is desired on %s", side,
                           cluster_data(allocator->cluster, shard->data)->name, shard->number, names);
}

void elastic_list_differences(const Allocator *allocator, const json_t *answer, GString *text)
{
    const json_t *wishes = json_object_get(answer, "desired");
    for (size_t i = 0; i < json_array_size(wishes); i++) {
        ShardId shard = (ShardId)json_integer_value(json_object_get(json_array_get(wishes, i), "shard"));
        const json_t *real = json_object_get(json_array_get(wishes, i), "nodes");
        const NodeId *nodes = NULL;
        json_auto_t *ours = json_array();
        for (uint32_t k = 0, count = desired_nodes(allocator->desired, shard, &nodes); k < count; k++)
            json_array_append_new(ours, json_string(node_name(allocator, nodes[k])));
        if (json_equal(ours, real))
            continue;
        describe_wish(allocator, shard, "native:", ours, text);
        describe_wish(allocator, shard, "real:  ", real, text);
    }
}
