/* What is timed, beside what, and what it should reach. */
#pragma once

#include "tests/tools/bench/measure.h"

typedef enum { OPENSEARCH_2, ELASTICSEARCH_8, REAL_SYSTEMS } RealSystem;

typedef struct {
    char *homes[REAL_SYSTEMS]; /* their installations, or NULL */
    char *flows;               /* the user's list of transfers, or NULL */
    char *folder;              /* for results that nobody reads */
    char *other_folder;        /* the same, for the other side of a ratio */
    int limit_s;               /* of CPU time, for each process */
} Bench;

typedef enum {
    FASTER,        /* the baseline's CPU time over ours, at least */
    MORE_CPU,      /* ours over the baseline's, at most */
    MORE_CPU_EACH, /* likewise, for each transfer */
    MORE_MEMORY,   /* likewise */
    GIGABYTES,     /* our peak, under */
} Quantity;

typedef struct {
    Quantity quantity;
    double must, aim; /* 0: none */
} Goal;

typedef struct {
    const char *path;
    const char *set; /* for --set, or NULL */
    const char *also_set;
} Variant;

typedef struct Row Row;
struct Row {
    const char *name, *work, *baseline;
    bool (*measure)(Bench *bench, const Row *row, Cost *ours, Cost *baseline, GError **error);
    Goal goals[2];

    Variant scenario, other;
    RealSystem real;
    const char *warm_up_every, *time_every; /* see reroutes.c */
    const char *uplink_rate;
    double arrivals_per_s;
    guint32 seed;

    const char *script; /* instead of all that: an extra without a goal, which prints its own figures */
};

/* Ends with a row without a name. */
extern const Row rows[];
