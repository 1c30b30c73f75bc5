#include "models/cluster/lifecycle/past.h"

#include "models/cluster/lifecycle/due.h"
#include "models/cluster/lifecycle/runner.h"
#include "models/cluster/lifecycle/steps.h"
#include "models/cluster/lifecycle/successor.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/state/data.h"
#include "sim/util/ids.h"

/* States may form a circle. */
enum { MOST_STEPS = 1000 };

typedef struct {
    Managed managed;
    const DataSpec *entry, *spec; /* the latter changes with a shrink or a mount */
    const char *name;
    const GPtrArray *workloads;
    SimTime now_ns;
    double bytes, largest_bytes; /* live, of all shards and of the largest */
    double read_bytes_s;         /* NAN: as its workloads have them */
    bool has_left_data;
} Past;

static double mean_of(PerShard values)
{
    double mean = 0;
    for (size_t i = 0; i < values.count; i++)
        mean += values.items[i] / (double)values.count;
    return mean;
}

static double largest_share(const WorkloadSpec *workload, uint32_t shards)
{
    if (workload->keys != KEYS_ZIPF)
        return 1.0 / shards;
    double total = 0;
    for (uint32_t rank = 1; rank <= shards; rank++)
        total += pow(rank, -workload->zipf_exponent);
    return 1 / total;
}

static Fill fill_of(const Past *past, double bytes, double bytes_s)
{
    double compression = mean_of(past->spec->compression), document_bytes = KIB;
    if (past->workloads->len > 0)
        document_bytes = ((const WorkloadSpec *)past->workloads->pdata[past->workloads->len - 1])->request_bytes;
    return (Fill){ bytes * compression, bytes_s * compression, bytes / document_bytes, bytes_s / document_bytes };
}

/* Plays the writes, an hour at a time, until the present step is taken. Returns NULL if time 0 comes first. */
static const LifecycleStep *play_until_due(const Cluster *cluster, Past *past)
{
    const Managed *managed = &past->managed;
    bool writes = managed_takes_writes(managed);
    for (;;) {
        double bytes_s = 0, largest_bytes_s = 0;
        for (uint32_t i = 0; writes && i < past->workloads->len; i++) {
            const WorkloadSpec *workload = past->workloads->pdata[i];
            double own = workload->write_bytes_s * workload->growth * workload_spec_factor(workload, past->now_ns);
            bytes_s += own;
            largest_bytes_s += own * largest_share(workload, past->spec->shards);
        }
        Fill largest = fill_of(past, past->largest_bytes, largest_bytes_s);
        Gauge gauge = { past->now_ns, fill_of(past, past->bytes, bytes_s), &largest, 1, false };
        const LifecycleStep *next = NULL;
        SimTime at_ns = due_by_gauge_ns(cluster, managed, &gauge, &next);
        if (managed->step->polled || at_ns > past->now_ns)
            at_ns = due_poll_ns(cluster, managed, at_ns);
        SimTime end_ns = writes && past->now_ns < 0 ? (past->now_ns + 1) / SIM_HOUR * SIM_HOUR : 0;
        SimTime to_ns = MIN(at_ns, end_ns);
        past->bytes += bytes_s * sim_seconds(to_ns - past->now_ns);
        past->largest_bytes += largest_bytes_s * sim_seconds(to_ns - past->now_ns);
        past->now_ns = to_ns;
        if (to_ns == 0)
            return at_ns == 0 && !writes ? next : NULL;
        if (to_ns == at_ns)
            return next;
    }
}

static DataId add_data(Cluster *cluster, Past *past, const DataSpec *spec, uint32_t ordinal, const char *name)
{
    DataId data = data_add(cluster, spec, ordinal);
    const GArray *shards = cluster_data(cluster, data)->shards;
    for (uint32_t number = 0; past->managed.stream && number < shards->len; number++)
        cluster_shard_mut(cluster, ids_at(shards, number))->live_bytes = rint(past->bytes / shards->len);
    cluster_data_mut(cluster, data)->name = record_text(cluster->record, name);
    cluster_data_mut(cluster, data)->origin = past->entry;
    past->has_left_data = true;
    return data;
}

static void apply(const Cluster *cluster, Past *past, SettingList values)
{
    past->managed.settings = settings_joined(cluster->lifecycles->arena, past->managed.settings, values);
}

static const LifecycleStep *step_of_action(const Managed *managed, LifecycleStepKind kind)
{
    for (const LifecycleStep *step = managed->step; step < managed_next_action(managed); step++)
        if (step->kind == kind)
            return step;
    return NULL;
}

