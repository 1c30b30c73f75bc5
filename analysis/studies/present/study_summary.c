#include "analysis/studies/present/study_summary.h"

#include <string.h>

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/own_values.h"
#include "analysis/studies/present/rare_text.h"
#include "analysis/studies/statistics/points.h"

/* A number in bytes or seconds, or else the text. */
static MetricValue key_value(const StudyKey *key, const StudyValue *value)
{
    if (key->unit == UNIT_WORD)
        return metric_value_of_word(value->text);
    return (MetricValue){ .unit = value->number == round(value->number) ? UNIT_COUNT : UNIT_RATIO,
                          .number = value->number };
}

const char *const study_kind_names[] = { [STUDY_SWEEP] = "sweep", [STUDY_PLAN] = "plan", [STUDY_TUNE] = "tune", NULL };

static json_t *number_json(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

void study_summary_put_values(json_t *object, const Study *study, const StudyPoint *point)
{
    json_t *values = json_object(), *typed = json_object();
    for (size_t i = 0; i < study->key_count; i++) {
        const StudyKey *key = &study->keys[i];
        json_object_set_new(values, key->name, metric_value_json(key_value(key, study_value(study, point, i))));
        json_object_set_new(typed, key->name, json_text(study_value(study, point, i)->text));
    }
    json_object_set_new(object, "values", values);
    json_object_set_new(object, "typed", typed);
}

static json_t *estimate_json(const char *centre, Estimate estimate)
{
    return json_pack("{so so so}", centre, number_json(estimate.value), "low", number_json(estimate.low), "high",
                     number_json(estimate.high));
}

static json_t *tail_json(Estimate time_s)
{
    json_t *object = estimate_json("value", time_s);
    json_object_set_new(object, "never", json_boolean(isinf(time_s.value)));
    return object;
}

static json_t *spread_json(Spread spread)
{
    json_t *object = estimate_json("mean", (Estimate){ spread.mean, spread.low, spread.high });
    json_object_update_new(object, json_pack("{so so so}", "min", number_json(spread.min), "max",
                                             number_json(spread.max), "count", json_integer((json_int_t)spread.count)));
    return object;
}

/* As with a mean, the pairs that are left do not stand for all. */
static json_t *difference_json(const Study *study, PairedDifference difference)
{
    bool is_whole = difference.pairs == study->seed_count;
    json_t *object = estimate_json("mean", is_whole ? difference.gap : (Estimate){ NAN, NAN, NAN });
    json_object_set_new(object, "count", json_integer((json_int_t)difference.pairs));
    if (!is_whole && difference.pairs > 0)
        json_object_set_new(object, "counted", estimate_json("mean", difference.gap));
    return object;
}

static void put_tuned(json_t *object, const TunedPoint *tuned)
{
    json_object_update_new(object,
                           json_pack("{so so ss sI sI}", "value", number_json(tuned->value), "fresh_value",
                                     number_json(tuned->fresh_value), "rating", rating_names[tuned->rating], "seeds",
                                     (json_int_t)tuned->seed_count, "fresh_seeds", (json_int_t)tuned->fresh_count));
}

static json_t *count_json(double count)
{
    return metric_value_json(metric_value_of(UNIT_COUNT, count));
}

static void put_tuning(json_t *head, const Study *study)
{
    const Tuning *tuning = &study->tuning;
    json_t *best = study->answer == STUDY_NONE ? json_null() : json_object(), *spared = json_object();
    if (study->answer != STUDY_NONE) {
        study_summary_put_values(best, study, &study->points[study->answer]);
        put_tuned(best, study->points[study->answer].tuned);
    }
    for (Sparing why = 0; why < SPARINGS; why++)
        json_object_set_new(spared, sparing_names[why], count_json(tuning->spared[why]));
    json_t *search = json_pack("{ss sI sI so so so so}", "unit", unit_names[tuning->unit], "most_runs",
                               (json_int_t)tuning->most_runs, "fresh_seeds", (json_int_t)tuning->fresh_seeds, "grid",
                               count_json(tuning->grid), "open", count_json(tuning->open), "spared", spared, "refusal",
                               json_text(tuning->refusal));
    json_object_update_new(head, json_pack("{so so sb so}", "minimise", json_text(tuning->figure), "best", best,
                                           "proved", tuning->open == 0, "search", search));
}

static json_t *risks_json(const Study *study, const StudyPoint *point)
{
    json_t *risks = json_array();
    for (const RiskFinding *risk = point->risks; risk < point->risks + study->risk_line_count; risk++)
        json_array_append_new(risks, json_pack("{ss sI so}", "verdict", risk_verdict_names[risk->verdict], "misses",
                                               (json_int_t)risk->misses, "seeds_needed",
                                               count_json(isfinite(risk->seeds_needed) ? risk->seeds_needed : NAN)));
    return risks;
}

static json_t *point_json(const Study *study, const StudyPoint *point)
{
    json_t *object = json_object(), *held = json_array(), *tail = json_object();
    study_summary_put_values(object, study, point);
    if (point->tuned)
        put_tuned(object, point->tuned);
    for (const Trouble *trouble = troubles; trouble->key; trouble++)
        json_object_set_new(object, trouble->key, json_integer((json_int_t)trouble_count(trouble, point)));
    for (size_t line = 0; line < study->requirement_count; line++)
        json_array_append_new(held, json_integer((json_int_t)point->held[line]));
    for (Tail i = 0; i < TAILS; i++)
        json_object_set_new(tail, tail_names[i], tail_json(point->recovery_tail[i]));
    json_object_update_new(object,
                           json_pack("{sb sb so so so}", "pareto", point->pareto, "serves", point->serves, "held", held,
                                     "loss_chance", estimate_json("value", point->loss_chance), "recovery_tail", tail));
    if (point->rare)
        json_object_update_new(
            object, json_pack("{so so}", "mttdl", estimate_json("value", point->mttdl), "rare", rare_json(point)));
    json_object_set_new(object, "risks", risks_json(study, point));
    for (size_t i = 0; i < study->metric_count; i++) {
        const StudyMetric *metric = &study->metrics[i];
        json_t *figures = spread_json(point->spreads[i]);
        if (point->counted[i].count > 0 && point->counted[i].count < point->seed_count)
            json_object_set_new(figures, "counted", spread_json(point->counted[i]));
        if (point->differences)
            json_object_set_new(figures, "difference", difference_json(study, point->differences[i]));
        json_t *owner =
            metric->tier ? json_member(json_member(object, TIERS_KEY, json_object), metric->tier, json_object) : object;
        if (metric->is_own)
            owner = json_member(object, FIGURES_KEY, json_object);
        json_object_set_new(owner, metric->figure, figures);
    }
    return object;
}

static json_t *keys_json(const Study *study)
{
    json_t *keys = json_array();
    for (size_t index = 0; index < study->key_count; index++) {
        const StudyKey *key = &study->keys[index];
        json_t *typed = json_array();
        for (size_t i = 0; i < key->value_count; i++)
            json_array_append_new(typed, json_text(key->values[i].text));
        json_array_append_new(keys, json_pack("{so so}", "key", json_text(key->name), "typed", typed));
    }
    return keys;
}

static json_t *requirements_json(const Study *study)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < study->requirement_count; i++) {
        const StudyRequirement *line = &study->requirements[i];
        const char *metric = line->metric == STUDY_NONE ? NULL : study->metrics[line->metric].key;
        json_array_append_new(lines, json_pack("{so so so}", "line", json_text(line->line), "metric", json_text(metric),
                                               "bound", number_json(line->bound)));
    }
    return lines;
}

