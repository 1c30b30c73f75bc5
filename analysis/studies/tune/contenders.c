#include "analysis/studies/tune/contenders.h"

#include <string.h>

#include "analysis/metrics/summary.h"
#include "analysis/studies/assembly.h"
#include "analysis/studies/statistics/risks.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/tune/forecast.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"

#define FLAG "--minimise"
enum { MOST_FIRST_LOADS = 200, MOST_CHECKED_NUMBERS = 16 };
/* A margin is the logarithm of a figure over its bound, up to this. A line without such a ratio has half of it. */
#define WIDEST_MARGIN 2.0
#define LEAST_MARGIN 0.1

Contender *contenders_at(Contenders *contenders, const size_t *value_indices)
{
    const Study *study = contenders->study;
    g_autoptr(GBytes) key = g_bytes_new(value_indices, study->key_count * sizeof *value_indices);
    Contender *contender = g_hash_table_lookup(contenders->by_indices, key);
    if (contender)
        return contender;
    contender = arena_alloc(contenders->arena, 1, sizeof *contender);
    *contender = (Contender){ .point.value_indices = g_bytes_get_data(key, NULL),
                              .site = site_of(study, value_indices),
                              .floor = contenders->least_figure };
    g_hash_table_insert(contenders->by_indices, g_steal_pointer(&key), contender);
    g_ptr_array_add(contenders->all, contender);
    return contender;
}

static StudyPoint point_of(const Contenders *contenders, const size_t *value_indices, Arena *arena)
{
    return (StudyPoint){ .label = study_label(arena, contenders->study, value_indices),
                         .value_indices = value_indices };
}

static Scenario *load_scenario(const Contenders *contenders, const size_t *value_indices, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    StudyPoint point = point_of(contenders, value_indices, scratch);
    VariantSpec spec = experiment_spec(contenders->experiment, &point, scratch);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = original_load(contenders->experiment->original, spec.overrides, spec.policy, &cause);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, &cause) : NULL;
    if (!expectations) {
        experiment_refuse(contenders->study, cause, error);
        return NULL;
    }
    if (contenders->first && (scenario->expectation_count != contenders->first->expectation_count ||
                              scenario->risk_line_count != contenders->first->risk_line_count)) {
        input_error(scenario->name, error, "it has other expect lines than the first point");
        return NULL;
    }
    return g_steal_pointer(&scenario);
}

static void rule_out(Contender *contender, Sparing why)
{
    contender->is_ruled_out = true;
    contender->why_ruled_out = why;
}

void contenders_load(Contenders *contenders, Contender *contender)
{
    if (contender->is_loaded)
        return;
    contender->is_loaded = true;
    Study *study = contenders->study;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario = load_scenario(contenders, contender->point.value_indices, &cause);
    if (cause) {
        rule_out(contender, SPARED_UNLOADABLE);
        if (!study->tuning.refusal) {
            study->tuning.refusal = arena_text(study->arena, cause->message);
            g_ptr_array_add(contenders->experiment->notes,
                            arena_printf(study->arena, "points that cannot be loaded are left out, such as %s: %s",
                                         point_of(contenders, contender->point.value_indices, study->arena).label,
                                         cause->message));
        }
        return;
    }
    Forecast forecast = forecast_of(scenario);
    if (forecast.prospect != FORECAST_MAY_SERVE)
        rule_out(contender, forecast.prospect == FORECAST_TOO_SMALL ? SPARED_TOO_SMALL : SPARED_TOO_DEAR);
    if (contenders->minimises_cost)
        contender->floor = forecast.least_cost;
}

/* A small grid's points in order. A large one's first and last, and then some at random. */
static void choose_try(const Study *study, size_t turn, Random *random, size_t *indices)
{
    if (study->tuning.grid <= MOST_FIRST_LOADS)
        study_grid_indices(study, turn, indices);
    for (size_t key = 0; study->tuning.grid > MOST_FIRST_LOADS && turn > 0 && key < study->key_count; key++)
        indices[key] =
            turn == 1 ? study->keys[key].value_count - 1 : random_below(random, (uint32_t)study->keys[key].value_count);
}

static size_t try_count(const Study *study)
{
    return (size_t)fmin(study->tuning.grid, MOST_FIRST_LOADS);
}

/* If none loads, the mistake is hardly in the values, and the first error is the user's answer. */
static bool find_first(Contenders *contenders, GError **error)
{
    g_autoptr(Random) random = random_new(0, "first point");
    g_autoptr(GError) first_cause = NULL;
    for (size_t turn = 0; turn < try_count(contenders->study); turn++) {
        size_t indices[STUDY_MAX_KEYS] = { 0 };
        choose_try(contenders->study, turn, random, indices);
        Contender *contender = contenders_at(contenders, indices);
        Scenario *scenario = load_scenario(contenders, indices, first_cause ? NULL : &first_cause);
        if (!scenario)
            continue;
        contenders->first = arena_own(contenders->arena, scenario, (GDestroyNotify)scenario_free);
        experiment_describe(contenders->experiment, scenario);
        StudyPoint point = point_of(contenders, contender->point.value_indices, contenders->arena);
        experiment_collect_notes(contenders->experiment, &point, scenario);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&first_cause));
    return false;
}

