/* All that a tuning knows of its grid. A point is loaded only when asked for, and a large grid's points exist only once
 * they are named. Whether an answer is proved is decided here, from bounds and runs alone. */
#pragma once

#include "analysis/studies/experiment.h"
#include "analysis/studies/tune/surrogate.h"

/* Each of the first expect lines has a margin of its own. The other lines share the next, and the last is for the rest
 * that a run must do: start, skip no event, and have the figure. */
enum { MARGINS = 8 };

typedef struct {
    TunedPoint point; /* its rating means nothing before its first run */
    Site site;
    bool is_loaded, is_ruled_out;
    Sparing why_ruled_out;
    double floor; /* the figure is no lower in any run that serves */

    const Variant *variant; /* this and the lists are NULL before its first run */
    GPtrArray *summaries;   /* texts, for each run */
    GArray *turns;          /* size_t: the same for its seed, counted from the first */
    GArray *figures;        /* the same for the figure */
    size_t *misses;         /* for each risk line: on the study's seeds, and on fresh ones */
    size_t refuting_turn;
    double margins[MARGINS]; /* the worst of its runs: above 0 if that fails, by how much; NAN if unknown */
} Contender;

typedef struct {
    Experiment *experiment;
    Study *study;
    const Scenario *first; /* of the first point that loaded */
    double least_figure;   /* that any run can have */
    bool minimises_cost;
    GPtrArray *all; /* Contender, in the order they were named */
    GPtrArray *run; /* those that were run, in that order */
    size_t run_count;
    GHashTable *by_indices;
    Arena *arena;
} Contenders;

/* Finds a point that loads, describes the study by it, and checks the figure and the values. Errors are INPUT_ERRORs.
 */
Contenders *contenders_new(Experiment *experiment, const char *figure, GError **error);
void contenders_free(Contenders *contenders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contenders, contenders_free)

Contender *contenders_at(Contenders *contenders, const size_t *value_indices);
/* Learns what needs no run, once. */
void contenders_load(Contenders *contenders, Contender *contender);
/* Seeds in a row, counted from the study's first. */
typedef struct {
    size_t first, count;
} Turns;

/* A point takes the study's seeds in order, and then the fresh ones in any. */
bool contenders_run(Contenders *contenders, Runner *runner, Contender *const *chosen, size_t count, Turns turns,
                    GError **error);

double contender_worst_margin(const Contender *contender);

/* The first of the least that are rated `worst` or better; NULL if there is none. */
Contender *contenders_best(const Contenders *contenders, Rating worst);
/* Whether it could still prove to serve with less than `best`, which may be NULL. */
bool contenders_may_beat(const Contenders *contenders, const Contender *contender, const Contender *best);

/* Fills in the study's points, runs and counts, and concludes it. */
void contenders_conclude(Contenders *contenders);
