/* Data that rolls over and ages, under a system that has no lifecycles of its own. */
#include "models/systems.h"
#include "tests/cluster/claims.h"

#define TIERS PLAIN "nodes:\n- {name: hot, labels: {tier: hot}}\n- {name: warm, count: 2, labels: {tier: warm}}\n"
#define LOGS(lifecycle)                                                                                                \
    "{name: logs, copies: 1, workload: {writes: 1mb, reads: 2mb}, settings: {routing.allocation.require.tier: hot}, "  \
    "lifecycle: {" lifecycle "}}"
#define TO_WARM                                                                                                        \
    "warm: {min_age: 150s, reads: 0, settings: {routing.allocation.require.tier: warm, number_of_replicas: 1}}"

/* OpenSearch without ISM, as its copies are easier to reckon with than PD's. */
static Record *run_plain(const char *yaml, const char *override)
{
    System system = *systems[0];
    system.lifecycle = NULL;
    g_autoptr(GError) error = NULL;
    ScenarioOptions options = { (const System *[]){ &system, NULL }, (const char *[]){ override, NULL } };
    g_autoptr(Scenario) scenario = scenario_parse(yaml, strlen(yaml), "test.yaml", &options, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    return simulate_scenario(scenario, 1);
}

static void expect_claims_with(const char *yaml, const char *override, const char *claims)
{
    g_autoptr(Record) record = run_plain(yaml, override);
    expect_claims(record, claims);
}

static void expect_marks_with(const char *yaml, const char *override, const char *part, const char *times)
{
    g_autoptr(Record) record = run_plain(yaml, override);
    expect_marks_at(record, part, times);
}

Test(lifecycle, phases_count_from_the_rollover)
{
    g_autoptr(Record) record = run_plain(
        TIERS "duration: 490s\ndata: [" LOGS("rollover: {max_age: 100s}, " TO_WARM ", delete: {min_age: 300s}") "]",
        NULL);
    expect_marks_at(record, "rolls over", "100 200 300 400");
    expect_marks_at(record, "the warm phase", "250 350 450");
    expect_marks_at(record, "logs-1 enters the delete phase", "400");
    /* logs-2 and logs-3 are warm, logs-4 is still read, and logs-5 takes the writes. */
    expect_claims(record, "hot.copies=2 warm-1.copies=2 warm-2.copies=2 hot.write_rate=1mb hot.read_rate=4mb "
                          "warm-1.read_rate=0");
}

Test(lifecycle, rolls_over_by_size_or_age_whichever_comes_first)
{
    /* A new primary opens after 1 s. */
    const char *yaml = TIERS "duration: 200s\ndata: [" LOGS("rollover: {max_size: 60mb, max_age: 100s}") "]";
    expect_marks_with(yaml, NULL, "rolls over", "60 121 182");
    expect_marks_with(yaml, "data.logs.compression=0.1", "rolls over", "100 200");
    expect_marks_with(yaml, "data.logs.lifecycle.rollover={min_primary_shard_size: 90mb}", "rolls over", "90 181");
    expect_marks_with(yaml, "events=[{at: 70s, workload: {data: logs, writes: 0.5mb}}]", "rolls over", "60 160");
    expect_marks_with(yaml, "events=[{at: 130s, workload: {data: logs, writes: 2mb}}]", "rolls over", "60 121 156 187");
}

Test(lifecycle, an_age_gives_the_state_that_running_so_long_would)
{
    const char *yaml = TIERS "duration: 10s\ndata: [" LOGS("age: 1030s, rollover: {max_age: 100s}, " TO_WARM
                                                           ", delete: {min_age: 400s}") "]";
    /* Rolled over 30 and 130 s ago: hot. 230 and 330 s ago: warm. */
    expect_claims_with(yaml, NULL,
                       "hot.disk_used=240mb warm-1.disk_used=200mb warm-2.copies=2 hot.write_rate=1mb "
                       "hot.read_rate=6mb moves=0 recovery_time=0");
    expect_claims_with(yaml, "data.logs.lifecycle.rollover={max_size: 100mb}",
                       "hot.disk_used=240mb warm-1.disk_used=200mb");
    expect_marks_with(yaml, "duration=80s", "logs-3 enters the warm", "20");
    expect_marks_with(yaml, "duration=80s", "logs-5 rolls over to logs-6", "70");
}

Test(lifecycle, without_rollover_counts_from_creation_and_keeps_the_run_going)
{
    g_autoptr(Record) record =
        run_plain(TIERS "events: [{at: 10s, every: 50s, times: 2, create_data: " LOGS(TO_WARM) "}]", NULL);
    expect_marks_at(record, "the warm phase", "160 210");
    expect_claims(record, "outcome=settled hot.copies=0 warm-1.copies=2");
}

Test(lifecycle, a_force_merge_takes_the_waste_away)
{
    const char *yaml =
        "duration: 150s\nnodes: [{name: hot, labels: {tier: hot}}]\nsettings: {model.segments.overhead: 0.1}\n"
        "data: [" LOGS(
            "rollover: {max_age: 100s}, hot: {force_merge: false}") "]\n"
                                                                    "events: [{at: 100.1s, workload: {data: logs}}]";
    g_autoptr(Record) plain = run_plain(yaml, NULL);
    cr_expect_float_eq(final_node(plain, "hot")->disk_used_bytes / (1 << 20), 110, 0.2);
    g_autoptr(Record) merged = run_plain(yaml, "data.logs.lifecycle.hot.force_merge=yes");
    cr_expect_float_eq(final_node(merged, "hot")->disk_used_bytes / (1 << 20), 100, 0.2);
}

#define ON_TIER(tier)                                                                                                  \
    "{placement-rules: [{role: voter, count: 1, label_constraints: [{key: tier, op: in, values: [" tier "]}]}]}"

Test(lifecycle, moves_tables_by_placement_rules_under_pd)
{
    expect_run(
        "system: pd\nduration: 50m\nnodes: [{name: hot, labels: {tier: hot}}, {name: warm, labels: {tier: warm}}]\n"
        "data: [{name: logs, workload: {writes: 10kb}, settings: " ON_TIER(
            "hot") ", lifecycle: {age: 1h, "
                   "rollover: {max_age: 20m}, warm: {min_age: 5m, settings: " ON_TIER(
                       "warm") "}, delete: {min_age: 1h}}}]",
        "hot.copies=1 warm.copies=3 hot.write_rate=10kb");
}