/* A value that loads with no others is a mistake, and to leave it out would prove another answer than was asked for.
 * The exception is a number that only clashes with the rest of the scenario, such as too few nodes for an event. */
static bool check_value(const Contenders *contenders, size_t key, size_t value, GError **error)
{
    const Study *study = contenders->study;
    const StudyKey *varied = &study->keys[key];
    g_autofree char *own_place = g_strdup_printf("--vary %s=%s:", varied->name, varied->values[value].text);
    g_autoptr(Random) random = random_new(0, "first point");
    g_autoptr(GError) blame = NULL;
    const Contender *loadable = contenders->all->pdata[contenders->all->len - 1]; /* find_first stops at it */
    size_t indices[STUDY_MAX_KEYS] = { 0 };
    memcpy(indices, loadable->point.value_indices, study->key_count * sizeof *indices);
    for (size_t turn = 0; turn <= try_count(study); turn++) {
        if (turn > 0)
            choose_try(study, try_count(study) - turn, random, indices);
        indices[key] = value;
        g_autoptr(GError) cause = NULL;
        g_autoptr(Scenario) scenario = load_scenario(contenders, indices, &cause);
        if (scenario || (turn == 0 && varied->unit != UNIT_WORD && !g_str_has_prefix(cause->message, own_place)))
            return true;
        if (!blame)
            blame = g_steal_pointer(&cause);
    }
    g_propagate_error(error, g_steal_pointer(&blame));
    return false;
}

/* Of many numbers, the first few and the last stand for all. */
static bool check_values(const Contenders *contenders, GError **error)
{
    const Study *study = contenders->study;
    for (size_t key = 0; key < study->key_count; key++) {
        size_t count = study->keys[key].value_count;
        for (size_t value = 0; value < count; value++)
            if ((study->keys[key].unit == UNIT_WORD || value < MOST_CHECKED_NUMBERS || value == count - 1) &&
                !check_value(contenders, key, value, error))
                return false;
    }
    return true;
}

