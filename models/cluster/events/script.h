/* When a scenario's events happen: `at`, `after`, `every` and `times`. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct Script Script;

/* `branch` is called once, just before any event from `first_event` on happens. It may give the cluster a scenario that
 * has that junction too, and the script goes on with its events. */
typedef struct {
    uint32_t first_event;
    void (*branch)(void *context); /* or NULL */
    void *context;
} ScriptJunction;

Script *script_new(Cluster *cluster, ScriptJunction junction);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* Starts one thing that waited for the cluster to be in this state. True if there was one. */
bool script_go_on(Script *script, bool settled, bool recovered);
/* Whether an event, or the end of one, is due at some known time. */
bool script_has_timers(const Script *script);
/* When all that has begun is undone or repaired, of what ever will be. */
SimTime script_last_end_ns(const Script *script);
/* The events that have happened at least once. */
uint32_t script_events_begun(const Script *script);
/* No event of the list begins or repeats from here on. Lifecycles and random faults go on. */
void script_close_list(Script *script);
/* No further event begins, though those under way still end. Counts those that never happened, each with a finding. */
void script_stop(Script *script);
