/* Which events become steps, when, and with what warnings. */
#include "models/systems.h"
#include "tests/runbook/page.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

#define CLUSTER                                                                                                        \
    "nodes: [{name: n, count: 3}]\n"                                                                                   \
    "data: [{name: logs, shard_size: 2400mb, placement: [[n-1, n-2], [n-2, n-3], [n-3, n-1]]}]\n"
#define STILL CLUSTER "settings: {cluster.routing.rebalance.enable: none}\n"
#define MOVE "move: {data: logs, shard: 0, from: n-1, to: n-3}"
#define RATE(rate) "set: {settings: {indices.recovery.max_bytes_per_sec: " rate "}}"

Test(steps, a_move_takes_its_time_from_the_run)
{
    g_autofree char *page = page_of(STILL "events: [{at: 5m, " MOVE "}]");
    assert_has(page, "**When:** at 5m in the run, with the cluster at rest.");
    assert_has(page, "**Expected time:** 1m until"); /* 2400 MiB at 40 MiB/s */
    assert_part_has(page, 1, "Check", "`{\"shard\":\"0\",\"state\":\"STARTED\",\"node\":\"n-3\"}`");
    assert_part_has(page, 1, "To undo", "\"from_node\":\"n-3\",\"to_node\":\"n-1\"");
    assert_lacks(page, "Warnings");
}

Test(steps, a_result_is_awaited_only_where_the_run_had_it)
{
    g_autofree char *page = page_of(STILL "events: [{at: 0, " MOVE "}, {at: 10s, " RATE("80mb") "}]");
    g_autofree char *first = page_section(page, "## Step 1:");
    assert_lacks(first, "STARTED");
    assert_has(first, "without waiting");
    assert_part_has(page, 2, "Check", "STARTED");
}

Test(steps, a_swap_is_one_request)
{
    g_autofree char *page =
        page_of(CLUSTER "events: [{at: 0, " MOVE "}, {at: 0, move: {data: logs, shard: 1, from: n-3, to: n-1}}]");
    assert_part_has(page, 1, "Do", "\"to_node\":\"n-3\"}},{\"move\":{\"index\":\"logs\",\"shard\":1,");
    assert_lacks(page, "Step 2");
}

Test(steps, a_move_that_does_not_last_says_so)
{
    g_autofree char *page = page_of(STILL "events: [{at: 0, " MOVE "}, {after: settled, drain: {nodes: n-3}}]");
    assert_has(page, "**When:** as soon as the cluster is at rest, which in the run is ");
    assert_has(page, "This does not last: at the end of the run, n-3 has no copy of logs/0");
}

Test(steps, a_move_on_a_simulated_placement_says_so)
{
    g_autofree char *page =
        page_of("nodes: [{name: n}]\ndata: [{name: d, copies: 1}]\n"
                "events: [{at: 0, add_nodes: {name: m}}, {at: 1m, move: {data: d, shard: 0, from: n, to: m}}]");
    assert_has(page, "does not say where the copies of d lie");
}

Test(steps, a_rest_is_checked_with_the_copies_that_were_unassigned_then)
{
    g_autofree char *page = page_of(CLUSTER "events: [{at: 0, create_data: {name: wide, copies: 5}},\n"
                                            "  {after: settled, create_data: {name: more, copies: 4}}]");
    assert_part_has(page, 1, "Check", "\"unassigned_shards\":2}");
    assert_part_has(page, 2, "Check", "\"unassigned_shards\":3}");
}

Test(steps, what_was_refused_or_never_reached_is_not_offered)
{
    g_autofree char *page = page_of(CLUSTER "duration: 1h\nexpect: [moves > 0]\nevents:\n"
                                            "- {at: 1m, move: {data: logs, shard: 0, from: n-1, to: n-2}}\n"
                                            "- {at: 2h, delete_data: {data: logs}}\n");
    assert_has(page, "## Not a step: the move of logs/0 from n-1 to n-2 on line 6");
    assert_has(page, "never reached the delete_data on line 7");
    assert_has(page, "does not meet this expect line: moves");
    assert_lacks(page, "curl");
}

Test(steps, a_fault_is_assumed_and_a_planned_stop_is_performed)
{
    g_autofree char *fault = page_of(CLUSTER "events: [{at: 1m, fail: {nodes: n-1, for: 30s}}]");
    assert_has(fault, "- At 1m: a failure of n-1 for 30s.");
    assert_lacks(fault, "## Step");
    g_autofree char *stop = page_of(CLUSTER "events: [{at: 1m, fail: {nodes: n-1, for: 30s, planned: true}}]");
    assert_has(stop, "## Step 1: Stop n-1");
    assert_has(stop, "## Step 2: Start n-1\n\n**When:** 30s after step 1.");
    assert_lacks(stop, "stopped");
    g_autofree char *for_good = page_of(CLUSTER "events: [{at: 1m, fail: {nodes: n-1, planned: true}}]");
    assert_has(for_good, "The plan leaves n-1 stopped.");
}

