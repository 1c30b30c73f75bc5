#include "analysis/studies/statistics/baseline.h"

#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/statistics/statistics.h"

static PairedDifference compare(const Study *study, const StudyPoint *point, size_t metric, double *gaps)
{
    const StudyPoint *baseline = &study->points[study->baseline];
    size_t pairs = 0, higher = 0, lower = 0;
    for (size_t seed = 0; seed < study->seed_count; seed++) {
        double gap = standing_counted_figure(study, &point->runs[seed], metric) -
                     standing_counted_figure(study, &baseline->runs[seed], metric);
        gaps[pairs] = gap;
        pairs += isnan(gap) ? 0 : 1;
        higher += gap > 0;
        lower += gap < 0;
    }
    if (study->metrics[metric].is_chance && pairs > 0)
        return (PairedDifference){ statistics_paired_shares(higher, lower, pairs), pairs };
    Spread spread = statistics_spread(gaps, pairs, -INFINITY, INFINITY);
    return (PairedDifference){ { spread.mean, spread.low, spread.high }, pairs };
}

void baseline_compare(Study *study)
{
    g_autofree double *gaps = g_new(double, study->seed_count);
    for (size_t i = 0; study->kind == STUDY_SWEEP && i < study->point_count; i++) {
        StudyPoint *point = &study->points[i];
        if (i == study->baseline)
            continue;
        point->differences = arena_alloc(study->arena, study->metric_count, sizeof *point->differences);
        for (size_t metric = 0; metric < study->metric_count; metric++)
            point->differences[metric] = compare(study, point, metric, gaps);
    }
}
