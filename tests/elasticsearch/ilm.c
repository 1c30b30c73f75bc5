/* Lifecycles under Elasticsearch. ILM polls every 10 minutes, counted from time 0. */
#include "tests/elasticsearch/claims.h"
#include "tests/support/claims.h"

#define E8 "system: elasticsearch-8\n"
#define LOGS(keys) "data: [{name: logs, workload: {writes: 1mb/s}, " keys "}]\n"
#define POLICY(phases) "lifecycle: {policy: {phases: {" phases "}}}"
#define HOURLY "hot: {actions: {rollover: {max_age: 1h}}}"
#define ROLLOVER "data.logs.lifecycle.policy.phases.hot.actions.rollover="
#define TIERS                                                                                                          \
    E8 "nodes: [{name: hot, count: 2, roles: [data_hot]}, {name: content, count: 2, roles: [data_content]},\n"         \
       "        {name: warm, count: 2, roles: [data_warm]}, {name: cold, roles: [data_cold]},\n"                       \
       "        {name: frozen, roles: [data_frozen]}]\n"

static const Record *run_case(const char *name)
{
    g_autofree char *yaml = g_strdup_printf("include: \"%s/tests/cases/lifecycle/%s.yaml\"", SOURCE_DIR, name);
    return RUN(yaml);
}

static double time_of(const Record *record, const char *part)
{
    const LogEntry *entry = find_mark(record, LOG_NOTICE, part);
    cr_assert_not_null(entry, "nothing says \"%s\"", part);
    return entry->time_s;
}

static const char plain[] = E8 "duration: 100m\nnodes: [{name: n, count: 2}]\n" LOGS("shards: 2, " POLICY(HOURLY));

Test(ilm, rolls_over_at_the_first_poll_after_a_limit)
{
    expect_marks_at(RUN(plain, "duration=3h"), "rolls over", "4200 8400");
    expect_marks_at(RUN(plain, ILM_POLL_KEY "=1m"), "rolls over", "3660");
    expect_marks_at(RUN(plain, "events=[{at: 30m, set: {settings: {" ILM_POLL_KEY ": 1m}}}]"), "rolls over", "3660");
    expect_marks_at(RUN(plain, ROLLOVER "{max_size: 2000mb}"), "rolls over", "2400 4800");
    expect_marks_at(RUN(plain, ROLLOVER "{max_size: 2000mb}",
                        "events=[{at: 10m, workload: {data: logs, writes: 3mb/s}}]", "duration=25m"),
                    "rolls over", "1200");
}

Test(ilm, a_shards_limit_is_on_the_largest_primary)
{
    expect_marks_at(RUN(plain, ROLLOVER "{max_primary_shard_size: 2000mb}"), "rolls over", "4200");
    /* The first of two shards takes two thirds. */
    expect_marks_at(RUN(plain, ROLLOVER "{max_primary_shard_size: 2100mb}", "data.logs.workload.keys={zipf: 1}"),
                    "rolls over", "3600");
}

Test(ilm, counts_a_document_for_each_request)
{
    expect_marks_at(RUN(plain, ROLLOVER "{max_docs: 2000000}"), "rolls over", "2400 4800");
    expect_marks_at(RUN(plain, ROLLOVER "{max_docs: 2000000}", "data.logs.workload.request_size=2kb"), "rolls over",
                    "4200");
    /* Each shard has 200 million after 3,815 s. */
    const char *small = "data.logs.workload.request_size=10b";
    expect_marks_at(RUN(plain, ROLLOVER "{max_age: 9d}", small), "rolls over", "4200");
    expect_marks_at(RUN(plain, ROLLOVER "{max_age: 9d}", small, E7), "rolls over", "");
}

Test(ilm, a_minimum_holds_a_rollover_back_and_never_causes_one)
{
    expect_marks_at(RUN(plain, ROLLOVER "{max_age: 1h, min_size: 5000mb}"), "rolls over", "5400");
    expect_marks_at(RUN(plain, ROLLOVER "{max_size: 1mb, min_age: 45m, min_docs: 1}"), "rolls over", "3000 6000");
    expect_marks_at(run_case("min-holds-back"), "rolls over", "");
}

