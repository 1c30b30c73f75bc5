#include "models/cluster/lifecycle/lifecycle.h"

#include "models/cluster/lifecycle/past.h"
#include "models/cluster/lifecycle/runner.h"
#include "models/cluster/lifecycle/steps.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/state/data.h"
#include "sim/util/ids.h"

Lifecycles *lifecycles_new(const Scenario *scenario)
{
    Arena *arena = arena_new();
    Lifecycles *lifecycles = arena_alloc(arena, 1, sizeof *lifecycles);
    *lifecycles =
        (Lifecycles){ .arena = arena,
                      .managed = arena_list(arena),
                      .by_data = arena_list(arena),
                      .streams = arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
                      .watching = arena_list(arena),
                      .filling = arena_list(arena),
                      .retrying = arena_list(arena) };
    if (scenario->system->lifecycle)
        scenario->system->lifecycle->follow_settings(scenario->cluster_settings, &lifecycles->polling);
    return lifecycles;
}

void lifecycles_free(Lifecycles *lifecycles)
{
    for (uint32_t i = 0; i < lifecycles->managed->len; i++)
        g_free(((Managed *)lifecycles->managed->pdata[i])->refusal);
    arena_free(lifecycles->arena);
}

/* Those that the data set does not have by its own name. */
static void add_stream_workloads(Cluster *cluster, DataId id, const DataSpec *stream)
{
    const DataSet *data = cluster_data(cluster, id);
    g_autofree char *next_name = naming_name(&stream->naming, 0);
    if (stream->workload)
        workload_add(cluster, id, stream->workload);
    for (size_t i = 0; i < cluster->scenario->workload_count; i++) {
        const WorkloadSpec *workload = &cluster->scenario->workloads[i];
        if (workload_spec_matches(workload, next_name, stream->naming.name) &&
            !workload_spec_matches(workload, data->name, data->spec->naming.name))
            workload_add(cluster, id, workload);
    }
}

static void add_present(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    const LifecycleSpec *lifecycle = spec->lifecycle;
    Stream *stream = lifecycle->stream ? stream_of(cluster, lifecycle->stream) : NULL;
    Managed start = managed_start(spec, stream, -lifecycle->age_ns);
    start.step = &lifecycle->policy->steps[lifecycle->step];
    start.rolled_ns = lifecycle->rolled_over_ns == SIM_NEVER ? SIM_NEVER : -lifecycle->rolled_over_ns;
    start.phase_ns = -lifecycle->phase_age_ns;
    start.action_ns = start.step_ns = start.polled_ns = 0;
    DataId data = data_add(cluster, spec, ordinal);
    workload_add_standing(cluster, data);
    if (stream && start.rolled_ns == SIM_NEVER)
        add_stream_workloads(cluster, data, stream->spec);
    else if (stream)
        workload_stop(cluster, data, false);
    runner_await(cluster, managed_add(cluster, start, data));
}

void lifecycle_add_first(Cluster *cluster, const DataSpec *spec, uint32_t ordinal)
{
    if (spec->lifecycle->is_present)
        add_present(cluster, spec, ordinal);
    else if (!spec->lifecycle->is_stream)
        past_add_data(cluster, spec, ordinal);
    else if (spec->lifecycle->members == 0)
        past_add_stream(cluster, spec);
}

void lifecycle_begin(Cluster *cluster, DataId data)
{
    const DataSpec *spec = cluster_data(cluster, data)->spec;
    if (!spec->lifecycle)
        return;
    Stream *stream = spec->lifecycle->is_stream ? stream_of(cluster, spec) : NULL;
    if (stream)
        stream->made = 1;
    runner_await(cluster, managed_add(cluster, managed_start(spec, stream, cluster_now(cluster)), data));
}

void lifecycle_load_replaced(Cluster *cluster, DataId data, const WorkloadSpec *workload)
{
    const Managed *managed = managed_of(cluster, data);
    const LifecycleSpec *lifecycle = cluster_data(cluster, data)->origin->lifecycle;
    if (managed && managed_takes_writes(managed))
        managed->stream->workload = workload;
    else if (lifecycle && lifecycle->is_stream)
        workload_stop(cluster, data, false);
}

void lifecycles_follow_cluster(Cluster *cluster, SettingList values)
{
    Lifecycles *lifecycles = cluster->lifecycles;
    const Polling before = lifecycles->polling, *now = &lifecycles->polling;
    if (cluster->scenario->system->lifecycle)
        cluster->scenario->system->lifecycle->follow_settings(values, &lifecycles->polling);
    if (now->interval_ns == before.interval_ns && now->jitter == before.jitter &&
        now->spares_empty == before.spares_empty)
        return;
    for (uint32_t i = 0; i < lifecycles->managed->len; i++) {
        Managed *managed = lifecycles->managed->pdata[i];
        if (managed->wait == WAIT_FOR_TIME || managed->wait == WAIT_TO_RETRY)
            runner_await(cluster, managed);
    }
}

void lifecycles_follow_data(Cluster *cluster, const GArray *data, SettingList values)
{
    for (uint32_t i = 0; values.count > 0 && i < data->len; i++) {
        Managed *managed = managed_of(cluster, ids_at(data, i));
        if (managed && managed->wait != WAIT_NONE)
            managed->settings = settings_joined(cluster->lifecycles->arena, managed->settings, values);
    }
}

void lifecycles_watch_sizes(Cluster *cluster)
{
    const GPtrArray *filling = cluster->lifecycles->filling;
    for (uint32_t i = 0; i < filling->len; i++)
        runner_await(cluster, filling->pdata[i]);
}

bool lifecycles_go_on(Cluster *cluster)
{
    const GPtrArray *watching = cluster->lifecycles->watching;
    bool any = false;
    for (uint32_t i = 0; i < watching->len;) {
        Managed *managed = watching->pdata[i];
        bool goes_on = runner_may_go_on(cluster, managed);
        if (goes_on)
            runner_await(cluster, managed);
        i += !goes_on;
        any |= goes_on;
    }
    return any;
}

bool lifecycles_have_timers(const Cluster *cluster)
{
    const Lifecycles *lifecycles = cluster->lifecycles;
    bool any = lifecycles->timers > 0;
    for (uint32_t i = 0; !any && i < lifecycles->retrying->len; i++) {
        const Managed *managed = lifecycles->retrying->pdata[i];
        g_autoptr(GString) refusal = g_string_new(NULL);
        any = managed->holds_run && managed->step->kind == LIFE_SET && steps_may_set(cluster, managed, refusal);
    }
    return any && !lifecycles->stopped;
}

void lifecycles_stop(Cluster *cluster)
{
    cluster->lifecycles->stopped = true;
}

/* Deleting the data set that takes the writes ends its stream. */
static void forget(Cluster *cluster, DataId data)
{
    Managed *managed = managed_of(cluster, data);
    if (managed)
        runner_end(cluster, managed);
}

const ClusterObserver lifecycles_observer = { .load_stepped = lifecycles_watch_sizes, .data_deleting = forget };
