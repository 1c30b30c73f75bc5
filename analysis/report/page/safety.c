#include "analysis/report/page/safety.h"

#include "analysis/metrics/summary.h"
#include "analysis/report/page/page.h"
#include "analysis/studies/statistics/risks.h"
#include "analysis/studies/statistics/standing.h"

/* A change of leader explains a shorter outage. */
#define BRIEF_OUTAGE_S 60

const char safety_shown[] = "no data was lost, the cluster came to rest with every copy in place and no disk full, and "
                            "no expect line failed";

static const struct {
    const char *class, *sign, *name;
} looks[SAFETIES] = {
    { "safe", "✓", "Safe" },
    { "at-risk", "⚠", "At risk" },
    { "lost", "✗", "Data lost" },
};

typedef enum {
    HAZARD_LOSS,
    HAZARD_UNSTARTED,
    HAZARD_STUCK,
    HAZARD_MISSING,
    HAZARD_UNREADABLE,
    HAZARD_BLOCKED,
    HAZARD_FULL,
    HAZARD_UNSERVED,
    HAZARD_CYCLING,
    HAZARD_MOVING,
    HAZARD_OMISSION,
    HAZARDS
} Hazard;

static const char *const hazard_clauses[HAZARDS] = {
    [HAZARD_LOSS] = "data was lost",
    [HAZARD_UNSTARTED] = "the run could not start",
    [HAZARD_STUCK] = "the cluster got stuck",
    [HAZARD_MISSING] = "copies were still missing at the end",
    [HAZARD_UNREADABLE] = "data was unreadable for over a minute",
    [HAZARD_BLOCKED] = "writes were blocked",
    [HAZARD_FULL] = "a disk was too full at the end",
    [HAZARD_UNSERVED] = "some client load stayed unserved",
    [HAZARD_CYCLING] = "the same moves kept coming back",
    [HAZARD_MOVING] = "the run ended before the cluster came to rest",
    [HAZARD_OMISSION] = "an event never happened or was refused",
};

/* A run is either a summary or a row of a study. */
typedef struct {
    const json_t *summary;
    const Study *study;
    const StudyRun *row;
    RunStanding standing;
    bool is_cycling, is_moving;
} JudgedRun;

static double figure(const JudgedRun *run, const char *key)
{
    return run->row ? run->row->figures[study_find_metric(run->study, key)] : summary_figure(run->summary, key);
}

static void count_hazards(const JudgedRun *run, size_t counts[HAZARDS])
{
    if (!run->standing.started) {
        counts[HAZARD_UNSTARTED]++;
        return;
    }
    counts[HAZARD_LOSS] += run->standing.lost || figure(run, "lost_shards") > 0;
    counts[HAZARD_STUCK] += run->standing.stuck;
    counts[HAZARD_MISSING] += run->standing.unrecovered || figure(run, "unassigned_copies") > 0;
    /* A null there is a sum without end. */
    counts[HAZARD_UNREADABLE] += !(figure(run, "unavailable_time") <= BRIEF_OUTAGE_S);
    counts[HAZARD_BLOCKED] += !(figure(run, "write_blocked_time") <= 0);
    counts[HAZARD_UNSERVED] += isnan(figure(run, "unserved_bytes")) && !isnan(figure(run, "peak_nic"));
    counts[HAZARD_FULL] += figure(run, "full_disks") > 0;
    counts[HAZARD_CYCLING] += run->is_cycling;
    counts[HAZARD_MOVING] += run->is_moving;
    counts[HAZARD_OMISSION] += run->standing.skipped || figure(run, "refused") > 0;
}

Safety safety_doubt(Safety safety, GString *why, const char *clause)
{
    g_string_append_printf(why, "%s%s", why->len ? "; " : "", clause);
    return MAX(safety, SAFETY_AT_RISK);
}

