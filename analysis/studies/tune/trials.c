#include "analysis/studies/tune/trials.h"

#include <string.h>

#include "analysis/metrics/summary.h"
#include "analysis/studies/assembly.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/tune/forecast.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"

#define FLAG "--minimise"
enum { MOST_FIRST_LOADS = 200 };
/* A margin is the logarithm of a figure over its bound, up to this. A line without such a ratio has half of it. */
#define WIDEST_MARGIN 2.0

Trial *trials_at(Trials *trials, const size_t *value_indices)
{
    const Study *study = trials->study;
    g_autoptr(GBytes) key = g_bytes_new(value_indices, study->key_count * sizeof *value_indices);
    Trial *trial = g_hash_table_lookup(trials->by_indices, key);
    if (trial)
        return trial;
    trial = arena_alloc(trials->arena, 1, sizeof *trial);
    *trial = (Trial){ .point.value_indices = g_bytes_get_data(key, NULL),
                      .site = site_of(study, value_indices),
                      .floor = trials->least_figure };
    g_hash_table_insert(trials->by_indices, g_steal_pointer(&key), trial);
    g_ptr_array_add(trials->all, trial);
    return trial;
}

static StudyPoint point_of(const Trials *trials, const Trial *trial, Arena *arena)
{
    return (StudyPoint){ .label = study_label(arena, trials->study, trial->point.value_indices),
                         .value_indices = trial->point.value_indices };
}

static Scenario *load_scenario(const Trials *trials, const Trial *trial, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    StudyPoint point = point_of(trials, trial, scratch);
    VariantSpec spec = experiment_spec(trials->study, &point, scratch);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = original_load(trials->experiment->original, spec.overrides, spec.policy, &cause);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, &cause) : NULL;
    if (!expectations) {
        experiment_refuse(trials->study, cause, error);
        return NULL;
    }
    if (trials->first && scenario->expectation_count != trials->first->expectation_count) {
        input_error(scenario->name, error, "it has other expect lines than the first point");
        return NULL;
    }
    return g_steal_pointer(&scenario);
}

static void rule_out(Trial *trial, Sparing why)
{
    trial->is_ruled_out = true;
    trial->why_ruled_out = why;
}

void trials_load(Trials *trials, Trial *trial)
{
    if (trial->is_loaded)
        return;
    trial->is_loaded = true;
    Study *study = trials->study;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = load_scenario(trials, trial, &cause);
    if (cause) {
        rule_out(trial, SPARED_UNLOADABLE);
        if (!study->tuning.refusal) {
            study->tuning.refusal = arena_text(study->arena, cause->message);
            g_ptr_array_add(trials->experiment->notes,
                            arena_printf(study->arena, "points that cannot be loaded are left out, such as %s: %s",
                                         point_of(trials, trial, study->arena).label, cause->message));
        }
        return;
    }
    Forecast forecast = forecast_of(scenario);
    if (forecast.prospect != FORECAST_MAY_SERVE)
        rule_out(trial, forecast.prospect == FORECAST_TOO_SMALL ? SPARED_TOO_SMALL : SPARED_TOO_DEAR);
    if (trials->minimises_cost)
        trial->floor = forecast.least_cost;
}

/* A small grid's points in order. A large one's first and last, and then some at random. */
static Trial *first_try(Trials *trials, size_t turn, Random *random)
{
    const Study *study = trials->study;
    size_t indices[STUDY_MAX_KEYS] = { 0 };
    if (study->tuning.grid <= MOST_FIRST_LOADS)
        study_grid_indices(study, turn, indices);
    for (size_t key = 0; study->tuning.grid > MOST_FIRST_LOADS && turn > 0 && key < study->key_count; key++)
        indices[key] =
            turn == 1 ? study->keys[key].value_count - 1 : random_below(random, (uint32_t)study->keys[key].value_count);
    return trials_at(trials, indices);
}

