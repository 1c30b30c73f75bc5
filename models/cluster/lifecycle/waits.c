/* Tells of the data sets that their lifecycles hold up. */
#include "models/cluster/lifecycle/lifecycle.h"
#include "models/cluster/lifecycle/runner.h"
#include "models/cluster/lifecycle/steps.h"
#include "sim/util/units.h"

/* While other copies move, a shorter wait may be only a queue for a recovery slot. */
#define LONG_WAIT_S (12 * 3600.0)

static bool is_moving(const Cluster *cluster, const Managed *managed)
{
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        ShardId shard = cluster_transfer(cluster, id)->plan.shard;
        DataId data = shard == ID_NONE ? ID_NONE : cluster_shard(cluster, shard)->data;
        if (data != ID_NONE && (data == managed->data || data == managed->successor))
            return true;
    }
    return false;
}

static bool is_held_up(const Cluster *cluster, const Managed *managed, Outcome outcome)
{
    if (managed->wait == WAIT_FAILED || managed->wait == WAIT_TO_RETRY)
        return true;
    if ((managed->wait != WAIT_FOR_CLUSTER && managed->wait != WAIT_FOR_PRIMARIES) ||
        managed->step->kind == LIFE_AWAIT_MERGE || runner_may_go_on(cluster, managed))
        return false;
    double waited_s = cluster->record->totals.end_s - sim_seconds(managed->action_ns);
    return outcome == OUTCOME_SETTLED || outcome == OUTCOME_STUCK ||
           (waited_s >= LONG_WAIT_S && !is_moving(cluster, managed));
}

static bool is_deleted_later(const Managed *managed)
{
    for (uint32_t i = 0; i < managed->policy->step_count; i++)
        if (managed->policy->steps[i].kind == LIFE_DELETE)
            return true;
    return false;
}

static void tell(const Cluster *cluster, const Managed *managed, uint32_t others)
{
    const LifecycleStep *step = managed->step;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s has been held at %s", cluster_data(cluster, managed->data)->name, step->action);
    if (step->kind != LIFE_ROLL_OVER)
        g_string_append_printf(text, " in the %s %s", step->phase, managed->policy->phase_noun);
    if (managed->wait == WAIT_FOR_CLUSTER)
        g_string_append_printf(text, " since %s: it waits %s", units_time(sim_seconds(MAX(managed->action_ns, 0))).text,
                               step_rules[step->kind].awaits);
    else if (managed->wait == WAIT_FOR_PRIMARIES)
        g_string_append(text, ": no step is taken while a shard has no primary");
    else
        g_string_append_printf(text, "%s: %s", managed->wait == WAIT_FAILED ? ", and is not tried again" : "",
                               managed->refusal);
    g_string_append_printf(text, ". No later %s begins%s.", managed->policy->phase_noun,
                           is_deleted_later(managed) ? ", so it is not deleted" : "");
    if (others > 0)
        g_string_append_printf(text, " The same holds for %u more.", others);
    log_add(cluster, LOG_FINDING, "%s", text->str);
}

static bool waits_alike(const Managed *a, const Managed *b)
{
    return a->wait == b->wait && (a->wait == WAIT_FOR_PRIMARIES || (g_str_equal(a->step->phase, b->step->phase) &&
                                                                    g_str_equal(a->step->action, b->step->action)));
}

void lifecycles_tell_of_waits(const Cluster *cluster, Outcome outcome)
{
    const GPtrArray *all = cluster->lifecycles->managed;
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    for (uint32_t i = 0; i < all->len; i++)
        if (is_held_up(cluster, all->pdata[i], outcome))
            g_ptr_array_add(held, all->pdata[i]);
    for (uint32_t i = 0; i < held->len; i++) {
        uint32_t others = 0;
        for (uint32_t k = i + 1; held->pdata[i] && k < held->len; k++) {
            if (held->pdata[k] && waits_alike(held->pdata[i], held->pdata[k])) {
                held->pdata[k] = NULL;
                others++;
            }
        }
        if (held->pdata[i])
            tell(cluster, held->pdata[i], others);
    }
}
