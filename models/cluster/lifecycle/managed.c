#include "models/cluster/lifecycle/managed.h"
#include "models/cluster/witness.h"

#include "models/cluster/policy.h"

Managed managed_start(const DataSpec *spec, Stream *stream, SimTime made_ns)
{
    const LifecycleSpec *lifecycle = spec->lifecycle;
    return (Managed){ .data = ID_NONE,
                      .policy = lifecycle->policy,
                      .stream = stream,
                      .settings = spec->settings,
                      .holds_run = !lifecycle->is_present && lifecycle->members == 0,
                      .step = lifecycle->policy->steps,
                      .made_ns = made_ns,
                      .rolled_ns = SIM_NEVER,
                      .phase_ns = made_ns,
                      .action_ns = made_ns,
                      .step_ns = made_ns,
                      .polled_ns = made_ns,
                      .gathering_node = ID_NONE,
                      .successor = ID_NONE };
}

Managed *managed_add(Cluster *cluster, Managed start, DataId data)
{
    Lifecycles *lifecycles = cluster->lifecycles;
    Managed *managed = arena_copy(lifecycles->arena, &start, 1, sizeof start);
    managed->number = lifecycles->managed->len;
    g_ptr_array_add(lifecycles->managed, managed);
    managed_attach(cluster, managed, data);
    return managed;
}

Managed *managed_of(const Cluster *cluster, DataId data)
{
    const GPtrArray *by_data = cluster->lifecycles->by_data;
    return data < by_data->len ? by_data->pdata[data] : NULL;
}

void managed_attach(Cluster *cluster, Managed *managed, DataId data)
{
    GPtrArray *by_data = cluster->lifecycles->by_data;
    g_ptr_array_set_size(by_data, (int)cluster->data->len);
    if (managed->data != ID_NONE)
        by_data->pdata[managed->data] = NULL;
    by_data->pdata[data] = managed;
    managed->data = data;
    if (managed->stream) {
        cluster_data_mut(cluster, data)->origin = managed->stream->spec;
        cluster_data_mut(cluster, data)->rolls_over = managed->stream->spec->lifecycle->is_data_stream;
    }
}

void managed_go_to(Managed *managed, const LifecycleStep *step, SimTime now_ns)
{
    if (step->first_of_action != managed->step->first_of_action) {
        managed->action_ns = now_ns;
        managed->refusals = 0;
        g_clear_pointer(&managed->refusal, g_free);
    }
    managed->step = step;
    managed->step_ns = now_ns;
}

void managed_set(Cluster *cluster, Managed *managed, SettingList values)
{
    if (values.count == 0)
        return;
    managed->settings = settings_joined(cluster->lifecycles->arena, managed->settings, values);
    cluster->policy_type->set_data(cluster->policy, managed->data, values);
    witness_tell(cluster, (Act){ ACT_LIFECYCLE_SET, .targets = &managed->data, .count = 1, .settings = values });
}

const LifecycleStep *managed_next_action(const Managed *managed)
{
    const LifecycleStep *step = managed->step;
    while (step->first_of_action == managed->step->first_of_action)
        step++;
    return step;
}

Stream *stream_of(Cluster *cluster, const DataSpec *spec)
{
    Lifecycles *lifecycles = cluster->lifecycles;
    Stream *stream = g_hash_table_lookup(lifecycles->streams, spec);
    if (!stream) {
        stream = arena_copy(lifecycles->arena, &(Stream){ .spec = spec }, 1, sizeof *stream);
        g_hash_table_insert(lifecycles->streams, (void *)spec, stream);
    }
    return stream;
}
