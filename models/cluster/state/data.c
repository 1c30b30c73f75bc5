#include "models/cluster/state/data.h"

#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/loss.h"
#include "models/cluster/state/shard.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

/* Elasticsearch's default time-out for a request whose primary has not started. */
#define REQUEST_WAIT_NS SIM_MINUTE

static double per_shard(PerShard values, uint32_t number, double fallback)
{
    return values.count == 0 ? fallback : values.items[values.count == 1 ? 0 : number];
}

static ShardId add_shard(Cluster *cluster, DataId data, double live_bytes, double compression, double key_share)
{
    GArray *siblings = cluster_data(cluster, data)->shards;
    Shard shard = { .data = data,
                    .number = siblings->len,
                    .leader = ID_NONE,
                    .first_copy = ID_NONE,
                    .last_vacated = ID_NONE,
                    .live_bytes = live_bytes,
                    .since_ns = cluster_now(cluster),
                    .compression = compression,
                    .key_share = key_share };
    ids_add(siblings, cluster->shards->len);
    g_array_append_val(cluster->shards, shard);
    return cluster->shards->len - 1;
}

/* No request comes for a snapshot until it is mounted. */
static void request_times_out(void *cluster, uint32_t id)
{
    if (cluster_data(cluster, id)->backing < BACKING_SNAPSHOT)
        data_end_start(cluster, id);
}

DataId data_add(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    g_autofree char *name = naming_name(&spec->naming, ordinal);
    DataSet data = { .name = record_text(cluster->record, name),
                     .spec = spec,
                     .origin = spec,
                     .shards = ids_new(),
                     .request_bytes = KIB };
    DataId id = cluster->data->len;
    data.starting = cluster->begun;
    g_array_append_val(cluster->data, data);
    if (data.starting)
        queue_schedule(cluster->queue, sim_after(cluster_now(cluster), REQUEST_WAIT_NS), request_times_out, cluster,
                       id);

    g_autofree char *stream = g_strconcat("sizes of ", name, NULL);
    g_autoptr(Random) random = spec->size_sigma > 0 ? random_new(cluster->seed, stream) : NULL;
    for (uint32_t number = 0; number < spec->shards; number++) {
        double bytes = per_shard(spec->size_bytes, number, 0);
        if (random && bytes > 0)
            bytes = rint(random_lognormal(random, bytes, spec->size_sigma));
        cluster_data_mut(cluster, id)->last_shard =
            add_shard(cluster, id, bytes, per_shard(spec->compression, number, 1), 1.0 / spec->shards);
    }
    return id;
}

uint32_t shard_displaced_copies(const Cluster *cluster, ShardId shard)
{
    uint32_t count = 0;
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next)
        count += cluster_copy(cluster, id)->state == COPY_SERVING && !cluster_copy(cluster, id)->original;
    return count;
}

static void each_shard(Cluster *cluster, const DataSet *data, void (*visit)(Cluster *, ShardId))
{
    for (uint32_t number = 0; number < data->shards->len; number++)
        if (ids_at(data->shards, number) != ID_NONE)
            visit(cluster, ids_at(data->shards, number));
}

static void tell_of_end(Cluster *cluster, ShardId id)
{
    CLUSTER_NOTIFY(shard_ending, cluster, id);
}

static void delete_shard(Cluster *cluster, ShardId id)
{
    CLUSTER_NOTIFY(shard_deleting, cluster, id);
    shard_set_wanted(cluster, id, 0);
    Shard *shard = cluster_shard_mut(cluster, id);
    while (shard->first_copy != ID_NONE)
        copy_delete(cluster, id, cluster_copy(cluster, shard->first_copy)->node);
    g_array_index(cluster_data(cluster, shard->data)->shards, ShardId, shard->number) = ID_NONE;
    shard->data = ID_NONE;
}

void data_delete(Cluster *cluster, DataId id)
{
    DataSet *data = cluster_data_mut(cluster, id);
    if (data->deleted)
        return;
    each_shard(cluster, data, tell_of_end);
    each_shard(cluster, data, loss_review);
    cluster->policy_type->data_deleting(cluster->policy, id);
    data_block_writes(cluster, id, false);
    CLUSTER_NOTIFY(data_deleting, cluster, id);
    each_shard(cluster, data, delete_shard);
    data->deleted = true;
}

GArray *data_matching(const Cluster *cluster, NamePatterns patterns)
{
    GArray *found = ids_new();
    for (DataId id = 0; id < cluster->data->len; id++) {
        const DataSet *data = cluster_data(cluster, id);
        if (!data->deleted &&
            (patterns.count == 0 || name_patterns_match(patterns, data->name, data->spec->naming.name) ||
             (data->origin != data->spec && name_patterns_match(patterns, data->origin->naming.name, NULL))))
            ids_add(found, id);
    }
    return found;
}

static void empty_disks(Cluster *cluster, ShardId id)
{
    g_assert(cluster_shard(cluster, id)->first_copy == ID_NONE);
    cluster_shard_mut(cluster, id)->compression = 0;
}

void data_set_backing(Cluster *cluster, DataId id, Backing backing)
{
    DataSet *data = cluster_data_mut(cluster, id);
    data->backing = backing;
    if (backing == BACKING_CACHED)
        each_shard(cluster, data, empty_disks);
}

void data_set_storage(Cluster *cluster, DataId id, Storage storage)
{
    DataSet *data = cluster_data_mut(cluster, id);
    each_shard(cluster, data, shard_begin_change);
    data->storage = storage;
    each_shard(cluster, data, shard_end_change);
}

static void begin_if_leaderless(Cluster *cluster, ShardId id)
{
    if (cluster_shard(cluster, id)->leader == ID_NONE)
        shard_begin_change(cluster, id);
}

