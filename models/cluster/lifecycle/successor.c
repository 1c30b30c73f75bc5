#include "models/cluster/lifecycle/successor.h"
#include "models/cluster/witness.h"

#include "models/cluster/load/load_curve.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "sim/util/ids.h"

uint32_t successor_shards(const ShrinkSpec *shrink, uint32_t shards, double bytes)
{
    if (shrink->most_shard_bytes > 0) {
        uint32_t count = (uint32_t)CLAMP(ceil(bytes / shrink->most_shard_bytes), 1, shards);
        while (shards % count != 0)
            count++;
        return count;
    }
    if (shrink->shards > 0 && !shrink->rounds_down)
        return shrink->shards;
    uint32_t count = shrink->shards > 0 ? MIN(shrink->shards, shards) : (uint32_t)(shrink->share * shards);
    while (count > 1 && shards % count != 0)
        count--;
    return MAX(count, 1);
}

static double compression_at(const DataSpec *spec, uint32_t number)
{
    return spec->compression.items[spec->compression.count == 1 ? 0 : number];
}

DataSpec *successor_spec(const Cluster *cluster, const Managed *managed, const DataSpec *source, PerShard bytes)
{
    Arena *arena = cluster->lifecycles->arena;
    DataSpec *spec = arena_copy(arena, source, 1, sizeof *spec);
    double disk_bytes = 0;
    for (uint32_t number = 0; number < source->shards; number++)
        disk_bytes += bytes.items[bytes.count == 1 ? 0 : number] * compression_at(source, number);
    if (managed->step->shrink)
        spec->shards = successor_shards(managed->step->shrink, source->shards, disk_bytes);
    double *sizes = arena_alloc(arena, spec->shards, sizeof *sizes);
    double *compression = arena_alloc(arena, spec->shards, sizeof *compression);
    uint32_t factor = source->shards / spec->shards;
    for (uint32_t number = 0; number < source->shards; number++) {
        double own_bytes = bytes.items[bytes.count == 1 ? 0 : number];
        sizes[number / factor] += own_bytes;
        compression[number / factor] += own_bytes * compression_at(source, number);
    }
    for (uint32_t number = 0; number < spec->shards; number++)
        compression[number] = sizes[number] > 0 ? compression[number] / sizes[number] : 1;
    spec->size_bytes = (PerShard){ sizes, spec->shards };
    spec->compression = (PerShard){ compression, spec->shards };
    spec->size_sigma = 0;
    spec->placement = (Placement){ 0 };
    spec->settings = settings_joined(arena, managed->settings, managed->step->settings);
    return spec;
}

const char *successor_name(const Cluster *cluster, const LifecycleStep *step, const char *name)
{
    g_autofree char *joined = g_strconcat(step->prefix, name, step->suffix, NULL);
    return record_text(cluster->record, joined);
}

static const Shard *shard_at(const Cluster *cluster, DataId data, uint32_t number)
{
    return cluster_shard(cluster, ids_at(cluster_data(cluster, data)->shards, number));
}

static uint32_t shards_left(const Cluster *cluster, const Managed *managed)
{
    const GArray *shards = cluster_data(cluster, managed->data)->shards;
    double bytes = 0;
    for (uint32_t number = 0; number < shards->len; number++)
        bytes +=
            shard_live_bytes(cluster, ids_at(shards, number)) * shard_at(cluster, managed->data, number)->compression;
    return successor_shards(managed->step->shrink, shards->len, bytes);
}

static bool exists(const Cluster *cluster, const char *name)
{
    for (DataId id = 0; id < cluster->data->len; id++)
        if (!cluster_data(cluster, id)->deleted && g_str_equal(cluster_data(cluster, id)->name, name))
            return true;
    return false;
}

static bool may_shrink(const Cluster *cluster, const Managed *managed, GString *refusal)
{
    const DataSet *data = cluster_data(cluster, managed->data);
    uint32_t left = shards_left(cluster, managed);
    g_autofree char *name = g_strconcat(managed->step->prefix, data->name, managed->step->suffix, NULL);
    if (data->shards->len % left != 0)
        g_string_printf(refusal, "its %u shards cannot be shrunk to %u, which does not divide them", data->shards->len,
                        left);
    else if (!managed->step->shrink->allows_no_replica && shard_at(cluster, managed->data, 0)->wanted < 2)
        g_string_assign(refusal, "it has no replica, and force_unsafe is not set");
    else if (exists(cluster, name))
        g_string_printf(refusal, "%s exists already", name);
    return refusal->len == 0;
}

static void pin(Cluster *cluster, Managed *managed)
{
    Arena *arena = cluster->lifecycles->arena;
    SettingValue *value = arena_copy(arena, &managed->step->shrink->pin, 1, sizeof *value);
    const char *name = cluster_node(cluster, managed->gathering_node)->name;
    value->words = (Words){ arena_copy(arena, &name, 1, sizeof name), 1 };
    managed_set(cluster, managed, (SettingList){ value, 1 });
    log_add(cluster, LOG_NOTICE, "%s is gathered on %s, to be shrunk", cluster_data(cluster, managed->data)->name,
            name);
}

