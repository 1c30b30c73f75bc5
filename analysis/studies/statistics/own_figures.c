#include "analysis/studies/statistics/own_figures.h"

#include <string.h>

#include "analysis/metrics/own_values.h"

const char *own_figures_keep(Arena *arena, const json_t *summary)
{
    g_autoptr(json_t) part = json_pack("{sO sO}", FIGURES_KEY, json_object_get(summary, FIGURES_KEY), FIGURE_UNITS_KEY,
                                       json_object_get(summary, FIGURE_UNITS_KEY));
    g_autofree char *text = part ? json_to_text(part, false) : NULL;
    return arena_text(arena, text);
}

static json_t *part_of(const StudyRun *run, const char *key)
{
    g_autoptr(json_t) kept = run->own_json ? json_loads(run->own_json, 0, NULL) : NULL;
    return json_incref(json_object_get(kept, key));
}

static MetricUnit unit_named(const char *name)
{
    MetricUnit unit = 0;
    while (unit < UNIT_NUMBER && g_strcmp0(unit_names[unit], name) != 0)
        unit++;
    return unit;
}

/* Where two plug-ins give one name different units, it is a plain number. */
static json_t *list_units(const Study *study)
{
    json_t *all = json_object();
    for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++) {
        g_autoptr(json_t) units = part_of(run, FIGURE_UNITS_KEY);
        EACH_MEMBER (units, name, unit) {
            const json_t *known = json_object_get(all, name);
            json_object_set(all, name, known && !json_equal(known, unit) ? json_null() : unit);
        }
    }
    return all;
}

void own_figures_add_metrics(Study *study)
{
    g_autoptr(json_t) units = list_units(study);
    size_t first = study->metric_count;
    if (json_object_size(units) == 0)
        return;
    StudyMetric *all = arena_alloc(study->arena, first + json_object_size(units), sizeof *all);
    study->metrics = memcpy(all, study->metrics, first * sizeof *all);
    EACH_MEMBER (units, name, unit)
        all[study->metric_count++] = (StudyMetric){ .key = arena_printf(study->arena, FIGURES_KEY ".%s", name),
                                                    .figure = arena_text(study->arena, name),
                                                    .unit = unit_named(json_string_value(unit)),
                                                    .is_own = true };
    for (StudyRun *run = study->runs; run < study->runs + study->run_count; run++) {
        g_autoptr(json_t) own = part_of(run, FIGURES_KEY);
        double *figures = arena_alloc(study->arena, study->metric_count, sizeof *figures);
        run->figures = memcpy(figures, run->figures, first * sizeof *figures);
        for (size_t i = first; i < study->metric_count; i++) {
            const json_t *figure = json_object_get(own, all[i].figure);
            figures[i] = json_is_number(figure) ? json_number_value(figure) : NAN;
        }
    }
}
