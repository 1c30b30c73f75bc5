#include "analysis/studies/statistics/tiers.h"

#include <string.h>

#include "analysis/metrics/metrics.h"

static json_t *tiers_of(const StudyRun *run)
{
    return run->tiers_json ? json_loads(run->tiers_json, 0, NULL) : NULL;
}

static void add_tier(Study *study, GArray *list, const char *tier)
{
    for (const TierMetric *figure = tier_metrics; figure->key; figure++) {
        StudyMetric metric = { .key = arena_printf(study->arena, TIERS_KEY ".%s.%s", tier, figure->key),
                               .tier = arena_text(study->arena, tier),
                               .figure = figure->key,
                               .unit = figure->unit };
        g_array_append_val(list, metric);
    }
}

static void list_metrics(Study *study)
{
    g_autoptr(json_t) all = json_object();
    for (size_t i = 0; i < study->run_count; i++) {
        g_autoptr(json_t) tiers = tiers_of(&study->runs[i]);
        json_object_update_missing(all, tiers);
    }
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(StudyMetric));
    g_array_append_vals(list, study->metrics, (guint)study->metric_count);
    for (void *tier = json_object_iter(all); tier; tier = json_object_iter_next(all, tier))
        add_tier(study, list, json_object_iter_key(tier));
    study->tier_count = json_object_size(all);
    study->metric_count = list->len;
    study->metrics = arena_copy(study->arena, list->data, list->len, sizeof *study->metrics);
}

void tiers_add_metrics(Study *study)
{
    size_t first = study->metric_count;
    list_metrics(study);
    for (StudyRun *run = study->runs; run < study->runs + study->run_count; run++) {
        g_autoptr(json_t) tiers = tiers_of(run);
        double *figures = arena_alloc(study->arena, study->metric_count, sizeof *figures);
        run->figures = memcpy(figures, run->figures, first * sizeof *figures);
        for (size_t i = first; i < study->metric_count; i++) {
            const StudyMetric *metric = &study->metrics[i];
            const json_t *figure = json_object_get(json_object_get(tiers, metric->tier), metric->figure);
            figures[i] = json_is_number(figure) ? json_number_value(figure) : NAN;
        }
    }
}
