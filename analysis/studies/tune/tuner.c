#include "analysis/studies/tune/tuner.h"

#include <gsl/gsl_statistics_double.h>

#include "analysis/studies/tune/scout.h"
#include "sim/util/each.h"

enum {
    LEAST_FRESH_SEEDS = 3,
    /* By default, a grid of up to so many points may be run whole, and a large one gets the runs of so many. */
    SMALL_GRID = 50,
    MOST_DEFAULT_POINTS = 500,
    /* A round takes one point for each so many that were run, since the early choices gain most from each result. */
    POINTS_PER_PICK = 6,
    MOST_PICKS = 16,
};

struct Tuner {
    Contenders *contenders;
    Scout *scout;
    const Study *study;
    Runner *runner;
    size_t hardest; /* of the fresh seeds, from 0: the last that refuted a point */
    bool has_refuted;
};

static double usual_runs(const Contenders *contenders, size_t fresh)
{
    double grid = contenders->study->tuning.grid, seeds = (double)contenders->study->seed_count;
    if (grid <= SMALL_GRID)
        return grid * (seeds + (double)fresh);
    double third = fmin(ceil(grid * seeds / 3) - 1, MOST_DEFAULT_POINTS * seeds);
    /* A search for cost ends with its proof, which is worth a few runs more. */
    return contenders->minimises_cost ? fmax(third, SMALL_GRID * seeds) : third;
}

static bool plan_runs(const Contenders *contenders, size_t asked, GError **error)
{
    Tuning *tuning = &contenders->study->tuning;
    size_t seeds = contenders->study->seed_count, fresh = MAX(seeds, LEAST_FRESH_SEEDS);
    double rows = contenders->experiment->request.keeps_nodes ? experiment_count_nodes(contenders->first) : 1;
    double most = fmin(STUDY_MAX_RUNS, floor(STUDY_MAX_NODE_ROWS / rows));
    if ((double)asked > most)
        return input_error("--runs", error, "the limit for this many nodes is %.0f", most);
    size_t runs = tuning->most_runs = asked > 0 ? asked : (size_t)fmin(usual_runs(contenders, fresh), most);
    if (runs <= seeds)
        return input_error("--runs", error, "%zu is too few: one point takes %zu, and a fresh seed one more", runs,
                           seeds);
    tuning->fresh_seeds = MIN(fresh, asked > 0 ? MAX(runs / 4, 1) : runs);
    tuning->fresh_seeds = MIN(tuning->fresh_seeds, runs - seeds);
    return true;
}

Tuner *tuner_new(Experiment *experiment, Original *original, TunerRequest request, GError **error)
{
    experiment->original = original;
    g_autoptr(Contenders) contenders = contenders_new(experiment, request.figure, error);
    if (!contenders || !plan_runs(contenders, request.most_runs, error))
        return NULL;
    Tuner *tuner = g_new(Tuner, 1);
    *tuner = (Tuner){ .scout = scout_new(contenders), .study = experiment->study };
    tuner->contenders = g_steal_pointer(&contenders);
    return tuner;
}

void tuner_free(Tuner *tuner)
{
    scout_free(tuner->scout);
    contenders_free(tuner->contenders);
    g_free(tuner);
}

static size_t runs_left(const Tuner *tuner)
{
    return tuner->study->tuning.most_runs - tuner->contenders->run_count;
}

/* Whether its seeds so far leave it a fair chance. A point that is given up here stays open, and may be chosen again.
 */
static bool is_promising(const Tuner *tuner, const Contender *contender, const Contender *best)
{
    size_t seeds = contender->point.seed_count;
    if (contender->point.rating != RATING_PARTIAL || !contenders_may_beat(tuner->contenders, contender, best))
        return false;
    if (!best)
        return true;
    const double *rival = (const double *)best->figures->data;
    double error = gsl_stats_sd(rival, 1, best->figures->len) / sqrt((double)seeds);
    return contender->point.value < gsl_stats_mean(rival, 1, seeds) + error;
}

