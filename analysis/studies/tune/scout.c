#include "analysis/studies/tune/scout.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

#include "analysis/studies/assembly.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

enum {
    /* A grid is listed whole up to this size. Costs take a load each, so for them the size goes by the runs. */
    MOST_LISTED = 200000,
    LOADS_PER_RUN = 30,
    LEAST_LOADS = 2000,
    /* These bound the time of one round. */
    MOST_OBSERVED = 120,
    MOST_WEIGHED = 1000,
    MOST_IDLE_ROUNDS = 30,
};
/* The points of one round keep about this squared distance from each other. */
#define CROWDING 0.02

struct Scout {
    Contenders *contenders;
    const Study *study;
    bool is_listed;
    Random *random;
    Surrogate *of_figure, *of_margins[MARGINS];
    bool knows_figure, knows_margins[MARGINS];
    double lowest, spread; /* of the figures seen */
    bool floors_are_exact;
};

typedef struct {
    Contender *contender;
    double score;
    size_t order;
} Ranked;

Scout *scout_new(Contenders *contenders)
{
    const Study *study = contenders->study;
    size_t most = contenders->minimises_cost ? CLAMP(study->tuning.most_runs * LOADS_PER_RUN, LEAST_LOADS, MOST_LISTED)
                                             : MOST_LISTED;
    Scout *scout = g_new(Scout, 1);
    *scout = (Scout){ contenders, study, study->tuning.grid <= (double)most, random_new(study->first_seed, "tuning"),
                      .of_figure = surrogate_new(study) };
    for (size_t i = 0; i < MARGINS; i++)
        scout->of_margins[i] = surrogate_new(study);
    for (size_t place = 0; scout->is_listed && (double)place < study->tuning.grid; place++) {
        size_t indices[STUDY_MAX_KEYS] = { 0 };
        study_grid_indices(study, place, indices);
        contenders_at(contenders, indices);
    }
    return scout;
}

void scout_free(Scout *scout)
{
    random_free(scout->random);
    surrogate_free(scout->of_figure);
    for (size_t i = 0; i < MARGINS; i++)
        surrogate_free(scout->of_margins[i]);
    g_free(scout);
}

/* The highest score first. */
static int compare_ranked(const void *left, const void *right)
{
    const Ranked *one = left, *other = right;
    return one->score != other->score ? ORDER_OF(other->score, one->score) : ORDER_OF(one->order, other->order);
}

static GArray *ranking_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Ranked));
}

static void ranking_add(GArray *ranking, Contender *contender, double score)
{
    Ranked ranked = { contender, score, ranking->len };
    g_array_append_val(ranking, ranked);
}

/* Of too many, half are those nearest to `centre`, and half are drawn from the others. */
static void thin_out(Scout *scout, GArray *ranking, const Contender *centre, size_t most)
{
    if (ranking->len <= most)
        return;
    size_t near = centre ? most / 2 : 0;
    Ranked *items = (Ranked *)ranking->data;
    for (size_t i = 0; centre && i < ranking->len; i++)
        items[i].score = -site_distance(scout->study, &items[i].contender->site, &centre->site);
    if (centre)
        g_array_sort(ranking, compare_ranked);
    for (size_t i = near; i < most; i++) {
        Ranked *drawn = &items[i + random_below(scout->random, (uint32_t)(ranking->len - i))], kept = *drawn;
        *drawn = items[i];
        items[i] = kept;
    }
    g_array_set_size(ranking, (guint)most);
}

/* While nothing serves, the search centres on the nearest miss. */
static const Contender *centre_of(const Scout *scout, const Contender *best)
{
    const Contender *centre = best;
    EACH_POINTER (scout->contenders->run, const Contender, contender)
        if (!best && (!centre || contender_worst_margin(contender) < contender_worst_margin(centre)))
            centre = contender;
    return centre;
}

