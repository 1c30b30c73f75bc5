#include "models/cluster/lifecycle/steps.h"

#include "models/cluster/lifecycle/successor.h"
#include "models/cluster/load/force_merge.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "sim/util/ids.h"

#define NO_REFUSAL G_GNUC_UNUSED GString *refusal

static const char *name_of(const Cluster *cluster, const Managed *managed)
{
    return cluster_data(cluster, managed->data)->name;
}

static const LifecycleStep *enter_phase(Cluster *cluster, Managed *managed, NO_REFUSAL)
{
    managed->phase_ns = cluster_now(cluster);
    log_add(cluster, LOG_NOTICE, "%s enters the %s %s", name_of(cluster, managed), managed->step->phase,
            managed->policy->phase_noun);
    return managed->step + 1;
}

/* The runner makes the next data set. */
static const LifecycleStep *roll_over(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (managed->rolled_ns != SIM_NEVER)
        return managed->step + 1;
    if (!managed->stream) {
        g_string_assign(refusal, "it belongs to no stream");
        return NULL;
    }
    if (managed->stream->made > SCENARIO_MAX_ROLLOVERS)
        g_string_printf(refusal, "shardsim's limit is %d rollovers", SCENARIO_MAX_ROLLOVERS);
    if (refusal->len > 0 || !policy_may_create(cluster, managed->stream->spec, refusal))
        return NULL;
    workload_stop(cluster, managed->data, false);
    managed->rolled_ns = cluster_now(cluster);
    return managed->step + 1;
}

bool steps_may_set(const Cluster *cluster, const Managed *managed, GString *refusal)
{
    g_autoptr(GArray) ids = ids_new();
    ids_add(ids, managed->data);
    return policy_may_set(cluster, ids, managed->step->settings, refusal);
}

static const LifecycleStep *set(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (!steps_may_set(cluster, managed, refusal))
        return NULL;
    managed_set(cluster, managed, managed->step->settings);
    return managed->step + 1;
}

static const LifecycleStep *set_reads(Cluster *cluster, Managed *managed, NO_REFUSAL)
{
    workload_set_reads(cluster, managed->data, managed->step->read_bytes_s);
    return managed->step + 1;
}

/* A policy that does not say where data belongs has it there once all its copies serve. */
static bool has_arrived(const Cluster *cluster, const Managed *managed)
{
    if (cluster->policy_type->has_arrived)
        return cluster->policy_type->has_arrived(cluster->policy, managed->data, managed->step->arrival);
    return successor_has_copies(cluster, &(Managed){ .successor = managed->data });
}

static const LifecycleStep *force_merge(Cluster *cluster, Managed *managed, NO_REFUSAL)
{
    force_merge_data(cluster, managed->data);
    return managed->step + 1;
}

static bool is_merged(const Cluster *cluster, const Managed *managed)
{
    return !force_merge_is_running(cluster, managed->data);
}

static const LifecycleStep *skip_if_mounted(Cluster *cluster, Managed *managed, NO_REFUSAL)
{
    if (g_str_has_prefix(name_of(cluster, managed), managed->step->prefix))
        return managed_next_action(managed);
    const LifecycleStep *next = successor_adopt(cluster, managed);
    return next ? next : managed->step + 1;
}

static bool may_go(const Managed *managed, GString *refusal)
{
    if (managed_takes_writes(managed) && managed->stream->spec->lifecycle->is_data_stream)
        g_string_assign(refusal, "it takes the writes of a data stream");
    return refusal->len == 0;
}

static const LifecycleStep *gather(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (!may_go(managed, refusal))
        return NULL;
    const LifecycleStep *next = successor_adopt(cluster, managed);
    return next ? next : successor_gather(cluster, managed, refusal);
}

static bool has_tier(const Cluster *cluster, const Managed *managed)
{
    return !cluster->policy_type->may_mount || cluster->policy_type->may_mount(cluster, managed->step->settings);
}

static const LifecycleStep *mount(Cluster *cluster, Managed *managed, GString *refusal)
{
    return may_go(managed, refusal) ? successor_make(cluster, managed, refusal) : NULL;
}

static const LifecycleStep *delete_data(Cluster *cluster, Managed *managed, GString *refusal)
{
    if (!may_go(managed, refusal))
        return NULL;
    data_delete(cluster, managed->data);
    return managed->step;
}

const StepRule step_rules[LIFE_STEP_KINDS] = {
    [LIFE_ENTER_PHASE] = { .take = enter_phase },
    [LIFE_ROLL_OVER] = { .take = roll_over },
    [LIFE_SET] = { .take = set },
    [LIFE_SET_READS] = { .take = set_reads },
    [LIFE_AWAIT_ARRIVAL] = { has_arrived, "for all its copies to be on the nodes that it asks for", NULL },
    [LIFE_FORCE_MERGE] = { .take = force_merge },
    [LIFE_AWAIT_MERGE] = { is_merged, "for its merge to end", NULL },
    [LIFE_GATHER] = { .take = gather },
    [LIFE_AWAIT_GATHERING] = { successor_is_gathered, "for a copy of each shard to reach one node", NULL },
    [LIFE_SHRINK] = { .take = successor_make },
    [LIFE_SKIP_IF_MOUNTED] = { .take = skip_if_mounted },
    [LIFE_MOUNT] = { has_tier, "for a node of the tier on which it is to be mounted", mount },
    [LIFE_RELEASE] = { successor_has_primaries, "for the new data set's primaries to start", successor_release },
    [LIFE_REPLACE] = { successor_has_copies, "for all copies of the new data set to start", successor_replace },
    [LIFE_KEEP_BOTH] = { .take = successor_keep_both },
    [LIFE_DELETE] = { .take = delete_data },
};
