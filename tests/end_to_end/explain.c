/* The explain command, run as a user would. */
#include "analysis/explain/explain.h"
#include "analysis/store/result_file.h"
#include "tests/support/program.h"
#include "tests/support/simulate.h"

TestSuite(explain, .init = enter_scratch, .fini = leave_scratch);

#define RUN "shardsim run --no-report -o out "
#define INCIDENT(name) RUN "'" SOURCE_DIR "/scenarios/incidents/" name ".yaml' >log && "

static void run_yaml(const char *yaml)
{
    cr_assert(g_file_set_contents("case.yaml", yaml, -1, NULL));
    assert_says(RUN "case.yaml", 0, "Results");
}

Test(explain, a_shard_is_followed_through_a_loss)
{
    assert_says(RUN "loss.yaml && rm loss.yaml", 0, "settled");
    assert_says("shardsim explain out --shard logs/1 --at 5m", 0, "has 2 of its 2 copies serving");
    assert_says("shardsim explain out --shard logs/1 --at 10m30s", 0, "since 10m (NODE_LEFT, last on n-3)");
    assert_says("shardsim explain out --shard logs/1 --at 10m30s", 0, "delayed_timeout is 1m");
    assert_says("shardsim explain out --shard logs/1 --at 11m5s", 0, "Under way\n  11m       logs/1 from n-2 to n-1");
    assert_says("shardsim explain out/results.h5 --shard logs/1", 0, "rebuilt from n-2 to n-1 (1 GiB in");
    assert_says("shardsim explain out", 0, "10m       fail: n-3\n");
    assert_says("shardsim explain out", 0, "2 copies, 2 GiB, until");
    assert_says("shardsim explain out --node n-3", 0, "n-3 is down");
    assert_says("shardsim explain out --at 1y 2>&1", 0, "the run ends before 1y");
}

Test(explain, a_stuck_run_gives_figures_and_settings)
{
    run_yaml("nodes: [{name: a}, {name: b, disk: {capacity: 100gb, used: 88gb}}]\n"
             "data: [{name: logs, shard_size: 1gb, placement: [[a, null]]}]\n");
    assert_says("shardsim explain out", 0,
                "b  no, disk_threshold: b is 88% full, past the low watermark (12 GiB of 100 GiB free at the last "
                "look; cluster.routing.allocation.disk.watermark.low is 85%, high is 90%)");
    assert_says("shardsim explain out --node b", 0, "files that are not shards: 88 GiB");
    assert_says("shardsim explain out --node b", 0, "Other copies that it may take: 0 of 2");
}

Test(explain, a_lost_primary_has_no_valid_copy)
{
    assert_says(RUN "loss.yaml --set 'events.0.fail.nodes=[n-2, n-3]' && shardsim explain out --shard logs/1", 0,
                "no_valid_shard_copy");
}

Test(explain, pd_names_its_filters)
{
    run_yaml("system: pd\n"
             "nodes: [{name: s, count: 4, labels: {zone: [a, b, c, a]}}]\n"
             "data: [{name: t, shard_size: 96mb, placement: [[s-1, s-2, s-3]]}]\n"
             "settings: {replication.location-labels: zone, replication.isolation-level: zone}\n"
             "events: [{at: 10m, fail: {nodes: s-3}}]\n");
    assert_says("shardsim explain out --shard t/0 --at 20m", 0, "PD waits for s-3");
    assert_says("shardsim explain out", 0, "s-4  no, isolation-filter");
    assert_says("shardsim explain out", 0, "s-3  no, store-state-down-filter");
    assert_says("shardsim explain out", 0, "s-1  no, exclude-filter");
}

Test(explain, a_full_or_hot_node_has_a_cause)
{
    assert_says(INCIDENT("pd-lone-store-in-its-rack") "shardsim explain out --node east-lone", 0,
                "300 of its peers can go to no store with a lower score");
    assert_says(INCIDENT("pd-two-hot-regions-share-a-store") "shardsim explain out --node store-1 --at 2m", 0,
                "hot/0: 350 MiB/s\n  hot/1: 350 MiB/s");
    assert_says(INCIDENT("os-even-counts-uneven-disks") "shardsim explain out --node data-3", 0,
                "too heavy for 0 and too light for 0 of 99 indices");
}

Test(explain, a_cycle_has_a_cause)
{
    assert_says(RUN "'" SOURCE_DIR
                    "/scenarios/incidents/es-concurrent-rebalance-overshoots.yaml' --set nodes.old.count=9 "
                    "--set data.logs.count=10 --set expect=null >log && shardsim explain out",
                0, "cluster_concurrent_rebalance is 20, but a node takes 2");
    assert_says(INCIDENT("pd-one-full-region-never-rests") "shardsim explain out", 0, "The region has 10 MiB");
}