Test(ilm, an_empty_index_does_not_roll_over)
{
    const char *idle = "data.logs.workload.writes=0";
    expect_marks_at(RUN(plain, idle), "rolls over", "");
    expect_marks_at(RUN(plain, idle, "events=[{at: 85m, workload: {data: logs, writes: 1kb/s}}]"), "rolls over",
                    "5400");
    expect_marks_at(RUN(plain, idle, ROLLOVER "{max_age: 1h, min_docs: 0}"), "rolls over", "4200");
    expect_marks_at(RUN(plain, idle, ILM_SPARES_EMPTY_KEY "=false"), "rolls over", "4200");
    expect_marks_at(RUN(plain, idle, E7), "rolls over", "4200");
}

Test(ilm, warm_migrates_unasked)
{
    /* Seven indices have been rolled over for two days. */
    expect_claims(run_case("warm-phase"), "warm-1.copies=14 warm-2.copies=14 hot-1.copies=6");
    expect_claims(RUN(TIERS "duration: 2h\n" LOGS(POLICY(HOURLY ", warm: {actions: {migrate: {enabled: false}}}"))),
                  "moves=0 hot-1.copies=2");
}

Test(ilm, a_full_warm_tier_stops_deletion_and_says_so)
{
    const Record *record = run_case("warm-tier-full");
    expect_marks_at(record, "enters the delete phase", "");
    cr_expect_gt(record->totals.peak_disk, 0.9);
    cr_expect_not_null(find_mark(record, LOG_FINDING, "logs-1 has been held at settings in the warm phase since 2d"));
    cr_expect_not_null(find_mark(record, LOG_FINDING, "so it is not deleted. The same holds for"));
}

Test(ilm, a_phase_that_waited_goes_on_once_the_cluster_lets_it)
{
    const char *yaml = E8 "nodes: [{name: n, count: 2}]\ndata: [{name: a, " POLICY(
        "warm: {min_age: 5m, actions: {allocate: {number_of_replicas: 2}}}, delete: {actions: {delete: {}}}") "}]";
    const Record *record = RUN(yaml);
    expect_claims(record, "outcome=stuck");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "a has been held at allocate in the warm phase since 10m"));
    assert_near(time_of(RUN(yaml, "events=[{at: 125m, add_nodes: {name: m}}]"), "enters the delete"), 7505, 5);
}

Test(ilm, actions_run_in_their_own_order)
{
    const Record *record = RUN(TIERS "duration: 2h\n" LOGS(
        "shards: 4, copies: 1, " POLICY(HOURLY ", warm: {actions: {shrink: {number_of_shards: 2}, readonly: {}}}")));
    cr_expect_geq(time_of(record, "logs-1 is gathered on warm-"), nth_move(record, MOVE_RELOCATION, 3)->end_s);
    expect_claims(record, "warm-1.copies=1 warm-2.copies=1");
}

Test(ilm, shrink_gathers_on_one_node_and_replaces_the_index)
{
    const Record *record = run_case("shrink");
    cr_expect_eq(record->placement->len, 10);
    /* Three of the four shards of logs-1, the first data set, have to move. */
    uint32_t gathered = 0, node = nth_move(record, MOVE_RELOCATION, 0)->to;
    for (uint32_t i = 0; i < record->moves->len; i++) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        gathered += move->data == 0;
        cr_expect(move->data > 0 || (move->to == node && move->end_s <= time_of(record, "is shrunk to shrink-logs-1")));
    }
    cr_expect_eq(gathered, 3);
}

#define SHRUNK(how) "data.a.lifecycle.policy.phases.warm.actions.shrink=" how

Test(ilm, shrink_keeps_bytes_replicas_and_reads_and_needs_a_divisor)
{
    const char *yaml = E8 "nodes: [{name: n, count: 2}]\ndata: [{name: a, shards: 6, shard_size: 1gb, "
                          "workload: {reads: 2mb/s}, " POLICY("warm: {actions: {shrink: {number_of_shards: 2}}}") "}]";
    expect_claims(RUN(yaml), "outcome=settled n-1.copies=2 n-2.copies=2 n-1.disk_used=6gb n-1.read_rate=1mb");
    expect_claims(RUN(yaml, SHRUNK("{max_primary_shard_size: 2.5gb}")), "n-1.copies=3");
    expect_marks_at(RUN(yaml, SHRUNK("{number_of_shards: 6}")), "gathered", "");
    assert_says(finding(RUN(yaml, SHRUNK("{number_of_shards: 4}"))), "its 6 shards cannot be shrunk to 4");
}

