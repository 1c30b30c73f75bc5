/* A study: one scenario, run at several points and seeds. It owns all that it points to.
 *
 * A sweep's points are the product of its keys' values, with the last key changing fastest. A plan has one key, and its
 * points are the values tried, from the lowest up. A tuning's are those that it ran, in the order of their first runs.
 * Numbers are in bytes and seconds, and a NAN is null.
 */
#pragma once

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/risk_line.h"
#include "models/record/record.h"
#include "sim/util/arena.h"

#define STUDY_NONE SIZE_MAX

/* How large a study may be. Its runs' summaries are held in memory, with a row for every node if it keeps those. */
enum {
    STUDY_MAX_KEYS = 16,
    STUDY_MAX_POINTS = 10000,
    STUDY_MAX_RUNS = 100000,
    STUDY_MAX_NODE_ROWS = 3000000,
    STUDY_MAX_JOBS = 1024,
};

typedef enum { STUDY_SWEEP, STUDY_PLAN, STUDY_TUNE } StudyKind;

typedef struct {
    const char *text; /* as typed, or as a range spells it */
    double number;    /* NAN under a key of words */
} StudyValue;

typedef struct {
    const char *name;
    MetricUnit unit; /* UNIT_WORD unless all the values are numbers of one kind; UNIT_RATIO for bare fractions */
    const StudyValue *values; /* in the order typed, which need not be rising */
    size_t value_count;
} StudyKey;

/* A numeric figure of the summary. */
typedef struct {
    const char *key;
    const char *tier, *figure; /* the parts of tiers.TIER.FIGURE; for the whole cluster, NULL and the key */
    MetricUnit unit;
    Goal goal;
    bool null_is_endless; /* a sum of time or bytes, whose null is worse than any number */
    bool is_chance;       /* each run has 0 or 1, so that the mean is a share of the runs */
    bool is_own;          /* a plug-in's: the key is figures.FIGURE */
} StudyMetric;

/* An `expect` line on one run. */
typedef struct {
    const char *line;
    const char *key; /* what it tests; may be NULL if that is no metric */
    size_t metric;   /* STUDY_NONE if it tests a word, a node or a tally */
    double bound;    /* what the metric is compared with, or NAN */
} StudyRequirement;

typedef enum { RISK_HOLDS, RISK_UNPROVED, RISK_FAILS } RiskVerdict;
extern const char *const risk_verdict_names[];

/* What a point's runs show of a line on many runs. */
typedef struct {
    RiskVerdict verdict;
    size_t misses;       /* the runs on the wrong side of it */
    double seeds_needed; /* to establish it at that rate; NAN if it holds, and INFINITY if no number would */
    /* Of the misses, those that show nothing either way. */
    size_t unstarted, cut_short;
} RiskFinding;

/* What went wrong in a run. */
typedef struct {
    bool started;
    bool lost, stuck, skipped;
    bool unrecovered;      /* a copy was still missing at the end */
    bool ended_in_a_fault; /* and that was only because random faults go on, and the end fell into one */
    double recovery_s;     /* as the tail ranks it: INFINITY if it lost data or did not recover */
} RunStanding;

typedef struct {
    size_t point;
    uint64_t seed;
    const char *error; /* why it could not start, or NULL. With one, all figures are NAN and no line holds */
    Outcome outcome;
    RunStanding standing;
    double *figures; /* for each metric, as the summary has them */
    /* For each requirement a message, or NULL if it held. One more follows, for an event that never happened. */
    const char **failures;
    const char *tiers_json; /* that part of the summary, or NULL */
    const char *own_json;   /* the same for a plug-in's figures */
    const char *json;       /* the run's summary on one line; NULL until it is done */
} StudyRun;

/* A value and its 95% interval. An end that the runs cannot give is NAN, as both are with one seed. */
typedef struct {
    double value, low, high;
} Estimate;

/* One metric over some runs. Unless all of them have a figure, only `min` and `count` are known. */
typedef struct {
    double mean, low, high; /* the 95% interval of the mean; NAN ends with one run, unless it is a chance */
    double min, max;
    size_t count; /* of the runs with a figure */
} Spread;

/* The mean of a figure less the baseline's on the same seed, over the seeds on which both have it. */
typedef struct {
    Estimate gap;
    size_t pairs;
} PairedDifference;

typedef enum { TAIL_P50, TAIL_P95, TAIL_P99, TAIL_MAX, TAILS } Tail;
extern const char *const tail_names[TAILS];

/* What a tuning's runs of a point showed, from the best to the worst. */
typedef enum {
    RATING_CONFIRMED, /* it serves, on the fresh seeds too */
    RATING_SERVES,    /* on all of the study's seeds */
    RATING_PARTIAL,   /* on those that were run */
    RATING_REFUTED,   /* it serves, but not on a fresh seed */
    RATING_NO_FIGURE, /* its lines hold, but the figure is null or has no end */
    RATING_FAILS,
    RATINGS
} Rating;
/* Ends with NULL. */
extern const char *const rating_names[];

