#include "analysis/metrics/risk_line.h"

#include "analysis/metrics/metric_value.h"

static const struct {
    const char *key;
    double quantile;
} subjects[] = {
    { LOSS_CHANCE_KEY, NAN },           { RECOVERY_TAIL_KEY ".p50", 0.5 }, { RECOVERY_TAIL_KEY ".p95", 0.95 },
    { RECOVERY_TAIL_KEY ".p99", 0.99 }, { RECOVERY_TAIL_KEY ".max", 1 },
};

/* Why no seeds could show the line, or NULL. */
static const char *flaw_of(const RiskLine *risk)
{
    bool is_loss = isnan(risk->quantile);
    if (risk->comparison == COMPARE_EQ || risk->comparison == COMPARE_NE || isnan(risk->bound))
        return is_loss ? "no number of seeds shows an exact chance; write a bound such as loss_chance < 1%, or "
                         "data_loss == 0 for no loss on the seeds that are run"
                       : "compare it with a time, by <, <=, >= or >";
    if (is_loss && !(risk->bound > 0 && risk->bound < 1))
        return "the bound must be above 0 and below 100%, as in loss_chance < 1%";
    return risk->quantile == 1 && risk->comparison > COMPARE_LE ? "give it an upper bound, by < or <=" : NULL;
}

bool risk_line_read(const Expectation *line, RiskLine *risk, GError **error)
{
    size_t subject = 0;
    while (subject < G_N_ELEMENTS(subjects) && g_ascii_strcasecmp(subjects[subject].key, line->key) != 0)
        subject++;
    if (subject == G_N_ELEMENTS(subjects))
        return source_location_fail(line->location, error,
                                    "expect: no figure \"%s\"; a study has " LOSS_CHANCE_KEY ", and " RECOVERY_TAIL_KEY
                                    ".p50, .p95, .p99 and .max",
                                    line->key);
    double quantile = subjects[subject].quantile;
    MetricValue bound = { 0 };
    g_autoptr(GError) cause = NULL;
    if (!metric_value_parse(isnan(quantile) ? UNIT_SHARE : UNIT_SECONDS, line->value, &bound, &cause))
        return source_location_fail(line->location, error, "expect %s: %s", line->key, cause->message);
    *risk = (RiskLine){ line->line, subjects[subject].key, line->comparison, bound.number, quantile };
    const char *flaw = flaw_of(risk);
    return !flaw || source_location_fail(line->location, error, "expect %s: %s", line->key, flaw);
}

bool risk_line_parse(Arena *arena, const char *text, RiskLine *risk)
{
    Expectation line = { 0 };
    return text && expectation_parse(arena, text, &line) && risk_line_read(&line, risk, NULL);
}

bool risk_lines_check_not_alone(const Scenario *scenario, const char *command, GError **error)
{
    return scenario->expectation_count > 0 || scenario->risk_line_count == 0 ||
           source_location_fail(scenario->risk_lines->location, error,
                                "%s judges each run alone, and every expect line is about many runs; add a line such "
                                "as data_loss == 0, or use sweep, plan or tune",
                                command);
}