/* If none loads, the mistake is hardly in the values, and the first error is the user's answer. */
static bool find_first(Trials *trials, GError **error)
{
    g_autoptr(Random) random = random_new(0, "first point");
    g_autoptr(GError) first_cause = NULL;
    for (size_t turn = 0; (double)turn < fmin(trials->study->tuning.grid, MOST_FIRST_LOADS); turn++) {
        Trial *trial = first_try(trials, turn, random);
        Scenario *scenario = load_scenario(trials, trial, first_cause ? NULL : &first_cause);
        if (!scenario)
            continue;
        trials->first = arena_own(trials->arena, scenario, (GDestroyNotify)scenario_free);
        experiment_describe(trials->experiment, scenario);
        StudyPoint point = point_of(trials, trial, trials->arena);
        experiment_collect_notes(trials->experiment, &point, scenario);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&first_cause));
    return false;
}

/* A varied key may bring a price that the first point lacks. */
static bool may_have_prices(const Trials *trials, bool of_traffic)
{
    const Study *study = trials->study;
    const Scenario *scenario = trials->first;
    bool has_price = of_traffic && scenario->traffic_price_count > 0;
    for (size_t i = 0; !of_traffic && i < scenario->node_count; i++)
        has_price |= node_spec_monthly_cost(&scenario->nodes[i]) > 0;
    for (const EventSpec *event = scenario->events; !of_traffic && event < scenario->events + scenario->event_count;
         event++)
        has_price |= event->kind == EVENT_ADD_NODES && node_spec_monthly_cost(&event->add_nodes) > 0;
    for (const StudyKey *key = study->keys; key < study->keys + study->key_count; key++)
        has_price |= strstr(key->name, "price") || strstr(key->values[key->value_count - 1].text, "price");
    return has_price;
}

static bool check_figure(Trials *trials, GError **error)
{
    Tuning *tuning = &trials->study->tuning;
    g_autoptr(Expectations) expectations = expectations_new(trials->first, NULL);
    if (!expectations_unit_of(expectations, FLAG, tuning->figure, &tuning->unit, error))
        return false;
    if (!unit_symbol(tuning->unit))
        return input_error(FLAG, error, "%s is no number; ask for it with an expect line", tuning->figure);
    if (tuning->unit == UNIT_MONEY && !may_have_prices(trials, !trials->minimises_cost))
        return input_error(FLAG, error, "%s is 0 without prices; give %s", tuning->figure,
                           trials->minimises_cost ? "the nodes a price or a disk.price"
                                                  : "the scenario traffic_prices, such as {zone: 0.02}");
    trials->least_figure = tuning->unit == UNIT_RATIO ? 1 : 0; /* the ratios are skews */
    EACH_POINTER (trials->all, Trial, trial)
        trial->floor = trials->least_figure;
    return true;
}

Trials *trials_new(Experiment *experiment, const char *figure, GError **error)
{
    Study *study = experiment->study;
    Arena *arena = arena_new();
    g_autoptr(Trials) trials = arena_alloc(arena, 1, sizeof *trials);
    g_autofree char *valid = g_utf8_make_valid(figure, -1);
    char *key = arena_trimmed(study->arena, valid, strlen(valid));
    for (char *letter = key; *letter && *letter != '.'; letter++) /* as in an expect line */
        *letter = g_ascii_tolower(*letter);
    study->tuning = (Tuning){ .figure = key, .grid = study_grid_size(study) };
    GHashTable *by_indices = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    *trials = (Trials){ experiment,
                        study,
                        .minimises_cost = g_str_equal(key, "monthly_cost"),
                        .all = arena_list(arena),
                        .run = arena_list(arena),
                        .by_indices = arena_own(arena, by_indices, (GDestroyNotify)g_hash_table_unref),
                        .arena = arena };
    return find_first(trials, error) && check_figure(trials, error) ? g_steal_pointer(&trials) : NULL;
}

