/* The native model against the real classes, on random scenarios. */
#include <inttypes.h>
#include <stdio.h>

#include "models/systems.h"
#include "models/upstream/upstream.h"
#include "tests/support/random_scenario.h"
#include "tests/upstream/homes.h"

static uint64_t number_from(const char *variable, uint64_t fallback)
{
    const char *typed = g_getenv(variable);
    guint64 number = fallback;
    cr_assert(!typed || g_ascii_string_to_unsigned(typed, 10, 1, G_MAXUINT32, &number, NULL),
              "%s is \"%s\", not a whole number above 0", variable, typed);
    return number;
}

/* OpenSearch's own fault, when a copy is on a node that lacks an awareness attribute. It ends the run. */
static bool is_known_exception(const GError *error)
{
    return g_pattern_match_simple(
        "*threw*NullPointerException*AwarenessAllocationDecider.getCurrentNodeCountForAttribute*", error->message);
}

static bool runs_alike(const Upstream *upstream, UpstreamWorker *worker, uint64_t seed, unsigned *cut_short)
{
    g_autofree char *yaml = random_scenario(upstream->system, seed);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(yaml);
    g_autoptr(Scenario) scenario =
        upstream_load(upstream, "random.yaml", text, &(ScenarioOptions){ .systems = systems }, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    g_autoptr(Record) record = upstream_run(upstream, worker, scenario, &(RunOptions){ .seed = seed }, &error);
    if (!record && is_known_exception(error)) {
        ++*cut_short;
        return true;
    }
    if (!record)
        fprintf(stderr, "%s\nThe scenario, to run with --seed %" PRIu64 " --lockstep:\n%s\n", error->message, seed,
                yaml);
    return record != NULL;
}

/* What follows the exception is not compared, so few may end in it: about 1 in 100 does. */
static uint64_t most_cut_short(uint64_t scenarios)
{
    return 2 + scenarios * 3 / 100;
}

/* Draws scenarios until there have been so many reroutes. */
static void run_scenarios(bool lockstep, uint64_t reroutes)
{
    enum { MOST_FAILURES = 10 };
    g_auto(GStrv) homes = homes_or_skip();
    for (char **home = homes; *home; home++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Upstream) upstream = upstream_open(*home, lockstep, &error);
        cr_assert_not_null(upstream, "%s", error->message);
        g_auto(UpstreamWorker) worker = { 0 };
        uint64_t first = number_from("SHARDSIM_LOCKSTEP_SEED", 1);
        uint64_t seed = first;
        unsigned failures = 0, cut_short = 0;
        for (; worker.reroutes < reroutes && failures < MOST_FAILURES && cut_short <= most_cut_short(seed - first);
             seed++)
            failures += !runs_alike(upstream, &worker, seed, &cut_short);
        fprintf(stderr,
                "%s%s: %" PRIu64 " reroutes and %" PRIu64 " other decisions in %" PRIu64
                " scenarios, %u cut short by its exception\n",
                upstream->version, lockstep ? " in lockstep" : "", worker.reroutes, worker.other_decisions,
                seed - first, cut_short);
        cr_expect_eq(failures, 0, "%u scenarios fail with %s", failures, upstream->version);
        cr_expect_leq(cut_short, most_cut_short(seed - first), "%u of %" PRIu64 " scenarios are cut short with %s",
                      cut_short, seed - first, upstream->version);
    }
}

Test(lockstep, finds_no_difference)
{
    run_scenarios(true, number_from("SHARDSIM_LOCKSTEP_REROUTES", 2000));
}

/* Such a run fails unless our table is the real one after every decision. */
Test(real_decisions, are_carried_out)
{
    run_scenarios(false, (number_from("SHARDSIM_LOCKSTEP_REROUTES", 2000) + 1) / 2);
}
