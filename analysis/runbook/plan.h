/* The steps of a runbook, gathered as a run goes. All of it lives in the plan's arena. */
#pragma once

#include "models/cluster/procedure/console.h"

typedef enum { AWAIT_NOTHING, AWAIT_RECOVERY, AWAIT_REST } Awaited;

typedef struct {
    Act act;         /* with lists of its own. An ACT_REFUSED is flagged, and has no number */
    unsigned number; /* from 1 */
    const char *title;
    Procedure *procedure;
    SimTime at_ns;
    SimTime done_ns;     /* when its own work was complete, or else the copying after it; SIM_NEVER if it never was */
    unsigned done_in;    /* the number of the latest step by then */
    uint32_t parts_done; /* the first of its moves or drains that are complete */
    Awaited awaited;     /* before it */
    const char *follows; /* what is assumed to have happened since the step before, or NULL */
    bool overlaps;       /* the next step begins while the cluster is still at work */
    bool is_outside_run; /* it puts settings back once the run is over */
} PlanStep;

typedef struct {
    const Scenario *scenario;
    uint32_t given_events;
    Arena *arena;
    Console *console;
    Witness witness;

    Procedure *preparation, *leftovers; /* each as PART_ACTION */
    GPtrArray *steps;                   /* PlanStep, in order */
    GPtrArray *assumptions, *omissions; /* sentences */
    unsigned numbered;
    SimTime cut_ns; /* from then on, steps are left out as too many; or SIM_NEVER */

    /* While the run goes on. */
    bool *happened; /* by event */
    GArray *moves;  /* ManualMove: those of this instant, which make one step */
    const EventSpec *moves_event;
    GPtrArray *working, *settling; /* PlanStep: those that wait for their own work, and for the cluster to rest */
    PlanStep *latest;
    const char *circumstance; /* the latest since that step, or NULL */
    SimTime circumstance_ns;  /* of the latest of all */
    Awaited state;            /* that the cluster has reached since then, and is still in */
    Rest rest;                /* for AWAIT_REST */
    bool was_busy;
    uint64_t leader_transfers;
    SimTime active_ns; /* when something last moved */
} Plan;

enum { PLAN_MOST_STEPS = 5000 };

/* It fills as a run tells its witness. */
Plan *plan_new(Arena *arena, const Scenario *scenario, uint32_t given_events);
