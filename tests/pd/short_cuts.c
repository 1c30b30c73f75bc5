/* Random scenarios give the same run whether PD rests or takes every heartbeat, patrol batch and scheduler round.
 * SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>
#include <math.h>

#include "models/cluster/policy.h"
#include "models/pd/pd.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

static Record *run_with_profile(const Scenario *scenario, PdProfile profile)
{
    PolicyType policy = *(const PolicyType *)scenario->system->policy;
    System system = *scenario->system;
    Scenario copy = *scenario;
    policy.profile = &profile;
    system.policy = &policy;
    copy.system = &system;
    Record *record = run_scenario(&copy, &(RunOptions){ .seed = scenario->seed, .keep_history = true }, NULL);
    cr_assert_not_null(record);
    return record;
}

/* More ticks cut the same stretches of time into more terms, whose sum rounds differently. */
static bool is_near(double a, double b)
{
    return fabs(a - b) <= 1e-6 * fmax(1, fabs(a)) || (isnan(a) && isnan(b));
}

static bool is_same_move(const RecordMove *a, const RecordMove *b)
{
    return a->kind == b->kind && a->data == b->data && a->shard == b->shard && a->from == b->from && a->to == b->to &&
           fabs(a->start_s - b->start_s) < 1e-6 && fabs(a->end_s - b->end_s) < 1e-6 && is_near(a->bytes, b->bytes);
}

static bool is_same_copy(const RecordCopy *a, const RecordCopy *b)
{
    return a->data == b->data && a->shard == b->shard && a->node == b->node && a->leader == b->leader;
}

/* Not the holds and limits, which are noted only when PD looks; nor the outcome, which asks whether it has rested. */
static char *first_difference(const Record *a, const Record *b)
{
    for (uint32_t i = 0; i < MIN(a->moves->len, b->moves->len); i++) {
        const RecordMove *move = &g_array_index(a->moves, RecordMove, i);
        if (!is_same_move(move, &g_array_index(b->moves, RecordMove, i)))
            return g_strdup_printf("the move that ends at %.3f s (%s)", move->end_s, move->reason);
    }
    for (uint32_t i = 0; i < MAX(a->placement->len, b->placement->len); i++)
        if (a->placement->len != b->placement->len ||
            !is_same_copy(&g_array_index(a->placement, RecordCopy, i), &g_array_index(b->placement, RecordCopy, i)))
            return g_strdup("the last placement");
#define TOTAL(field)                                                                                                   \
    {                                                                                                                  \
#field, (double)a->totals.field, (double)b->totals.field                                                       \
    }
    const struct {
        const char *name;
        double a, b;
    } totals[] = { TOTAL(recovery_s),       TOTAL(settle_s),         TOTAL(unavailable_s), TOTAL(write_blocked_s),
                   TOTAL(peak_disk),        TOTAL(cancelled_bytes),  TOTAL(moves),         TOTAL(rebuilds),
                   TOTAL(leader_transfers), TOTAL(splits),           TOTAL(merges),        TOTAL(refused),
                   TOTAL(lost_shards),      TOTAL(unassigned_copies) };
#undef TOTAL
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        if (!is_near(totals[i].a, totals[i].b))
            return g_strdup(totals[i].name);
    return NULL;
}

static char *difference_from_plain(const Scenario *scenario)
{
    g_autoptr(Record) resting = run_with_profile(scenario, (PdProfile){ .never_rests = false });
    g_autoptr(Record) plain = run_with_profile(scenario, (PdProfile){ .never_rests = true });
    return first_difference(resting, plain);
}

/* The balancers' sets of stores take more than one word here, and both of them and the hot scheduler have work. */
Test(short_cuts, resting_changes_no_scale_out_of_many_stores)
{
    static const char *const copies[][2] = { { "data.t.copies=3" }, { "data.t.copies=5" } };
    for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
        g_autoptr(Scenario) scenario = scenario_from(
            "system: pd\n"
            "duration: 12m\n"
            "nodes: [{name: s, count: 68, labels: {zone: [a, b, c]}}]\n"
            "data: [{name: t, shards: 2000, copies: 3, shard_size: {lognormal: {median: 90mb, sigma: 0.3}}}]\n"
            "workload: [{data: t, writes: 20mb, reads: 80mb, growth: 0.2, keys: {zipf: 0.8}}]\n"
            "settings: {replication.location-labels: [zone], schedule.patrol-region-interval: 500ms}\n"
            "events:\n"
            "  - {at: 1m, add_nodes: {name: new, count: 6, like: s, labels: {zone: [a, b, c]}}}\n"
            "  - {at: 7m, drain: {nodes: s-2}}\n",
            copies[i]);
        g_autofree char *difference = difference_from_plain(scenario);
        cr_expect_null(difference, "%s: they differ in %s", copies[i][0], difference);
    }
}

Test(short_cuts, resting_changes_no_run)
{
    static const char *const brisk[] = { "duration=40m", "schedule.patrol-region-interval=500ms",
                                         "schedule.max-store-down-time=12m", "schedule.split-merge-interval=15m",
                                         NULL };
    Seeds seeds = seeds_to_try(60);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(GString) yaml = g_string_new(NULL);
        g_autofree char *drawn = random_scenario("pd", seed);
        /* A PD that never rests takes longer to call itself settled. */
        g_string_replace(g_string_append(yaml, drawn), "after: settled", "at: 15m", 0);
        g_string_replace(yaml, "wait: settled", "wait: 1m", 0);
        g_autoptr(Scenario) scenario = scenario_from(yaml->str, brisk);
        g_autofree char *difference = difference_from_plain(scenario);
        cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_pd: they differ in %s", seed, difference);
    }
}