/* Doubles the seeds of each, for as long as it is promising. Those with the fewest go first, and together. */
static bool race(Tuner *tuner, GPtrArray *field, GError **error)
{
    while (field->len > 0) {
        size_t fewest = SIZE_MAX;
        EACH_POINTER (field, const Contender, contender)
            fewest = MIN(fewest, contender->point.seed_count);
        g_autoptr(GPtrArray) heat = g_ptr_array_new();
        EACH_POINTER (field, Contender, contender)
            if (contender->point.seed_count == fewest)
                g_ptr_array_add(heat, contender);
        size_t more = MIN(MAX(fewest, 1), tuner->study->seed_count - fewest);
        if (!contenders_run(tuner->contenders, tuner->runner, (Contender *const *)heat->pdata, heat->len,
                            (Turns){ fewest, more }, error))
            return false;
        const Contender *best = contenders_best(tuner->contenders, RATING_SERVES);
        EACH_POINTER (heat, Contender, contender)
            if (!is_promising(tuner, contender, best))
                g_ptr_array_remove(field, contender);
    }
    return true;
}

/* Starts with the seed that refuted the last point, goes round the others in growing steps, and stops at a failure. */
static bool confirm(Tuner *tuner, Contender *contender, GError **error)
{
    size_t wanted = tuner->study->tuning.fresh_seeds, start = tuner->hardest;
    while (contender->point.rating == RATING_SERVES) {
        size_t done = contender->point.fresh_count, next = (start + done) % wanted;
        Turns turns = { tuner->study->seed_count + next, MIN(MAX(done, 1), wanted - MAX(done, next)) };
        if (!contenders_run(tuner->contenders, tuner->runner, &contender, 1, turns, error))
            return false;
    }
    if (contender->point.rating == RATING_REFUTED) {
        tuner->hardest = contender->refuting_turn - tuner->study->seed_count;
        tuner->has_refuted = true;
    }
    return true;
}

/* The leader; but if leaders have been refuted and this may be the last chance of an answer, the safest point. */
static Contender *next_to_confirm(const Tuner *tuner, Contender *leader)
{
    if (!tuner->has_refuted || runs_left(tuner) >= 2 * tuner->study->tuning.fresh_seeds ||
        contenders_best(tuner->contenders, RATING_CONFIRMED))
        return leader;
    Contender *safest = leader;
    EACH_POINTER (tuner->contenders->run, Contender, contender)
        if (contender->point.rating == RATING_SERVES &&
            contender_worst_margin(contender) < contender_worst_margin(safest))
            safest = contender;
    return safest;
}

/* A study needs a run, and that of a point which was ruled out shows what fails. */
static bool run_an_example(Tuner *tuner, GError **error)
{
    const GPtrArray *all = tuner->contenders->all;
    for (guint i = all->len; i-- > 0;) {
        Contender *contender = all->pdata[i];
        contenders_load(tuner->contenders, contender);
        if (!contender->is_ruled_out || contender->why_ruled_out != SPARED_UNLOADABLE)
            return contenders_run(tuner->contenders, tuner->runner, &contender, 1, (Turns){ 0, 1 }, error);
    }
    return input_error(tuner->study->name, error, "%s", tuner->study->tuning.refusal);
}

bool tuner_run(Tuner *tuner, Runner *runner, GError **error)
{
    const Tuning *tuning = &tuner->study->tuning;
    Contenders *contenders = tuner->contenders;
    tuner->runner = runner;
    for (;;) {
        Contender *best = contenders_best(contenders, RATING_SERVES);
        size_t left = runs_left(tuner);
        bool may_confirm = best && best->point.rating == RATING_SERVES && left >= tuning->fresh_seeds;
        /* A leader is likely to be beaten early on. Later, the runs that are left must be enough to replace it. */
        bool is_late = left < tuning->most_runs / 2;
        size_t affordable = (left - MIN(left, tuning->fresh_seeds)) / tuner->study->seed_count;
        size_t picks = CLAMP(contenders->run->len / POINTS_PER_PICK, 1, MOST_PICKS);
        g_autoptr(GPtrArray) field = affordable == 0 || (may_confirm && is_late)
                                         ? g_ptr_array_new()
                                         : scout_choose(tuner->scout, best, MIN(picks, affordable));
        if (field->len == 0 && !may_confirm)
            break;
        if (!(field->len > 0 ? race(tuner, field, error) : confirm(tuner, next_to_confirm(tuner, best), error)))
            return false;
    }
    if (contenders->run_count == 0 && !run_an_example(tuner, error))
        return false;
    contenders_conclude(contenders);
    return true;
}
