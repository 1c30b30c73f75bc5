#include "analysis/studies/assembly.h"

#include <string.h>

#include "analysis/studies/present/finding.h"
#include "analysis/studies/present/tuning_text.h"
#include "analysis/studies/statistics/baseline.h"
#include "analysis/studies/statistics/own_figures.h"
#include "analysis/studies/statistics/points.h"
#include "analysis/studies/statistics/risks.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/statistics/tiers.h"
#include "sim/util/source_location.h"

/* A plan goes on for this many values, to show the curve and whether more does worse. */
enum { POINTS_PAST_ANSWER = 2 };

static StudyMetric metric_of(const Metric *metric)
{
    return (StudyMetric){ .key = metric->key,
                          .figure = metric->key,
                          .unit = metric->is_chance ? UNIT_SHARE : metric->unit,
                          .goal = metric->goal,
                          .null_is_endless =
                              (metric->unit == UNIT_SECONDS || metric->unit == UNIT_BYTES) && !metric->null_is_never,
                          .is_chance = metric->is_chance };
}

Study *study_new(StudyKind kind)
{
    Study *study = g_new(Study, 1);
    *study = (Study){ .kind = kind, .answer = STUDY_NONE, .arena = arena_new() };
    size_t rows = 0;
    while (metrics[rows].key)
        rows++;
    study->metrics = arena_alloc(study->arena, rows, sizeof *study->metrics);
    for (const Metric *metric = metrics; metric->key; metric++)
        if (unit_symbol(metric->unit))
            study->metrics[study->metric_count++] = metric_of(metric);
    return study;
}

const char *study_label(Arena *arena, const Study *study, const size_t *value_indices)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t key = 0; key < study->key_count; key++)
        g_string_append_printf(label, "%s%s=%s", key ? ", " : "", study->keys[key].name,
                               study->keys[key].values[value_indices[key]].text);
    return arena_text(arena, label->str);
}

void study_grid_indices(const Study *study, size_t place, size_t *value_indices)
{
    for (size_t key = study->key_count; key-- > 0; place /= study->keys[key].value_count)
        value_indices[key] = place % study->keys[key].value_count;
}

double study_grid_size(const Study *study)
{
    double points = 1;
    for (size_t key = 0; key < study->key_count; key++)
        points *= (double)study->keys[key].value_count;
    return points;
}

static void make_room(Study *study, size_t point_count, size_t run_count)
{
    study->point_count = point_count;
    study->run_count = run_count;
    study->points = arena_alloc(study->arena, point_count, sizeof *study->points);
    study->runs = arena_alloc(study->arena, run_count, sizeof *study->runs);
}

static void lay_out_point(Study *study, size_t index, const size_t *value_indices, StudyRun *runs, size_t run_count)
{
    for (size_t seed = 0; seed < run_count; seed++)
        runs[seed] = (StudyRun){ .point = index, .seed = study->first_seed + seed };
    study->points[index] = (StudyPoint){
        .label = study_label(study->arena, study, value_indices),
        .value_indices = arena_copy(study->arena, value_indices, study->key_count, sizeof *value_indices),
        .runs = runs,
        .seed_count = MIN(run_count, study->seed_count),
        .held = arena_alloc(study->arena, study->requirement_count + 1, sizeof(size_t)),
        .risks = arena_alloc(study->arena, study->risk_line_count, sizeof(RiskFinding)),
    };
}

void study_lay_out_tuned(Study *study, const TunedPoint *points, size_t count)
{
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++)
        run_count += points[i].seed_count + points[i].fresh_count;
    make_room(study, count, run_count);
    TunedPoint *kept = arena_copy(study->arena, points, count, sizeof *points);
    for (size_t i = 0, first = 0; i < count; first += kept[i].seed_count + kept[i].fresh_count, i++) {
        lay_out_point(study, i, kept[i].value_indices, study->runs + first, kept[i].seed_count + kept[i].fresh_count);
        kept[i].value_indices = study->points[i].value_indices;
        study->points[i].tuned = &kept[i];
        if (kept[i].rating == RATING_CONFIRMED &&
            (study->answer == STUDY_NONE || kept[i].value < kept[study->answer].value))
            study->answer = i;
    }
}

