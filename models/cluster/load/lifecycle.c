#include "models/cluster/load/lifecycle.h"

#include "models/cluster/load/force_merge.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

/* How soon a rollover or a phase is tried again when the system refuses it, and a rollover that waits for writes that
 * are blocked. */
#define RETRY_NS (10 * SIM_MINUTE)

/* A series of data sets, of which the newest takes the writes. */
typedef struct {
    const DataSpec *spec;
    const WorkloadSpec *workload; /* from an event, or NULL */
    DataId newest;
    uint32_t made;
    SimTime born_ns; /* of the newest */
    Timer timer;
    bool refused;
} Stream;

/* A data set on its way through the phases. */
typedef struct {
    DataId data;
    uint32_t next_phase;
    SimTime since_ns;
    bool refused;
} Ageing;

struct Lifecycles {
    GArray *streams, *ageing;
    GArray *refused; /* places in `ageing` whose next phase waits to be tried again; not among the `timers` */
    uint32_t timers;
    bool stopped;
};

Lifecycles *lifecycles_new(void)
{
    Lifecycles *lifecycles = g_new0(Lifecycles, 1);
    lifecycles->streams = g_array_new(FALSE, FALSE, sizeof(Stream));
    lifecycles->ageing = g_array_new(FALSE, FALSE, sizeof(Ageing));
    lifecycles->refused = ids_new();
    return lifecycles;
}

void lifecycles_free(Lifecycles *lifecycles)
{
    g_array_unref(lifecycles->streams);
    g_array_unref(lifecycles->ageing);
    g_array_unref(lifecycles->refused);
    g_free(lifecycles);
}

static bool may_enter_phase(const Cluster *cluster, uint32_t index, GString *refusal)
{
    const Ageing *ageing = &g_array_index(cluster->lifecycles->ageing, Ageing, index);
    const DataSet *data = cluster_data(cluster, ageing->data);
    g_autoptr(GArray) ids = ids_new();
    ids_add(ids, ageing->data);
    return !data->deleted &&
           policy_may_set(cluster, ids, data->spec->lifecycle->phases[ageing->next_phase].settings, refusal);
}

bool lifecycles_have_timers(const Cluster *cluster)
{
    const Lifecycles *lifecycles = cluster->lifecycles;
    bool any = lifecycles->timers > 0;
    for (uint32_t i = 0; !any && i < lifecycles->refused->len; i++) {
        g_autoptr(GString) refusal = g_string_new(NULL);
        any = may_enter_phase(cluster, ids_at(lifecycles->refused, i), refusal);
    }
    return any && !lifecycles->stopped;
}

void lifecycles_stop(Cluster *cluster)
{
    cluster->lifecycles->stopped = true;
}

static Stream *stream_at(const Cluster *cluster, uint32_t index)
{
    return &g_array_index(cluster->lifecycles->streams, Stream, index);
}

static void enter_phase(void *context, uint32_t index);

static void await_phase(Cluster *cluster, uint32_t index)
{
    const Ageing *ageing = &g_array_index(cluster->lifecycles->ageing, Ageing, index);
    const LifecycleSpec *lifecycle = cluster_data(cluster, ageing->data)->spec->lifecycle;
    if (ageing->next_phase == lifecycle->phase_count)
        return;
    cluster->lifecycles->timers++;
    SimTime due_ns = sim_after(ageing->since_ns, lifecycle->phases[ageing->next_phase].min_age_ns);
    queue_schedule(cluster->queue, MAX(due_ns, cluster_now(cluster)), enter_phase, cluster, index);
}