Test(ilm, a_gathering_that_cannot_end_starts_over_after_12_hours)
{
    const Record *record = RUN(E8 "duration: 30h\nnodes: [{name: n, count: 2, disk: {capacity: 10gb}}]\n"
                                  "data: [{name: a, shards: 2, copies: 1, shard_size: 6gb, lifecycle: {warm: {shrink: "
                                  "{number_of_shards: 1}}}}]");
    expect_marks_at(record, "is gathered on", "0 43800 87600");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "a has been held at shrink in the warm phase"));
}

/* The node is past the high watermark. */
Test(ilm, a_shrunken_index_that_cannot_start_is_no_outage)
{
    const Record *record = RUN(E8 "nodes: [{name: n, disk: {capacity: 100gb}}]\nduration: 3h\n"
                                  "data: [{name: a, shards: 2, copies: 1, shard_size: 46gb, " POLICY(
                                      "warm: {min_age: 1h, actions: {shrink: {number_of_shards: 1}}}") "}]");
    expect_claims(record, "unassigned_copies=1 unavailable_time=0");
}

Test(ilm, a_shrunken_index_needs_room_beside_its_source)
{
    const char *yaml = E8 "nodes: [{name: n, disk: {capacity: 100gb}}]\nduration: 3h\n"
                          "data: [{name: a, shards: 2, copies: 1, shard_size: 30gb, " POLICY(
                              "warm: {min_age: 1h, actions: {shrink: {number_of_shards: 1}}}") "}]";
    expect_claims(RUN(yaml), "unassigned_copies=1 n.copies=2 peak_disk=0.6");
    expect_claims(RUN(yaml, "system=elasticsearch-7",
                      "cluster.routing.allocation.disk.watermark.enable_for_single_data_node=true"),
                  "unassigned_copies=1 n.copies=2 peak_disk=0.6");
    expect_claims(RUN(yaml, "data.a.shard_size=20gb"), "unassigned_copies=0 n.copies=1 peak_disk=0.8");
}

#define MOUNT "actions: {searchable_snapshot: {snapshot_repository: r}}"

Test(ilm, a_searchable_snapshot_takes_the_place_of_the_index)
{
    const char *yaml = TIERS "duration: 2h\ndata: [{name: a, shard_size: 1gb, " POLICY(
        "cold: {min_age: 1h, " MOUNT "}, frozen: {min_age: 3h, " MOUNT
        "}, delete: {min_age: 5h, actions: {delete: {}}}") "}]";
    const Record *record = RUN(yaml);
    cr_expect(holds_copy(record, "restored-a", 0, "cold") && record->placement->len == 1);
    expect_claims(record, "cold.disk_used=1gb moves=0");
    record = RUN(yaml, "duration=4h");
    cr_expect(holds_copy(record, "partial-restored-a", 0, "frozen") && record->placement->len == 1);
    cr_expect(holds_copy(RUN(yaml, "duration=1m", "data.a.lifecycle.age=4h"), "partial-restored-a", 0, "frozen"));
    cr_expect_eq(RUN(yaml, "duration=6h")->placement->len, 0);
}

Test(ilm, a_mount_waits_for_its_tier)
{
    const char *yaml =
        E8 "nodes: [{name: n, roles: [data_content]}]\nduration: 2h\n"
           "data: [{name: a, copies: 1, shard_size: 1gb, " POLICY("frozen: {min_age: 1h, " MOUNT "}") "}]";
    for (int is_aged = 0; is_aged < 2; is_aged++) {
        const Record *record = RUN(yaml, is_aged ? "data.a.lifecycle.age=1d" : "data.a.lifecycle.age=0");
        cr_expect(holds_copy(record, "a", 0, "n"));
        expect_claims(record, "outcome=settled unassigned_copies=0");
        cr_expect_not_null(find_mark(record, LOG_FINDING, "it waits for a node of the tier"));
    }
    const Record *record = RUN(yaml, "events=[{at: 100m, add_nodes: {name: f, roles: [data_frozen]}}]");
    cr_expect(holds_copy(record, "partial-a", 0, "f") && record->placement->len == 1);
}