static Safety tell_hazards(const size_t counts[HAZARDS], size_t runs, double lost_shards, GString *why)
{
    Safety safety = counts[HAZARD_LOSS] > 0 ? SAFETY_LOST : SAFETY_SAFE;
    g_autofree char *loss =
        lost_shards > 0 ? g_strdup_printf("%.0f %s lost", lost_shards, lost_shards == 1 ? "shard was" : "shards were")
                        : NULL;
    for (Hazard hazard = 0; hazard < HAZARDS; hazard++) {
        if (counts[hazard] == 0)
            continue;
        safety = safety_doubt(safety, why, hazard == HAZARD_LOSS && loss ? loss : hazard_clauses[hazard]);
        if (runs > 1)
            g_string_append_printf(why, " on %zu of %zu seeds", counts[hazard], runs);
    }
    return safety;
}

Safety safety_of_run(const json_t *summary, GString *why)
{
    const char *outcome = json_string_value(json_object_get(summary, "outcome"));
    JudgedRun run = { summary, .standing = standing_of(summary),
                      .is_cycling = g_strcmp0(outcome, outcome_names[OUTCOME_CYCLING]) == 0,
                      .is_moving = g_strcmp0(outcome, outcome_names[OUTCOME_MOVING]) == 0 };
    size_t counts[HAZARDS] = { 0 };
    count_hazards(&run, counts);
    double lost_shards =
        fmax(figure(&run, "lost_shards"), fmax(figure(&run, "shards_ever_lost"), figure(&run, "quorum_lost_shards")));
    return tell_hazards(counts, 1, lost_shards, why);
}

Safety safety_doubt_line(Safety safety, GString *why, const char *line)
{
    g_autofree char *clause = g_strdup_printf("the expect line %s failed", line);
    return safety_doubt(safety, why, clause);
}

static Safety doubt_first_failed_line(Safety safety, const Study *study, const StudyPoint *point, size_t runs,
                                      GString *why)
{
    for (size_t line = 0; line < study->requirement_count; line++) {
        size_t misses = 0;
        for (const StudyRun *row = point->runs; row < point->runs + runs; row++)
            misses += !row->error && row->failures[line];
        if (misses == 0)
            continue;
        safety = safety_doubt_line(safety, why, study->requirements[line].line);
        if (runs > 1)
            g_string_append_printf(why, " on %zu of %zu seeds", misses, runs);
        break;
    }
    return safety;
}

Safety safety_of_point(const Study *study, const StudyPoint *point, GString *why)
{
    size_t counts[HAZARDS] = { 0 }, runs = point->seed_count + (point->tuned ? point->tuned->fresh_count : 0);
    for (const StudyRun *row = point->runs; row < point->runs + runs; row++) {
        JudgedRun run = { NULL,
                          study,
                          row,
                          row->standing,
                          .is_cycling = row->outcome == OUTCOME_CYCLING,
                          .is_moving = row->outcome == OUTCOME_MOVING };
        count_hazards(&run, counts);
    }
    Safety safety = tell_hazards(counts, runs, 0, why);
    safety = doubt_first_failed_line(safety, study, point, runs, why);
    for (size_t line = 0; line < study->risk_line_count; line++) {
        RiskVerdict verdict = point->risks[line].verdict;
        g_autofree char *clause =
            g_strconcat(study->risk_lines[line].line, verdict == RISK_FAILS ? " fails" : " is unproved", NULL);
        if (verdict != RISK_HOLDS)
            safety = safety_doubt(safety, why, clause);
    }
    if (point->rare && safety != SAFETY_LOST && !risk_bounds_loss(study))
        safety = safety_doubt(safety, why,
                              point->rare->losses > 0 ? "forced runs lost data, and no expect line bounds that chance"
                                                      : "the chance of losing data could not be estimated");
    if (point->tuned && point->tuned->rating > RATING_SERVES && safety == SAFETY_SAFE)
        safety = safety_doubt(safety, why, "it was not shown to serve on every seed");
    return safety;
}

void safety_append_banner(GString *body, Safety safety, const char *text)
{
    g_autofree char *sentence = g_strconcat(text, ".", NULL);
    g_string_append_printf(body, "<section id=\"verdict\" class=\"%s\"><strong>%s %s</strong>\n", looks[safety].class,
                           looks[safety].sign, looks[safety].name);
    page_wrapping_element(body, "p", sentence);
    g_string_append(body, "</section>\n");
}

void safety_append_cell(GString *body, Safety safety)
{
    g_string_append_printf(body, "<td class=\"%s\">%s %s</td>", looks[safety].class, looks[safety].sign,
                           looks[safety].name);
}
