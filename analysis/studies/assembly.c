#include "analysis/studies/assembly.h"

#include <string.h>

#include "analysis/studies/present/finding.h"
#include "analysis/studies/statistics/points.h"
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

static void lay_out_point(Study *study, size_t index)
{
    StudyPoint *point = &study->points[index];
    size_t *value_indices = arena_alloc(study->arena, study->key_count, sizeof *value_indices);
    for (size_t key = study->key_count, rest = index; key-- > 0; rest /= study->keys[key].value_count)
        value_indices[key] = rest % study->keys[key].value_count;
    point->value_indices = value_indices;

    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t key = 0; key < study->key_count; key++)
        g_string_append_printf(label, "%s%s=%s", key ? ", " : "", study->keys[key].name,
                               study_value(study, point, key)->text);
    point->label = arena_text(study->arena, label->str);
    point->held = arena_alloc(study->arena, study->requirement_count + 1, sizeof *point->held);

    StudyRun *runs = study->runs + index * study->seed_count;
    for (size_t seed = 0; seed < study->seed_count; seed++)
        runs[seed] = (StudyRun){ .point = index, .seed = study->first_seed + seed };
    point->runs = runs;
}

bool study_lay_out(Study *study, GError **error)
{
    double points = 1;
    for (size_t key = 0; key < study->key_count; key++)
        points *= (double)study->keys[key].value_count;
    double runs = points * (double)study->seed_count;
    if (points > STUDY_MAX_POINTS || runs > STUDY_MAX_RUNS) {
        g_set_error(error, INPUT_ERROR, 0, "%.0f points make %.0f runs; the limits are %d points and %d runs", points,
                    runs, STUDY_MAX_POINTS, STUDY_MAX_RUNS);
        return false;
    }
    study->point_count = (size_t)points;
    study->run_count = (size_t)runs;
    study->points = arena_alloc(study->arena, study->point_count, sizeof *study->points);
    study->runs = arena_alloc(study->arena, study->run_count, sizeof *study->runs);
    for (size_t i = 0; i < study->point_count; i++)
        lay_out_point(study, i);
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
    for (size_t seed = 0; seed < study->seed_count; seed++)
        if (!point->runs[study->seed_count - 1 - seed].json) /* the last is most likely still to come */
            return;
    point->serves = true;
    for (const StudyRun *run = point->runs; run < point->runs + study->seed_count; run++) {
        point->serves = point->serves && !run->error;
        for (size_t line = 0; line <= study->requirement_count; line++) {
            point->held[line] += !run->failures[line];
            point->serves = point->serves && !run->failures[line];
        }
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
    run->figures = arena_alloc(study->arena, study->metric_count, sizeof *run->figures);
    for (size_t i = 0; i < study->metric_count; i++) {
        const json_t *figure = json_object_get(summary, study->metrics[i].key);
        run->figures[i] = json_is_number(figure) ? json_number_value(figure) : NAN;
    }
    run->failures = arena_alloc(study->arena, study->requirement_count + 1, sizeof *run->failures);
    for (size_t i = 0; i <= study->requirement_count; i++)
        run->failures[i] = arena_text(study->arena, json_string_value(json_array_get(failures, i)));
    count_held(study, run->point);
    return true;
}

size_t study_runs_needed(const Study *study)
{
    if (study->answer == STUDY_NONE)
        return study->run_count;
    return MIN(study->run_count, (study->answer + 1 + POINTS_PAST_ANSWER) * study->seed_count);
}

void study_conclude(Study *study)
{
    study->run_count = study_runs_needed(study);
    study->point_count = study->run_count / study->seed_count;
    if (study->kind == STUDY_PLAN)
        study->keys[0].value_count = study->point_count;
    tiers_add_metrics(study);
    for (size_t i = 0; i < study->requirement_count; i++) {
        StudyRequirement *line = &study->requirements[i];
        line->metric = line->key ? study_find_metric(study, line->key) : STUDY_NONE;
    }
    points_measure(study);
    g_autofree char *finding = finding_text(study);
    study->finding = arena_text(study->arena, finding);
}