static json_t *head_json(const Study *study)
{
    json_t *head = json_pack("{ss so so so}", "kind", study_kind_names[study->kind], "name", json_text(study->name),
                             "description", json_text(study->description), "finding", json_text(study->finding));
    if (study->rare_budget > 0)
        json_object_set_new(head, "rare_budget", json_integer((json_int_t)study->rare_budget));
    if (study->kind == STUDY_TUNE)
        put_tuning(head, study);
    if (study->kind == STUDY_PLAN) {
        bool found = study->answer != STUDY_NONE;
        const StudyKey *key = &study->keys[0];
        json_object_set_new(head, "least",
                            found ? metric_value_json(key_value(key, &key->values[study->answer])) : json_null());
        json_object_set_new(head, "least_typed", json_text(found ? key->values[study->answer].text : NULL));
    }
    json_object_update_new(head,
                           json_pack("{so so so s[ss]}", "seeds", json_integer((json_int_t)study->seed_count), "keys",
                                     keys_json(study), "expect", requirements_json(study), "pareto_of",
                                     study->metrics[study->skew_metric].key, study->metrics[study->cost_metric].key));
    json_t *risk_lines = json_member(head, "risk_lines", json_array);
    for (size_t i = 0; i < study->risk_line_count; i++)
        json_array_append_new(risk_lines, json_text(study->risk_lines[i].line));
    if (study->kind == STUDY_SWEEP)
        json_object_set_new(head, "baseline", json_integer((json_int_t)study->baseline));
    return head;
}

/* The object is left open. Points and runs are added as lines, so that no tree of them all is built. */
static GString *start_with_points(const Study *study)
{
    g_autoptr(json_t) head = head_json(study);
    g_autofree char *head_text = json_to_text(head, true);
    GString *text = g_string_new_len(head_text, (gssize)(strlen(head_text) - strlen("\n}\n")));
    g_string_append(text, ",\n  \"points\": [");
    for (size_t i = 0; i < study->point_count; i++) {
        g_autoptr(json_t) point = point_json(study, &study->points[i]);
        g_autofree char *line = json_to_text(point, false);
        g_string_append_printf(text, "%s\n    %s", i ? "," : "", line);
    }
    return g_string_append(text, "\n  ]");
}

char *study_summary_head(const Study *study)
{
    return g_string_free(g_string_append(start_with_points(study), "\n}\n"), FALSE);
}

char *study_summary_text(const Study *study)
{
    GString *text = g_string_append(start_with_points(study), ",\n  \"runs\": [");
    for (size_t i = 0; i < study->run_count; i++)
        g_string_append(g_string_append(text, i ? ",\n    " : "\n    "), study->runs[i].json);
    return g_string_free(g_string_append(text, "\n  ]\n}\n"), FALSE);
}