static void enter_phase(void *context, uint32_t index)
{
    Cluster *cluster = context;
    Ageing *ageing = &g_array_index(cluster->lifecycles->ageing, Ageing, index);
    const DataSet *data = cluster_data(cluster, ageing->data);
    Lifecycles *lifecycles = cluster->lifecycles;
    if (ageing->refused)
        g_array_remove_index(lifecycles->refused, ids_find(lifecycles->refused, index));
    else
        lifecycles->timers--;
    if (lifecycles->stopped || data->deleted)
        return;
    const PhaseSpec *phase = &data->spec->lifecycle->phases[ageing->next_phase];
    g_autoptr(GString) refusal = g_string_new(NULL);
    if (!may_enter_phase(cluster, index, refusal)) {
        if (!ageing->refused)
            log_add(cluster, LOG_REFUSAL, "the %s phase of %s is refused: %s", phase->name, data->name, refusal->str);
        ageing->refused = true;
        ids_add(lifecycles->refused, index);
        queue_schedule(cluster->queue, sim_after(cluster_now(cluster), RETRY_NS), enter_phase, cluster, index);
        return;
    }
    ageing->refused = false;
    ageing->next_phase++;
    CLUSTER_NOTIFY(spell_began, cluster);
    log_add(cluster, LOG_NOTICE, "%s enters the %s phase", data->name, phase->name);
    if (phase->deletes)
        data_delete(cluster, ageing->data);
    if (!isnan(phase->read_bytes_s))
        workload_set_reads(cluster, ageing->data, phase->read_bytes_s);
    if (phase->force_merges)
        force_merge_data(cluster, ageing->data);
    if (phase->settings.count > 0)
        cluster->policy_type->set_data(cluster->policy, ageing->data, phase->settings);
    await_phase(cluster, index);
}

static void start_ageing(Cluster *cluster, Ageing ageing)
{
    g_array_append_val(cluster->lifecycles->ageing, ageing);
    await_phase(cluster, cluster->lifecycles->ageing->len - 1);
}

/* The earliest that it can be due, which is when it is due unless writes are turned away meanwhile. */
static SimTime rollover_ns(const Cluster *cluster, const Stream *stream)
{
    const LifecycleSpec *lifecycle = stream->spec->lifecycle;
    SimTime now_ns = cluster_now(cluster);
    SimTime old_ns = MAX(now_ns, sim_after(stream->born_ns, lifecycle->max_age_ns));
    if (isinf(lifecycle->max_bytes))
        return old_ns;
    const GArray *shards = cluster_data(cluster, stream->newest)->shards;
    double room_bytes = lifecycle->max_bytes, offered_bytes_s = 0;
    bool held_up = false;
    for (uint32_t number = 0; number < shards->len; number++) {
        if (ids_at(shards, number) == ID_NONE)
            continue;
        const Shard *shard = cluster_shard(cluster, ids_at(shards, number));
        room_bytes -= shard_live_bytes(cluster, ids_at(shards, number)) * shard->compression;
        offered_bytes_s += shard->offered.growth_bytes_s * shard->compression;
        held_up |= shard->offered.growth_bytes_s > 0 && !shard->writable && now_ns > MAX(stream->born_ns, 0);
    }
    if (room_bytes <= 1e-9 * lifecycle->max_bytes)
        return now_ns;
    SimTime full_ns = sim_after_seconds(now_ns, room_bytes / offered_bytes_s);
    return MIN(old_ns, held_up ? MAX(full_ns, sim_after(now_ns, RETRY_NS)) : full_ns);
}

static void check_rollover(void *context, uint32_t index);

static void await_rollover(Cluster *cluster, uint32_t index, SimTime at_ns)
{
    queue_reschedule(cluster->queue, &stream_at(cluster, index)->timer, at_ns, check_rollover, cluster, index);
}

void lifecycles_watch_sizes(Cluster *cluster)
{
    for (uint32_t index = 0; index < cluster->lifecycles->streams->len; index++) {
        const Stream *stream = stream_at(cluster, index);
        if (!stream->refused && !isinf(stream->spec->lifecycle->max_bytes))
            await_rollover(cluster, index, rollover_ns(cluster, stream));
    }
}

