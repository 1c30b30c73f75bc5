/* A lifecycle as a list of steps. The short form, ILM's policies and ISM's are all read into this. */
#pragma once

#include "models/scenario/settings.h"

typedef enum {
    MEASURE_AGE,           /* since the data set was made */
    MEASURE_ROLLOVER_AGE,  /* never reached before the rollover */
    MEASURE_LIFECYCLE_AGE, /* since the rollover, or without one since it was made */
    MEASURE_PHASE_AGE,
    MEASURE_BYTES, /* of one copy of every shard */
    MEASURE_MEAN_SHARD_BYTES,
    MEASURE_SHARD_BYTES, /* of the largest shard */
    MEASURE_DOCUMENTS,
    MEASURE_SHARD_DOCUMENTS,
} LifecycleMeasure;

static inline bool measure_is_age(LifecycleMeasure measure)
{
    return measure <= MEASURE_PHASE_AGE;
}

typedef struct {
    LifecycleMeasure measure;
    bool holds_back;
    double least; /* an age is in nanoseconds */
} Condition;

/* Met once all that hold back are reached, and one of the others if there are any. */
typedef struct {
    const Condition *items;
    size_t count;
} Conditions;

typedef struct {
    Conditions conditions;
    uint32_t to; /* a step */
} Transition;

typedef enum {
    LIFE_END,
    LIFE_PASS, /* it has no effect here, but may take a poll */
    LIFE_ENTER_PHASE,
    LIFE_TRANSITION,
    LIFE_ROLL_OVER,
    LIFE_SET,
    LIFE_SET_READS,
    LIFE_AWAIT_ARRIVAL,
    LIFE_FORCE_MERGE,
    LIFE_AWAIT_MERGE,
    LIFE_GATHER, /* skips the action if there is nothing to shrink */
    LIFE_AWAIT_GATHERING,
    LIFE_SHRINK,
    LIFE_SKIP_IF_MOUNTED,
    LIFE_MOUNT,
    LIFE_RELEASE,   /* the successor, which a shrink or a mount has made, may spread once its primaries have started */
    LIFE_REPLACE,   /* once the successor has all its copies, the lifecycle goes on with that alone */
    LIFE_KEEP_BOTH, /* the same, but the successor is left to itself */
    LIFE_DELETE,
    LIFE_STEP_KINDS
} LifecycleStepKind;

/* What a step can wait for, besides every copy having started. */
enum { ARRIVAL_BY_FILTERS = 1, ARRIVAL_ON_TIER = 2 };

/* One of the first three is above 0. */
typedef struct {
    uint32_t shards;
    double most_shard_bytes, share;
    bool rounds_down; /* `shards` to a number that divides the present one */
    bool allows_no_replica;
    SettingValue pin; /* binds a data set to the node whose name is put in its words */
} ShrinkSpec;

/* Of the steps before a policy's own phases; ILM's name. */
#define FIRST_PHASE "new"
#define RETRIES_ENDLESS UINT32_MAX

typedef struct {
    LifecycleStepKind kind;
    const char *phase, *action;
    uint32_t first_of_action; /* a step */
    bool polled;              /* it takes a poll of its own. Others are taken at once, unless they wait for a time */
    uint32_t retries;         /* after a refusal */
    SimTime retry_delay_ns;
    bool doubles_delay;  /* with each retry */
    SimTime timeout_ns;  /* since the action began; then the lifecycle fails */
    SimTime patience_ns; /* since the step was reached; then the action starts over */
    SettingList undoing; /* for the data set, when it does */

    Conditions conditions;
    bool spares_empty; /* a rollover, if the cluster's settings ask for that */
    const Transition *transitions;
    size_t transition_count;
    SettingList settings; /* for the data set, or for the successor that the step makes */
    double read_bytes_s;
    unsigned arrival;
    const ShrinkSpec *shrink;
    const char *prefix, *suffix; /* of the successor's name */
} LifecycleStep;

typedef struct {
    const LifecycleStep *steps; /* a data set starts at the first */
    uint32_t step_count;
    const char *phase_noun;
    const LifecycleStep *rollover; /* the first, or NULL */
    SimTime deleted_at_ns;         /* the age of the delete phase; SIM_NEVER if there is none, or that is not known */
} LifecyclePolicy;

/* When a system looks at its lifecycles. All zeros: at the very moment that something is due. */
typedef struct {
    SimTime interval_ns;
    bool counts_from_creation; /* each data set has its own polls; otherwise they count from time 0 */
    double jitter;             /* each poll is late by up to this share of the interval */
    bool spares_empty;         /* a data set without documents does not roll over */
    bool pauses_while_unavailable;
} Polling;

/* What a system makes of a `lifecycle`. */
typedef struct {
    const char *name;
    const struct LifecycleReaders *readers; /* see lifecycle/draft.h */
    /* Changes what these settings of the cluster bear on. */
    void (*follow_settings)(SettingList values, Polling *polling);
} LifecycleManager;
