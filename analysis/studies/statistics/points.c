#include "analysis/studies/statistics/points.h"

#include <gsl/gsl_sort_double.h>

#include "analysis/studies/statistics/rare_loss.h"
#include "analysis/studies/statistics/standing.h"
#include "analysis/studies/statistics/statistics.h"
#include "analysis/studies/statistics/trade_off.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

const char *const tail_names[TAILS] = { "p50", "p95", "p99", "max" };
static const double tail_shares[TAILS] = { 0.5, 0.95, 0.99, 1 };

const Trouble troubles[] = {
    { "lost", "lost data", offsetof(StudyPoint, lost) },
    { "stuck", "stuck", offsetof(StudyPoint, stuck) },
    { "cycling", "cycling", offsetof(StudyPoint, cycling) },
    { "moving", "still moving", offsetof(StudyPoint, moving) },
    { "unrecovered", "unrecovered", offsetof(StudyPoint, unrecovered) },
    { "skipped", "skipped an event", offsetof(StudyPoint, skipped) },
    { "failed", "could not start", offsetof(StudyPoint, failed) },
    { .key = NULL },
};

size_t trouble_count(const Trouble *trouble, const StudyPoint *point)
{
    return G_STRUCT_MEMBER(size_t, point, trouble->offset);
}

bool point_is_troubled(const StudyPoint *point)
{
    for (const Trouble *trouble = troubles; trouble->key; trouble++)
        if (trouble_count(trouble, point) > 0)
            return true;
    return false;
}

static Spread spread_of(const StudyMetric *metric, const double *figures, size_t count)
{
    Spread spread = statistics_spread(figures, count, metric->unit == UNIT_RATIO ? 1 : 0,
                                      metric->unit == UNIT_SHARE ? 1 : INFINITY);
    if (!metric->is_chance || count == 0)
        return spread;
    Estimate share = statistics_share((size_t)round(spread.mean * (double)count), count);
    return (Spread){ share.value, share.low, share.high, spread.min, spread.max, count };
}

static void measure_spreads(Study *study, StudyPoint *point)
{
    g_autofree double *figures = g_new(double, point->seed_count);
    point->spreads = arena_alloc(study->arena, study->metric_count, sizeof *point->spreads);
    point->counted = arena_alloc(study->arena, study->metric_count, sizeof *point->counted);
    for (size_t metric = 0; metric < study->metric_count; metric++) {
        size_t count = 0;
        for (size_t seed = 0; seed < point->seed_count; seed++) {
            figures[count] = standing_counted_figure(study, &point->runs[seed], metric);
            count += isnan(figures[count]) ? 0 : 1;
        }
        Spread counted = point->counted[metric] = spread_of(&study->metrics[metric], figures, count);
        point->spreads[metric] =
            count == point->seed_count ? counted : (Spread){ NAN, NAN, NAN, counted.min, NAN, count };
    }
}

static void measure_risks(const Study *study, StudyPoint *point)
{
    g_autofree double *times_s = g_new(double, point->seed_count);
    size_t started = 0;
    for (const StudyRun *run = point->runs; run < point->runs + point->seed_count; run++) {
        if (run->error)
            continue;
        times_s[started++] = run->standing.recovery_s;
        point->lost += run->standing.lost;
        point->unrecovered += run->standing.unrecovered;
        point->skipped += run->standing.skipped;
        point->stuck += run->standing.stuck;
        point->cycling += run->outcome == OUTCOME_CYCLING;
        point->moving += run->outcome == OUTCOME_MOVING;
    }
    point->failed = point->seed_count - started;
    point->loss_chance = statistics_share(point->lost, started);
    if (point->rare) {
        rare_loss_measure(point);
        rare_loss_judge(study, point);
    }
    gsl_sort(times_s, 1, started);
    for (Tail tail = 0; tail < TAILS; tail++)
        point->recovery_tail[tail] = statistics_quantile(times_s, started, tail_shares[tail]);
}

/* Whether the metric's mean is not the same at all the points that have one. */
static bool points_vary(const Study *study, size_t metric)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < study->point_count; i++) {
        low = fmin(low, study->points[i].spreads[metric].mean);
        high = fmax(high, study->points[i].spreads[metric].mean);
    }
    return low < high;
}

static size_t choose_skew(const Study *study)
{
    static const char *const skews[] = { "shard_skew", "disk_skew", "load_skew", "leader_skew" };
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++)
        for (size_t line = 0; line < study->requirement_count; line++)
            if (study->requirements[line].metric != STUDY_NONE &&
                g_str_equal(study->metrics[study->requirements[line].metric].figure, skews[i]) &&
                points_vary(study, study->requirements[line].metric))
                return study->requirements[line].metric;
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++)
        if (points_vary(study, study_find_metric(study, skews[i])))
            return study_find_metric(study, skews[i]);
    return study_find_metric(study, skews[0]);
}

/* A run that gave up early or lost its data moved few bytes, which is no merit. */
static bool may_compete(const Study *study, const StudyPoint *point)
{
    return !point_is_troubled(point) && !isnan(point->spreads[study->skew_metric].mean);
}

