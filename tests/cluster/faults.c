/* Random faults, and the figures that hold for a whole run. */
#include "tests/cluster/claims.h"

#define PAIRS(duration)                                                                                                \
    PLAIN NODES(4) ", labels: {rack: [r1, r2]}}\nduration: " duration "\n"                                             \
                   "data: [{name: a, shard_size: 100mb, placement: [[n-1, n-2], [n-3, n-4]]}]\n"

static char *faults_of(const char *override, uint64_t seed, const char *part)
{
    g_autoptr(Scenario) scenario =
        scenario_from(PAIRS("1d") "faults: [{name: crash, mtbf: 5h, mttr: 10m}]", (const char *[]){ override, NULL });
    g_autoptr(Record) record = simulate_scenario(scenario, seed);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < record->log->len; i++) {
        const LogEntry *mark = &g_array_index(record->log, LogEntry, i);
        if (mark->kind == LOG_EVENT && strstr(mark->text, part))
            g_string_append_printf(text, "%.9f %s\n", mark->time_s, mark->text);
    }
    return g_string_free(text, FALSE);
}

Test(faults, of_a_node_depend_on_the_seed_alone)
{
    g_autofree char *plain = faults_of(NULL, 1, "n-2,");
    cr_assert_str_not_empty(plain);
    const char *const changes[] = { "system=pd", "nodes.n.count=7", "indices.recovery.max_bytes_per_sec=1kb",
                                    "faults.crash.wipe=true" };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *changed = faults_of(changes[i], 1, "n-2,");
        cr_expect_str_eq(changed, plain, "%s", changes[i]);
    }
    g_autofree char *other = faults_of(NULL, 2, "n-2,");
    cr_expect_str_neq(other, plain);
}

Test(faults, follow_their_distribution)
{
    /* The share of 2,000 nodes that have failed in a day, by each distribution function. They are spread over 40
     * runs, since each failure costs a look at every node. */
    static const struct {
        const char *mtbf;
        double share;
    } cases[] = { { "1d", 0.632 },
                  { "{weibull: {mean: 1d, shape: 0.5}}", 0.757 },
                  { "{weibull: {mean: 1d, shape: 3}}", 0.509 },
                  { "{lognormal: {median: 1d, sigma: 1}}", 0.5 },
                  { "{lognormal: {median: 12h, sigma: 0.5}}", 0.917 },
                  { "{lognormal: {mean: 1d, sigma: 2}}", 0.841 } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml = g_strdup_printf(
            "nodes: [{name: n, count: 50}]\nduration: 1d\nfaults: [{mtbf: %s, mttr: {fixed: 2d}}]", cases[i].mtbf);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        double faults = 0;
        for (uint64_t seed = 1; seed <= 40; seed++) {
            g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = seed }, NULL);
            faults += record->totals.faults;
        }
        cr_expect_float_eq(faults / 2000, cases[i].share, 0.035, "%s", cases[i].mtbf);
    }
}

Test(faults, take_a_whole_rack_and_spare_what_is_not_chosen)
{
    const char *yaml =
        PAIRS("105s") "faults: [{per: rack, nodes: {rack: r1}, mtbf: {fixed: 100s}, mttr: {fixed: 10s}}]";
    expect_run(yaml, "faults=1 n-1.alive=0 n-2.alive=1 n-3.alive=0 data_loss=0");
    expect_run_with(yaml, "duration=325s", "faults=3 n-1.alive=0");
    expect_run_with(yaml, "faults.0.per=node", "faults=2");
}

Test(faults, reach_nodes_that_join)
{
    g_autoptr(Record) record =
        simulate(PAIRS("200s") "events: [{at: 30s, add_nodes: {name: late}}]\n"
                               "faults: [{nodes: late, mtbf: {fixed: 100s}, mttr: {fixed: 10s}}]");
    expect_marks_at(record, "fault 1: late, for 10s", "130");
}

Test(faults, a_run_that_ends_in_one_keeps_its_longest_recovery)
{
    const char *yaml = PAIRS("225s") "faults: [{nodes: n-2, mtbf: {fixed: 100s}, mttr: {fixed: 20s}}]";
    expect_run(yaml, "recovery_time=null longest_recovery=21 degraded_time=26 outcome=moving lost_shards=0");
}

Test(faults, a_loss_counts_after_the_data_is_deleted_and_is_no_recovery)
{
    const char *yaml =
        PAIRS("150s") "faults: [{nodes: [n-1, n-2], mtbf: {fixed: 100s}, mttr: {fixed: 20s}, wipe: true}]\n";
    expect_run(yaml, "lost_shards=1 shards_ever_lost=1 data_loss=1 longest_recovery=0 degraded_time=50");
    expect_run_with(yaml, "events=[{at: 140s, delete_data: {data: a}}]",
                    "lost_shards=0 shards_ever_lost=1 data_loss=1 longest_recovery=0 degraded_time=40");
    expect_run_with(yaml, "faults.0.wipe=false", "data_loss=0");
}

Test(faults, are_replayed_from_a_trace)
{
    const char *yaml = PAIRS("300s") "faults: [{name: log, recorded: {csv: \"node,start,end,wipe\\nn-1,10,20,no\\n"
                                     "n-1,15,30,no\\nn-2,100,,no\\nn-3,200,210,yes\\nn-4,200,210,yes\"}}]";
    g_autoptr(Record) record = simulate(yaml);
    expect_marks_at(record, "log: n-1", "10 15");
    expect_marks_at(record, "log: n-2, for good", "100");
    expect_run(yaml, "faults=5 n-1.alive=1 n-2.alive=0 n-3.alive=1 first_loss_time=200");
    expect_run_with(yaml, "duration=25s", "faults=2 n-1.alive=0 outcome=moving");
}

Test(faults, of_a_trace_take_a_rack_and_refuse_a_node_that_has_not_joined)
{
    expect_run(PAIRS("50s") "events: [{at: 30s, add_nodes: {name: late}}]\n"
                            "faults: [{per: rack, recorded: {csv: \"rack,start,for\\nr1,40,1h\"}},\n"
                            "         {recorded: {csv: \"node,start,for\\nlate,10,1h\"}}]",
               "faults=1 refused=1 n-1.alive=0 n-2.alive=1 n-3.alive=0 late.alive=1");
}
