#include "analysis/audit/harm.h"

#include "analysis/metrics/summary.h"
#include "analysis/studies/statistics/standing.h"
#include "sim/util/ids.h"

static double figure(const json_t *summary, const char *key)
{
    double value = summary_figure(summary, key);
    return isnan(value) ? INFINITY : value;
}

void harm_note_earlier_losses(json_t *summary, EarlierLosses losses)
{
    if (losses.shards + losses.quorums > 0)
        json_object_set_new(summary, "lost_before",
                            json_pack("{sI sI sI}", "shards_ever_lost", (json_int_t)losses.shards, "quorum_lost_shards",
                                      (json_int_t)losses.quorums, "unassigned_copies", (json_int_t)losses.copies));
}

static double own_count(const json_t *summary, const char *key)
{
    return fmax(figure(summary, key) - json_number_value(json_object_get(json_object_get(summary, "lost_before"), key)),
                0);
}

Harm harm_of(const json_t *summary)
{
    Harm harm = { fmax(own_count(summary, "shards_ever_lost"), own_count(summary, "quorum_lost_shards")),
                  own_count(summary, "unassigned_copies"),
                  figure(summary, "barred_copies"),
                  figure(summary, "write_blocked_time"),
                  figure(summary, "last_recovery_time"),
                  figure(summary, "last_rebuild_time"),
                  figure(summary, "peak_disk"),
                  false };
    /* An earlier loss leaves copies missing for good, so this failure's recovery ends with its last rebuild. */
    if (isinf(harm.recovery_s) && harm.lost_shards == 0 && figure(summary, "repairable_copies") == 0)
        harm.recovery_s = harm.rebuild_s;
    harm.is_recovering = isinf(harm.recovery_s) && !standing_of(summary).stuck && harm.lost_shards == 0 &&
                         (harm.barred_copies == 0 || harm.barred_copies < harm.stranded_copies);
    return harm;
}

int harm_compare(const json_t *one, const json_t *other)
{
    Harm a = harm_of(one), b = harm_of(other);
    const double pairs[][2] = {
        { a.lost_shards, b.lost_shards },
        { a.stranded_copies, b.stranded_copies },
        { a.write_blocked_s, b.write_blocked_s },
        { a.recovery_s, b.recovery_s },
        { a.rebuild_s, b.rebuild_s },
        { a.peak_disk, b.peak_disk },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return ORDER_OF(pairs[i][1], pairs[i][0]);
    return 0;
}

/* Whether the line would hold if the barred copies were not wanted. */
static bool fails_for_barred_copies(const Expectation *line, Harm harm)
{
    const Metric *metric = metric_find(line->key);
    if (!metric || metric->goal == GOAL_NONE)
        return g_strv_contains((const char *[]){ "outcome", "unassigned_copies", "barred_copies", NULL }, line->key);
    MetricValue deadline = { 0 };
    return !metric_value_parse(UNIT_SECONDS, line->value, &deadline, NULL) || !(harm.rebuild_s > deadline.number);
}

AuditVerdict harm_verdict(const json_t *summary, const Audit *audit)
{
    const Scenario *scenario = audit->scenario;
    Harm harm = harm_of(summary);
    bool is_unavoidable = harm.lost_shards == 0 && harm.barred_copies > 0 && harm.barred_copies == harm.stranded_copies;
    const json_t *messages = json_object_get(summary, "expect_failures");
    AuditVerdict verdict = VERDICT_HOLDS;
    for (size_t line = 0; line < scenario->expectation_count; line++) {
        if (json_is_null(json_array_get(messages, line)))
            continue;
        if (!is_unavoidable || !fails_for_barred_copies(&scenario->expectations[line], harm))
            return VERDICT_FAILS;
        verdict = VERDICT_UNAVOIDABLE;
    }
    /* The audit's own lines do not ask for the scenario's events, and --follow may leave some no time. */
    bool is_omitted = json_array_size(messages) > scenario->expectation_count;
    bool may_omit = audit->default_lines || (audit->request.follow_ns != SIM_NEVER && figure(summary, "refused") == 0);
    return verdict == VERDICT_HOLDS && is_omitted && !may_omit ? VERDICT_FAILS : verdict;
}