bool study_lay_out(Study *study, GError **error)
{
    double points = study_grid_size(study), runs = points * (double)study->seed_count;
    if (points > STUDY_MAX_POINTS || runs > STUDY_MAX_RUNS) {
        g_set_error(error, INPUT_ERROR, 0, "%.0f points make %.0f runs; the limits are %d points and %d runs", points,
                    runs, STUDY_MAX_POINTS, STUDY_MAX_RUNS);
        return false;
    }
    make_room(study, (size_t)points, (size_t)runs);
    for (size_t i = 0; i < study->point_count; i++) {
        size_t value_indices[STUDY_MAX_KEYS] = { 0 };
        study_grid_indices(study, i, value_indices);
        lay_out_point(study, i, value_indices, study->runs + i * study->seed_count, study->seed_count);
    }
    return true;
}

static bool read_outcome(const json_t *summary, Outcome *outcome)
{
    const char *name = json_string_value(json_object_get(summary, "outcome"));
    for (*outcome = 0; outcome_names[*outcome]; ++*outcome)
        if (g_strcmp0(outcome_names[*outcome], name) == 0)
            return true;
    return false;
}

static void count_held(Study *study, size_t index)
{
    StudyPoint *point = &study->points[index];
    for (size_t seed = 0; seed < point->seed_count; seed++)
        if (!point->runs[point->seed_count - 1 - seed].json) /* the last is most likely still to come */
            return;
    point->serves = point->seed_count == study->seed_count;
    for (const StudyRun *run = point->runs; run < point->runs + point->seed_count; run++) {
        point->serves = point->serves && !run->error;
        for (size_t line = 0; line <= study->requirement_count; line++) {
            point->held[line] += !run->failures[line];
            point->serves = point->serves && !run->failures[line];
        }
    }
    for (size_t line = 0; line < study->risk_line_count; line++) {
        point->risks[line] = risk_judge(&study->risk_lines[line], point->runs, point->seed_count);
        point->serves = point->serves && point->risks[line].verdict == RISK_HOLDS;
    }
    if (study->kind == STUDY_PLAN && point->serves)
        study->answer = MIN(study->answer, index);
}

bool study_take_run(Study *study, size_t index, const char *json)
{
    if (index >= study->run_count || study->runs[index].json)
        return false;
    g_autoptr(json_t) summary = json_loads(json, 0, NULL);
    const json_t *failures = json_object_get(summary, "expect_failures"), *error = json_object_get(summary, "error");
    Outcome outcome = OUTCOME_STUCK;
    if (!json_is_array(failures) || json_array_size(failures) < study->requirement_count ||
        !(json_is_string(error) || read_outcome(summary, &outcome)))
        return false;

    StudyRun *run = &study->runs[index];
    run->json = arena_text(study->arena, json);
    run->error = arena_text(study->arena, json_string_value(error));
    run->outcome = outcome;
    run->standing = standing_of(summary);
    const json_t *tiers = json_object_get(summary, TIERS_KEY);
    g_autofree char *tiers_json = json_is_object(tiers) ? json_to_text(tiers, false) : NULL;
    run->tiers_json = arena_text(study->arena, tiers_json);
    run->own_json = own_figures_keep(study->arena, summary);
    run->figures = arena_alloc(study->arena, study->metric_count, sizeof *run->figures);
    for (size_t i = 0; i < study->metric_count; i++) {
        const json_t *figure = json_object_get(summary, study->metrics[i].key);
        run->figures[i] = json_is_number(figure) ? json_number_value(figure) : NAN;
    }
    run->failures = arena_alloc(study->arena, study->requirement_count + 1, sizeof *run->failures);
    for (size_t i = 0; i <= study->requirement_count; i++)
        run->failures[i] = arena_text(study->arena, json_string_value(json_array_get(failures, i)));
    const StudyPoint *point = &study->points[run->point];
    if (run < point->runs + point->seed_count)
        count_held(study, run->point);
    return true;
}

size_t study_runs_needed(const Study *study)
{
    if (study->kind != STUDY_PLAN || study->answer == STUDY_NONE)
        return study->run_count;
    return MIN(study->run_count, (study->answer + 1 + POINTS_PAST_ANSWER) * study->seed_count);
}

void study_conclude(Study *study)
{
    if (study->kind == STUDY_PLAN) {
        study->run_count = study_runs_needed(study);
        study->keys[0].value_count = study->point_count = study->run_count / study->seed_count;
    }
    tiers_add_metrics(study);
    own_figures_add_metrics(study);
    for (size_t i = 0; i < study->requirement_count; i++) {
        StudyRequirement *line = &study->requirements[i];
        line->metric = line->key ? study_find_metric(study, line->key) : STUDY_NONE;
    }
    points_measure(study);
    baseline_compare(study);
    g_autofree char *finding = study->kind == STUDY_TUNE ? tuning_finding_text(study) : finding_text(study);
    study->finding = arena_text(study->arena, finding);
}
