#include "analysis/advise/goal.h"

#include <string.h>

#include "analysis/studies/statistics/standing.h"
#include "models/cluster/advisor.h"

static const struct {
    unsigned symptoms;
    const char *const *figures;
} meanings[] = {
    { SYMPTOM_STUCK, (const char *const[]){ "unassigned_copies", "barred_copies", "skipped_events", "refused", NULL } },
    { SYMPTOM_SLOW,
      (const char *const[]){ "recovery_time", "settle_time", "finish_time", "end_time", "longest_recovery",
                             "last_recovery_time", "last_rebuild_time", "degraded_time", "unavailable_time",
                             "unserved_bytes", "bottleneck", "limits", "holds", "lost_shards", "data_loss",
                             "shards_ever_lost", "quorum_lost_shards", "first_loss_time", NULL } },
    { SYMPTOM_CHURN,
      (const char *const[]){ "moves", "moved_bytes", "wasted_moves", "rebuilds", "rebuilt_bytes", "cancelled_bytes",
                             "crossing_bytes", "traffic_cost", "leader_transfers", NULL } },
    { SYMPTOM_STRAIN, (const char *const[]){ "peak_disk_io", "peak_nic", "disk_busy_time", "nic_busy_time",
                                             "peak_slowdown", "slow_time", NULL } },
    { SYMPTOM_FULL | SYMPTOM_UNEVEN_DISKS,
      (const char *const[]){ "full_disks", "peak_disk", "disk_used", "watermarks", "write_blocked_time", NULL } },
    { SYMPTOM_UNEVEN_DISKS, (const char *const[]){ "disk_skew", NULL } },
    { SYMPTOM_UNEVEN_COPIES, (const char *const[]){ "shard_skew", "copies", NULL } },
    { SYMPTOM_UNEVEN_LEADERS, (const char *const[]){ "leader_skew", "leaders", NULL } },
    { SYMPTOM_UNEVEN_LOAD, (const char *const[]){ "load_skew", "read_rate", "write_rate", NULL } },
};

bool summary_has_outcome(const json_t *summary, Outcome outcome)
{
    return g_strcmp0(json_string_value(json_object_get(summary, "outcome")), outcome_names[outcome]) == 0;
}

static const json_t *failures_of(const json_t *summary)
{
    return json_object_get(summary, "expect_failures");
}

static unsigned symptoms_of(const char *figure)
{
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (g_strv_contains(meanings[i].figures, figure))
            return meanings[i].symptoms;
    return 0;
}

/* A line that wants a time to be longer asks for gentler copying. */
static unsigned line_symptoms(Aim aim, size_t line)
{
    unsigned symptoms = symptoms_of(expectations_line_subject(aim.lines, line).figure);
    Comparison comparison = aim.scenario->expectations[line].comparison;
    return symptoms == SYMPTOM_SLOW && (comparison == COMPARE_GT || comparison == COMPARE_GE) ? SYMPTOM_STRAIN
                                                                                              : symptoms;
}

unsigned aim_symptoms(Aim aim, const json_t *summary)
{
    unsigned symptoms = 0;
    EACH_ELEMENT (failures_of(summary), failure) {
        if (!json_is_string(failure))
            continue;
        if (failure_index < aim.scenario->expectation_count)
            symptoms |= line_symptoms(aim, failure_index);
        symptoms |= summary_has_outcome(summary, OUTCOME_STUCK)     ? SYMPTOM_STUCK
                    : summary_has_outcome(summary, OUTCOME_CYCLING) ? SYMPTOM_CHURN
                    : summary_has_outcome(summary, OUTCOME_MOVING)  ? SYMPTOM_SLOW
                                                                    : 0;
    }
    return symptoms;
}

void aim_list_nodes(Aim aim, const json_t *summary, GPtrArray *names)
{
    for (size_t line = 0; line < aim.scenario->expectation_count; line++) {
        const char *node = expectations_line_subject(aim.lines, line).node;
        if (node && json_is_string(json_array_get(failures_of(summary), line)))
            g_ptr_array_add(names, (char *)node);
    }
}

/* From 0 to 1. A moment that should never come is the nearer to that, the later it comes. */
static double distance(Aim aim, size_t line, const json_t *summary)
{
    LineSubject subject = expectations_line_subject(aim.lines, line);
    const char *key = aim.scenario->expectations[line].key;
    double got = summary_figure(summary, key), wanted = subject.wanted.number;
    if (isnan(got) || subject.wanted.word || standing_is_cut_short(summary, key))
        return 1;
    if (isnan(wanted))
        return 1 / (1 + log1p(got));
    double off = log1p(fabs(got - wanted) / (wanted != 0 ? fabs(wanted) : 1));
    return off / (1 + off);
}

double aim_gap(Aim aim, const json_t *summary)
{
    double gap = 0;
    EACH_ELEMENT (failures_of(summary), failure)
        if (json_is_string(failure))
            gap += 1 + (failure_index < aim.scenario->expectation_count ? distance(aim, failure_index, summary) : 1);
    return gap;
}

const char *remedy_harm(const json_t *summary, const json_t *before)
{
    static const struct {
        const char *key, *harm;
        bool only_at_rest; /* until then, the figure depends on the moment at which the run ends */
    } damages[] = {
        { "refused", "a request is refused", false },
        { "skipped_events", "a step never happens", false },
        { "shards_ever_lost", "data is lost", false },
        { "quorum_lost_shards", "a quorum is lost", false },
        { "unassigned_copies", "more copies have no place", true },
        { "full_disks", "more disks are too full", true },
    };
    if (!json_is_string(json_object_get(summary, "outcome")))
        return "the data do not fit";
    bool is_moving = summary_has_outcome(summary, OUTCOME_MOVING);
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++)
        if (summary_figure(summary, damages[i].key) > summary_figure(before, damages[i].key) &&
            !(is_moving && damages[i].only_at_rest))
            return damages[i].harm;
    if (summary_figure(before, "write_blocked_time") == 0 && summary_figure(summary, "write_blocked_time") != 0)
        return "writes are blocked";
    if (summary_has_outcome(summary, OUTCOME_CYCLING) && !summary_has_outcome(before, OUTCOME_CYCLING))
        return "the balancer never rests";
    if (summary_has_outcome(summary, OUTCOME_STUCK) && summary_has_outcome(before, OUTCOME_SETTLED))
        return "the cluster gets stuck";
    if (is_moving && !summary_has_outcome(before, OUTCOME_MOVING))
        return "the cluster is still moving when the run ends";
    return NULL;
}

bool remedy_starves_a_node(const json_t *summary, const json_t *before)
{
    /* A node with so few loses half by chance. */
    enum { LEAST_COPIES = 4 };
    EACH_ELEMENT (json_object_get(before, "nodes"), was)
        EACH_ELEMENT (summary_figure(was, "copies") >= LEAST_COPIES ? json_object_get(summary, "nodes") : NULL, node)
            if (2 * summary_figure(node, "copies") < summary_figure(was, "copies") &&
                json_equal(json_object_get(node, "name"), json_object_get(was, "name")))
                return true;
    return false;
}

void summary_list_failures(const json_t *summary, GPtrArray *texts)
{
    static const char lead[] = "expect failed: ";
    EACH_ELEMENT (failures_of(summary), failure) {
        const char *text = json_string_value(failure);
        if (text && strstr(text, lead))
            text = strstr(text, lead) + strlen(lead);
        if (text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
            g_ptr_array_add(texts, (char *)text);
    }
}
