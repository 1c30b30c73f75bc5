#include "models/cluster/lifecycle/runner.h"

#include "models/cluster/lifecycle/due.h"
#include "models/cluster/lifecycle/steps.h"
#include "models/cluster/lifecycle/successor.h"
#include "models/cluster/load/workload.h"
#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "sim/util/units.h"

static void wake(void *context, uint32_t number);

static GPtrArray *list_of(const Lifecycles *lifecycles, Wait wait)
{
    if (wait == WAIT_FOR_CLUSTER || wait == WAIT_FOR_PRIMARIES)
        return lifecycles->watching;
    return wait == WAIT_TO_RETRY ? lifecycles->retrying : NULL;
}

static void move_between(GPtrArray *from, GPtrArray *to, Managed *managed)
{
    if (from && from != to)
        g_ptr_array_remove(from, managed);
    if (to && from != to)
        g_ptr_array_add(to, managed);
}

static void set_wait(Cluster *cluster, Managed *managed, Wait wait, SimTime until_ns)
{
    Lifecycles *lifecycles = cluster->lifecycles;
    move_between(list_of(lifecycles, managed->wait), list_of(lifecycles, wait), managed);
    managed->wait = wait;

    bool fills = wait == WAIT_FOR_TIME && due_depends_on_size(cluster, managed->step);
    move_between(managed->is_filling ? lifecycles->filling : NULL, fills ? lifecycles->filling : NULL, managed);
    managed->is_filling = fills;

    bool counts = managed->holds_run && until_ns != SIM_NEVER &&
                  (wait == WAIT_FOR_TIME || (wait == WAIT_TO_RETRY && managed->step->retries != RETRIES_ENDLESS));
    lifecycles->timers = lifecycles->timers + counts - managed->is_counted;
    managed->is_counted = counts;
    queue_reschedule(cluster->queue, &managed->timer, until_ns, wake, cluster, managed->number);
}

void runner_end(Cluster *cluster, Managed *managed)
{
    set_wait(cluster, managed, WAIT_NONE, SIM_NEVER);
}

static SimTime timeout_ns(const Cluster *cluster, const Managed *managed)
{
    return due_poll_ns(cluster, managed, sim_after(managed->action_ns, managed->step->timeout_ns));
}

/* When the step can be taken, if the cluster is ready for it. */
static SimTime attempt_ns(const Cluster *cluster, const Managed *managed, const LifecycleStep **next)
{
    SimTime at_ns = due_ns(cluster, managed, next);
    return managed->step->polled || at_ns > cluster_now(cluster) ? due_poll_ns(cluster, managed, at_ns) : at_ns;
}

static void wait_until(Cluster *cluster, Managed *managed, Wait wait, SimTime at_ns)
{
    SimTime last_ns = timeout_ns(cluster, managed);
    set_wait(cluster, managed, wait, MAX(MIN(at_ns, last_ns), cluster_now(cluster)));
}

void runner_await(Cluster *cluster, Managed *managed)
{
    const LifecycleStep *next = NULL;
    if (managed->step->kind == LIFE_END)
        runner_end(cluster, managed);
    else
        wait_until(cluster, managed, WAIT_FOR_TIME, attempt_ns(cluster, managed, &next));
}

static void fail(Cluster *cluster, Managed *managed)
{
    log_add(cluster, LOG_NOTICE, "the lifecycle of %s fails at %s", cluster_data(cluster, managed->data)->name,
            managed->step->action);
    set_wait(cluster, managed, WAIT_FAILED, SIM_NEVER);
}

static void note_refusal(Cluster *cluster, Managed *managed, const char *refusal)
{
    const LifecycleStep *step = managed->step;
    const char *name = cluster_data(cluster, managed->data)->name;
    if (!managed->refusal && step->kind == LIFE_ROLL_OVER)
        log_add(cluster, LOG_REFUSAL, "the rollover of %s is refused: %s", name, refusal);
    else if (!managed->refusal)
        log_add(cluster, LOG_REFUSAL, "the %s %s of %s is refused: %s", step->phase, managed->policy->phase_noun, name,
                refusal);
    g_free(managed->refusal);
    managed->refusal = g_strdup(refusal);
}

