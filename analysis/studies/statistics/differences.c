#include "analysis/studies/statistics/differences.h"

#include "analysis/studies/statistics/points.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/statistics/statistics.h"

/* A metric is compared by its values, and a time also by how often it has no end. */
typedef enum { BY_VALUE, BY_ENDLESS, WAYS } Way;

/* A mean of the lucky runs would flatter, so only a point with a figure from every seed has a value. */
static bool takes_part(const Study *study, const StudyPoint *point, size_t metric, Way way)
{
    if (way == BY_VALUE)
        return point->spreads[metric].count == study->seed_count;
    return point->failed == 0 && study->metrics[metric].null_is_endless;
}

static bool is_lower(const StudyPoint *one, const StudyPoint *other, size_t metric)
{
    Spread mine = one->counted[metric], theirs = other->counted[metric];
    return mine.count == theirs.count ? mine.mean < theirs.mean : mine.count > theirs.count;
}

static bool find_ends(const Study *study, size_t metric, Way way, Difference *found)
{
    const StudyPoint *lowest = NULL, *highest = NULL;
    for (const StudyPoint *point = study->points; point < study->points + study->point_count; point++) {
        if (!takes_part(study, point, metric, way))
            continue;
        lowest = !lowest || is_lower(point, lowest, metric) ? point : lowest;
        highest = !highest || is_lower(highest, point, metric) ? point : highest;
    }
    *found = (Difference){ metric, lowest, highest, false };
    return lowest && lowest != highest &&
           (way == BY_VALUE || lowest->counted[metric].count != highest->counted[metric].count);
}

/* Seeds pair up, since one seed gives every point the same sizes and faults. */
static bool is_beyond_noise(const Study *study, size_t metric, Way way, size_t tests)
{
    g_autofree double *table = g_new(double, study->run_count);
    size_t cells = 0;
    for (const StudyRun *run = study->runs; run < study->runs + study->run_count; run++) {
        double figure = standing_counted_figure(study, run, metric);
        if (takes_part(study, &study->points[run->point], metric, way))
            table[cells++] = way == BY_VALUE ? figure : isnan(figure) != 0;
    }
    return statistics_rows_differ(table, cells / study->seed_count, study->seed_count, tests);
}

static void add_differences(GArray *differences, const Study *study, const GArray *metrics)
{
    Difference found = { 0 };
    size_t tests = 0;
    for (guint i = 0; i < metrics->len; i++)
        for (Way way = 0; way < WAYS; way++)
            tests += find_ends(study, g_array_index(metrics, size_t, i), way, &found);
    for (guint i = 0; i < metrics->len; i++) {
        Difference best = { 0 };
        for (Way way = 0; way < WAYS; way++) {
            if (!find_ends(study, g_array_index(metrics, size_t, i), way, &found))
                continue;
            found.is_beyond_noise = is_beyond_noise(study, found.metric, way, tests);
            best = found.is_beyond_noise || !best.is_beyond_noise ? found : best;
        }
        if (best.lowest)
            g_array_append_val(differences, best);
    }
}

GArray *differences_find(const Study *study)
{
    GArray *differences = g_array_new(FALSE, FALSE, sizeof(Difference));
    g_autoptr(GArray) headline = points_headline_metrics(study);
    add_differences(differences, study, headline);
    if (differences->len > 0)
        return differences;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t metric = 0; metric < study->metric_count; metric++)
        if (!study_metric_repeats(study, metric))
            g_array_append_val(all, metric);
    add_differences(differences, study, all);
    return differences;
}
