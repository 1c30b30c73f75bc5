/* One round of a scheduler (Scheduler.Schedule): what it is given, and what it answers. */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef enum {
    ROUND_FOUND,
    ROUND_MISSED,  /* another round's draws might do better */
    ROUND_HELD,    /* none can now, but time alone will change that */
    ROUND_NOTHING, /* none can until something changes */
} Round;

/* A round is told its number, which counts within one firing of the timer. */
enum { ROUNDS = 10 };

typedef struct HotScheduler HotScheduler;

/* With all that upstream's schedulers remember between rounds. */
typedef struct {
    PdCluster *pd;
    GByteArray *retry_quotas[SCORE_KINDS]; /* of each balancer, by store: its tries in a round */
    HotScheduler *hot;
} Scheduling;

typedef Round Schedule(Scheduling *scheduling, uint32_t round);