Test(explain, slips_are_named)
{
    assert_says(RUN "loss.yaml", 0, "settled");
    assert_says("shardsim explain out --shard lgos/1", 2, "did you mean \"logs\"?");
    assert_says("shardsim explain out --shard logs", 2, "such as logs/0");
    assert_says("shardsim explain out --shard logs/3", 2, "from 0 to 2");
    assert_says("shardsim explain out --node N-1", 2, "did you mean \"n-1\"?");
    assert_says("shardsim explain out --node elsewhere", 2, "export --table nodes");
    assert_says("shardsim explain out --node n-1 --shard logs/0", 2, "not both");
    assert_says("shardsim explain out --at soon", 2, "--at: ");
    assert_says("shardsim explain out --at=-1m", 2, "before the start");
    assert_says("shardsim sweep loss.yaml --vary nodes.n.count=3,4 --no-report -o study >log && shardsim explain study",
                2, "results of a sweep or plan");
}

static void save(const Record *record)
{
    g_autoptr(GBytes) bytes = result_file_encode(record);
    cr_assert(g_file_set_contents("other.h5", g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), NULL));
}

Test(explain, a_run_that_cannot_be_replayed_is_told_from_its_record)
{
    assert_says(RUN "loss.yaml", 0, "settled");
    g_autoptr(Record) record = result_file_read("out", NULL);
    g_array_index(record->moves, RecordMove, 0).end_s += 1;
    save(record);
    g_auto(Ending) ending = shell("shardsim explain other.h5 --shard logs/1");
    cr_expect(strstr(ending.out, "runs the stored scenario differently"));
    cr_expect(strstr(ending.out, "rebuilt from n-2 to n-1") && strstr(ending.out, "n-2 (leads)"));
    cr_expect_not(strstr(ending.out, "may stay"));
    assert_says("shardsim explain other.h5 --node n-1 --at 1m", 0, "copies 2 (2.0)");

    record->scenario_yaml = "novelty: 1";
    save(record);
    assert_says("shardsim explain other.h5", 0, "alone: the stored scenario:1:");
    record->upstream = "OpenSearch 2.19.1";
    save(record);
    assert_says("shardsim explain other.h5", 0, "OpenSearch 2.19.1 took part, and explain loads no code");
    record->policy = "mine";
    save(record);
    assert_says("shardsim explain other.h5 --json", 0, "\"not_replayed\": \"the plug-in mine decided");
}

static void expect_an_answer(const Record *record, Inquiry inquiry)
{
    g_auto(Answer) answer = { 0 };
    cr_assert(explain(record, inquiry, &answer, NULL));
    cr_expect_null(answer.not_replayed, "%s: %s", record->system, answer.not_replayed);
    cr_expect_gt(answer.explanation->sections->len, 0);
}

Test(explain, every_system_answers_at_any_moment)
{
    static const char yaml[] =
        "duration: 90m\n"
        "nodes: [{name: n, count: 4}, {name: manager, roles: [master]}]\n"
        "data: [{name: a, shards: 8, copies: 3, shard_size: 200mb, workload: {writes: 100kb/s}}]\n"
        "events:\n"
        "  - {at: 1m, fail: {nodes: n-1, for: 45m}}\n"
        "  - {at: 2m, create_data: {name: b, shards: 2, keep: 50m}}\n"
        "  - {at: 3m, add_nodes: {name: late}}\n"
        "  - {at: 60m, drain: {nodes: n-2}}\n";
    const char *const choices[] = { "system=opensearch-2", "system=elasticsearch-8", "system=pd" };
    const int seconds[] = { 0, 60, 65, 120, 181, 1861, 2761, 3130, 3601, 5400 };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *[]){ choices[i], NULL });
        g_autoptr(Record) record = simulate_scenario(scenario, 1);
        for (size_t k = 0; k < G_N_ELEMENTS(seconds); k++) {
            const Inquiry inquiries[] = { { .shard = "a/0" },   { .shard = "b/0" }, { .node = "n-1" },
                                          { .node = "n-2" },    { .node = "late" }, { .at_ns = 0 },
                                          { .node = "manager" } };
            for (size_t n = 0; n < G_N_ELEMENTS(inquiries); n++)
                expect_an_answer(record, (Inquiry){ inquiries[n].shard, inquiries[n].node, seconds[k] * SIM_SECOND });
        }
    }
}
