/* Lifecycles under OpenSearch. Each index's job runs every 5 minutes from its creation, here without jitter. */
#include "tests/elasticsearch/claims.h"
#include "tests/support/claims.h"

#define START "duration: 100m\nnodes: [{name: n, count: 2}]\nsettings: {" ISM_JITTER_KEY ": 0}\n"
#define STATES(states) "lifecycle: {policy: {default_state: hot, states: [" states "]}}"
#define HOT(rollover, to) "{name: hot, actions: [{rollover: {" rollover "}}], transitions: [" to "]}"
#define GONE ", {name: gone, actions: [{delete: {}}]}"
#define LOGS(states) START "data: [{name: logs, shards: 2, workload: {writes: 1mb/s}, " STATES(states) "}]\n"
#define ONE(keys, states) START "data: [{name: a, " keys STATES(states) "}]\n"

Test(ism, any_minimum_causes_a_rollover)
{
    expect_marks_at(RUN(LOGS(HOT("min_index_age: 1h, min_size: 9gb", ""))), "rolls over", "3600");
    expect_marks_at(RUN(LOGS(HOT("min_index_age: 1h, min_size: 2500mb", ""))), "rolls over", "2700 5400");
    expect_marks_at(RUN(LOGS(HOT("min_primary_shard_size: 2000mb", ""))), "rolls over", "4200");
    expect_marks_at(RUN(LOGS(HOT("min_doc_count: 4000000", ""))), "rolls over", "4200");
    expect_marks_at(RUN(LOGS(HOT("min_index_age: 1h", "")), "data.logs.workload.writes=0"), "rolls over", "3600");
    /* The first run of a job only sets it up. */
    expect_marks_at(RUN(LOGS(HOT("", "")), "duration=25m"), "rolls over", "600 1200");
}

#define TO_GONE(condition) LOGS(HOT("min_index_age: 30m", "{state_name: gone, conditions: {" condition "}}") GONE)

Test(ism, each_age_of_a_transition_has_its_own_start)
{
    expect_marks_at(RUN(TO_GONE("min_index_age: 1h")), "logs-1 enters the gone state", "3900");
    expect_marks_at(RUN(TO_GONE("min_rollover_age: 1h")), "logs-1 enters the gone state", "5700");
    expect_marks_at(RUN(TO_GONE("min_state_age: 1h")), "logs-1 enters the gone state", "4500");
    expect_marks_at(RUN(TO_GONE("min_size: 9gb")), "enters the gone state", "");
}

Test(ism, a_run_takes_one_step_and_the_first_transition_that_holds)
{
    const Record *record = RUN(ONE("", "{name: hot, actions: [{index_priority: {priority: 5}}, {force_merge: "
                                       "{max_num_segments: 1}}], transitions: [{state_name: hot, conditions: "
                                       "{min_index_age: 1d}}, {state_name: gone}, {state_name: hot}]}" GONE));
    /* Set-up, priority, three runs for the merge, and the transition. */
    expect_marks_at(record, "enters", "600 2100");
    expect_claims(record, "n-1.copies=0");
}

Test(ism, a_run_without_a_duration_waits_for_the_last_state)
{
    expect_claims(RUN("nodes: [{name: n}]\ndata: [{name: a, copies: 1, " STATES(
                      "{name: hot, transitions: [{state_name: gone, conditions: {min_index_age: 90d}}]}" GONE) "}]"),
                  "outcome=settled n.copies=0");
}

Test(ism, jitter_delays_runs_without_adding_up)
{
    const Record *record = RUN(ONE("", "{name: hot, transitions: [{state_name: hot}]}"), ISM_JITTER_KEY "=0.6");
    uint32_t late = 0;
    cr_assert_geq(record->log->len, 18);
    for (uint32_t i = 0; i < 18; i++) {
        double delay_s = g_array_index(record->log, LogEntry, i).time_s - 300 * (i + 2);
        cr_expect(delay_s >= 0 && delay_s < 180, "run %u is %g s late", i, delay_s);
        late += delay_s > 60;
    }
    cr_expect_gt(late, 5);
}

Test(ism, nothing_waits_for_an_allocation)
{
    expect_marks_at(RUN(ONE("", "{name: hot, actions: [{allocation: {require: {box: none}, wait_for: true}}], "
                                "transitions: [{state_name: gone}]}" GONE)),
                    "gone state", "1200");
}