Test(ilm, only_a_data_stream_starts_on_the_hot_tier)
{
    const char *yaml = TIERS "duration: 2h\n" LOGS(POLICY(HOURLY));
    expect_claims(RUN(yaml), "hot-1.copies=2 content-1.copies=0");
    expect_claims(RUN(yaml, "data.logs.lifecycle.data_stream=false"), "hot-1.copies=0 content-1.copies=2");
}

Test(ilm, an_age_gives_what_running_so_long_would)
{
    const char *yaml = TIERS
        "duration: 1m\n" LOGS("shards: 2, " POLICY(HOURLY ", warm: {min_age: 1h, actions: {shrink: {number_of_shards: "
                                                          "1}}}, delete: {min_age: 4h, actions: {delete: {}}}"));
    /* Rollovers come 70 minutes apart. The last was 40 minutes ago, and the two before it are warm. */
    static const char *const ways[] = { "duration=601m", "data.logs.lifecycle.age=600m" };
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        const Record *record = RUN(yaml, ways[i], "model.segments.overhead=0");
        expect_claims(record, "hot-1.copies=4 warm-1.copies=2");
        assert_near(final_node(record, "warm-1")->disk_used_bytes / GB * 1024, 8400, 1);
    }
}

static const char present[] = TIERS
    "data:\n"
    "- {name: logs, workload: {writes: 1mb/s}, lifecycle: {generation: 36, policy: {phases: {hot: {actions: {rollover: "
    "{max_size: 3000mb}}}, warm: {min_age: 1h}, delete: {min_age: 9h, actions: {delete: {}}}}}}}\n"
    "- {name: old, shard_size: 1gb, placement: [[hot-1, hot-2]], lifecycle: {stream: logs, age: 2h, rolled_over: 35m, "
    "phase: hot}}\n"
    "- {name: new, shard_size: 2000mb, placement: [[hot-1, hot-2]], lifecycle: {stream: logs, age: 35m, phase: hot}}\n";

Test(ilm, present_indices_go_on_from_where_they_are)
{
    const Record *record = RUN(present, "duration=1h");
    expect_marks_at(record, "new rolls over to logs-37", "1200");
    expect_marks_at(record, "old enters the warm phase", "1800");
    expect_claims(record, "hot-1.copies=2 warm-1.copies=1 hot-1.write_rate=1mb");
    expect_claims(RUN(present, "duration=1m", "events=[{at: 0s, workload: {data: logs, writes: 3mb/s}}]"),
                  "hot-1.write_rate=3mb");
    expect_claims(RUN(present, "data.old.lifecycle.phase=warm"), "moves=0");
    expect_claims(RUN(present, "data.old.lifecycle.phase=warm", "data.old.lifecycle.action=migrate"), "moves=2");
}

Test(ilm, present_indices_do_not_keep_a_run_going)
{
    const Record *record = RUN(present);
    expect_claims(record, "outcome=settled hot-1.copies=2");
    assert_count(record->totals.end_s, 0);
}

Test(ilm, takes_a_policy_as_the_server_prints_it)
{
#define BARE "\"phases\": {\"hot\": {\"min_age\": \"0ms\", \"actions\": {\"rollover\": {\"max_age\": \"30m\"}}}}"
    static const char *const forms[] = {
        "{" BARE "}",
        "{\"policy\": {" BARE ", \"_meta\": {\"managed\": true}}}",
        "{\"logs\": {\"version\": 3, \"modified_date\": \"2026-01-05T10:00:00.000Z\", \"policy\": {" BARE
        "}, \"in_use_by\": {}}}",
        "{data_stream: true, policy: {\"hot\": {\"version\": 3, \"policy\": {" BARE "}}}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *yaml =
            g_strdup_printf(E8 "duration: 1h\nnodes: [{name: n}]\n" LOGS("lifecycle: %s"), forms[i]);
        expect_marks_at(RUN(yaml), "rolls over", "2400");
    }
}