void trials_free(Trials *trials)
{
    arena_free(trials->arena);
}

static double margin_of(const Trials *trials, size_t line, const json_t *summary, bool fails)
{
    const Expectation *expectation = &trials->first->expectations[line];
    double bound = trials->study->requirements[line].bound, figure = summary_figure(summary, expectation->key);
    bool is_ordered = expectation->comparison != COMPARE_EQ && expectation->comparison != COMPARE_NE;
    if (!is_ordered || !(bound > 0))
        return (fails ? WIDEST_MARGIN : -WIDEST_MARGIN) / 2;
    double margin = log(fmax(figure, G_MINDOUBLE) / bound) * (expectation->comparison < COMPARE_EQ ? 1 : -1);
    /* A line may fail for want of an end, whatever its figure. */
    if (isnan(figure) || (fails && margin < 0))
        return NAN;
    return CLAMP(margin, -WIDEST_MARGIN, WIDEST_MARGIN);
}

/* Returns whether the run started and its lines held. */
static bool note_margins(const Trials *trials, Trial *trial, const json_t *summary, bool has_figure)
{
    bool started = !json_object_get(summary, "error"), holds = started, is_explained = started && has_figure;
    const json_t *failures = json_object_get(summary, "expect_failures");
    for (size_t line = 0; started && line < json_array_size(failures); line++) {
        bool fails = json_is_string(json_array_get(failures, line));
        double margin = line < trials->study->requirement_count ? margin_of(trials, line, summary, fails) : NAN;
        double *worst = &trial->margins[MIN(line, MARGINS - 2)];
        *worst = fmax(*worst, margin);
        holds = holds && !fails;
        is_explained = is_explained && !(fails && isnan(margin));
    }
    trial->margins[MARGINS - 1] =
        fmax(trial->margins[MARGINS - 1], (is_explained ? -WIDEST_MARGIN : WIDEST_MARGIN) / 2);
    return holds;
}

/* Exact where all are the same, so that a cost equals its bound. */
static double mean_of(const double *figures, size_t count)
{
    double excess = 0;
    for (size_t i = 1; i < count; i++)
        excess += figures[i] - figures[0];
    return count > 0 ? figures[0] + excess / (double)count : NAN;
}

static void take_run(Trials *trials, Trial *trial, size_t turn, const json_t *summary)
{
    const Study *study = trials->study;
    TunedPoint *point = &trial->point;
    double figure =
        standing_endless(summary, study->tuning.figure) ? NAN : summary_figure(summary, study->tuning.figure);
    bool holds = note_margins(trials, trial, summary, !isnan(figure)),
         is_fresh = point->seed_count == study->seed_count;
    g_ptr_array_add(trial->summaries, arena_own(trials->arena, json_to_text(summary, false), g_free));
    g_array_append_val(trial->figures, figure);
    g_array_append_val(trial->turns, turn);
    trials->run_count++;
    ++*(is_fresh ? &point->fresh_count : &point->seed_count);
    const double *figures = (const double *)trial->figures->data;
    point->value = mean_of(figures, point->seed_count);
    point->fresh_value = mean_of(figures + point->seed_count, point->fresh_count);
    if (is_fresh && (!holds || isnan(figure)))
        trial->refuting_turn = turn;
    if (!holds || isnan(figure))
        point->rating = MAX(point->rating, is_fresh ? RATING_REFUTED : holds ? RATING_NO_FIGURE : RATING_FAILS);
    else if (point->rating <= RATING_PARTIAL && point->seed_count == study->seed_count)
        point->rating = point->fresh_count == study->tuning.fresh_seeds ? RATING_CONFIRMED : RATING_SERVES;
}

