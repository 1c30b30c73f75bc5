#include "models/upstream/elasticsearch/request.h"

#include <inttypes.h>
#include <string.h>

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/elasticsearch/allocator/gateway.h"
#include "models/elasticsearch/allocator/unassigned.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/recovery.h"
#include "models/upstream/elasticsearch/elastic.h"
#include "models/upstream/elasticsearch/rows.h"
#include "models/upstream/setting_texts.h"

static void put_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_string(text));
}

static void put_number(json_t *object, const char *key, int64_t number)
{
    json_object_set_new(object, key, json_integer(number));
}

static void put_bytes(json_t *object, const char *key, double bytes)
{
    put_number(object, key, (int64_t)fmin(ceil(bytes), 0x1p61));
}

static void put_flag(json_t *object, const char *key, bool flag)
{
    if (flag)
        json_object_set_new(object, key, json_true());
}

static json_t *put_new(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
    return value;
}

static json_t *add_object(json_t *list)
{
    json_t *object = json_object();
    json_array_append_new(list, object);
    return object;
}

static void apply_changes(json_t *texts, const GArray *changes, DataId index)
{
    for (guint i = 0; i < changes->len; i++)
        if (g_array_index(changes, SettingsChange, i).index == index)
            setting_texts_apply(texts, g_array_index(changes, SettingsChange, i).values);
}

/* Real ids are random, and their hashes break ties. */
static json_t *node_id(const Allocator *allocator, NodeId node)
{
    return json_sprintf("%016" PRIx64, routing_node_at(allocator, node)->id);
}

/* A drain is a name in the cluster's exclude filter; or an id, where that filter would misread the name. */
static void exclude_drained(const Allocator *allocator, json_t *texts)
{
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        if (!routing_node_at(allocator, node)->drained)
            continue;
        const char *name = node_name(allocator, node);
        json_auto_t *id = node_id(allocator, node);
        bool by_id = strpbrk(name, ",*") != NULL;
        const char *key = by_id ? ALLOCATION "exclude._id" : ALLOCATION "exclude._name";
        const char *others = json_string_value(json_object_get(texts, key));
        put_new(texts, key,
                json_sprintf("%s%s%s", others ? others : "", others && *others ? "," : "",
                             by_id ? json_string_value(id) : name));
    }
}

/* How many different versions among the nodes are newer than the node's. */
static int64_t versions_behind(const Allocator *allocator, NodeId node)
{
    int64_t count = 0;
    for (double version = routing_node_at(allocator, node)->version; allocator->has_versions; count++) {
        double next = INFINITY;
        for (NodeId other = 0; other < allocator->routing_nodes->len; other++)
            if (routing_node_at(allocator, other)->version > version)
                next = fmin(next, routing_node_at(allocator, other)->version);
        if (isinf(next))
            break;
        version = next;
    }
    return count;
}

static void describe_node(const Allocator *allocator, NodeId id, json_t *fields)
{
    const Node *node = cluster_node(allocator->cluster, id);
    const RoutingNode *member = routing_node_at(allocator, id);
    put_text(fields, "name", node->name);
    put_new(fields, "id", node_id(allocator, id));
    put_flag(fields, "present", member->present);
    put_text(fields, "host", node_host(node));
    put_text(fields, "address", node_label(node, "ip") ? node_label(node, "ip") : node_host(node));
    put_number(fields, "versions_behind", versions_behind(allocator, id));
    json_t *labels = put_new(fields, "labels", json_object());
    for (guint i = 0; i < node->labels->len; i++)
        put_text(labels, g_array_index(node->labels, Label, i).key, g_array_index(node->labels, Label, i).value);
    if (member->answered > 0 && cluster_info_has_disk(allocator, member)) {
        json_t *disk = put_new(fields, "disk", json_object());
        put_bytes(disk, "total", member->disk.total_bytes);
        put_bytes(disk, "free", member->disk.free_bytes);
        put_bytes(disk, "reserved", member->disk.reserved_bytes);
    }
}

