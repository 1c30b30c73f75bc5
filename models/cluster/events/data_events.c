/* The events of events.h that act on data, load and settings. */
#include "models/cluster/events/events.h"
#include "models/cluster/lifecycle/lifecycle.h"
#include "models/cluster/load/force_merge.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/util/ids.h"

/* ID_NONE if the data set has no such shard, or has none any more. */
static ShardId shard_numbered(const Cluster *cluster, DataId data, uint32_t number)
{
    const GArray *shards = cluster_data(cluster, data)->shards;
    return number < shards->len ? ids_at(shards, number) : ID_NONE;
}

static GArray *choose_hot_shards(const Cluster *cluster, const EventSpec *spec, DataId data, Random *random)
{
    const uint32_t *numbers = spec->hot_keys.shard_numbers;
    uint32_t candidates = numbers ? spec->hot_keys.shard_count : cluster_data(cluster, data)->shards->len;
    GArray *shards = ids_new();
    for (uint32_t i = 0; i < candidates; i++) {
        ShardId shard = shard_numbered(cluster, data, numbers ? numbers[i] : i);
        if (shard != ID_NONE)
            ids_add(shards, shard);
    }
    if (shards->len > spec->hot_keys.shard_count) {
        random_shuffle(random, shards->data, shards->len, sizeof(ShardId));
        g_array_set_size(shards, spec->hot_keys.shard_count);
    }
    return shards;
}

void event_hot_keys(Events *events, Occurrence *occurrence)
{
    const EventSpec *spec = occurrence->spec;
    g_autoptr(Random) random = occurrence_random(events, occurrence);
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        g_autoptr(GArray) shards = choose_hot_shards(events->cluster, spec, ids_at(occurrence->targets, i), random);
        if (shards->len == 0)
            occurrence_refuse(events, occurrence, "those shards have been merged into others");
        for (uint32_t k = 0; k < shards->len; k++) {
            double writes = spec->hot_keys.write_bytes_s / shards->len;
            Load load = { spec->hot_keys.read_bytes_s / shards->len, writes, writes * spec->hot_keys.growth };
            workload_add_hot_key(events->cluster, ids_at(shards, k), load, occurrence->id);
        }
    }
    lifecycles_watch_sizes(events->cluster);
}

void event_hot_keys_end(Events *events, Occurrence *occurrence)
{
    workload_end_hot_keys(events->cluster, occurrence->id);
}

void event_workload(Events *events, Occurrence *occurrence)
{
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        workload_stop(events->cluster, ids_at(occurrence->targets, i), true);
        workload_add(events->cluster, ids_at(occurrence->targets, i), &occurrence->spec->workload);
        lifecycle_load_replaced(events->cluster, ids_at(occurrence->targets, i), &occurrence->spec->workload);
    }
    lifecycles_watch_sizes(events->cluster);
}

static void retention_ends(void *context, uint32_t data)
{
    Events *events = context;
    events->timers--;
    CLUSTER_NOTIFY(spell_began, events->cluster);
    if (!cluster_data(events->cluster, data)->deleted) {
        log_add(events->cluster, LOG_NOTICE, "%s has been kept long enough, and is deleted",
                cluster_data(events->cluster, data)->name);
        witness_tell(events->cluster, (Act){ ACT_DELETE_DATA, .targets = &data, .count = 1 });
    }
    data_delete(events->cluster, data);
}

static void create_one(Events *events, const EventSpec *spec, uint32_t ordinal)
{
    Cluster *cluster = events->cluster;
    DataId data = data_add(cluster, &spec->create_data.data, ordinal);
    cluster_data_mut(cluster, data)->rolls_over = spec->every_ns > 0;
    workload_add_standing(cluster, data);
    lifecycle_begin(cluster, data);
    log_add(cluster, LOG_EVENT, "create_data: %s", cluster_data(cluster, data)->name);
    cluster->policy_type->data_created(cluster->policy, data);
    if (spec->create_data.keep_ns == SIM_NEVER)
        return;
    events->timers++;
    queue_schedule(cluster->queue, sim_after(cluster_now(cluster), spec->create_data.keep_ns), retention_ends, events,
                   data);
}

/* The data sets that take the event's writes: the last `count` that it made, newest first. */
static GArray *writers_of(const Cluster *cluster, const DataSpec *spec, DataId newest)
{
    GArray *writers = ids_new();
    for (DataId data = newest; data != ID_NONE && writers->len < spec->naming.count; data--)
        if (cluster_data(cluster, data)->spec == spec)
            ids_add(writers, data);
    return writers;
}