/* A point as a tuning left it. It ran on the first `seed_count` seeds, and then on `fresh_count` later ones.
 */
typedef struct {
    const size_t *value_indices;
    size_t seed_count, fresh_count;
    Rating rating;
    double value, fresh_value; /* the figure's means over those; NAN if a run has none */
} TunedPoint;

/* Why a tuning did not have to run a point. */
typedef enum { SPARED_UNLOADABLE, SPARED_TOO_SMALL, SPARED_TOO_DEAR, SPARED_NO_BETTER, SPARINGS } Sparing;
extern const char *const sparing_names[SPARINGS];

/* The counts are of points. They are doubles, as a grid can have more than 2^64. */
typedef struct {
    const char *figure; /* what is minimised */
    MetricUnit unit;
    size_t most_runs, fresh_seeds;
    double grid, spared[SPARINGS];
    double open;         /* those that could still be better than the answer. With none, it is proved */
    const char *refusal; /* why the first unloadable point is so, or NULL */
} Tuning;

/* Bounds on a point's budget of forced runs. */
enum { RARE_LEAST_RUNS = 500, RARE_USUAL_RUNS = 50000, RARE_MOST_RUNS = 10000000 };

/* What a point's forced runs came to. All but `pilot_runs` leave the pilots out. */
typedef struct {
    double duration_s;
    size_t pilot_runs, runs, losses;
    size_t unexplored_kinds; /* of shard: they can be lost, but the runs that aimed at them hardly lost data */
    double mean;             /* of each run's weight if it lost data, and else 0 */
    double effective_losses; /* as many losses of equal weight would tell as much */
} RareSample;

/* The last two give no estimate. */
typedef enum { RARE_PRECISE, RARE_SPENT, RARE_UNSURE, RARE_NO_LOSS } RareEnding;

typedef struct {
    const char *label;             /* "KEY=VALUE, KEY=VALUE"; empty without keys */
    const size_t *value_indices;   /* for each key */
    const StudyRun *runs;          /* for each seed, and then a tuning's on fresh seeds, which no figure here counts */
    size_t seed_count;             /* the study's, but fewer where a tuning gave the point up */
    const TunedPoint *tuned;       /* or NULL */
    Spread *spreads;               /* for each metric */
    Spread *counted;               /* the same without the runs that have no figure, which flatters */
    PairedDifference *differences; /* for each metric; NULL for the baseline, and outside a sweep */
    RiskFinding *risks;            /* for each risk line */
    /* Counts of runs. Unrecovered: a copy was still missing at the end. Failed: it could not start. */
    size_t lost, stuck, cycling, moving, unrecovered, skipped, failed;
    size_t *held;         /* for each of a run's `failures`, the seeds without it */
    bool serves;          /* every run started, every line held on every seed, and every risk line holds */
    bool pareto;          /* on the front of skew against bytes moved; never a point with a run counted above */
    Estimate loss_chance; /* the share of started runs that lost a shard */
    Estimate recovery_tail[TAILS]; /* INFINITY among the runs that lost data or did not recover */
    const RareSample *rare;        /* or NULL. With one, `loss_chance` is its estimate, if it gives any */
    RareEnding rare_ending;
    Estimate mttdl;
} StudyPoint;

typedef struct Study {
    StudyKind kind;
    const char *name, *description;
    const char *scenario_yaml; /* of the first point */
    uint64_t first_seed;
    size_t seed_count;
    size_t rare_budget; /* the most forced runs for a point; 0 unless it samples rare loss */

    StudyKey *keys;
    size_t key_count; /* 0 in a sweep over seeds alone */
    StudyMetric *metrics;
    size_t metric_count, tier_count;
    StudyRequirement *requirements;
    size_t requirement_count;
    RiskLine *risk_lines;
    size_t risk_line_count;
    StudyPoint *points;
    size_t point_count;
    StudyRun *runs; /* by point, then by seed */
    size_t run_count;
    size_t baseline; /* the point that a sweep compares the others with */

    size_t skew_metric, cost_metric; /* the axes of the Pareto front */
    size_t answer;                   /* a plan's least point that serves, a tuning's best, or STUDY_NONE */
    Tuning tuning;
    const char *finding; /* a sentence or a few, on one line */
    Arena *arena;
} Study;

/* The bytes of results.h5, which are the same for the same study. */
GBytes *study_file_encode(const Study *study);
/* `path` is a results.h5 or its folder. Errors are as result_file_read's. */
Study *study_read(const char *path, GError **error);
/* False for a run's results, and for anything that cannot be read. */
bool study_is_at(const char *path);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/* An index into `metrics`, or STUDY_NONE. */
size_t study_find_metric(const Study *study, const char *key);
/* True for the figures of a cluster's only tier, which say nothing new. */
bool study_metric_repeats(const Study *study, size_t metric);
const StudyValue *study_value(const Study *study, const StudyPoint *point, size_t key);
/* The point's values without their keys: "2, 40mb". */
const char *study_values_text(Arena *arena, const Study *study, const StudyPoint *point, size_t skipped_key);
