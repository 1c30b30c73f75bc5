/* Lines on shares and tails, and differences between paired shares. */
#include "analysis/studies/statistics/risks.h"

#include <criterion/criterion.h>

#include "analysis/studies/statistics/statistics.h"
#include "sim/kernel/random.h"

Test(risks, a_line_needs_the_seeds_that_bound_its_interval)
{
    static const struct {
        const char *line;
        size_t seeds;
    } cases[] = {
        { "loss_chance < 1%", 368 },       { "loss_chance > 50%", 6 },        { "recovery_tail.p50 < 1h", 6 },
        { "recovery_tail.p95 <= 1h", 72 }, { "recovery_tail.P99 < 1h", 368 }, { "recovery_tail.p95 > 1h", 2 }
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RiskLine line = { 0 };
        cr_assert(risk_line_parse(arena, cases[i].line, &line));
        cr_expect_eq(risk_seeds_needed(&line, 0), (double)cases[i].seeds, "%s", cases[i].line);
        cr_expect(risk_is_shown(&line, 0, cases[i].seeds) && !risk_is_shown(&line, 0, cases[i].seeds - 1));
    }
}

Test(risks, a_verdict_agrees_with_the_interval_that_is_shown)
{
    enum { RUNS = 100 };
    g_autoptr(Arena) arena = arena_new();
    RiskLine loss = { 0 }, tail = { 0 };
    cr_assert(risk_line_parse(arena, "loss_chance < 20%", &loss) &&
              risk_line_parse(arena, "recovery_tail.p50 < 10s", &tail));
    for (size_t bad = 0; bad <= RUNS; bad++) {
        StudyRun runs[RUNS];
        double times_s[RUNS];
        for (size_t i = 0; i < RUNS; i++) {
            times_s[i] = i + bad >= RUNS ? INFINITY : 1;
            runs[i].standing = (RunStanding){ .started = true, .lost = i + bad >= RUNS, .recovery_s = times_s[i] };
        }
        Estimate share = statistics_share(bad, RUNS), median = statistics_quantile(times_s, RUNS, 0.5);
        RiskFinding finding = risk_judge(&loss, runs, RUNS);
        cr_expect_eq(finding.verdict, share.high < 0.2 ? RISK_HOLDS : share.low > 0.2 ? RISK_FAILS : RISK_UNPROVED);
        cr_expect_eq(risk_judge(&tail, runs, RUNS).verdict,
                     median.high < 10   ? RISK_HOLDS
                     : median.low >= 10 ? RISK_FAILS
                                        : RISK_UNPROVED,
                     "%zu", bad);
        if (finding.verdict == RISK_UNPROVED && bad < 20)
            cr_expect(
                finding.seeds_needed > RUNS &&
                risk_is_shown(&loss, (size_t)round(finding.seeds_needed * share.value), (size_t)finding.seeds_needed));
    }
}

Test(risks, the_interval_of_paired_shares_covers_their_difference)
{
    enum { TRIALS = 2000, PAIRS = 30 };
    static const double chances[][2] = { { 0.02, 0 }, { 0.1, 0.05 }, { 0.5, 0.1 } };
    g_autoptr(Random) random = random_new(1, "pairs");
    for (size_t i = 0; i < G_N_ELEMENTS(chances); i++) {
        size_t covered = 0;
        for (size_t trial = 0; trial < TRIALS; trial++) {
            size_t first = 0, second = 0;
            for (size_t pair = 0; pair < PAIRS; pair++) {
                double draw = random_uniform(random);
                first += draw < chances[i][0];
                second += draw > 1 - chances[i][1];
            }
            Estimate gap = statistics_paired_shares(first, second, PAIRS);
            covered += gap.low <= chances[i][0] - chances[i][1] && chances[i][0] - chances[i][1] <= gap.high;
        }
        cr_expect_gt(covered, TRIALS * 93 / 100);
    }
}