static bool dominates(const Study *study, const StudyPoint *one, const StudyPoint *other)
{
    double skew = one->spreads[study->skew_metric].mean - other->spreads[study->skew_metric].mean;
    double cost = one->spreads[study->cost_metric].mean - other->spreads[study->cost_metric].mean;
    return skew <= 0 && cost <= 0 && (skew < 0 || cost < 0) && may_compete(study, one);
}

void points_measure(Study *study)
{
    StudyPoint *end = study->points + study->point_count;
    for (StudyPoint *point = study->points; point < end; point++) {
        measure_spreads(study, point);
        measure_risks(study, point);
    }
    study->skew_metric = choose_skew(study);
    study->cost_metric = study_find_metric(study, "moved_bytes");
    for (StudyPoint *point = study->points; point < end; point++) {
        point->pareto = may_compete(study, point);
        for (const StudyPoint *rival = study->points; point->pareto && rival < end; rival++)
            point->pareto = !dominates(study, rival, point);
    }
}

static bool has_random_faults(const Study *study)
{
    size_t faults = study_find_metric(study, "faults");
    for (size_t i = 0; i < study->point_count; i++)
        if (study->points[i].counted[faults].max > 0)
            return true;
    return false;
}

static void add_once(GArray *metrics, size_t metric)
{
    EACH_ITEM (metrics, const size_t, listed)
        if (*listed == metric)
            return;
    g_array_append_val(metrics, metric);
}

GArray *points_headline_metrics(const Study *study)
{
    size_t time = trade_off_time_metric(study);
    const char *traded[] = { time == STUDY_NONE ? NULL : study->metrics[time].key,
                             time == STUDY_NONE ? NULL : "peak_slowdown" };
    const char *const figures[] = {
        "data_loss",
        traded[0],
        traded[1],
        "recovery_time",
        "moved_bytes",
        study->metrics[study->skew_metric].figure,
        "finish_time",
        "moves",
        "unserved_bytes",
        "unavailable_time",
        "write_blocked_time",
        "peak_disk",
    };
    GArray *headline = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        /* Random faults are no job that could be finished. */
        if (!figures[i] || (g_str_equal(figures[i], "finish_time") && has_random_faults(study)))
            continue;
        /* Several tiers each speak for themselves, since the worst of them would hide a change in the others. */
        guint before = headline->len;
        for (size_t metric = 0; study->tier_count > 1 && metric < study->metric_count; metric++)
            if (study->metrics[metric].tier && g_str_equal(study->metrics[metric].figure, figures[i]))
                g_array_append_val(headline, metric);
        if (headline->len == before)
            add_once(headline, study_find_metric(study, figures[i]));
    }
    for (size_t metric = 0; metric < study->metric_count; metric++)
        if (study->metrics[metric].is_own)
            add_once(headline, metric);
    return headline;
}

static size_t count_failed_lines(const Study *study, const StudyPoint *point)
{
    size_t count = point->failed > 0;
    for (size_t line = 0; line <= study->requirement_count; line++)
        count += point->held[line] < point->seed_count;
    for (size_t line = 0; line < study->risk_line_count; line++)
        count += point->risks[line].verdict != RISK_HOLDS;
    return count;
}

/* A point that would have beaten the answer comes first. Its distance from the answer then ranks it. */
static int compare_tuned(const void *left, const void *right, void *context)
{
    const Study *study = context;
    const StudyPoint *points[] = { *(const StudyPoint *const *)left, *(const StudyPoint *const *)right };
    double best = study->answer == STUDY_NONE ? NAN : study->points[study->answer].tuned->value;
    double ranks[2][3] = { { 0 } };
    for (size_t i = 0; i < 2; i++) {
        const TunedPoint *tuned = points[i]->tuned;
        bool serves = tuned->rating <= RATING_PARTIAL;
        double gap = isnan(best) ? (double)count_failed_lines(study, points[i]) : fabs(tuned->value - best);
        ranks[i][0] = (size_t)(points[i] - study->points) == study->answer ? 0
                      : serves                                             ? 1
                      : tuned->value < best                                ? 2
                                                                           : 3;
        ranks[i][1] = serves ? tuned->value : isnan(gap) ? INFINITY : gap;
        ranks[i][2] = (double)(points[i] - study->points);
    }
    size_t part = 0;
    while (part < 2 && ranks[0][part] == ranks[1][part])
        part++;
    return ORDER_OF(ranks[0][part], ranks[1][part]);
}

GPtrArray *points_in_order_shown(const Study *study)
{
    GPtrArray *points = g_ptr_array_new();
    for (size_t i = 0; i < study->point_count; i++)
        g_ptr_array_add(points, &study->points[i]);
    if (study->kind == STUDY_TUNE)
        g_ptr_array_sort_with_data(points, compare_tuned, (void *)study);
    return points;
}

const StudyPoint *points_nearest_miss(const Study *study)
{
    g_autoptr(GPtrArray) points = points_in_order_shown(study);
    EACH_POINTER (points, const StudyPoint, point)
        if ((point->tuned->rating == RATING_FAILS || point->tuned->rating == RATING_REFUTED) &&
            (study->answer == STUDY_NONE || point->tuned->value < study->points[study->answer].tuned->value))
            return point;
    return NULL;
}
