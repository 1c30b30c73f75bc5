#include "models/upstream/elasticsearch/request.h"

#include <inttypes.h>
#include <string.h>

#include "models/cluster/actions.h"
#include "models/upstream/setting_texts.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"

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

/* The master's state, as far as it is needed more than once. */
typedef struct {
    const Allocator *allocator;
    const Cluster *cluster;
    ExportedMaster master;
    ExportedNode *nodes;
} State;

static const char *name_of(const State *state, NodeId node)
{
    return cluster_node(state->cluster, node)->name;
}

/* Real ids are random, and their hashes break ties. */
static json_t *node_id(const State *state, NodeId node)
{
    return json_sprintf("%016" PRIx64, state->nodes[node].id);
}

/* A drain is a name in the cluster's exclude filter; or an id, where that filter would misread the name. */
static void exclude_drained(const State *state, NodeId node, json_t *texts)
{
    const char *name = name_of(state, node);
    json_auto_t *id = node_id(state, node);
    bool by_id = strpbrk(name, ",*") != NULL;
    const char *key = by_id ? "cluster.routing.allocation.exclude._id" : "cluster.routing.allocation.exclude._name";
    const char *others = json_string_value(json_object_get(texts, key));
    put_new(texts, key,
            json_sprintf("%s%s%s", others ? others : "", others && *others ? "," : "",
                         by_id ? json_string_value(id) : name));
}

/* How many different versions among the nodes are newer than this one's. */
static int64_t versions_behind(const State *state, NodeId node)
{
    double version = state->nodes[node].version;
    for (int64_t count = 0;; count++) {
        double next = INFINITY;
        for (NodeId other = 0; other < state->master.nodes; other++)
            if (state->nodes[other].version > version)
                next = fmin(next, state->nodes[other].version);
        if (isinf(next))
            return count;
        version = next;
    }
}

static void describe_node(const State *state, NodeId id, json_t *fields)
{
    const Node *node = cluster_node(state->cluster, id);
    const ExportedNode *known = &state->nodes[id];
    put_text(fields, "name", node->name);
    put_new(fields, "id", node_id(state, id));
    put_flag(fields, "present", known->present);
    put_flag(fields, "frozen_only", known->frozen_only);
    put_text(fields, "host", node_host(node));
    put_text(fields, "address", node_label(node, "ip") ? node_label(node, "ip") : node_host(node));
    put_number(fields, "versions_behind", versions_behind(state, id));
    json_t *labels = put_new(fields, "labels", json_object());
    for (guint i = 0; i < node->labels->len; i++)
        put_text(labels, g_array_index(node->labels, Label, i).key, g_array_index(node->labels, Label, i).value);
    if (known->has_disk) {
        json_t *disk = put_new(fields, "disk", json_object());
        put_bytes(disk, "total", known->total_bytes);
        put_bytes(disk, "free", known->free_bytes);
        put_bytes(disk, "reserved", known->reserved_bytes);
    }
}

static void describe_shutdown(const State *state, NodeId id, json_t *fields)
{
    const ExportedNode *node = &state->nodes[id];
    put_text(fields, "node", name_of(state, id));
    put_text(fields, "type", node->shutdown);
    if (node->replacement)
        put_text(fields, "target", node->replacement);
    if (node->restart_delay_ns)
        put_number(fields, "delay", *node->restart_delay_ns);
}

static void describe_location(const State *state, CopyLocation location, json_t *fields)
{
    put_number(fields, "entry", location.id);
    if (location.node == ID_NONE)
        return;
    put_text(fields, "node", name_of(state, location.node));
    put_flag(fields, "seen", location.seen);
    put_flag(fields, "reserved", location.reserved);
}

static void describe_copy(const State *state, const CopyRow *copy, json_t *fields)
{
    describe_location(state, copy->at, fields);
    put_flag(fields, "primary", copy->primary);
    put_text(fields, "state", copy->state);
    if (copy->target.node != ID_NONE)
        describe_location(state, copy->target, put_new(fields, "target", json_object()));
    put_number(fields, "failures", copy->failures);
    if (copy->active)
        return;
    put_text(fields, "reason", copy->reason);
    put_number(fields, "since", copy->unassigned_ns);
    put_flag(fields, "delayed", copy->delayed);
    put_flag(fields, "empty", copy->empty);
    if (copy->last_node != ID_NONE)
        put_text(fields, "last_node", name_of(state, copy->last_node));
}

static void describe_store(const State *state, const StoreRow *store, json_t *fields)
{
    put_text(fields, "node", name_of(state, store->node));
    put_flag(fields, "in_sync", store->in_sync);
    put_flag(fields, "was_primary", store->was_primary);
    put_flag(fields, "same_files", store->same_files);
    put_flag(fields, "leased", store->leased);
    put_bytes(fields, "missed", store->missed_bytes);
}

static void put_names(const State *state, json_t *fields, const char *key, const GArray *nodes)
{
    json_t *names = nodes->len > 0 ? put_new(fields, key, json_array()) : NULL;
    for (guint i = 0; i < nodes->len; i++)
        json_array_append_new(names, json_string(name_of(state, ids_at(nodes, i))));
}

