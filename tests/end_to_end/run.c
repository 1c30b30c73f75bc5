#include "tests/support/program.h"

TestSuite(run, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(run, ends_with_a_verdict_and_saves_under_the_scenarios_name)
{
    g_auto(Ending) ending = shell("shardsim run loss.yaml");
    cr_assert_eq(ending.status, 0);
    cr_assert_str_empty(ending.err);
    cr_assert(strstr(ending.out, "settled") && strstr(ending.out, "2, 2 GiB sent") && strstr(ending.out, "Bottleneck"),
              "%s", ending.out);
    assert_says("ls results/loss", 0, "results.h5\nsummary.json\n");
}

Test(run, json_prints_the_summary_alone)
{
    assert_says("shardsim run loss.yaml --json --no-report --seed 7 --set system=elasticsearch-7 -o out >printed &&"
                "cmp printed out/summary.json && cat printed",
                0, "\"system\": \"elasticsearch-7\",\n  \"seed\": 7,");
}

Test(run, the_same_seed_gives_the_same_bytes)
{
    assert_says("shardsim run loss.yaml -o a && shardsim run loss.yaml -o b && diff -r a b && echo same", 0, "same");
}

Test(run, failed_expect_lines_come_last_and_the_results_are_kept)
{
    g_auto(Ending) ending = shell("echo 'expect: [rebuilds == 5, lost_shards == 0, outcome == stuck]' >>loss.yaml;"
                                  "shardsim run loss.yaml -o out 2>&1");
    cr_assert_eq(ending.status, 1);
    cr_assert(g_str_has_suffix(ending.out, "loss.yaml:6:10: expect failed: rebuilds == 5; it is 2\n"
                                           "loss.yaml:6:43: expect failed: outcome == stuck; it is settled\n"),
              "%s", ending.out);
    assert_says("shardsim run loss.yaml --json -o out", 1, "rebuilds == 5");
    assert_says("cat out/summary.json", 0, "\"rebuilds\": 2");
}

Test(run, a_refused_request_is_noted)
{
    assert_says("sed -i 's/fail: .*/move: {data: logs, shard: 0, from: n-1, to: n-2}}]/' loss.yaml;"
                "shardsim run loss.yaml 2>&1 >verdict",
                0, "note: refused at 10m: ");
}

Test(run, a_failure_leaves_the_earlier_results)
{
    assert_says("shardsim run loss.yaml -o out && cp -r out before", 0, "Results are in out");
    assert_says("shardsim run loss.yaml -o out --set data.logs.shard_size=9tb", 2, "loss.yaml");
    assert_says("ulimit -f 8; shardsim run loss.yaml -o out --seed 2", 3, "cannot write to out");
    assert_says("diff -r out before && echo same", 0, "same");
}

/* ASan cannot start under such a limit. */
Test(run, too_little_memory_gets_one_line, .disabled = SANITIZED)
{
    assert_says("shardsim run loss.yaml -o out && cp -r out before", 0, "Results are in out");
    g_auto(Ending) ending =
        shell("echo '{nodes: [{name: n, count: 1000}], data: [{name: d, count: 1000, shards: 5000}]}' >large.yaml;"
              "ulimit -v 400000; shardsim run large.yaml -o out");
    cr_assert_eq(ending.status, 3);
    cr_assert_str_eq(ending.err, "out of memory\n");
    assert_says("diff -r out before && echo same", 0, "same");
}

Test(run, a_users_file_stops_the_run)
{
    assert_says("echo mine >summary.json; shardsim run loss.yaml -o .", 2, "shardsim did not write this file");
    assert_says("cat summary.json; ls -A | wc -l", 0, "mine\n2\n");
}

Test(run, names_in_other_scripts_work_in_the_c_locale)
{
    assert_says("mv loss.yaml é.yaml; LC_ALL=C shardsim run é.yaml --set name=日志", 0,
                "Results are in results/日志\n");
}

Test(run, a_terminal_gets_a_progress_bar_that_is_erased)
{
    g_auto(Ending) ending = shell("script -qec 'shardsim run loss.yaml' typescript");
    cr_assert_eq(ending.status, 0, "%s", ending.err);
    cr_assert(g_regex_match_simple("^\r\\[[# ]{20}\\] at .*\r +\rloss \\(", ending.out, G_REGEX_DOTALL, 0), "%s",
              ending.out);
}

Test(run, export_needs_only_the_result_file)
{
    assert_says("shardsim run loss.yaml -o out && mv out/results.h5 kept.h5 && rm -r out loss.yaml", 0, "");
    assert_says("shardsim export kept.h5 --table moves | grep -c ',1073741824,rebuild,'", 0, "2\n");
    assert_says("shardsim export kept.h5 --table placement --format json | grep -c '\"node\": \"n-1\"'", 0, "3\n");
    assert_says("shardsim export kept.h5 --table events", 0, "\n600,event,");
}

Test(run, a_damaged_result_gets_one_line)
{
    g_auto(Ending) ending = shell("shardsim run loss.yaml -o out && truncate -s 9000 out/results.h5 &&"
                                  "shardsim export out --table moves");
    cr_assert_eq(ending.status, 2);
    cr_assert_str_eq(ending.err, "out/results.h5: the file is cut short or damaged; run the scenario again\n");
}

Test(run, a_closed_pipe_is_quiet_and_a_full_disk_is_not)
{
    g_auto(Ending) ending = shell("shardsim run loss.yaml -o out --set nodes.n.count=100 >verdict; trap '' PIPE;"
                                  "shardsim export out --table nodes | head -c 9");
    cr_assert_str_eq(ending.out, "time,node");
    cr_assert_str_empty(ending.err);
    assert_says("ulimit -f 1; shardsim export out --table nodes >table", 3, "cannot write to standard output");
}

Test(run, an_event_that_never_happened_fails_the_expect_lines)
{
    assert_says("echo '{duration: 1h, nodes: [{name: n}], events: [{at: 2h, fail: {nodes: n}}]}' >late.yaml && "
                "shardsim run late.yaml --no-report",
                0, "fail (line 1) never happened: the run ended before 2h.");
    assert_says("shardsim run late.yaml --no-report --set 'expect=[lost_shards == 0]'", 1, "1 event never happened");
    assert_says("shardsim run late.yaml --no-report --set 'expect=[lost_shards == 0, skipped_events <= 1]'", 0,
                "hold: 2 of 2.");
}

Test(run, plan_does_not_approve_a_cluster_that_could_not_be_created)
{
    assert_says("echo '{nodes: [{name: n, count: 2}], data: [{name: a, shards: 20}], expect: [outcome == settled], "
                "settings: {cluster.max_shards_per_node: 10}}' > full.yaml && shardsim run full.yaml --no-report",
                1, "1 request was refused");
    assert_says("shardsim plan full.yaml --least nodes.n.count=2..8 --json --no-report", 0, "\"least\": 4");
}

Test(run, two_seeds_for_one_run_are_refused)
{
    assert_says("shardsim run loss.yaml --seed 3 --set seed=100", 2, "--seed chooses the seed too");
}

#define PLAN_FOR(yaml, range)                                                                                          \
    "echo '" yaml "' >p.yaml && shardsim plan p.yaml --json --no-report --least nodes.n.count=" range

Test(run, plan_does_not_approve_work_that_is_left_undone)
{
    assert_says(PLAN_FOR("{nodes: [{name: n, count: 2}], data: [{name: d, shards: 4, shard_size: 1gb}], events: [{at: "
                         "1m, drain: {nodes: n-1}}], expect: [settle_time < 1h, outcome != cycling]}",
                         "2..4"),
                0, "\"least\": 3");
    assert_says(PLAN_FOR("{nodes: [{name: n, count: 2}], events: [{at: 1m, create_data: {name: d, copies: 5}}], "
                         "expect: [recovery_time < 1h]}",
                         "2..6"),
                0, "\"least\": 5");
}

Test(run, plan_does_not_approve_an_outage_that_the_duration_cuts_short)
{
    assert_says(PLAN_FOR("{duration: 12m, nodes: [{name: n, count: 3}], data: [{name: d, shards: 6, copies: 1}], "
                         "events: [{at: 10m, fail: {nodes: n-1}}], expect: [unavailable_time < 5m]}",
                         "3..4"),
                1, "no value of nodes.n.count serves");
    assert_says(PLAN_FOR("{duration: 12m, nodes: [{name: n, count: 3}], data: [{name: d, shards: 6}], events: [{at: "
                         "10m, fill_disk: {nodes: n, to: 97%}}], expect: [write_blocked_time < 5m]}",
                         "3..4"),
                1, "no value of nodes.n.count serves");
}