static void end_if_leaderless(Cluster *cluster, ShardId id)
{
    if (cluster_shard(cluster, id)->leader == ID_NONE)
        shard_end_change(cluster, id);
}

void data_end_start(Cluster *cluster, DataId id)
{
    DataSet *data = cluster_data_mut(cluster, id);
    if (!data->starting || data->has_source)
        return;
    each_shard(cluster, data, begin_if_leaderless);
    data->starting = false;
    each_shard(cluster, data, end_if_leaderless);
}

void data_block_writes(Cluster *cluster, DataId id, bool blocked)
{
    DataSet *data = cluster_data_mut(cluster, id);
    if (data->write_blocked == blocked)
        return;
    data->write_blocked = blocked;
    cluster->write_blocks = blocked ? cluster->write_blocks + 1 : cluster->write_blocks - 1;
    each_shard(cluster, data, shard_refresh);
}

void data_set_read_only(Cluster *cluster, DataId id, bool read_only)
{
    DataSet *data = cluster_data_mut(cluster, id);
    if (data->read_only == read_only)
        return;
    data->read_only = read_only;
    each_shard(cluster, data, shard_refresh);
}

uint32_t data_placement_row(const Cluster *cluster, ShardId id, const uint32_t **nodes)
{
    const Shard *shard = cluster_shard(cluster, id);
    const Placement *placement = &cluster_data(cluster, shard->data)->spec->placement;
    if (!placement->row_starts)
        return 0;
    *nodes = &placement->nodes[placement->row_starts[shard->number]];
    return placement->row_starts[shard->number + 1] - placement->row_starts[shard->number];
}

static void share_copy(Cluster *cluster, CopyId old_id, ShardId piece, double share)
{
    if (!cluster_copy(cluster, old_id)->complete)
        return;
    Copy *copy = copy_add(cluster, piece, cluster_copy(cluster, old_id)->node);
    Copy *old = cluster_copy_mut(cluster, old_id);
    copy->original = true;
    if (old->state == COPY_SERVING) {
        copy_serve(cluster, piece, old->node);
        return;
    }
    copy->complete = true;
    copy->held_bytes = old->held_bytes * share;
    old->held_bytes -= copy->held_bytes;
    copy->written_mark = old->written_mark;
    copy->idle_since_ns = old->idle_since_ns;
    copy->marks = old->marks;
}

ShardId shard_split(Cluster *cluster, ShardId id, double share)
{
    shard_begin_change(cluster, id);
    const Shard whole = *cluster_shard(cluster, id);
    shard_resize(cluster, id, whole.live_bytes * (1 - share), whole.waste_bytes * (1 - share));
    ShardId piece_id = add_shard(cluster, whole.data, whole.live_bytes - cluster_shard(cluster, id)->live_bytes,
                                 whole.compression, whole.key_share * share);
    Shard *piece = cluster_shard_mut(cluster, piece_id);
    piece->waste_bytes = whole.waste_bytes * share;
    piece->written_bytes = whole.written_bytes;
    piece->has_data = whole.has_data;
    cluster_shard_mut(cluster, id)->key_share -= piece->key_share;
    CLUSTER_NOTIFY(shard_divided, cluster, id, piece_id, share);
    shard_end_change(cluster, id);

    shard_set_wanted(cluster, piece_id, whole.wanted);
    for (CopyId copy = whole.first_copy; copy != ID_NONE; copy = cluster_copy(cluster, copy)->next)
        share_copy(cluster, copy, piece_id, share);
    shard_set_leader(cluster, piece_id, whole.leader);
    cluster->record->totals.splits += log_is_open(cluster);
    return piece_id;
}

/* The target's copies that do not serve take in what their nodes have of the source, and have missed the rest. */
static void merge_absent_copies(Cluster *cluster, ShardId source, ShardId target)
{
    for (CopyId id = cluster_shard(cluster, target)->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
        Copy *copy = cluster_copy_mut(cluster, id);
        Copy *part = copy_on_mut(cluster, source, copy->node);
        if (copy->state == COPY_SERVING)
            continue;
        if (copy->complete && part && part->complete) {
            copy_retire(cluster, source, copy->node);
            copy->written_mark -= copy_missed_bytes(cluster, part);
            copy->held_bytes += part->held_bytes;
            part->held_bytes = 0;
        } else {
            copy->written_mark -= shard_live_bytes(cluster, source);
        }
    }
}

void shard_merge(Cluster *cluster, ShardId source_id, ShardId target_id)
{
    shard_refresh(cluster, source_id);
    const Shard source = *cluster_shard(cluster, source_id);
    tell_of_end(cluster, source_id);
    merge_absent_copies(cluster, source_id, target_id);
    delete_shard(cluster, source_id);

    Shard *target = cluster_shard_mut(cluster, target_id);
    shard_begin_change(cluster, target_id);
    double live_bytes = target->live_bytes + source.live_bytes;
    double disk_bytes =
        shard_disk_bytes(cluster, target_id) + (source.live_bytes + source.waste_bytes) * source.compression;
    double waste_bytes = target->waste_bytes + source.waste_bytes;
    shard_resize(cluster, target_id, 0, 0);
    if (live_bytes > 0)
        target->compression = disk_bytes / (live_bytes + waste_bytes);
    shard_resize(cluster, target_id, live_bytes, waste_bytes);
    if (target->data == source.data)
        target->key_share += source.key_share;
    CLUSTER_NOTIFY(shards_combined, cluster, source_id, target_id);
    shard_end_change(cluster, target_id);
    if (cluster_data(cluster, source.data)->last_shard == source_id)
        cluster_data_mut(cluster, source.data)->last_shard = target_id;
    cluster->record->totals.merges += log_is_open(cluster);
}
