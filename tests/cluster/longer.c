/* A run that ends by itself stands for all the time after it: running on changes no figure that it gave a value, and
 * so turns no `expect` line that held into one that fails. Growth is left out, by making every write an update. */
#include <criterion/criterion.h>

#include "analysis/metrics/metrics.h"
#include "models/systems.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

enum { QUICK_SEEDS = 40 };

/* Whether nothing in the scenario makes data, load or the number of events grow with time. */
static bool is_steady(const char *yaml)
{
    static const char *const growing[] = { "trend:", "lifecycle:", "faults:", "duration:" };
    for (size_t i = 0; i < G_N_ELEMENTS(growing); i++)
        if (strstr(yaml, growing[i]))
            return false;
    return true;
}

static char *without_growth(const char *yaml)
{
    g_autoptr(GRegex) writes = g_regex_new("writes: [^,}]+", 0, 0, NULL);
    return g_regex_replace_literal(writes, yaml, -1, 0, "writes: 0", 0, NULL);
}

/* Returns whether the run ended by itself. */
static bool compare_with_longer(const char *system, uint64_t seed)
{
    g_autofree char *drawn = random_scenario(system, seed);
    if (!is_steady(drawn))
        return false;
    g_autofree char *yaml = without_growth(drawn);
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Record) brief = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
    cr_assert_not_null(brief);
    if (brief->totals.outcome != OUTCOME_SETTLED && brief->totals.outcome != OUTCOME_STUCK)
        return false;
    scenario->duration_ns = sim_after_seconds(2 * SIM_DAY, brief->totals.end_s);
    g_autoptr(Record) longer = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
    for (const Metric *metric = metrics; metric->key; metric++) {
        MetricValue one = metric_measure(metric, brief), other = metric_measure(metric, longer);
        bool agrees = one.word ? g_strcmp0(one.word, other.word) == 0
                               : fabs(one.number - other.number) <= 1e-6 * fabs(one.number);
        cr_expect(agrees || metric_value_is_null(one) || g_str_equal(metric->key, "end_time"),
                  "%s, seed %" G_GUINT64_FORMAT ": %s goes from %g to %g", system, seed, metric->key, one.number,
                  other.number);
    }
    return true;
}

Test(longer, a_run_that_goes_on_after_it_has_settled_keeps_its_figures, .timeout = 600)
{
    Seeds seeds = seeds_to_try(QUICK_SEEDS);
    uint64_t compared = 0;
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        for (const System *const *system = systems; *system; system++)
            compared += compare_with_longer((*system)->name, seed);
    cr_expect_geq(compared, (seeds.last - seeds.first) / 2);
}
