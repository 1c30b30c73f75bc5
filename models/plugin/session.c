#include "models/plugin/session.h"

#include <inttypes.h>
#include <string.h>

#include "models/cluster/cluster.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

G_STATIC_ASSERT(SHARDSIM_NONE == ID_NONE);

void session_fail(Session *session, const char *format, ...)
{
    Cluster *cluster = session->cluster;
    if (cluster->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(&cluster->failure, INPUT_ERROR, INPUT_ERROR_POLICY,
                "%s: plug-in \"%s\", at %s with seed %" PRIu64 ": %s", session->plugin->path,
                session->plugin->calls.name, units_time(sim_seconds(cluster_now(cluster))).text, cluster->seed, text);
}

static bool is_known(Session *session, const char *what, uint32_t id, uint32_t count)
{
    if (id >= count)
        session_fail(session, "cannot read %s %u: there are %u, counted from 0", what, id, count);
    return id < count;
}

/* A plug-in built against an older header has room for less. */
#define HAND_OVER(view, into, size) memcpy(into, &(view), MIN(size, sizeof(view)))

TransferId transfer_filling(const Cluster *cluster, const Copy *copy)
{
    const GArray *incoming = cluster_node(cluster, copy->node)->incoming;
    for (uint32_t i = 0; copy->state == COPY_FILLING && i < incoming->len; i++)
        if (cluster_transfer(cluster, ids_at(incoming, i))->plan.shard == copy->shard)
            return ids_at(incoming, i);
    return ID_NONE;
}

static void read_cluster(Shardsim *sim, ShardsimCluster *into, size_t size)
{
    const Cluster *cluster = ((Session *)sim)->cluster;
    ShardsimCluster view = { .now_s = sim_seconds(cluster_now(cluster)),
                             .nodes = cluster->nodes->len,
                             .shards = cluster->shards->len,
                             .transfers = cluster->open_transfers,
                             .reads_at_leader = cluster->policy_type->reads_at_leader,
                             .needs_majority = needs_majority(cluster) };
    HAND_OVER(view, into, size);
}

/* Unlike disk_awaited, this counts a stage that is still in its delay. */
static double awaited_bytes(const Cluster *cluster, const Node *node)
{
    double bytes = 0;
    for (uint32_t i = 0; i < node->incoming->len; i++)
        bytes += transfer_unstored_bytes(cluster, ids_at(node->incoming, i));
    return bytes;
}

static void read_node(Shardsim *sim, NodeId id, ShardsimNode *into, size_t size)
{
    Session *session = (Session *)sim;
    const Cluster *cluster = session->cluster;
    ShardsimNode view = { .name = "" };
    if (is_known(session, "node", id, cluster->nodes->len)) {
        const Node *node = cluster_node(cluster, id);
        view = (ShardsimNode){ .name = node->name,
                               .capacity_bytes = node->spec->disk_capacity_bytes,
                               .used_bytes = disk_used(cluster, id),
                               .awaited_bytes = awaited_bytes(cluster, node),
                               .read_bytes_s = node->read_bytes_s,
                               .write_bytes_s = node->write_bytes_s,
                               .serving = node->serving,
                               .leaders = node->leaders,
                               .incoming = node->incoming->len,
                               .up = node_is_up(cluster, id),
                               .holds_data = node->spec->holds_data,
                               .draining = session->is_draining(session, id) };
    }
    HAND_OVER(view, into, size);
}

static void read_shard(Shardsim *sim, ShardId id, ShardsimShard *into, size_t size)
{
    Session *session = (Session *)sim;
    const Cluster *cluster = session->cluster;
    ShardsimShard view = { .data_name = "", .data = ID_NONE, .leader = ID_NONE };
    if (is_known(session, "shard", id, cluster->shards->len) && cluster_shard(cluster, id)->data != ID_NONE) {
        const Shard *shard = cluster_shard(cluster, id);
        view = (ShardsimShard){ .data_name = cluster_data(cluster, shard->data)->name,
                                .bytes = shard_disk_bytes(cluster, id),
                                .read_bytes_s = shard->offered.read_bytes_s,
                                .write_bytes_s = shard->offered.write_bytes_s,
                                .data = shard->data,
                                .number = shard->number,
                                .leader = shard->leader,
                                .wanted = shard->wanted,
                                .serving = shard->serving };
        EACH_COPY (cluster, id, copy) {
            view.copies++;
            view.filling += copy->state == COPY_FILLING;
        }
    }
    HAND_OVER(view, into, size);
}

static void read_copy(Shardsim *sim, ShardId shard, uint32_t nth, ShardsimCopy *into, size_t size)
{
    static const uint32_t states[] = {
        [COPY_FILLING] = SHARDSIM_FILLING, [COPY_SERVING] = SHARDSIM_SERVING, [COPY_IDLE] = SHARDSIM_IDLE
    };
    Session *session = (Session *)sim;
    const Cluster *cluster = session->cluster;
    /* After a failure, node 0 keeps the plug-in within its own arrays. */
    ShardsimCopy view = { .state = SHARDSIM_IDLE, .replaces = ID_NONE };
    uint32_t count = 0;
    if (is_known(session, "shard", shard, cluster->shards->len)) {
        EACH_COPY (cluster, shard, copy) {
            if (count++ != nth)
                continue;
            TransferId transfer = transfer_filling(cluster, copy);
            view = (ShardsimCopy){ copy->node, states[copy->state],
                                   transfer == ID_NONE ? ID_NONE : cluster_transfer(cluster, transfer)->plan.leaving };
        }
    }
    is_known(session, "a shard's copy", nth, count);
    HAND_OVER(view, into, size);
}

static const char *label(Shardsim *sim, NodeId node, const char *key)
{
    Session *session = (Session *)sim;
    if (!key)
        session_fail(session, "cannot read a label without a key");
    return key && is_known(session, "node", node, session->cluster->nodes->len)
               ? node_value(cluster_node(session->cluster, node), key)
               : NULL;
}

static double draw(Shardsim *sim)
{
    return random_uniform(((Session *)sim)->random);
}

/* Fails the run if there is none. */
static OwnValue *find_declared(Session *session, const GArray *list, const char *what, const char *name)
{
    EACH_ITEM (list, OwnValue, value)
        if (g_strcmp0(value->name, name) == 0)
            return value;
    g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);
    session_fail(session, "it has not declared the %s \"%s\"", what, valid);
    return NULL;
}