static void describe_place(const Allocator *allocator, const ShardRouting *entry, json_t *fields)
{
    put_number(fields, "entry", routing_id(allocator, entry));
    if (entry->node == ID_NONE)
        return;
    put_text(fields, "node", node_name(allocator, entry->node));
    put_flag(fields, "seen", cluster_info_saw(allocator, entry));
    put_flag(fields, "reserved", entry->reserved_in == allocator->monitor.number);
}

static void describe_copy(const Allocator *allocator, const ShardRouting *entry, json_t *fields)
{
    describe_place(allocator, entry, fields);
    put_flag(fields, "primary", entry->primary);
    put_text(fields, "state", state_names[entry->state]);
    if (entry->state == RELOCATING)
        describe_place(allocator, routing_at(allocator, entry->partner), put_new(fields, "target", json_object()));
    put_number(fields, "failures", entry->failures);
    if (routing_is_active(entry))
        return;
    put_text(fields, "reason", unassigned_reason_names[entry->reason]);
    put_number(fields, "since", entry->unassigned_ns);
    put_flag(fields, "delayed", entry->delayed);
    put_flag(fields, "empty", entry->empty_store);
    if (entry->last_node != ID_NONE)
        put_text(fields, "last_node", node_name(allocator, entry->last_node));
}

static void list_stores(const Allocator *allocator, ShardId shard, json_t *stores)
{
    for (const Copy *copy = NULL; (copy = gateway_next_on_disk(allocator, shard, copy));) {
        json_t *store = add_object(stores);
        Holding holding = recovery_holding(allocator, shard, copy->node);
        put_text(store, "node", node_name(allocator, copy->node));
        put_flag(store, "in_sync", gateway_in_sync(allocator, shard, copy->node));
        put_flag(store, "was_primary", copy->node == shard_table_at(allocator, shard)->last_primary);
        put_flag(store, "same_files", holding == HOLDS_SAME_FILES);
        put_flag(store, "leased", holding >= HOLDS_HISTORY);
        put_bytes(store, "missed", copy_missed_bytes(allocator->cluster, copy));
    }
    /* Replicas that are catching up have leases too, and so have active ones, which the reroute may drop. */
    EACH_ROUTING (allocator, shard, entry)
        if (!entry->primary &&
            (entry->state == INITIALIZING ? entry->by_operations
                                          : routing_is_active(entry) && node_is_up(allocator->cluster, entry->node)))
            json_array_append_new(stores, json_pack("{ss sb si}", "node", node_name(allocator, entry->node), "leased",
                                                    true, "missed", !routing_is_active(entry)));
}

static int compare_queued(const void *left, const void *right, void *allocator)
{
    return ORDER_OF(routing_at(allocator, *(const RoutingId *)left)->queued,
                    routing_at(allocator, *(const RoutingId *)right)->queued);
}

static void describe_shard(Allocator *allocator, ShardId shard, json_t *fields)
{
    cluster_info_note_sizes(allocator, shard);
    put_number(fields, "id", shard);
    put_bytes(fields, "primary_bytes", shard_table_at(allocator, shard)->primary_bytes);
    put_bytes(fields, "replica_bytes", shard_table_at(allocator, shard)->replica_bytes);
    g_autoptr(GArray) routings = ids_new();
    bool all_active = true;
    EACH_ROUTING (allocator, shard, entry) {
        if (!routing_is_relocation_target(entry)) {
            ids_add(routings, routing_id(allocator, entry));
            all_active &= routing_is_active(entry);
        }
    }
    g_array_sort_with_data(routings, compare_queued, allocator);
    json_t *copies = put_new(fields, "copies", json_array());
    for (guint i = 0; i < routings->len; i++)
        describe_copy(allocator, routing_at(allocator, ids_at(routings, i)), add_object(copies));
    if (!all_active)
        list_stores(allocator, shard, put_new(fields, "stores", json_array()));
    json_t *barred = NULL;
    for (guint i = 0; i < allocator->ignored_nodes->len; i++) {
        IgnoredNode bar = g_array_index(allocator->ignored_nodes, IgnoredNode, i);
        if (bar.shard != shard)
            continue;
        barred = barred ? barred : put_new(fields, "barred", json_array());
        json_array_append_new(barred, json_string(node_name(allocator, bar.node)));
    }
}

