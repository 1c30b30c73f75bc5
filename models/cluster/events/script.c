#include "models/cluster/events/script.h"

#include "models/cluster/events/events.h"
#include "models/cluster/events/fault_replay.h"
#include "models/cluster/events/faults.h"
#include "models/cluster/lifecycle/lifecycle.h"
#include "models/cluster/state/log.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

typedef struct {
    const EventSpec *spec; /* before a junction, that of the first scenario: the cluster points into it */
    uint32_t fired;
    bool happened; /* it found something to act on */
    Timer timer;
} Progress;

struct Script {
    Cluster *cluster;
    Events *events;
    FaultReplay *replay;
    Progress *progress;
    GArray *waiting; /* events with `after` whose turn it is */
    uint32_t timers, begun;
    uint64_t first_place; /* in the queue, of the events' first timers */
    ScriptJunction junction;
    bool list_closed, stopped;
};

static void timer_fires(void *context, uint32_t index);

/* Takes up the scenario's events from `first` on. */
static void take_events(Script *script, uint32_t first)
{
    const Scenario *scenario = script->cluster->scenario;
    script->progress = g_renew(Progress, script->progress, scenario->event_count + 1);
    for (uint32_t index = first; index < scenario->event_count; index++) {
        const EventSpec *spec = &scenario->events[index];
        script->progress[index] = (Progress){ .spec = spec };
        script->timers += spec->start == START_AT;
        if (spec->start == START_AT)
            queue_reschedule_in_place(script->cluster->queue, &script->progress[index].timer, spec->at_ns,
                                      script->first_place + index, timer_fires, script, index);
    }
}

/* False unless that event is the first to happen past the junction. */
static bool pass_junction(Script *script, uint32_t index)
{
    ScriptJunction junction = script->junction;
    if (!junction.branch || index < junction.first_event)
        return false;
    script->junction.branch = NULL;
    for (uint32_t later = junction.first_event; later < script->cluster->scenario->event_count; later++) {
        script->timers -= script->progress[later].spec->start == START_AT;
        queue_cancel(script->cluster->queue, &script->progress[later].timer);
    }
    junction.branch(junction.context);
    events_renew(script->events, junction.first_event);
    take_events(script, junction.first_event);
    return true;
}

static void give_turn(Script *script, uint32_t index)
{
    const Scenario *scenario = script->cluster->scenario;
    if (index < scenario->event_count && scenario->events[index].start != START_AT)
        ids_add(script->waiting, index);
}

static void fire(Script *script, uint32_t index)
{
    Progress *progress = &script->progress[index];
    const EventSpec *spec = progress->spec;
    uint32_t repeat = progress->fired++;
    script->begun += repeat == 0;
    progress->happened |= events_fire(script->events, spec, index, repeat);
    if (spec->every_ns > 0 && repeat + 1 != spec->times) {
        script->timers++;
        SimTime next_ns = sim_after(cluster_now(script->cluster), spec->every_ns);
        progress->timer = queue_schedule(script->cluster->queue, next_ns, timer_fires, script, index);
    }
    /* The next event counts from the last repeat, or from the first if there is no last. */
    if (repeat + 1 == MAX(spec->times, 1))
        give_turn(script, index + 1);
}

static void timer_fires(void *context, uint32_t index)
{
    Script *script = context;
    if (pass_junction(script, index)) /* which sets the timers again */
        return;
    script->timers--;
    fire(script, index);
}

Script *script_new(Cluster *cluster, ScriptJunction junction)
{
    Script *script = g_new(Script, 1);
    *script = (Script){ .cluster = cluster,
                        .events = events_new(cluster),
                        .waiting = ids_new(),
                        .first_place = queue_reserve_places(cluster->queue, SCENARIO_MAX_EVENTS),
                        .junction = junction };
    script->replay = fault_replay_new(cluster);
    take_events(script, 0);
    give_turn(script, 0);
    return script;
}

void script_free(Script *script)
{
    events_free(script->events);
    fault_replay_free(script->replay);
    g_array_unref(script->waiting);
    g_free(script->progress);
    g_free(script);
}