/* Steps of every size, in some of the keys. */
static size_t step_from(Scout *scout, const StudyKey *key, size_t index, double reach)
{
    double count = (double)key->value_count;
    if (random_uniform(scout->random) > 0.6)
        return index;
    if (key->unit == UNIT_WORD)
        return random_below(scout->random, (uint32_t)key->value_count);
    double step = round(gsl_ran_gaussian(scout->random, pow(count, reach) / 2));
    return (size_t)CLAMP((double)index + step, 0, count - 1);
}

static void name_more(Scout *scout, const Contender *centre, size_t count)
{
    const Study *study = scout->study;
    for (size_t i = 0; i < count; i++) {
        size_t indices[STUDY_MAX_KEYS] = { 0 };
        double reach = random_uniform(scout->random);
        for (size_t key = 0; key < study->key_count; key++)
            indices[key] = centre && i % 5 != 0
                               ? step_from(scout, &study->keys[key], centre->point.value_indices[key], reach)
                               : random_below(scout->random, (uint32_t)study->keys[key].value_count);
        contenders_at(scout->contenders, indices);
    }
}

/* On this scale, a few very bad points do not flatten the differences among the good ones. */
static double scaled(const Scout *scout, double figure)
{
    return log(fmax(figure - scout->lowest, 0) + scout->spread);
}

static void learn_scale(Scout *scout)
{
    g_autofree double *figures = g_new(double, scout->contenders->run->len + 1);
    size_t count = 0;
    scout->floors_are_exact = scout->contenders->minimises_cost;
    EACH_POINTER (scout->contenders->run, const Contender, contender) {
        if (!isnan(contender->point.value))
            figures[count++] = contender->point.value;
        if (contender->point.rating <= RATING_PARTIAL && contender->point.value != contender->floor)
            scout->floors_are_exact = false;
    }
    if (count == 0)
        return;
    gsl_sort(figures, 1, count);
    size_t middle = count / 2;
    while (middle + 1 < count && figures[middle] == figures[0])
        middle++;
    scout->lowest = figures[0];
    scout->spread = figures[middle] > figures[0] ? figures[middle] - figures[0] : 1;
}

/* `which` is a margin, or MARGINS for the figure. */
static bool learn_one(const Scout *scout, const GArray *seen, size_t which)
{
    Observation observations[MOST_OBSERVED];
    size_t count = 0;
    EACH_ITEM (seen, const Ranked, ranked) {
        const Contender *contender = ranked->contender;
        double value = which < MARGINS ? contender->margins[which] : contender->point.value;
        if (!isnan(value))
            observations[count++] = (Observation){ &contender->site, which < MARGINS ? value : scaled(scout, value) };
    }
    return surrogate_fit(which < MARGINS ? scout->of_margins[which] : scout->of_figure, observations, count);
}

static void learn(Scout *scout, const Contender *centre)
{
    g_autoptr(GArray) seen = ranking_new();
    EACH_POINTER (scout->contenders->run, Contender, contender)
        ranking_add(seen, contender, 0);
    thin_out(scout, seen, centre, MOST_OBSERVED);
    learn_scale(scout);
    scout->knows_figure = !scout->floors_are_exact && learn_one(scout, seen, MARGINS);
    for (size_t i = 0; i < MARGINS; i++)
        scout->knows_margins[i] = learn_one(scout, seen, i);
}

/* The logarithm of the normal distribution, which stays finite far into its tail. */
static double log_chance_below(double deviations)
{
    return gsl_sf_log_erfc(-CLAMP(deviations, -1e3, 10) / G_SQRT2) - G_LN2;
}

static double log_expected_gain(Guess guess, double to_beat)
{
    double lead = (to_beat - guess.mean) / guess.deviation;
    if (lead < -5)
        return log(guess.deviation) + log_chance_below(lead) - log(-lead);
    return log(guess.deviation * (lead * gsl_cdf_ugaussian_P(lead) + gsl_ran_ugaussian_pdf(lead)));
}

static double distance_from_runs(const Scout *scout, const Contender *contender)
{
    const GPtrArray *run = scout->contenders->run;
    double least = (double)scout->study->key_count;
    for (guint i = run->len - MIN(run->len, MOST_OBSERVED); i < run->len; i++)
        least = fmin(least, site_distance(scout->study, &contender->site, &((const Contender *)run->pdata[i])->site));
    return least;
}

