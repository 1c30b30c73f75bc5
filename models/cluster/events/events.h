/* What a scenario's events do to the cluster, and how each is undone when its `for` ends. script.h says when. */
#pragma once

#include "models/cluster/witness.h"
#include "sim/kernel/random.h"

typedef struct Events Events;

/* One occurrence of an event. */
typedef struct {
    const EventSpec *spec;
    uint32_t event; /* its position in the scenario */
    uint32_t id;
    uint32_t repeat;    /* from 0 */
    GArray *targets;    /* nodes, uplinks or data sets, by the kind */
    GArray *amounts;    /* fill_disk: the bytes added to each node */
    uint32_t restarted; /* rolling_restart: the nodes that are back */
    bool waiting;       /* rolling_restart: for the cluster, before the next node */
} Occurrence;

struct Events {
    Cluster *cluster;
    GPtrArray *occurrences;
    GPtrArray *slowdowns, *restarts; /* the occurrences of degrade and rolling_restart that are in force */
    uint32_t timers;                 /* ends still to come */
    SimTime last_end_ns;             /* of a `for`, or of a step of a rolling restart */
    uint32_t *running;               /* by event: its occurrences that `after: settled` waits for */
    DataId *newest;                  /* by event: the data set that it created last */
};

Events *events_new(Cluster *cluster);
void events_free(Events *events);
/* The cluster's scenario has other events from `first` on, of which none has happened. */
void events_renew(Events *events, uint32_t first);

/* False if it found nothing to act on. */
bool events_fire(Events *events, const EventSpec *spec, uint32_t event, uint32_t repeat);

/* "fail (line 12)", or "fail" for one that stands in no file. The caller frees it. */
char *event_title(const EventSpec *spec);

/* Shared by the files that carry events out. */

/* The occurrence's own stream, so that no event disturbs another's draws. */
Random *occurrence_random(const Events *events, const Occurrence *occurrence);
/* Calls `end` with the events and the occurrence's id. That counts `timers` down. */
void occurrence_end_after(Events *events, const Occurrence *occurrence, SimTime delay_ns, EventFn end);
/* Whether it has an end still to come. */
void occurrence_set_running(Events *events, const Occurrence *occurrence, bool running);
/* "data-1, data-2 and 3 more". The caller frees it. */
char *occurrence_node_names(const Events *events, const Occurrence *occurrence);
/* Tells the run's witness of an act on all the occurrence's targets. */
void occurrence_tell(const Events *events, const Occurrence *occurrence, ActKind kind);
/* Notes that the system, or the state of the cluster, turned the event down. */
void occurrence_refuse(Events *events, const Occurrence *occurrence, const char *why);

void event_fail(Events *events, Occurrence *occurrence);
void event_fail_end(Events *events, Occurrence *occurrence);
void event_add_nodes(Events *events, Occurrence *occurrence);
void event_drain(Events *events, Occurrence *occurrence);
void event_fill_disk(Events *events, Occurrence *occurrence);
void event_fill_disk_end(Events *events, Occurrence *occurrence);
void event_set_nodes(Events *events, Occurrence *occurrence);
void event_relabel(Events *events, Occurrence *occurrence);
void event_degrade(Events *events, Occurrence *occurrence);
void event_degrade_end(Events *events, Occurrence *occurrence);
void event_rolling_restart(Events *events, Occurrence *occurrence);
/* Takes the next node down in each restart whose wait is over. True if there was one. */
bool event_rolling_restarts_go_on(Events *events, bool settled, bool recovered);

void event_hot_keys(Events *events, Occurrence *occurrence);
void event_hot_keys_end(Events *events, Occurrence *occurrence);
void event_workload(Events *events, Occurrence *occurrence);
void event_create_data(Events *events, Occurrence *occurrence);
void event_delete_data(Events *events, Occurrence *occurrence);
void event_set(Events *events, Occurrence *occurrence);
void event_move(Events *events, Occurrence *occurrence);
void event_force_merge(Events *events, Occurrence *occurrence);