/* The whole of a shrink or a mount. False if it would be refused. */
static bool play_succession(Cluster *cluster, Past *past, uint32_t ordinal)
{
    Managed at_end = past->managed;
    const ShrinkSpec *shrink = at_end.step->shrink;
    uint32_t shards = past->spec->shards;
    uint32_t left = shrink ? successor_shards(shrink, shards, fill_of(past, past->bytes, 0).bytes) : shards;
    if (shards % left != 0 || managed_takes_writes(&at_end) || past->has_left_data)
        return false;
    if (shrink ? left == shards : g_str_has_prefix(past->name, at_end.step->prefix))
        return true;
    at_end.settings = settings_joined(cluster->lifecycles->arena, at_end.settings, at_end.step->settings);
    at_end.step = step_of_action(&at_end, shrink ? LIFE_SHRINK : LIFE_MOUNT);
    if (!shrink && !step_rules[LIFE_MOUNT].is_ready(cluster, &at_end))
        return false;
    const DataSpec *spec =
        successor_spec(cluster, &at_end, past->spec, (PerShard){ &(double){ past->bytes / shards }, 1 });
    const char *name = successor_name(cluster, at_end.step, past->name);
    if (step_of_action(&at_end, LIFE_KEEP_BOTH)) {
        add_data(cluster, past, spec, ordinal, name);
        return true;
    }
    past->spec = spec;
    past->name = name;
    past->managed.settings = spec->settings;
    past->largest_bytes = past->bytes / left;
    return true;
}

/* False if the data set is deleted by time 0. */
static bool play(Cluster *cluster, Past *past, uint32_t ordinal)
{
    Managed *managed = &past->managed;
    for (uint32_t count = 0; count < MOST_STEPS && managed->made_ns < 0; count++) {
        const LifecycleStep *step = managed->step,
                            *next = step->kind == LIFE_END ? NULL : play_until_due(cluster, past);
        if (!next || (step->kind == LIFE_ROLL_OVER && !managed->stream))
            break;
        if (step->kind == LIFE_DELETE && managed_takes_writes(managed))
            break;
        if (step->kind == LIFE_DELETE)
            return false;
        if (step->kind == LIFE_GATHER || step->kind == LIFE_SKIP_IF_MOUNTED) {
            if (!play_succession(cluster, past, ordinal))
                break;
            next = managed_next_action(managed);
        }
        if (step->kind == LIFE_SET)
            apply(cluster, past, step->settings);
        if (step->kind == LIFE_SET_READS)
            past->read_bytes_s = step->read_bytes_s;
        if (step->kind == LIFE_ROLL_OVER)
            managed->rolled_ns = MIN(managed->rolled_ns, past->now_ns);
        if (step->kind == LIFE_ENTER_PHASE)
            managed->phase_ns = past->now_ns;
        else if (step->polled)
            managed->polled_ns = past->now_ns;
        managed_go_to(managed, next, past->now_ns);
    }
    /* It takes the writes for the rest of the time. */
    if (managed_takes_writes(managed) && past->now_ns < 0) {
        const LifecycleStep *step = managed->step;
        managed->step = &(const LifecycleStep){ .kind = LIFE_TRANSITION };
        play_until_due(cluster, past);
        managed->step = step;
    }
    return true;
}

/* Returns when it rolled over. */
static SimTime add_aged(Cluster *cluster, const DataSpec *spec, Stream *stream, uint32_t ordinal, SimTime made_ns)
{
    g_autofree char *name = naming_name(&spec->naming, ordinal);
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    if (spec->workload)
        g_ptr_array_add(workloads, (void *)spec->workload);
    for (size_t i = 0; made_ns < 0 && i < cluster->scenario->workload_count; i++)
        if (workload_spec_matches(&cluster->scenario->workloads[i], name, spec->naming.name))
            g_ptr_array_add(workloads, (void *)&cluster->scenario->workloads[i]);
    double shard_bytes = mean_of(spec->size_bytes) * exp(spec->size_sigma * spec->size_sigma / 2);
    Past past = { .managed = managed_start(spec, stream, made_ns),
                  .entry = spec,
                  .spec = spec,
                  .name = name,
                  .workloads = workloads,
                  .now_ns = made_ns,
                  .bytes = shard_bytes * spec->shards,
                  .largest_bytes = shard_bytes,
                  .read_bytes_s = NAN };
    past.managed.number = cluster->lifecycles->managed->len;
    if (play(cluster, &past, ordinal)) {
        DataSpec *aged = arena_copy(cluster->lifecycles->arena, past.spec, 1, sizeof *aged);
        aged->settings = past.managed.settings;
        DataId data = add_data(cluster, &past, aged, ordinal, past.name);
        workload_add_standing(cluster, data);
        if (past.managed.rolled_ns != SIM_NEVER || past.spec != spec)
            workload_stop(cluster, data, false);
        if (!isnan(past.read_bytes_s))
            workload_set_reads(cluster, data, past.read_bytes_s);
        runner_await(cluster, managed_add(cluster, past.managed, data));
    }
    if (stream)
        stream->made += past.has_left_data;
    return past.managed.rolled_ns;
}

void past_add_stream(Cluster *cluster, const DataSpec *spec)
{
    Stream *stream = stream_of(cluster, spec);
    for (SimTime made_ns = -spec->lifecycle->age_ns; made_ns != SIM_NEVER;)
        made_ns = add_aged(cluster, spec, stream, stream->made, made_ns);
}

void past_add_data(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    add_aged(cluster, spec, NULL, ordinal, -spec->lifecycle->age_ns);
}
