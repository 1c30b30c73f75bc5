#include "analysis/studies/statistics/risks.h"

#include <gsl/gsl_cdf.h>

#include "analysis/studies/statistics/statistics.h"

/* GSL's binomial distribution is exact to here, and the normal one is close enough from here on. */
#define MOST_EXACT_RUNS 1e6
#define NORMAL_QUANTILE 1.959964

const char *const risk_verdict_names[] = {
    [RISK_HOLDS] = "holds", [RISK_UNPROVED] = "unproved", [RISK_FAILS] = "fails"
};

static bool is_upper_bound(const RiskLine *line)
{
    return line->comparison <= COMPARE_LE;
}

/* The run ended during a recovery that could yet have passed the bound. */
static bool is_cut_short(const RiskLine *line, RunStanding standing)
{
    return !isnan(line->quantile) && standing.ended_in_a_fault && standing.recovery_s <= line->bound;
}

bool risk_is_missed(const RiskLine *line, RunStanding standing)
{
    if (!standing.started || is_cut_short(line, standing))
        return true;
    if (isnan(line->quantile))
        return standing.lost == is_upper_bound(line);
    if (standing.recovery_s == line->bound)
        return line->comparison == COMPARE_LT || line->comparison == COMPARE_GT;
    return (standing.recovery_s > line->bound) == is_upper_bound(line);
}

double risk_allowed_share(const RiskLine *line)
{
    double beyond = isnan(line->quantile) ? line->bound : 1 - line->quantile;
    return is_upper_bound(line) ? beyond : 1 - beyond;
}

bool risk_is_shown(const RiskLine *line, size_t misses, size_t runs)
{
    double allowed = risk_allowed_share(line);
    if (allowed == 0)
        return misses == 0;
    return (double)misses < allowed * (double)runs &&
           gsl_cdf_binomial_P((unsigned)misses, allowed, (unsigned)runs) <= STATISTICS_EACH_TAIL;
}

double risk_seeds_needed(const RiskLine *line, double missed_share)
{
    double allowed = risk_allowed_share(line);
    if (missed_share == 0)
        return allowed == 0 ? 1 : ceil(log(STATISTICS_EACH_TAIL) / log1p(-allowed));
    if (missed_share >= allowed)
        return INFINITY;
    double rough = ceil(pow(NORMAL_QUANTILE / (allowed - missed_share), 2) * allowed * (1 - allowed));
    /* Each number of misses is tried on the most runs of which it is that share. */
    for (size_t misses = 1; (double)misses / missed_share <= MOST_EXACT_RUNS; misses += 1 + misses / 50) {
        double runs = round((double)misses / missed_share);
        if (risk_is_shown(line, misses, (size_t)runs))
            return runs;
    }
    return fmax(rough, MOST_EXACT_RUNS);
}

RiskFinding risk_judge(const RiskLine *line, const StudyRun *runs, size_t count)
{
    RiskFinding finding = { RISK_HOLDS, .seeds_needed = NAN };
    for (size_t i = 0; i < count; i++) {
        finding.misses += risk_is_missed(line, runs[i].standing);
        finding.unstarted += !runs[i].standing.started;
        finding.cut_short += is_cut_short(line, runs[i].standing);
    }
    if (risk_is_shown(line, finding.misses, count))
        return finding;
    Estimate share = statistics_share(finding.misses - finding.cut_short, count);
    finding.verdict = share.low > risk_allowed_share(line) ? RISK_FAILS : RISK_UNPROVED;
    finding.seeds_needed = risk_seeds_needed(line, (double)finding.misses / (double)count);
    return finding;
}

static const char *words_of_a_miss(const RiskLine *line)
{
    if (isnan(line->quantile))
        return is_upper_bound(line) ? "lost data" : "lost no data";
    return is_upper_bound(line) ? "recovered too late or never" : "recovered too soon";
}

void risk_append_finding(GString *text, const RiskLine *line, const RiskFinding *finding, size_t runs)
{
    g_string_append_printf(text, "%s %s%s: %zu of %zu runs %s", line->line,
                           finding->verdict == RISK_UNPROVED ? "is " : "", risk_verdict_names[finding->verdict],
                           finding->misses - finding->unstarted - finding->cut_short, runs, words_of_a_miss(line));
    if (finding->unstarted > 0)
        g_string_append_printf(text, ", and %zu could not start", finding->unstarted);
    if (finding->verdict == RISK_UNPROVED && finding->cut_short > 0)
        g_string_append_printf(text, ", and %zu ended too soon to tell, so add `overtime: 30d` to the scenario",
                               finding->cut_short);
    else if (finding->verdict == RISK_UNPROVED && isfinite(finding->seeds_needed))
        g_string_append_printf(text, ", and at that rate it needs %.0f seeds", finding->seeds_needed);
    else if (finding->verdict == RISK_UNPROVED)
        g_string_append(text, ", which is not under what it allows, though that may be chance");
}

bool risk_leaves_point_open(const Study *study, const StudyPoint *point)
{
    bool is_open = !point->serves && point->failed == 0;
    for (size_t line = 0; line <= study->requirement_count; line++)
        is_open = is_open && point->held[line] == point->seed_count;
    for (size_t line = 0; line < study->risk_line_count; line++)
        is_open = is_open && point->risks[line].verdict != RISK_FAILS;
    return is_open;
}

bool risk_bounds_loss(const Study *study)
{
    for (size_t line = 0; line < study->risk_line_count; line++)
        if (isnan(study->risk_lines[line].quantile))
            return true;
    return false;
}