Test(steps, a_restart_waits_for_recovery_between_nodes)
{
    g_autofree char *page = page_of(CLUSTER "events: [{at: 0, rolling_restart: {nodes: [n-3, n-1], down: 20s}}]");
    assert_has(page, "## Step 3: Stop n-1");
    g_autofree char *check = page_part(page, 2, "Check");
    cr_assert(strstr(check, "\"status\":\"green\"") || strstr(check, "\"unassigned_shards\":0}"), "%s", check);
}

Test(steps, a_pace_is_put_back_unless_it_is_the_point)
{
    g_autofree char *page = page_of(STILL "events: [{at: 0, " RATE("1gbit/s") "}, {at: 0, " MOVE "}]");
    assert_part_has(page, 1, "Do", "\"indices.recovery.max_bytes_per_sec\":\"125000000b\"");
    assert_has(page, "## Step 3: Put the temporary settings back");
    assert_part_has(page, 3, "Do", "\"persistent\":{\"indices.recovery.max_bytes_per_sec\":null}");

    const char *lasting[] = {
        CLUSTER "events: [{at: 0, " RATE("200mb") "}, {at: 1h, fail: {nodes: n-1}}]",
        CLUSTER "events: [{at: 0, set: {settings: {cluster.routing.rebalance.enable: none}}}]",
        CLUSTER "settings: {cluster.routing.allocation.node_concurrent_recoveries: 0}\n"
                "events: [{at: 0, set: {settings: {cluster.routing.allocation.node_concurrent_recoveries: 2}}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
        g_autofree char *kept = page_of(lasting[i]);
        assert_lacks(kept, "temporary");
        assert_has(kept, "## What stays changed");
    }
    g_autofree char *own = page_of(CLUSTER "events: [{at: 0, " RATE("200mb") "}, {at: 1h, " RATE("null") "}]");
    assert_part_has(own, 2, "To undo", ":\"200mb\"");
    assert_lacks(own, "Step 3");
    assert_lacks(own, "stays changed");
}

Test(steps, given_events_and_the_introduction)
{
    g_autofree char *page = page_with(CLUSTER "events: [{at: 0, drain: {nodes: n-3, remove: false}}, "
                                              "{at: 0, drain: {nodes: n-2, remove: false}}]",
                                      (RunbookOptions){ "Why <b>:\n- one *\n- two", 1 });
    assert_has(page, "Why \\<b\\>:\n\n- one \\*\n- two\n\n");
    assert_has(page, "## Step 1: Drain n-2");
    assert_part_has(page, 1, "Do", "\"n-3,n-2\"");
}

Test(steps, a_witness_changes_nothing_and_no_request_has_a_setting_of_the_model)
{
    g_autoptr(GRegex) modelled = g_regex_new("^(  -d|pd-ctl|SET) .*model\\.", G_REGEX_MULTILINE, 0, NULL);
    Seeds seeds = seeds_to_try(6);
    for (const System *const *system = systems; *system; system++)
        for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
            g_autofree char *yaml = random_scenario((*system)->name, seed);
            g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
            g_autoptr(Runbook) runbook = runbook_new(scenario, (RunbookOptions){ 0 });
            RunOptions options = { .seed = seed, .keep_history = true };
            g_autoptr(Record) plain = run_scenario(scenario, &options, NULL);
            options.witness = runbook_witness(runbook);
            g_autoptr(Record) watched = run_scenario(scenario, &options, NULL);
            g_autofree char *difference = record_difference(plain, watched), *page = runbook_finish(runbook, watched);
            cr_assert(!difference, "%s, seed %u: %s", (*system)->name, (unsigned)seed, difference);
            cr_assert(!g_regex_match(modelled, page, 0, NULL) && !strstr(page, "(null)") && !strstr(page, " nan"), "%s",
                      page);
        }
}

Test(steps, the_command_saves_it, .init = enter_scratch, .fini = leave_scratch)
{
    assert_says(
        "shardsim run loss.yaml --runbook --no-report -o out --set 'events.+={at: 0, drain: {nodes: n-1}}' >log &&"
        "cat out/runbook.md",
        0, "## Step 1: Drain n-1");
    assert_says("shardsim run loss.yaml --runbook --set 'events=[]'", 2, "no events");
    assert_says("mkdir mine; echo notes >mine/runbook.md; shardsim run loss.yaml --runbook -o mine", 2, "runbook.md");
}