Test(ism, no_job_runs_while_the_cluster_is_red)
{
    const char *yaml = ONE("}, {name: b, copies: 1, placement: [[n-1]], ", "{name: hot}");
    expect_marks_at(RUN(yaml, "events=[{at: 1m, fail: {nodes: n-1, for: 1h}}]"), "enters", "4200");
    cr_expect_not_null(find_mark(RUN(yaml, "events=[{at: 1m, fail: {nodes: n-1}}]"), LOG_FINDING,
                                 "no step is taken while a shard has no primary"));
}

Test(ism, a_refused_action_is_given_up_after_its_retries)
{
    const char *yaml = LOGS(HOT("min_index_age: 30m", "")), *limit = SHARD_LIMIT_KEY "=2";
    expect_marks_at(RUN(yaml, limit, "events=[{at: 42m, add_nodes: {name: m, count: 2}}]"), "rolls over", "2700");
    const Record *record = RUN(yaml, limit, "events=[{at: 47m, add_nodes: {name: m, count: 2}}]");
    expect_marks_at(record, "rolls over", "");
    assert_says(finding(record), "logs-1 has been held at rollover, and is not tried again");
    assert_says(finding(RUN(LOGS("{name: hot, actions: [{timeout: 20m, rollover: {min_index_age: 1h}}]}"))),
                "timed out");
}

Test(ism, shrink_leaves_the_source_in_the_policy)
{
    const char *yaml =
        ONE("shards: 6, shard_size: 1gb, ", "{name: hot, actions: [{shrink: {num_new_shards: 4}}], "
                                            "transitions: [{state_name: gone, conditions: {min_index_age: 1h}}]}" GONE);
    expect_claims(RUN(yaml, "duration=50m"), "n-1.copies=9 n-1.disk_used=12gb");
    cr_expect(holds_copy(RUN(yaml), "a_shrunken", 2, "n-2"));
    expect_claims(RUN(yaml), "n-1.copies=3");
    assert_says(finding(RUN(yaml, "data.a.copies=1")), "it has no replica");
    assert_says(finding(RUN(yaml, "nodes.n.disk.capacity=19gb")), "no node has room for twice its 6 GiB");
}

Test(ism, the_write_index_goes_only_from_behind_an_alias)
{
    const char *yaml = ONE("", "{name: hot, actions: [{delete: {}}]}");
    assert_says(refusal(RUN(yaml, "data.a.lifecycle.data_stream=true")), "it takes the writes of a data stream");
    expect_claims(RUN(yaml, "data.a.lifecycle.data_stream=false"), "n-1.copies=0");
}

Test(ism, the_short_form_counts_from_the_rollover_and_takes_both_names)
{
    const char *yaml = START "data: [{name: logs, workload: {writes: 1mb/s}, lifecycle: {rollover: {max_age: 1h, "
                             "min_size: 2500mb}, delete: {min_age: 30m}}}]";
    expect_marks_at(RUN(yaml), "rolls over", "2700 5400");
    expect_marks_at(RUN(yaml), "enters the delete phase", "4800");
}

Test(ism, takes_a_policy_as_the_server_prints_it)
{
#define PRINTED                                                                                                        \
    "{\"_id\": \"p\", \"_version\": 1, \"_seq_no\": 0, \"_primary_term\": 1, \"policy\": {\"policy_id\": \"p\", "      \
    "\"schema_version\": 21, \"error_notification\": null, \"default_state\": \"hot\", \"states\": [{\"name\": "       \
    "\"hot\", \"actions\": [{\"retry\": {\"count\": 3, \"backoff\": \"exponential\", \"delay\": \"1m\"}, "             \
    "\"rollover\": {\"min_index_age\": \"1h\", \"copy_alias\": false}}], \"transitions\": []}], \"ism_template\": "    \
    "null}}"
    expect_marks_at(RUN(START "data: [{name: a, lifecycle: " PRINTED "}]"), "rolls over", "3600");
    expect_marks_at(RUN(START "data: [{name: a, lifecycle: {policies: [" PRINTED "], total_policies: 1}}]"),
                    "rolls over", "3600");
}
