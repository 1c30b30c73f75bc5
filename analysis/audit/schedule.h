/* When an audit's failures strike, and for how long a run goes on after that. */
#pragma once

#include "analysis/audit/audit.h"

/* The moment that was asked for, or that the scenario shows by itself. SIM_NEVER if only a run can tell: it is when the
 * scenario's events are over and the cluster has settled. */
SimTime schedule_moment(const AuditRequest *request, const Scenario *scenario);

/* For how long, at least, a failure is followed; 0 if just until the cluster is at rest. A scenario keeps its own end,
 * but is cut to a day after a moment from --at by which all its events have begun. */
SimTime schedule_follow(const AuditRequest *request, const Scenario *scenario, SimTime at_ns);
/* Adds the --set values that end the run then, or in overtime. */
void schedule_set_end(GPtrArray *overrides, const AuditRequest *request, const Scenario *scenario, SimTime at_ns,
                      Arena *arena);
/* The same for the run that finds the moment. */
void schedule_set_end_at_rest(GPtrArray *overrides, const Scenario *scenario, Arena *arena);