static bool prepare(Trials *trials, Trial *trial, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Scenario) scenario = NULL;
    StudyPoint point = point_of(trials, trial, scratch);
    VariantSpec spec = experiment_spec(trials->study, &point, scratch);
    trial->variant = variant_new(trials->experiment->original, &spec, &scenario, error);
    if (!trial->variant)
        return false;
    experiment_collect_notes(trials->experiment, &point, scenario);
    trial->summaries = arena_list(trials->arena);
    trial->figures = arena_array(trials->arena, sizeof(double));
    trial->turns = arena_array(trials->arena, sizeof(size_t));
    trial->point.rating = RATING_PARTIAL;
    for (size_t i = 0; i < MARGINS; i++)
        trial->margins[i] = NAN;
    g_ptr_array_add(trials->run, trial);
    return true;
}

bool trials_run(Trials *trials, Runner *runner, Trial *const *chosen, size_t count, Turns turns, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree const Variant **variants = g_new(const Variant *, count);
    for (size_t i = 0; i < count; i++) {
        if (!chosen[i]->variant && !prepare(trials, chosen[i], &cause))
            return experiment_refuse(trials->study, cause, error);
        variants[i] = chosen[i]->variant;
    }
    uint64_t first_seed = trials->study->first_seed + turns.first;
    g_autoptr(json_t) summaries = runner_collect(runner, variants, count, first_seed, turns.count, &cause);
    if (!summaries)
        return experiment_refuse(trials->study, cause, error);
    for (size_t run = 0; run < count * turns.count; run++)
        take_run(trials, chosen[run / turns.count], turns.first + run % turns.count, json_array_get(summaries, run));
    return true;
}

double trial_worst_margin(const Trial *trial)
{
    double worst = -INFINITY;
    for (size_t i = 0; i < MARGINS; i++)
        worst = fmax(worst, trial->margins[i]);
    return worst;
}

Trial *trials_best(const Trials *trials, Rating worst)
{
    Trial *best = NULL;
    EACH_POINTER (trials->run, Trial, trial)
        if (trial->point.rating <= worst &&
            (!best || trial->point.value < best->point.value ||
             (trial->point.value == best->point.value && trial->point.rating < best->point.rating)))
            best = trial;
    return best;
}

bool trials_may_beat(const Trials *trials, const Trial *trial, const Trial *best)
{
    if (trial->variant ? trial->point.rating > RATING_PARTIAL : trial->is_ruled_out)
        return false;
    /* The least mean that the seeds which are left could give. */
    double share_run = (double)trial->point.seed_count / (double)trials->study->seed_count;
    double least = share_run == 1  ? trial->point.value
                   : share_run > 0 ? trial->floor + (trial->point.value - trial->floor) * share_run
                                   : trial->floor;
    return !best || least < best->point.value;
}

static void count_points(const Trials *trials, Tuning *tuning)
{
    const Trial *best = trials_best(trials, RATING_CONFIRMED);
    double unnamed = tuning->grid - trials->all->len;
    *(best && best->point.value <= trials->least_figure ? &tuning->spared[SPARED_NO_BETTER] : &tuning->open) += unnamed;
    EACH_POINTER (trials->all, const Trial, trial) {
        if (trials_may_beat(trials, trial, best))
            tuning->open++;
        else if (!trial->variant)
            tuning->spared[trial->is_ruled_out ? trial->why_ruled_out : SPARED_NO_BETTER]++;
    }
}

void trials_conclude(Trials *trials)
{
    Study *study = trials->study;
    count_points(trials, &study->tuning);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(TunedPoint));
    EACH_POINTER (trials->run, const Trial, trial)
        g_array_append_val(points, trial->point);
    study_lay_out_tuned(study, (const TunedPoint *)points->data, points->len);
    size_t run = 0;
    EACH_POINTER (trials->run, const Trial, trial) {
        for (guint i = 0; i < trial->summaries->len; i++, run++) {
            study->runs[run].seed = study->first_seed + g_array_index(trial->turns, size_t, i);
            bool taken = study_take_run(study, run, trial->summaries->pdata[i]);
            g_assert(taken);
        }
    }
    study_conclude(study);
}