static void describe_index(Allocator *allocator, DataId id, const GArray *changes, json_t *fields)
{
    const DataSet *data = cluster_data(allocator->cluster, id);
    const IndexMetadata *index = index_at(allocator, id);
    put_text(fields, "name", data->name);
    put_number(fields, "ordinal", id);
    put_number(fields, "replicas", index->copies - 1);
    put_flag(fields, "frozen", index->frozen);
    put_flag(fields, "in_snapshot", index->settings.snapshot_running);
    put_flag(fields, "rolls_over", data->rolls_over);
    elastic_describe_index(allocator, id, fields);
    json_t *settings = put_new(fields, "settings", json_object());
    setting_texts_apply(settings, allocator->cluster->scenario->data_settings);
    setting_texts_apply(settings, data->spec->settings);
    apply_changes(settings, changes, id);
    json_t *shards = put_new(fields, "shards", json_array());
    for (uint32_t number = 0; number < index->shards; number++)
        describe_shard(allocator, index->first_shard + number, add_object(shards));
}

static void describe_occasion(const Allocator *allocator, const AllocationRequest *allocation, json_t *request)
{
    static const char *const asks[] = { [REQUEST_REROUTE] = "reroute",
                                        [REQUEST_NODE_LEFT] = "node_left",
                                        [REQUEST_MOVE] = "move",
                                        [REQUEST_REPLICAS] = "replicas" };
    const Cluster *cluster = allocator->cluster;
    put_text(request, "ask", asks[allocation->kind]);
    if (allocation->kind == REQUEST_NODE_LEFT) {
        put_text(request, "left", node_name(allocator, allocation->node));
    } else if (allocation->kind == REQUEST_MOVE) {
        const Shard *shard = cluster_shard(cluster, allocation->shard);
        put_text(request, "index", cluster_data(cluster, shard->data)->name);
        put_number(request, "shard", shard->number);
        put_text(request, "from", node_name(allocator, allocation->node));
        put_text(request, "to", node_name(allocator, allocation->to));
    } else if (allocation->kind == REQUEST_REPLICAS) {
        put_text(request, "index", cluster_data(cluster, allocation->index)->name);
        put_number(request, "replicas", allocation->copies - 1);
    }
}

json_t *request_new(Allocator *allocator, const AllocationRequest *allocation, const GArray *changes, bool first)
{
    const Cluster *cluster = allocator->cluster;
    json_t *request = json_object();
    describe_occasion(allocator, allocation, request);
    put_flag(request, "first", first);
    put_number(request, "seed", (int64_t)(random_hash(cluster->seed, "shuffles", 0) >> 1));
    put_flag(request, "shuffles", !allocator->profile->unshuffled);
    put_number(request, "now", cluster_now(cluster));
    put_flag(request, "placing", allocator->placing);
    put_flag(request, "reasons", recorder_wants_reasons(cluster) && !allocator->profile->unshuffled);
    json_t *settings = put_new(request, "settings", json_object());
    setting_texts_apply(settings, cluster->scenario->cluster_settings);
    apply_changes(settings, changes, ID_NONE);
    exclude_drained(allocator, settings);
    elastic_describe_shutdowns(allocator, request);
    json_t *nodes = put_new(request, "nodes", json_array());
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++)
        describe_node(allocator, node, add_object(nodes));
    json_t *indices = put_new(request, "indices", json_array());
    for (DataId index = 0; index < allocator->indices->len; index++)
        if (index_at(allocator, index)->shards > 0)
            describe_index(allocator, index, changes, add_object(indices));
    return request;
}