static bool may_roll_over(Cluster *cluster, Stream *stream)
{
    g_autoptr(GString) refusal = g_string_new(NULL);
    if (stream->made > SCENARIO_MAX_ROLLOVERS)
        g_string_printf(refusal, "shardsim's limit is %d rollovers", SCENARIO_MAX_ROLLOVERS);
    else
        policy_may_create(cluster, stream->spec, refusal);
    if (refusal->len > 0 && !stream->refused)
        log_add(cluster, LOG_REFUSAL, "the rollover of %s is refused: %s", cluster_data(cluster, stream->newest)->name,
                refusal->str);
    stream->refused = refusal->len > 0;
    return !stream->refused;
}

static void roll_over(Cluster *cluster, Stream *stream)
{
    DataId old = stream->newest;
    workload_stop(cluster, old, false);
    start_ageing(cluster, (Ageing){ .data = old, .since_ns = cluster_now(cluster) });
    stream->newest = data_add(cluster, stream->spec, stream->made++);
    stream->born_ns = cluster_now(cluster);
    cluster_data_mut(cluster, stream->newest)->rolls_over = true;
    if (stream->workload)
        workload_add(cluster, stream->newest, stream->workload);
    else
        workload_add_standing(cluster, stream->newest);
    CLUSTER_NOTIFY(spell_began, cluster);
    log_add(cluster, LOG_NOTICE, "%s rolls over to %s", cluster_data(cluster, old)->name,
            cluster_data(cluster, stream->newest)->name);
    cluster->policy_type->data_created(cluster->policy, stream->newest);
}

static void check_rollover(void *context, uint32_t index)
{
    Cluster *cluster = context;
    Stream *stream = stream_at(cluster, index);
    /* Deleting the newest ends the stream. */
    if (cluster->lifecycles->stopped || cluster_data(cluster, stream->newest)->deleted)
        return;
    SimTime now_ns = cluster_now(cluster);
    if (rollover_ns(cluster, stream) == now_ns && may_roll_over(cluster, stream))
        roll_over(cluster, stream);
    await_rollover(cluster, index, stream->refused ? sim_after(now_ns, RETRY_NS) : rollover_ns(cluster, stream));
}

static void start_stream(Cluster *cluster, DataId newest, uint32_t made, SimTime born_ns)
{
    Stream stream = { .spec = cluster_data(cluster, newest)->spec, .newest = newest, .made = made, .born_ns = born_ns };
    cluster_data_mut(cluster, newest)->rolls_over = true;
    g_array_append_val(cluster->lifecycles->streams, stream);
    await_rollover(cluster, cluster->lifecycles->streams->len - 1, rollover_ns(cluster, &stream));
}

void lifecycle_begin(Cluster *cluster, DataId data)
{
    const LifecycleSpec *lifecycle = cluster_data(cluster, data)->spec->lifecycle;
    if (lifecycle && lifecycle->rolls_over)
        start_stream(cluster, data, 1, cluster_now(cluster));
    else if (lifecycle)
        start_ageing(cluster, (Ageing){ .data = data, .since_ns = cluster_now(cluster) });
}

void lifecycle_load_replaced(Cluster *cluster, DataId data, const WorkloadSpec *workload)
{
    for (uint32_t index = 0; index < cluster->lifecycles->streams->len; index++) {
        Stream *stream = stream_at(cluster, index);
        if (stream->newest == data)
            stream->workload = workload;
        else if (stream->spec->lifecycle == cluster_data(cluster, data)->spec->lifecycle)
            workload_stop(cluster, data, false);
    }
}

static uint32_t phases_entered(const LifecycleSpec *lifecycle, SimTime age_ns)
{
    uint32_t count = 0;
    while (age_ns > 0 && count < lifecycle->phase_count && lifecycle->phases[count].min_age_ns <= age_ns)
        count++;
    return count;
}