static void describe_shard(const State *state, ShardId id, json_t *fields)
{
    g_auto(ExportedShard) shard = extension_shard(state->allocator, id);
    put_number(fields, "id", id);
    put_bytes(fields, "primary_bytes", shard.primary_bytes);
    put_bytes(fields, "replica_bytes", shard.replica_bytes);
    json_t *copies = put_new(fields, "copies", json_array());
    for (guint i = 0; i < shard.copies->len; i++)
        describe_copy(state, &g_array_index(shard.copies, CopyRow, i), add_object(copies));
    json_t *stores = shard.stores ? put_new(fields, "stores", json_array()) : NULL;
    for (guint i = 0; shard.stores && i < shard.stores->len; i++)
        describe_store(state, &g_array_index(shard.stores, StoreRow, i), add_object(stores));
    put_names(state, fields, "barred", shard.ignored_nodes);
    put_names(state, fields, "departed", shard.departed_nodes);
}

/* What OpenSearch does not have. */
static void describe_tiers_and_forecasts(const State *state, DataId id, ExportedIndex index, json_t *fields)
{
    json_t *off_tier = put_new(fields, "off_tier", json_object());
    for (NodeId node = 0; node < state->master.nodes; node++)
        put_flag(off_tier, name_of(state, node),
                 state->nodes[node].present && !extension_tiers_admit(state->allocator, id, node));
    put_new(fields, "rolled", json_boolean(index.rolled));
    put_new(fields, "write_load", json_real(index.write_load));
    put_bytes(fields, "size_forecast", index.size_forecast);
}

static void describe_index(const State *state, DataId id, const GArray *changes, json_t *fields)
{
    const DataSet *data = cluster_data(state->cluster, id);
    ExportedIndex index = extension_index(state->allocator, id);
    put_text(fields, "name", data->name);
    put_number(fields, "ordinal", id);
    put_number(fields, "replicas", index.copies - 1);
    put_flag(fields, "frozen", index.frozen);
    put_flag(fields, "in_snapshot", index.in_snapshot);
    put_flag(fields, "rolls_over", data->rolls_over);
    if (!state->master.is_opensearch)
        describe_tiers_and_forecasts(state, id, index, fields);
    json_t *settings = put_new(fields, "settings", json_object());
    setting_texts_apply(settings, state->cluster->scenario->data_settings);
    setting_texts_apply(settings, data->spec->settings);
    apply_changes(settings, changes, id);
    json_t *shards = put_new(fields, "shards", json_array());
    for (uint32_t number = 0; number < index.shards; number++)
        describe_shard(state, index.first_shard + number, add_object(shards));
}

static void describe_question(const State *state, const AllocationRequest *asked, json_t *request)
{
    static const char *const asks[] = { [REQUEST_REROUTE] = "reroute",
                                        [REQUEST_NODE_LEFT] = "node_left",
                                        [REQUEST_MOVE] = "move",
                                        [REQUEST_REPLICAS] = "replicas" };
    const Cluster *cluster = state->cluster;
    put_text(request, "ask", asks[asked->kind]);
    if (asked->kind == REQUEST_NODE_LEFT) {
        put_text(request, "left", name_of(state, asked->node));
    } else if (asked->kind == REQUEST_MOVE) {
        const Shard *shard = cluster_shard(cluster, asked->shard);
        put_text(request, "index", cluster_data(cluster, shard->data)->name);
        put_number(request, "shard", shard->number);
        put_text(request, "from", name_of(state, asked->node));
        put_text(request, "to", name_of(state, asked->to));
    } else if (asked->kind == REQUEST_REPLICAS) {
        put_text(request, "index", cluster_data(cluster, asked->index)->name);
        put_number(request, "replicas", asked->copies - 1);
    }
}

json_t *request_new(const Allocator *allocator, const AllocationRequest *asked, const GArray *changes, bool first)
{
    ExportedMaster master = extension_master(allocator);
    const Cluster *cluster = master.cluster;
    g_autofree ExportedNode *known = g_new(ExportedNode, master.nodes);
    for (NodeId node = 0; node < master.nodes; node++)
        known[node] = extension_node(allocator, node);
    State state = { allocator, cluster, master, known };
    json_t *request = json_object();
    describe_question(&state, asked, request);
    put_flag(request, "first", first);
    put_number(request, "seed", (int64_t)(random_hash(cluster->seed, "shuffles", 0) >> 1));
    put_flag(request, "shuffles", !master.unshuffled);
    put_number(request, "now", cluster_now(cluster));
    put_flag(request, "placing", master.placing);
    put_flag(request, "reasons", log_wants_reasons(cluster) && !master.unshuffled);
    json_t *settings = put_new(request, "settings", json_object());
    setting_texts_apply(settings, cluster->scenario->cluster_settings);
    apply_changes(settings, changes, ID_NONE);
    json_t *shutdowns = put_new(request, "shutdowns", json_array());
    json_t *nodes = put_new(request, "nodes", json_array());
    for (NodeId node = 0; node < master.nodes; node++) {
        describe_node(&state, node, add_object(nodes));
        if (known[node].drained)
            exclude_drained(&state, node, settings);
        if (known[node].shutdown)
            describe_shutdown(&state, node, add_object(shutdowns));
    }
    json_t *indices = put_new(request, "indices", json_array());
    for (DataId index = 0; index < master.indices; index++)
        if (extension_index(allocator, index).shards > 0)
            describe_index(&state, index, changes, add_object(indices));
    return request;
}