static bool wait_is_over(const Script *script, uint32_t index, bool settled, bool recovered)
{
    const EventSpec *events = script->cluster->scenario->events;
    bool after_settled = events[index].start == START_AFTER_SETTLED;
    /* A rolling restart is whole between any two of its nodes, so both kinds wait for its end. */
    bool waits_for_end = index > 0 && (after_settled || events[index - 1].kind == EVENT_ROLLING_RESTART);
    if (waits_for_end && events[index - 1].times > 0 && script->events->running[index - 1] > 0)
        return false;
    return after_settled ? settled : recovered;
}

bool script_go_on(Script *script, bool settled, bool recovered)
{
    if (script->stopped)
        return false;
    if (lifecycles_go_on(script->cluster) || event_rolling_restarts_go_on(script->events, settled, recovered))
        return true;
    for (uint32_t i = 0; !script->list_closed && i < script->waiting->len; i++) {
        uint32_t index = ids_at(script->waiting, i);
        if (wait_is_over(script, index, settled, recovered)) {
            g_array_remove_index(script->waiting, i);
            pass_junction(script, index);
            fire(script, index);
            return true;
        }
    }
    return false;
}

bool script_has_timers(const Script *script)
{
    return script->timers > 0 || script->events->timers > 0 || lifecycles_have_timers(script->cluster) ||
           faults_have_timers(script->cluster);
}

SimTime script_last_end_ns(const Script *script)
{
    SimTime repair_ns = MAX(faults_last_repair_ns(script->cluster), fault_replay_last_repair_ns(script->replay));
    return MAX(script->events->last_end_ns, repair_ns);
}

uint32_t script_events_begun(const Script *script)
{
    return script->begun;
}

static const char *awaited_state(EventStart start)
{
    return start == START_AFTER_SETTLED ? "settle" : "recover";
}

/* One that found nothing to act on has said so itself. */
static void tell_why_skipped(const Script *script, uint32_t index)
{
    const EventSpec *spec = &script->cluster->scenario->events[index];
    if (script->progress[index].fired > 0)
        return;
    g_autofree char *why = NULL;
    if (spec->start == START_AT)
        why = g_strdup_printf("the run ended before %s", units_time(sim_seconds(spec->at_ns)).text);
    else if (ids_contain(script->waiting, index))
        why = g_strdup_printf("it was waiting for the cluster to %s", awaited_state(spec->start));
    else
        why = g_strdup("it was waiting for the event before it");
    g_autofree char *title = event_title(spec);
    log_add(script->cluster, LOG_FINDING, "%s never happened: %s.", title, why);
}

/* The restart of each node is a test of the cluster, so a rolling restart that spares one has not happened. */
static void note_unfinished_restart(Script *script, const Occurrence *restart)
{
    Cluster *cluster = script->cluster;
    script->progress[restart->event].happened &= restart->repeat > 0;
    if (restart->waiting)
        log_add(cluster, LOG_FINDING,
                "The rolling restart stopped after %u of %u nodes: it was waiting for the cluster to %s.",
                restart->restarted, restart->targets->len, awaited_state(restart->spec->rolling_restart.wait));
    else
        log_add(cluster, LOG_FINDING, "The run ended when the rolling restart had done %u of %u nodes.",
                restart->restarted, restart->targets->len);
}

void script_close_list(Script *script)
{
    if (script->list_closed)
        return;
    script->timers = 0;
    script->list_closed = true;
    for (uint32_t index = 0; index < script->cluster->scenario->event_count; index++)
        queue_cancel(script->cluster->queue, &script->progress[index].timer);
}

void script_stop(Script *script)
{
    Cluster *cluster = script->cluster;
    script->stopped = true;
    script_close_list(script);
    lifecycles_stop(cluster);
    faults_stop(cluster);
    fault_replay_stop(script->replay);
    for (uint32_t i = 0; i < script->events->restarts->len; i++)
        note_unfinished_restart(script, g_ptr_array_index(script->events->restarts, i));
    for (uint32_t index = 0; index < cluster->scenario->event_count; index++) {
        cluster->record->totals.skipped_events += !script->progress[index].happened;
        tell_why_skipped(script, index);
    }
}