/* Each data set is a request of its own. One that is refused leaves the writes with an older one. */
void event_create_data(Events *events, Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    const EventSpec *spec = occurrence->spec;
    uint32_t count = spec->create_data.data.naming.count;
    DataId *newest = &events->newest[occurrence->event];
    g_autoptr(GArray) writers = writers_of(cluster, &spec->create_data.data, *newest);
    g_autoptr(GString) refusal = g_string_new(NULL);
    for (uint32_t i = 0; i < count && policy_may_create(cluster, &spec->create_data.data, refusal); i++) {
        if (count - 1 - i < writers->len)
            workload_stop(cluster, ids_at(writers, count - 1 - i), false);
        create_one(events, spec, occurrence->repeat * count + i);
        *newest = cluster->data->len - 1;
        ids_add(occurrence->targets, *newest);
    }
    if (occurrence->targets->len > 0)
        occurrence_tell(events, occurrence, ACT_CREATE_DATA);
    if (occurrence->targets->len < count)
        occurrence_refuse(events, occurrence, refusal->str);
}

void event_delete_data(Events *events, Occurrence *occurrence)
{
    occurrence_tell(events, occurrence, ACT_DELETE_DATA);
    for (uint32_t i = 0; i < occurrence->targets->len; i++)
        data_delete(events->cluster, ids_at(occurrence->targets, i));
}

void event_set(Events *events, Occurrence *occurrence)
{
    Cluster *cluster = events->cluster;
    const EventSpec *spec = occurrence->spec;
    g_autoptr(GString) text = g_string_new(NULL);
    CLUSTER_NOTIFY(settings_changing, cluster);
    if (spec->set.cluster.count > 0 && !cluster->policy_type->set_cluster(cluster->policy, spec->set.cluster, text)) {
        occurrence_refuse(events, occurrence, text->str);
        return;
    }
    if (spec->set.cluster.count > 0) {
        CLUSTER_NOTIFY(settings_changed, cluster);
        lifecycles_follow_cluster(cluster, spec->set.cluster);
        channels_touch_all(cluster); /* limiters and watermarks may have changed */
        witness_tell(cluster, (Act){ ACT_SET_CLUSTER, spec, .settings = spec->set.cluster });
    }
    g_autoptr(GArray) data = data_matching(cluster, spec->data);
    if (!policy_may_set(cluster, data, spec->set.data, text)) {
        occurrence_refuse(events, occurrence, text->str);
        return;
    }
    for (uint32_t i = 0; spec->set.data.count > 0 && i < data->len; i++)
        cluster->policy_type->set_data(cluster->policy, ids_at(data, i), spec->set.data);
    lifecycles_follow_data(cluster, data, spec->set.data);
    if (spec->set.data.count > 0 && data->len > 0)
        witness_tell(cluster, (Act){ ACT_SET_DATA, spec, (DataId *)data->data, data->len, .settings = spec->set.data });
    else if (spec->set.cluster.count == 0)
        witness_tell(cluster, (Act){ ACT_REFUSED, spec, .refusal = "it changes nothing that the model has" });

    const SettingList lists[] = { spec->set.cluster, spec->set.data };
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++)
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", lists[list].items[i].key);
    log_add(cluster, LOG_EVENT, "set: %s", text->len > 0 ? text->str : "nothing that this system has");
}

static bool request_move(Cluster *cluster, const EventSpec *spec, DataId data, GString *refusal)
{
    ShardId shard = shard_numbered(cluster, data, spec->move.shard);
    NodeId from = node_named(cluster, spec->move.from);
    NodeId to = node_named(cluster, spec->move.to);
    if (shard == ID_NONE)
        g_string_printf(refusal, "%s has no shard %u", cluster_data(cluster, data)->name, spec->move.shard);
    else if (from == ID_NONE || to == ID_NONE)
        g_string_printf(refusal, "%s has not joined yet", from == ID_NONE ? spec->move.from : spec->move.to);
    if (refusal->len > 0 || !cluster->policy_type->move(cluster->policy, shard, from, to, refusal))
        return false;
    witness_tell(cluster, (Act){ ACT_MOVE, spec, .count = 1, .moves = &(ManualMove){ shard, from, to } });
    return true;
}

void event_move(Events *events, Occurrence *occurrence)
{
    for (uint32_t i = 0; i < occurrence->targets->len; i++) {
        g_autoptr(GString) refusal = g_string_new(NULL);
        if (!request_move(events->cluster, occurrence->spec, ids_at(occurrence->targets, i), refusal))
            occurrence_refuse(events, occurrence, refusal->str);
    }
}

void event_force_merge(Events *events, Occurrence *occurrence)
{
    occurrence_tell(events, occurrence, ACT_FORCE_MERGE);
    for (uint32_t i = 0; i < occurrence->targets->len; i++)
        force_merge_data(events->cluster, ids_at(occurrence->targets, i));
}