const LifecycleStep *successor_adopt(const Cluster *cluster, Managed *managed)
{
    const LifecycleSpec *lifecycle = cluster_data(cluster, managed->data)->spec->lifecycle;
    for (DataId id = 0; lifecycle && lifecycle->successor && id < cluster->data->len; id++) {
        if (cluster_data(cluster, id)->deleted || cluster_data(cluster, id)->spec != lifecycle->successor)
            continue;
        managed->successor = id;
        const LifecycleStep *step = managed->step;
        while (step->kind != LIFE_SHRINK && step->kind != LIFE_MOUNT)
            step++;
        return step + 1;
    }
    return NULL;
}

const LifecycleStep *successor_gather(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (shards_left(cluster, managed) == cluster_data(cluster, managed->data)->shards->len)
        return managed_next_action(managed);
    if (!may_shrink(cluster, managed, refusal))
        return NULL;
    const PolicyType *type = cluster->policy_type;
    managed->gathering_node =
        type->gathering_node ? type->gathering_node(cluster->policy, managed->data, refusal) : ID_NONE;
    if (refusal->len > 0)
        return NULL;
    managed_set(cluster, managed, managed->step->settings);
    if (managed->gathering_node != ID_NONE)
        pin(cluster, managed);
    return managed->step + 1;
}

bool successor_is_gathered(const Cluster *cluster, const Managed *managed)
{
    const GArray *shards = cluster_data(cluster, managed->data)->shards;
    for (uint32_t number = 0; managed->gathering_node != ID_NONE && number < shards->len; number++) {
        const Copy *copy = copy_on(cluster, ids_at(shards, number), managed->gathering_node);
        if (!copy || copy->state != COPY_SERVING)
            return false;
    }
    return true;
}

const LifecycleStep *successor_make(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (managed->step->shrink && !may_shrink(cluster, managed, refusal))
        return NULL;
    const DataSet source = *cluster_data(cluster, managed->data);
    g_autofree double *bytes = g_new0(double, source.shards->len);
    for (uint32_t number = 0; number < source.shards->len; number++)
        bytes[number] = rint(shard_live_bytes(cluster, ids_at(source.shards, number)));
    DataSpec *spec = successor_spec(cluster, managed, source.spec, (PerShard){ bytes, source.shards->len });
    spec->copies = shard_at(cluster, managed->data, 0)->wanted;
    if (!policy_may_create(cluster, spec, refusal))
        return NULL;
    managed->successor = data_add(cluster, spec, 0);
    DataSet *made = cluster_data_mut(cluster, managed->successor);
    made->name = successor_name(cluster, managed->step, source.name);
    made->origin = source.origin;
    made->has_source = true;
    made->rolls_over = source.rolls_over;
    made->request_bytes = source.request_bytes;
    log_add(cluster, LOG_NOTICE, "%s is %s %s", source.name, managed->step->shrink ? "shrunk to" : "mounted as",
            made->name);
    cluster->policy_type->data_created(cluster->policy, managed->successor);
    return managed->step + 1;
}

static bool has_serving(const Cluster *cluster, DataId id, bool all)
{
    const DataSet *data = cluster_data(cluster, id);
    for (uint32_t number = 0; !data->deleted && number < data->shards->len; number++) {
        const Shard *shard = shard_at(cluster, id, number);
        if (shard->leader == ID_NONE || (all && shard->serving < shard->wanted))
            return false;
    }
    return true;
}

bool successor_has_primaries(const Cluster *cluster, const Managed *managed)
{
    return has_serving(cluster, managed->successor, false);
}

bool successor_has_copies(const Cluster *cluster, const Managed *managed)
{
    return has_serving(cluster, managed->successor, true);
}

static bool still_exists(const Cluster *cluster, const Managed *managed, GString *refusal)
{
    const DataSet *data = cluster_data(cluster, managed->successor);
    if (data->deleted)
        g_string_printf(refusal, "%s has been deleted", data->name);
    return !data->deleted;
}

const LifecycleStep *successor_release(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (!still_exists(cluster, managed, refusal))
        return NULL;
    cluster->policy_type->set_data(cluster->policy, managed->successor, managed->step->settings);
    witness_tell(cluster, (Act){ ACT_LIFECYCLE_SET, .targets = &managed->successor, .count = 1,
                                 .settings = managed->step->settings });
    return managed->step + 1;
}

const LifecycleStep *successor_replace(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (!still_exists(cluster, managed, refusal))
        return NULL;
    DataId old = managed->data, new = managed->successor;
    double read_bytes_s = load_curves_mean_reads(cluster, old);
    managed->settings = settings_joined(cluster->lifecycles->arena, cluster_data(cluster, new)->spec->settings,
                                        managed->step->settings);
    managed->successor = ID_NONE;
    managed_attach(cluster, managed, new);
    data_delete(cluster, old);
    if (read_bytes_s > 0) {
        workload_add_standing(cluster, new);
        workload_stop(cluster, new, false);
        workload_set_reads(cluster, new, read_bytes_s);
    }
    return managed->step + 1;
}

const LifecycleStep *successor_keep_both(Cluster *cluster, Managed *managed, G_GNUC_UNUSED GString *refusal)
{
    managed->successor = ID_NONE;
    managed_set(cluster, managed, managed->step->settings);
    return managed->step + 1;
}

void successor_discard(Cluster *cluster, Managed *managed)
{
    if (managed->successor != ID_NONE)
        data_delete(cluster, managed->successor);
    managed->successor = ID_NONE;
}