/* An action that has made a successor, or has lost patience, starts over. */
static void retry(Cluster *cluster, Managed *managed, const char *refusal)
{
    const LifecycleStep *step = managed->step;
    SimTime now_ns = cluster_now(cluster);
    note_refusal(cluster, managed, refusal);
    if (managed->successor != ID_NONE || step->kind == LIFE_AWAIT_GATHERING) {
        successor_discard(cluster, managed);
        managed_set(cluster, managed, step->undoing);
        managed_go_to(managed, &managed->policy->steps[step->first_of_action], now_ns);
    }
    if (managed->refusals == step->retries && step->retries != RETRIES_ENDLESS) {
        fail(cluster, managed);
        return;
    }
    managed->refusals++;
    double delay_s = sim_seconds(step->retry_delay_ns) * (step->doubles_delay ? exp2(managed->refusals - 1) : 1);
    managed->polled_ns = now_ns;
    wait_until(cluster, managed, WAIT_TO_RETRY, due_poll_ns(cluster, managed, sim_after_seconds(now_ns, delay_s)));
}

static void hand_writes_on(Cluster *cluster, const Managed *old)
{
    Stream *stream = old->stream;
    DataId data = data_add(cluster, stream->spec, stream->made++);
    Managed *writer = managed_add(cluster, managed_start(stream->spec, stream, cluster_now(cluster)), data);
    if (stream->workload)
        workload_add(cluster, data, stream->workload);
    else
        workload_add_standing(cluster, data);
    log_add(cluster, LOG_NOTICE, "%s rolls over to %s", cluster_data(cluster, old->data)->name,
            cluster_data(cluster, data)->name);
    cluster->policy_type->data_created(cluster->policy, data);
    runner_await(cluster, writer);
}

static bool is_paused(const Cluster *cluster, const Managed *managed)
{
    return managed->step->polled && cluster->lifecycles->polling.pauses_while_unavailable &&
           cluster->unavailable_shards > 0;
}

static bool is_ready(const Cluster *cluster, const Managed *managed)
{
    const StepRule *rule = &step_rules[managed->step->kind];
    return !rule->is_ready || rule->is_ready(cluster, managed);
}

bool runner_may_go_on(const Cluster *cluster, const Managed *managed)
{
    return managed->wait == WAIT_FOR_PRIMARIES ? !is_paused(cluster, managed) : is_ready(cluster, managed);
}

static void wait_for_cluster(Cluster *cluster, Managed *managed)
{
    SimTime last_ns = sim_after(managed->step_ns, managed->step->patience_ns);
    if (cluster_now(cluster) < last_ns) {
        wait_until(cluster, managed, WAIT_FOR_CLUSTER, last_ns);
        return;
    }
    g_autofree char *refusal =
        g_strdup_printf("it has waited %s %s", units_time(sim_seconds(managed->step->patience_ns)).text,
                        step_rules[managed->step->kind].awaits);
    retry(cluster, managed, refusal);
}

/* Sets `next` and returns true if the step can be taken now. Otherwise has it wait. */
static bool is_due(Cluster *cluster, Managed *managed, const LifecycleStep **next)
{
    SimTime now_ns = cluster_now(cluster), at_ns = attempt_ns(cluster, managed, next);
    if (now_ns >= timeout_ns(cluster, managed)) {
        note_refusal(cluster, managed, "the action has timed out");
        fail(cluster, managed);
    } else if (!is_ready(cluster, managed)) {
        wait_for_cluster(cluster, managed);
    } else if (at_ns > now_ns) {
        wait_until(cluster, managed, WAIT_FOR_TIME, at_ns);
    } else if (is_paused(cluster, managed)) {
        set_wait(cluster, managed, WAIT_FOR_PRIMARIES, SIM_NEVER);
    } else {
        return true;
    }
    return false;
}

/* False if the data set has to wait, or is gone. */
static bool take_step(Cluster *cluster, Managed *managed)
{
    const LifecycleStep *step = managed->step, *next = NULL;
    if (!is_due(cluster, managed, &next))
        return false;
    bool took_writes = managed_takes_writes(managed);
    g_autoptr(GString) refusal = g_string_new(NULL);
    if (step_rules[step->kind].take && !(next = step_rules[step->kind].take(cluster, managed, refusal))) {
        retry(cluster, managed, refusal->str);
        return false;
    }
    if (step_rules[step->kind].take)
        CLUSTER_NOTIFY(spell_began, cluster);
    if (cluster_data(cluster, managed->data)->deleted)
        return false;
    if (step->polled && step->kind != LIFE_ENTER_PHASE)
        managed->polled_ns = cluster_now(cluster);
    managed_go_to(managed, next, cluster_now(cluster));
    bool has_rolled = took_writes && !managed_takes_writes(managed);
    bool yields = has_rolled || next->kind == LIFE_TRANSITION || next->kind == LIFE_END;
    if (yields)
        runner_await(cluster, managed);
    if (has_rolled)
        hand_writes_on(cluster, managed);
    return !yields;
}

static void wake(void *context, uint32_t number)
{
    Cluster *cluster = context;
    while (!cluster->lifecycles->stopped && take_step(cluster, cluster->lifecycles->managed->pdata[number]))
        continue;
}