/* ID_NONE if it is deleted by time 0. */
static DataId add_aged(Cluster *cluster, const DataSpec *spec, uint32_t ordinal, SimTime since_ns)
{
    const PhaseSpec *phases = spec->lifecycle->phases;
    uint32_t entered = phases_entered(spec->lifecycle, -since_ns);
    if (entered > 0 && phases[entered - 1].deletes)
        return ID_NONE;
    DataId data = data_add(cluster, entered > 0 ? &phases[entered - 1].aged : spec, ordinal);
    workload_add_standing(cluster, data);
    for (uint32_t phase = 0; phase < entered; phase++)
        if (!isnan(phases[phase].read_bytes_s))
            workload_set_reads(cluster, data, phases[phase].read_bytes_s);
    start_ageing(cluster, (Ageing){ .data = data, .next_phase = entered, .since_ns = since_ns });
    return data;
}

static double growth_at(const WorkloadSpec *workload, SimTime time_ns)
{
    return workload->write_bytes_s * workload->growth * workload_spec_factor(workload, time_ns);
}

/* Plays the stream's writes from `born_ns`, until they cause a rollover or it is time 0. Returns that time. */
static SimTime replay_writes(const DataSpec *spec, const GPtrArray *workloads, SimTime born_ns, double *bytes)
{
    double compression = 0;
    for (size_t i = 0; i < spec->compression.count; i++)
        compression += spec->compression.items[i] / (double)spec->compression.count;
    double most_bytes = spec->lifecycle->max_bytes / compression;
    SimTime end_ns = MIN(0, sim_after(born_ns, spec->lifecycle->max_age_ns));
    SimTime time_ns = born_ns;
    for (*bytes = 0; time_ns < end_ns && *bytes < most_bytes * (1 - 1e-9);) {
        double rate = 0;
        for (uint32_t i = 0; i < workloads->len; i++)
            rate += growth_at(workloads->pdata[i], time_ns);
        SimTime next_ns = MIN(end_ns, (time_ns + 1) / SIM_HOUR * SIM_HOUR);
        next_ns = MIN(next_ns, sim_after_seconds(time_ns, (most_bytes - *bytes) / rate));
        *bytes += rate * sim_seconds(next_ns - time_ns);
        time_ns = next_ns;
    }
    return time_ns;
}

static void fill_evenly(Cluster *cluster, DataId data, double bytes)
{
    const GArray *shards = cluster_data(cluster, data)->shards;
    for (uint32_t number = 0; number < shards->len; number++)
        cluster_shard_mut(cluster, ids_at(shards, number))->live_bytes = rint(bytes / shards->len);
}

static void add_past(Cluster *cluster, const DataSpec *spec)
{
    g_autofree char *name = naming_name(&spec->naming, 0);
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    if (spec->workload)
        g_ptr_array_add(workloads, (void *)spec->workload);
    for (size_t i = 0; i < cluster->scenario->workload_count; i++)
        if (workload_spec_matches(&cluster->scenario->workloads[i], name, spec->naming.name))
            g_ptr_array_add(workloads, (void *)&cluster->scenario->workloads[i]);

    uint32_t made = 0;
    double bytes = 0;
    SimTime born_ns = -spec->lifecycle->age_ns;
    for (SimTime end_ns = 0; (end_ns = replay_writes(spec, workloads, born_ns, &bytes)) < 0; born_ns = end_ns) {
        DataId data = add_aged(cluster, spec, made, end_ns);
        if (data == ID_NONE)
            continue;
        made++;
        cluster_data_mut(cluster, data)->rolls_over = true;
        workload_stop(cluster, data, false);
        fill_evenly(cluster, data, bytes);
    }
    DataId newest = data_add(cluster, spec, made);
    fill_evenly(cluster, newest, bytes);
    workload_add_standing(cluster, newest);
    start_stream(cluster, newest, made + 1, born_ns);
}

void lifecycle_add_first(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    if (spec->lifecycle->rolls_over)
        add_past(cluster, spec);
    else
        add_aged(cluster, spec, ordinal, -spec->lifecycle->age_ns);
}

const ClusterObserver lifecycles_observer = { .load_stepped = lifecycles_watch_sizes };