/* A varied key may bring a price that the first point lacks. */
static bool may_have_prices(const Contenders *contenders, bool of_traffic)
{
    const Study *study = contenders->study;
    const Scenario *scenario = contenders->first;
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

static bool check_figure(Contenders *contenders, GError **error)
{
    Tuning *tuning = &contenders->study->tuning;
    g_autoptr(Expectations) expectations = expectations_new(contenders->first, NULL);
    if (!expectations_unit_of(expectations, FLAG, tuning->figure, &tuning->unit, error))
        return false;
    if (!unit_symbol(tuning->unit))
        return input_error(FLAG, error, "%s is no number; ask for it with an expect line", tuning->figure);
    if (tuning->unit == UNIT_MONEY && !may_have_prices(contenders, !contenders->minimises_cost))
        return input_error(FLAG, error, "%s is 0 without prices; give %s", tuning->figure,
                           contenders->minimises_cost ? "the nodes a price or a disk.price"
                                                      : "the scenario traffic_prices, such as {zone: 0.02}");
    contenders->least_figure = tuning->unit == UNIT_RATIO ? 1 : 0; /* the ratios are skews */
    EACH_POINTER (contenders->all, Contender, contender)
        contender->floor = contenders->least_figure;
    return true;
}

/* The search steers by the figures of its lines, which it reads from the summaries. */
static bool reads_nodes(const Study *study)
{
    bool reads = g_str_has_prefix(study->tuning.figure, "nodes.");
    for (size_t line = 0; line < study->requirement_count; line++)
        reads |= g_str_has_prefix(study->requirements[line].key, "nodes.");
    return reads;
}

Contenders *contenders_new(Experiment *experiment, const char *figure, GError **error)
{
    Study *study = experiment->study;
    Arena *arena = arena_new();
    g_autoptr(Contenders) contenders = arena_alloc(arena, 1, sizeof *contenders);
    g_autofree char *valid = g_utf8_make_valid(figure, -1);
    char *key = arena_trimmed(study->arena, valid, strlen(valid));
    for (char *letter = key; *letter && *letter != '.'; letter++) /* as in an expect line */
        *letter = g_ascii_tolower(*letter);
    study->tuning = (Tuning){ .figure = key, .grid = study_grid_size(study) };
    GHashTable *by_indices = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    *contenders = (Contenders){ experiment,
                                study,
                                .minimises_cost = g_str_equal(key, "monthly_cost"),
                                .all = arena_list(arena),
                                .run = arena_list(arena),
                                .by_indices = arena_own(arena, by_indices, (GDestroyNotify)g_hash_table_unref),
                                .arena = arena };
    if (!find_first(contenders, error) || !check_figure(contenders, error) || !check_values(contenders, error) ||
        !experiment_check_seeds(study, error))
        return NULL;
    experiment->request.keeps_nodes |= reads_nodes(study);
    return g_steal_pointer(&contenders);
}

void contenders_free(Contenders *contenders)
{
    arena_free(contenders->arena);
}

static double margin_of(const Contenders *contenders, size_t line, const json_t *summary, bool fails)
{
    const Expectation *expectation = &contenders->first->expectations[line];
    double bound = contenders->study->requirements[line].bound, figure = summary_figure(summary, expectation->key);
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
static bool note_margins(const Contenders *contenders, Contender *contender, const json_t *summary, bool has_figure)
{
    bool started = !json_object_get(summary, "error"), holds = started, is_explained = started && has_figure;
    const json_t *failures = json_object_get(summary, "expect_failures");
    for (size_t line = 0; started && line < json_array_size(failures); line++) {
        bool fails = json_is_string(json_array_get(failures, line));
        double margin = line < contenders->study->requirement_count ? margin_of(contenders, line, summary, fails) : NAN;
        double *worst = &contender->margins[MIN(line, MARGINS - 2)];
        *worst = fmax(*worst, margin);
        holds = holds && !fails;
        is_explained = is_explained && !(fails && isnan(margin));
    }
    contender->margins[MARGINS - 1] =
        fmax(contender->margins[MARGINS - 1], (is_explained ? -WIDEST_MARGIN : WIDEST_MARGIN) / 2);
    return holds;
}

/* A point is given up only once it has more misses than all of the study's seeds could make up for. Fresh seeds refute
 * it if a larger share of them misses than the line allows. */
static bool note_risks(const Contenders *contenders, Contender *contender, const json_t *summary, bool is_fresh)
{
    const Study *study = contenders->study;
    bool may_hold = true;
    for (size_t i = 0; i < study->risk_line_count; i++) {
        const RiskLine *line = &study->risk_lines[i];
        size_t misses = contender->misses[2 * i + is_fresh] += risk_is_missed(line, standing_of(summary));
        double allowed = risk_allowed_share(line), runs = (double)contender->point.seed_count + 1;
        bool holds = is_fresh ? (double)misses <= allowed * (double)study->tuning.fresh_seeds
                              : risk_is_shown(line, misses, study->seed_count);
        may_hold = may_hold && holds;
        if (is_fresh || (holds && runs < (double)study->seed_count))
            continue;
        double ratio = log(((double)misses + 0.5) / (allowed * runs + 0.5));
        double *worst = &contender->margins[MIN(study->requirement_count + 1 + i, MARGINS - 2)];
        *worst = fmax(*worst, holds ? CLAMP(ratio, -WIDEST_MARGIN, 0) : CLAMP(ratio, LEAST_MARGIN, WIDEST_MARGIN));
    }
    return may_hold;
}

/* Exact where all are the same, so that a cost equals its bound. */
static double mean_of(const double *figures, size_t count)
{
    double excess = 0;
    for (size_t i = 1; i < count; i++)
        excess += figures[i] - figures[0];
    return count > 0 ? figures[0] + excess / (double)count : NAN;
}

static void take_run(Contenders *contenders, Contender *contender, size_t turn, const json_t *summary)
{
    const Study *study = contenders->study;
    TunedPoint *point = &contender->point;
    const char *key = study->tuning.figure;
    double figure =
        standing_endless(summary, key) || standing_is_cut_short(summary, key) ? NAN : summary_figure(summary, key);
    bool holds = note_margins(contenders, contender, summary, !isnan(figure)),
         is_fresh = point->seed_count == study->seed_count;
    holds &= note_risks(contenders, contender, summary, is_fresh);
    g_ptr_array_add(contender->summaries, arena_own(contenders->arena, json_to_text(summary, false), g_free));
    g_array_append_val(contender->figures, figure);
    g_array_append_val(contender->turns, turn);
    contenders->run_count++;
    ++*(is_fresh ? &point->fresh_count : &point->seed_count);
    const double *figures = (const double *)contender->figures->data;
    point->value = mean_of(figures, point->seed_count);
    point->fresh_value = mean_of(figures + point->seed_count, point->fresh_count);
    if (is_fresh && (!holds || isnan(figure)))
        contender->refuting_turn = turn;
    if (!holds || isnan(figure))
        point->rating = MAX(point->rating, is_fresh ? RATING_REFUTED : holds ? RATING_NO_FIGURE : RATING_FAILS);
    else if (point->rating <= RATING_PARTIAL && point->seed_count == study->seed_count)
        point->rating = point->fresh_count == study->tuning.fresh_seeds ? RATING_CONFIRMED : RATING_SERVES;
}

static bool prepare(Contenders *contenders, Contender *contender, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Scenario) scenario = NULL;
    StudyPoint point = point_of(contenders, contender->point.value_indices, scratch);
    VariantSpec spec = experiment_spec(contenders->experiment, &point, scratch);
    contender->variant = variant_new(contenders->experiment->original, &spec, &scenario, error);
    if (!contender->variant)
        return false;
    experiment_collect_notes(contenders->experiment, &point, scenario);
    contender->summaries = arena_list(contenders->arena);
    contender->figures = arena_array(contenders->arena, sizeof(double));
    contender->turns = arena_array(contenders->arena, sizeof(size_t));
    contender->misses = arena_alloc(contenders->arena, 2 * contenders->study->risk_line_count, sizeof(size_t));
    contender->point.rating = RATING_PARTIAL;
    for (size_t i = 0; i < MARGINS; i++)
        contender->margins[i] = NAN;
    g_ptr_array_add(contenders->run, contender);
    return true;
}

bool contenders_run(Contenders *contenders, Runner *runner, Contender *const *chosen, size_t count, Turns turns,
                    GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree const Variant **variants = g_new(const Variant *, count);
    for (size_t i = 0; i < count; i++) {
        if (!chosen[i]->variant && !prepare(contenders, chosen[i], &cause))
            return experiment_refuse(contenders->study, cause, error);
        variants[i] = chosen[i]->variant;
    }
    uint64_t first_seed = contenders->study->first_seed + turns.first;
    g_autoptr(json_t) summaries = runner_collect(runner, variants, count, first_seed, turns.count, &cause);
    if (!summaries)
        return experiment_refuse(contenders->study, cause, error);
    for (size_t run = 0; run < count * turns.count; run++)
        take_run(contenders, chosen[run / turns.count], turns.first + run % turns.count,
                 json_array_get(summaries, run));
    return true;
}

double contender_worst_margin(const Contender *contender)
{
    double worst = -INFINITY;
    for (size_t i = 0; i < MARGINS; i++)
        worst = fmax(worst, contender->margins[i]);
    return worst;
}

Contender *contenders_best(const Contenders *contenders, Rating worst)
{
    Contender *best = NULL;
    EACH_POINTER (contenders->run, Contender, contender)
        if (contender->point.rating <= worst &&
            (!best || contender->point.value < best->point.value ||
             (contender->point.value == best->point.value && contender->point.rating < best->point.rating)))
            best = contender;
    return best;
}

bool contenders_may_beat(const Contenders *contenders, const Contender *contender, const Contender *best)
{
    if (contender->variant ? contender->point.rating > RATING_PARTIAL : contender->is_ruled_out)
        return false;
    /* The least mean that the seeds which are left could give. */
    double share_run = (double)contender->point.seed_count / (double)contenders->study->seed_count;
    double least = share_run == 1  ? contender->point.value
                   : share_run > 0 ? contender->floor + (contender->point.value - contender->floor) * share_run
                                   : contender->floor;
    return !best || least < best->point.value;
}

static void count_points(const Contenders *contenders, Tuning *tuning)
{
    const Contender *best = contenders_best(contenders, RATING_CONFIRMED);
    double unnamed = tuning->grid - contenders->all->len;
    *(best && best->point.value <= contenders->least_figure ? &tuning->spared[SPARED_NO_BETTER] : &tuning->open) +=
        unnamed;
    EACH_POINTER (contenders->all, const Contender, contender) {
        if (contenders_may_beat(contenders, contender, best))
            tuning->open++;
        else if (!contender->variant)
            tuning->spared[contender->is_ruled_out ? contender->why_ruled_out : SPARED_NO_BETTER]++;
    }
}

void contenders_conclude(Contenders *contenders)
{
    Study *study = contenders->study;
    count_points(contenders, &study->tuning);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(TunedPoint));
    EACH_POINTER (contenders->run, const Contender, contender)
        g_array_append_val(points, contender->point);
    study_lay_out_tuned(study, (const TunedPoint *)points->data, points->len);
    size_t run = 0;
    EACH_POINTER (contenders->run, const Contender, contender) {
        for (guint i = 0; i < contender->summaries->len; i++, run++) {
            study->runs[run].seed = study->first_seed + g_array_index(contender->turns, size_t, i);
            bool taken = study_take_run(study, run, contender->summaries->pdata[i]);
            g_assert(taken);
        }
    }
    study_conclude(study);
}
