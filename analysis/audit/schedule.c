#include "analysis/audit/schedule.h"

#include "analysis/metrics/cut_short.h"

#define LONGEST_IDLE_FOLLOW_NS SIM_DAY

/* Events that repeat or wait come after the failure's at one instant, so their nodes would not be there to fail. */
static bool may_add_nodes_late(const Scenario *scenario)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->kind == EVENT_ADD_NODES && (event->start != START_AT || event->times != 1))
            return true;
    return false;
}

SimTime schedule_moment(const AuditRequest *request, const Scenario *scenario)
{
    SimTime delay_ns = may_add_nodes_late(scenario) ? SIM_MILLISECOND : 0;
    if (request->at_ns != SIM_NEVER)
        return request->at_ns + delay_ns;
    if (scenario_never_rests(scenario))
        return scenario->duration_ns + delay_ns;
    return scenario->event_count == 0 ? 0 : SIM_NEVER;
}

/* An event that repeats without end counts with its first time. */
static bool events_are_over(const Scenario *scenario, SimTime at_ns)
{
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++)
        if (event->start != START_AT || event->kind == EVENT_ROLLING_RESTART ||
            sim_after_seconds(event->at_ns, sim_seconds(event->every_ns) * (MAX(event->times, 1) - 1)) > at_ns)
            return false;
    return true;
}

/* SIM_NEVER without a duration or a horizon, as the default horizon moves with the last event. */
static SimTime own_end_ns(const Scenario *scenario)
{
    bool has_horizon = scenario->duration_ns == SIM_NEVER && tree_get(scenario->tree, "horizon");
    return has_horizon ? scenario->horizon_ns : scenario->duration_ns;
}

SimTime schedule_follow(const AuditRequest *request, const Scenario *scenario, SimTime at_ns)
{
    SimTime end_ns = own_end_ns(scenario);
    if (request->follow_ns != SIM_NEVER)
        return request->follow_ns;
    if (end_ns == SIM_NEVER || end_ns <= at_ns)
        return 0;
    bool may_cut =
        request->at_ns != SIM_NEVER && scenario->duration_ns != SIM_NEVER && events_are_over(scenario, at_ns);
    return may_cut ? MIN(end_ns - at_ns, LONGEST_IDLE_FOLLOW_NS) : end_ns - at_ns;
}

void schedule_set_end(GPtrArray *overrides, const AuditRequest *request, const Scenario *scenario, SimTime at_ns,
                      Arena *arena)
{
    bool is_horizon = scenario->duration_ns == SIM_NEVER && request->follow_ns == SIM_NEVER;
    if (is_horizon && own_end_ns(scenario) == SIM_NEVER)
        return;
    SimTime end_ns = at_ns + MAX(schedule_follow(request, scenario, at_ns), SIM_SECOND);
    if (end_ns != (is_horizon ? scenario->horizon_ns : scenario->duration_ns))
        g_ptr_array_add(overrides, arena_printf(arena, "%s=%s", is_horizon ? "horizon" : "duration",
                                                units_exact_time(end_ns).text));
    if (!tree_get(scenario->tree, "overtime"))
        g_ptr_array_add(overrides, "overtime=30d");
}

void schedule_set_end_at_rest(GPtrArray *overrides, const Scenario *scenario, Arena *arena)
{
    if (scenario->duration_ns == SIM_NEVER || scenario->duration_ns == 0)
        return;
    g_ptr_array_add(overrides, "duration=settled");
    g_ptr_array_add(overrides, arena_printf(arena, "horizon=%s", units_exact_time(scenario->duration_ns).text));
}
