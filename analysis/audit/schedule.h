/* When an audit's failures strike, and for how long a run goes on after that. */
#pragma once

#include "analysis/audit/audit.h"

/* The moment that was asked for, or that the scenario shows by itself. SIM_NEVER if only a run can tell: it is when the
 * scenario's events are over and the cluster has settled. */
SimTime schedule_moment(const AuditRequest *request, const Scenario *scenario);

/* How long a failure is followed at first. SIM_NEVER if the run goes on until it has settled. A scenario keeps its own
 * end, unless that leaves no time after the failure, or --at names an earlier moment with no event of its own to come.
 * Then it is a day. */
SimTime schedule_follow(const AuditRequest *request, const Scenario *scenario, SimTime at_ns);
/* The next longer time, for a run that was still recovering. 0 if there is none. */
SimTime schedule_follow_longer(const AuditRequest *request, SimTime follow_ns);

/* Adds the --set values that end the run then. */
void schedule_set_end(GPtrArray *overrides, const AuditRequest *request, const Scenario *scenario, SimTime at_ns,
                      SimTime follow_ns, Arena *arena);
/* The same for the run that finds the moment. */
void schedule_set_end_at_rest(GPtrArray *overrides, const Scenario *scenario, Arena *arena);

/* As a scenario reads it, to the nanosecond. */
const char *schedule_time_text(SimTime time_ns, Arena *arena);