static bool has_bearings(const Scout *scout, const Contender *best)
{
    bool knows_any = best && (scout->knows_figure || scout->floors_are_exact);
    for (size_t i = 0; i < MARGINS; i++)
        knows_any |= scout->knows_margins[i];
    return knows_any && scout->contenders->run->len > scout->study->key_count + 1;
}

/* A logarithm. The first run is of the cheapest point, which needs no other if it serves, or else of the middle. The
 * next few spread out. */
static double score_of(const Scout *scout, const Contender *contender, const Contender *best)
{
    if (scout->contenders->run->len == 0) {
        double off_centre = 0;
        for (size_t key = 0; key < scout->study->key_count; key++)
            off_centre += fabs(contender->site.place[key] - 0.5);
        return scout->contenders->minimises_cost ? -contender->floor : -off_centre;
    }
    if (!has_bearings(scout, best))
        return log(distance_from_runs(scout, contender) + 1e-12);
    double score = 0;
    for (size_t i = 0; i < MARGINS; i++) {
        Guess margin = scout->knows_margins[i] ? surrogate_guess(scout->of_margins[i], &contender->site) : (Guess){ 0 };
        score += scout->knows_margins[i] ? log_chance_below(-margin.mean / margin.deviation) : 0;
    }
    if (best && scout->floors_are_exact)
        return score + log(best->point.value - contender->floor);
    if (best && scout->knows_figure)
        return score +
               log_expected_gain(surrogate_guess(scout->of_figure, &contender->site), scaled(scout, best->point.value));
    return score;
}

static GArray *list_open(Scout *scout, const Contender *best)
{
    GArray *open = ranking_new();
    EACH_POINTER (scout->contenders->all, Contender, contender) {
        if (scout->contenders->minimises_cost)
            contenders_load(scout->contenders, contender);
        if (contender->point.seed_count < scout->study->seed_count &&
            contenders_may_beat(scout->contenders, contender, best))
            ranking_add(open, contender, 0);
    }
    return open;
}

static void take_highest(Scout *scout, GArray *open, const Contender *best, size_t count, GPtrArray *chosen)
{
    g_array_sort(open, compare_ranked);
    for (guint i = 0; i < open->len && chosen->len < count; i++) {
        Ranked *rest = &g_array_index(open, Ranked, i);
        Contender *contender = rest->contender;
        contenders_load(scout->contenders, contender);
        if (!contenders_may_beat(scout->contenders, contender, best))
            continue;
        g_ptr_array_add(chosen, contender);
        for (guint k = 1; k < open->len - i; k++)
            rest[k].score +=
                log1p(-0.9 * exp(-site_distance(scout->study, &contender->site, &rest[k].contender->site) / CROWDING));
        qsort(rest + 1, open->len - i - 1, sizeof *rest, compare_ranked);
    }
}

GPtrArray *scout_choose(Scout *scout, const Contender *best, size_t count)
{
    GPtrArray *chosen = g_ptr_array_new();
    if (best && best->point.value <= scout->contenders->least_figure)
        return chosen;
    const Contender *centre = centre_of(scout, best);
    learn(scout, centre);
    for (size_t round = 0; chosen->len == 0 && (scout->is_listed || round < MOST_IDLE_ROUNDS); round++) {
        if (!scout->is_listed)
            name_more(scout, centre, scout->contenders->minimises_cost ? LOADS_PER_RUN * count : MOST_WEIGHED / 2);
        g_autoptr(GArray) open = list_open(scout, best);
        if (open->len == 0 && scout->is_listed)
            break;
        if (centre || !scout->contenders->minimises_cost)
            thin_out(scout, open, centre, MOST_WEIGHED);
        EACH_ITEM (open, Ranked, ranked)
            ranked->score = score_of(scout, ranked->contender, best);
        take_highest(scout, open, best, count, chosen);
    }
    return chosen;
}