static double parameter(Shardsim *sim, const char *name)
{
    Session *session = (Session *)sim;
    const OwnValue *value = find_declared(session, attachment_of(session->cluster)->parameters, "parameter", name);
    return value ? value->number : 0;
}

static const char *parameter_text(Shardsim *sim, const char *name)
{
    Session *session = (Session *)sim;
    const OwnValue *value = find_declared(session, attachment_of(session->cluster)->parameters, "parameter", name);
    return value ? value->text : "";
}

static void report(Shardsim *sim, const char *name, double number)
{
    Session *session = (Session *)sim;
    OwnValue *value = find_declared(session, session->figures, "figure", name);
    if (value)
        value->number = isfinite(number) ? number : NAN;
}

static void fail(Shardsim *sim, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message ? message : "it has failed", -1);
    session_fail((Session *)sim, "%s", valid);
}

static const char only_on_event[] = "requests and timers are for on_event alone";

static const char *always_object(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED uint32_t action,
                                 G_GNUC_UNUSED ShardId shard, G_GNUC_UNUSED NodeId from, G_GNUC_UNUSED NodeId to)
{
    return only_on_event;
}

static bool refuse_request(Shardsim *sim, G_GNUC_UNUSED uint32_t action, G_GNUC_UNUSED ShardId shard,
                           G_GNUC_UNUSED NodeId from, G_GNUC_UNUSED NodeId to, G_GNUC_UNUSED const char *reason)
{
    session_fail((Session *)sim, "cannot make a request: %s", only_on_event);
    return false;
}

static void refuse_timer(Shardsim *sim, uint32_t tag, G_GNUC_UNUSED double delay_s, G_GNUC_UNUSED bool holds_run)
{
    session_fail((Session *)sim, "cannot set timer %u: %s", tag, only_on_event);
}

void session_open(Session *session, Cluster *cluster, bool (*is_draining)(const Session *, NodeId))
{
    *session = (Session){ .api = { read_cluster, read_node, read_shard, read_copy, label, draw, always_object,
                                   refuse_request, refuse_timer, attachment_of(cluster)->plugin->calls.context,
                                   parameter, parameter_text, report, fail },
                          .cluster = cluster,
                          .plugin = attachment_of(cluster)->plugin,
                          .random = random_new(cluster->seed, "plug-in"),
                          .figures = g_array_copy((GArray *)cluster->policy_type->figures),
                          .is_draining = is_draining };
    if (session->plugin->calls.create)
        session->state = session->plugin->calls.create(&session->api);
}

static void keep_values(Record *record, const GArray *values, GArray *kept)
{
    EACH_ITEM (values, const OwnValue, value) {
        OwnValue copy = { record_text(record, value->name), value->unit, value->number,
                          value->text ? record_text(record, value->text) : NULL };
        g_array_append_val(kept, copy);
    }
}

void session_conclude(Session *session)
{
    Record *record = session->cluster->record;
    Shardsim usual = session->api;
    session->api.objection = always_object;
    session->api.request = refuse_request;
    session->api.set_timer = refuse_timer;
    if (session->plugin->calls.finish && !session->cluster->failure)
        session->plugin->calls.finish(&session->api, session->state);
    session->api = usual; /* the run is played on, off the record, to judge its outcome */
    keep_values(record, attachment_of(session->cluster)->parameters, record->parameters);
    keep_values(record, session->figures, record->figures);
}

void session_close(Session *session)
{
    if (session->plugin->calls.destroy)
        session->plugin->calls.destroy(session->state);
    random_free(session->random);
    g_array_unref(session->figures);
}
