#include "models/upstream/elasticsearch/answer.h"

#include "models/cluster/cluster.h"
#include "sim/util/ids.h"

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static NodeId node_at(const Cluster *cluster, const json_t *copy, const char *key)
{
    return text_at(copy, key) ? node_named(cluster, text_at(copy, key)) : ID_NONE;
}

GArray *answer_rows(const Cluster *cluster, const json_t *answer)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(CopyRow));
    const json_t *copies = json_object_get(answer, "copies");
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const json_t *copy = json_array_get(copies, i);
        const json_t *id = json_object_get(copy, "entry");
        CopyRow row = { .shard = (ShardId)json_integer_value(json_object_get(copy, "shard")),
                        .at.id = json_is_integer(id) ? (uint32_t)json_integer_value(id) : ID_NONE,
                        .at.node = node_at(cluster, copy, "node"),
                        .target.node = node_at(cluster, copy, "target"),
                        .state = text_at(copy, "state"),
                        .reason = text_at(copy, "reason"),
                        .failures = (uint32_t)json_integer_value(json_object_get(copy, "failures")),
                        .primary = json_is_true(json_object_get(copy, "primary")),
                        .delayed = json_is_true(json_object_get(copy, "delayed")),
                        .why = text_at(copy, "why") };
        g_array_append_val(rows, row);
    }
    return rows;
}

void answer_apply(Allocator *allocator, const AllocationRequest *asked, const json_t *answer)
{
    if (text_at(answer, "refusal")) {
        g_string_assign(asked->refusal, text_at(answer, "refusal"));
        return;
    }
    ExportedMaster master = extension_master(allocator);
    const json_t *replicas = json_object_get(answer, "replicas");
    g_autofree uint32_t *copies = g_new(uint32_t, master.indices);
    for (DataId index = 0; index < master.indices; index++)
        copies[index] =
            1 + (uint32_t)json_integer_value(json_object_get(replicas, cluster_data(master.cluster, index)->name));
    g_autoptr(GArray) rows = answer_rows(master.cluster, answer);
    extension_apply(allocator, asked, rows, copies);
}

static uint32_t read_node(const Allocator *allocator, const json_t *name)
{
    return node_named(extension_master(allocator).cluster, json_string_value(name));
}

static uint32_t read_index(const Allocator *allocator, const json_t *name)
{
    const Cluster *cluster = extension_master(allocator).cluster;
    DataId id = 0;
    while (!g_str_equal(cluster_data(cluster, id)->name, json_string_value(name)) ||
           extension_index(allocator, id).shards == 0)
        id++;
    return id;
}

static uint32_t read_shard(G_GNUC_UNUSED const Allocator *allocator, const json_t *id)
{
    return (ShardId)json_integer_value(id);
}

static GArray *read_ids(const Allocator *allocator, const json_t *list,
                        uint32_t (*read)(const Allocator *, const json_t *))
{
    GArray *ids = ids_new();
    for (size_t i = 0; i < json_array_size(list); i++)
        ids_add(ids, read(allocator, json_array_get(list, i)));
    return ids;
}

void answer_adopt_orders(Allocator *allocator, const json_t *answer)
{
    g_autoptr(GArray) nodes = read_ids(allocator, json_object_get(answer, "node_order"), read_node);
    g_autoptr(GArray) indices = read_ids(allocator, json_object_get(answer, "index_order"), read_index);
    g_autoptr(GArray) listed = read_ids(allocator, json_object_get(answer, "listed_order"), read_shard);
    g_autoptr(GArray) resumed = read_ids(allocator, json_object_get(answer, "shard_order"), read_shard);
    extension_adopt_orders(allocator, (TieOrders){ nodes, indices, listed, resumed });
}
