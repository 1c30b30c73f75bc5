/* What TiDB adds to PD's work: TiFlash, rule groups, and bounds that no merge crosses. */
#include "tests/pd/scene.h"

#define LEARNERS(count)                                                                                                \
    "{role: learner, count: " count ", label_constraints: [{key: engine, op: in, values: [tiflash]}]}"
#define WITH_TIFLASH(flashes, table)                                                                                   \
    "system: pd\nnodes: [{name: kv, count: 3}, {name: flash, count: " flashes ", labels: {engine: tiflash}}]\n"        \
    "data: [{name: t, shards: 60, shard_size: 100mb, " table                                                           \
    "settings: {placement-rules: [{role: voter, count: 3}, " LEARNERS("1") "]}}]\n"

Test(tidb, a_lost_tiflash_stores_learners_are_rebuilt_only_on_tiflash)
{
    expect_run(WITH_TIFLASH("2", "") "events: [{at: 1m, fail: {nodes: flash-1}}]",
               "outcome=settled flash-2.copies=60 flash-2.leaders=0 kv-1.copies=60 unassigned_copies=0");
    expect_run(WITH_TIFLASH("1", "") "events: [{at: 1m, fail: {nodes: flash-1}}, {at: 2m, add_nodes: {name: new}}]",
               "outcome=stuck rebuilds=0");
    expect_run_with(WITH_TIFLASH("2", ""), "replication.enable-placement-rules=false",
                    "flash-1.copies=0 flash-2.copies=0");
}

static double drain_s(const char *yaml)
{
    g_autoptr(Record) record = simulate(yaml);
    expect_claims(record, "moves=60 new.copies=60");
    return scene_move(record, MOVE_RELOCATION, 59)->start_s - scene_move(record, MOVE_RELOCATION, 0)->start_s;
}

Test(tidb, tiflash_takes_30_peers_a_minute_unless_a_limit_is_set)
{
#define REPLACED                                                                                                       \
    WITH_TIFLASH("1", "")                                                                                              \
    "events: [{at: 0, add_nodes: {name: new, labels: {engine: tiflash}}}, {at: 0, drain: {nodes: flash-1}}]\n"
    expect_between(drain_s(REPLACED), 59 * 2, 59 * 2 + 2);
    expect_between(drain_s(REPLACED "settings: {schedule.store-limit: 15}"), 59 * 4, 59 * 4 + 2);
}

Test(tidb, a_store_may_lose_peers_at_another_rate)
{
    const Record *record = PLAY("", .stores = 4, .regions = 5, .row = "n-1, n-2, n-3, n-4",
                                .node = "settings: {remove-peer-limit: 1}", .set = "duration=150s");
    double copies = 0;
    for (const char *const *name = (const char *const[]){ "n-1", "n-2", "n-3", "n-4", NULL }; *name; name++)
        copies += final_node(record, *name)->copies;
    cr_expect_eq(copies, 20 - 3, "%g copies are left", copies);
}

/* Each TiKV store writes thrice what a TiFlash store does, which must not hide the difference between those. */
Test(tidb, hot_learners_are_weighed_among_tiflash_stores_alone)
{
#define WRITTEN                                                                                                        \
    WITH_TIFLASH("3", "workload: {writes: 12mb, growth: 0}, ")                                                         \
    "duration: 1h\nevents: [{at: 10m, add_nodes: {name: new, labels: {engine: tiflash}}}]\n"
    g_autoptr(Record) record = simulate(WRITTEN);
    expect_between(final_node(record, "new")->copies, 8, 15);
    expect_reason(scene_move(record, MOVE_RELOCATION, 0), "hot-region (write-peer");
    expect_run_with(WRITTEN, "schedulers.balance-hot-region-scheduler.enable-for-tiflash=false", "moves=0");
}

Test(tidb, groups_and_rules_apply_in_the_order_of_their_indices)
{
#define RULES(list)                                                                                                    \
    "system: pd\nnodes: [{name: n, count: 5}]\ndata: [{name: t, shards: 1, shard_size: 1mb, settings: "                \
    "{placement-rules: [" list "]}}]"
#define ON_ALL "n-1.copies=1 n-2.copies=1 n-3.copies=1 n-4.copies=1 n-5.copies=1 unassigned_copies=0"
    expect_run(RULES("{group_id: a, group_index: 9, group_override: true, rules: [{role: voter, count: 5}]},"
                     "{group_id: pd, rules: [{role: voter, count: 3}]}"),
               ON_ALL);
    expect_run(RULES("{group_id: pd, rules: [{role: voter, count: 3}]},"
                     "{group_id: a, group_override: true, rules: [{role: voter, count: 2}]}"),
               ON_ALL);
    expect_run(RULES("{index: 2, override: true, role: voter, count: 5}, {index: 1, role: voter, count: 3}"), ON_ALL);
}

Test(tidb, no_merge_crosses_a_keyspace_or_touches_a_table_that_denies_it)
{
#define TABLES(a, b)                                                                                                   \
    "system: pd\nnodes: [{name: n, count: 3}]\ndata: [{name: a, shards: 2, shard_size: 1mb, settings: {" a "}},"       \
    "{name: b, shards: 2, shard_size: 1mb, settings: {" b "}}]"
    expect_run(TABLES("keyspace: x", "keyspace: x"), "merges=3");
    expect_run(TABLES("keyspace: x", ""), "merges=2");
    expect_run(TABLES("merge_option: deny", ""), "merges=1");
}
