#include "analysis/studies/points.h"

#include <gsl/gsl_sort_double.h>

#include "analysis/studies/statistics.h"

const char *const tail_names[TAILS] = { "p50", "p95", "p99", "max" };
static const double tail_shares[TAILS] = { 0.5, 0.95, 0.99, 1 };

const Trouble troubles[] = {
    { "stuck", "stuck", offsetof(StudyPoint, stuck) },
    { "cycling", "cycling", offsetof(StudyPoint, cycling) },
    { "moving", "still moving", offsetof(StudyPoint, moving) },
    { "unrecovered", "unrecovered", offsetof(StudyPoint, unrecovered) },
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

static void measure_spreads(Study *study, StudyPoint *point)
{
    g_autofree double *figures = g_new(double, study->seed_count);
    point->spreads = arena_alloc(study->arena, study->metric_count, sizeof *point->spreads);
    for (size_t metric = 0; metric < study->metric_count; metric++) {
        for (size_t seed = 0; seed < study->seed_count; seed++)
            figures[seed] = point->runs[seed].figures[metric];
        point->spreads[metric] = statistics_spread(figures, study->seed_count);
    }
}

static void measure_risks(const Study *study, StudyPoint *point)
{
    size_t recovery = study_find_metric(study, "recovery_time"), lost = study_find_metric(study, "data_loss");
    size_t longest = study_find_metric(study, "longest_recovery"), faults = study_find_metric(study, "faults");
    g_autofree double *times_s = g_new(double, study->seed_count);
    size_t started = 0, losses = 0;
    for (const StudyRun *run = point->runs; run < point->runs + study->seed_count; run++) {
        if (run->error)
            continue;
        bool unrecovered = isnan(run->figures[recovery]);
        /* Under random faults a run may just happen to end in the middle of one. */
        bool by_chance = unrecovered && run->figures[faults] > 0;
        times_s[started++] = by_chance ? run->figures[longest] : unrecovered ? INFINITY : run->figures[recovery];
        losses += run->figures[lost] > 0;
        point->unrecovered += unrecovered;
        point->stuck += run->outcome == OUTCOME_STUCK;
        point->cycling += run->outcome == OUTCOME_CYCLING;
        point->moving += run->outcome == OUTCOME_MOVING;
    }
    point->failed = study->seed_count - started;
    point->loss_chance = statistics_share(losses, started);
    gsl_sort(times_s, 1, started);
    for (Tail tail = 0; tail < TAILS; tail++)
        point->recovery_tail[tail] = statistics_quantile(times_s, started, tail_shares[tail]);
}

bool points_vary(const Study *study, size_t metric)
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
            if (study->requirements[line].metric == study_find_metric(study, skews[i]) &&
                points_vary(study, study->requirements[line].metric))
                return study->requirements[line].metric;
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++)
        if (points_vary(study, study_find_metric(study, skews[i])))
            return study_find_metric(study, skews[i]);
    return study_find_metric(study, skews[0]);
}

/* A run that gave up early moved few bytes, which is no merit. */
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

GArray *points_headline_metrics(const Study *study)
{
    const char *const keys[] = {
        "data_loss",   "recovery_time",  "moved_bytes",      study->metrics[study->skew_metric].key,
        "moves",       "unserved_bytes", "unavailable_time", "write_blocked_time",
        "settle_time", "peak_disk",
    };
    GArray *headline = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        size_t metric = study_find_metric(study, keys[i]);
        if (metric != STUDY_NONE)
            g_array_append_val(headline, metric);
    }
    return headline;
}
