#include "analysis/studies/statistics/standing.h"

#include "analysis/metrics/metrics.h"

static bool is_above_zero(const json_t *summary, const char *key)
{
    return json_number_value(json_object_get(summary, key)) > 0;
}

RunStanding standing_of(const json_t *summary)
{
    const char *outcome = json_string_value(json_object_get(summary, "outcome"));
    if (!outcome)
        return (RunStanding){ 0 };
    RunStanding standing = { .started = true,
                             .lost = is_above_zero(summary, "data_loss"),
                             .stuck = g_str_equal(outcome, outcome_names[OUTCOME_STUCK]),
                             .unrecovered = json_is_null(json_object_get(summary, "recovery_time")),
                             .skipped = is_above_zero(summary, "skipped_events") };
    /* recovery_time leaves out a new data set's first copies, even those that never find a node. */
    standing.unrecovered |= standing.stuck && is_above_zero(summary, "unassigned_copies");
    standing.ended_in_a_fault =
        standing.unrecovered && is_above_zero(summary, "faults") && g_str_equal(outcome, outcome_names[OUTCOME_MOVING]);
    const json_t *time = json_object_get(summary, standing.ended_in_a_fault ? "longest_recovery" : "recovery_time");
    bool recovered = json_is_number(time) && !standing.lost && (!standing.unrecovered || standing.ended_in_a_fault);
    standing.recovery_s = recovered ? json_number_value(time) : INFINITY;
    return standing;
}

/* Why the run did not reach the goal; NULL if it did. */
static const char *shortfall(RunStanding standing, Goal goal)
{
    if (goal == GOAL_NONE)
        return NULL;
    if (standing.lost)
        return "lost data";
    if (standing.unrecovered && !standing.ended_in_a_fault)
        return "did not recover";
    if (goal == GOAL_REST && standing.stuck)
        return "is stuck";
    return goal == GOAL_REST && standing.skipped ? "skipped an event" : NULL;
}

/* Nearly every point has a seed that ends in a fault, so a mean takes such a run as far as it got. */
bool standing_is_cut_short(const json_t *summary, const char *key)
{
    EACH_ELEMENT (json_object_get(summary, "cut_short"), listed)
        if (g_strcmp0(json_string_value(listed), key) == 0)
            return !standing_of(summary).ended_in_a_fault;
    return false;
}

const char *standing_endless(const json_t *summary, const char *key)
{
    RunStanding standing = standing_of(summary);
    if (g_str_equal(key, "unavailable_time"))
        return standing.lost && standing.stuck ? "lost data" : NULL;
    if (g_str_equal(key, "write_blocked_time"))
        return standing.stuck && is_above_zero(summary, key) ? "is stuck" : NULL;
    const Metric *metric = metric_find(key);
    return metric ? shortfall(standing, metric->goal) : NULL;
}

bool standing_is_allowed_by(const json_t *summary, const Expectation *line)
{
    static const char *const damages[] = {
        "data_loss",      "lost_shards", "shards_ever_lost", "quorum_lost_shards", "unassigned_copies",
        "skipped_events", NULL
    };
    if (g_str_equal(line->key, "outcome"))
        return line->comparison == COMPARE_EQ && standing_of(summary).stuck;
    return g_strv_contains(damages, line->key) && is_above_zero(summary, line->key);
}

double standing_counted_figure(const Study *study, const StudyRun *run, size_t metric)
{
    return shortfall(run->standing, study->metrics[metric].goal) ? NAN : run->figures[metric];
}
