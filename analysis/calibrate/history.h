/* The records as copies between the fleet's nodes, and what they show of each pace without any fit. */
#pragma once

#include "analysis/calibrate/fleet.h"
#include "models/import/recoveries.h"
#include "sim/util/units.h"

#define LEAST_TIMED_BYTES MIB
/* Real limiters are some percent off their setting. */
#define LIMIT_SLACK 1.12

enum { MOST_STAGES = 2 };

typedef enum { THROTTLE_UNTOLD, THROTTLE_PAUSED, THROTTLE_IDLE, THROTTLE_STATES } Throttle;

typedef struct {
    LinkId links[FLOW_MAX_LINKS];
    uint32_t count;
} Route;

typedef struct {
    const Recovery *record;
    const FleetNode *source, *target;
    double start_s, time_s; /* since the first start, and less the replay of writes */
    double bytes;
    double apply_s;
    Route stages[MOST_STAGES];
    uint32_t stage_count;
    Throttle throttle;
    bool is_timed; /* else it only takes its share from the others */
} PastCopy;

/* What a link carried for certain while a timed copy passed it. */
typedef struct {
    double bytes_s;
    unsigned rank; /* of the copy among the timed ones */
} Proof;

typedef struct {
    GArray *proofs;                   /* by the copies' starts */
    double least_bytes_s;             /* it carried that much for certain */
    double guess_bytes_s;             /* what it would be if it alone set the pace; 0 if no timed copy passes it */
    unsigned copies[THROTTLE_STATES]; /* that are timed, and pass it */
    double paused_share;              /* of a limit: of those copies' time */
} Evidence;

typedef struct {
    unsigned timed, small, unfinished, restored, undated, unsized, replaying, unplaced, older;
} RecordCounts;

typedef struct {
    Fleet *fleet;
    GArray *copies; /* PastCopy, by their start */
    Evidence evidence[MOST_PACES];
    RecordCounts counts;  /* each record is in one */
    bool includes_replay; /* some timed copies spent an unknown part of their time on it */
    bool has_exact_sizes; /* a region's is an estimate */
    double compression;
    /* The median times of recoveries that sent next to nothing, and nothing; NAN if there are too few. */
    double small_copy_s, local_s;
    GPtrArray *strangers; /* names that the scenario lacks */
} History;

History *history_new(Fleet *fleet, const Recoveries *recoveries);
/* Sorts them. NAN if there are fewer than `least`, which is above 0. */
double median_of(GArray *numbers, unsigned least);
