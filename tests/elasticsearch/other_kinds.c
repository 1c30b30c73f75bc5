/* Searchable snapshots, remote stores, search replicas, and the nodes that hold them. */
#include "tests/support/other_kinds.h"

#include "tests/elasticsearch/claims.h"
#include "tests/support/claims.h"
#include "tests/support/random_scenario.h"

#define RECOVERY(...) (RUN(__VA_ARGS__)->totals.recovery_s)

/* A shard takes 100 s at 40mb/s. */
static const char cold[] =
    "system: elasticsearch-8\nnodes: [{name: cold, count: 3, roles: [data_cold]}]\n"
    "data: [{name: old, shard_size: 4000mb, placement: [[cold-1], [cold-1]], settings: {" STORE_TYPE_KEY
    ": snapshot}}]\n"
    "events: [{at: 1m, fail: {nodes: cold-1}}]\nsettings: {cluster.routing.rebalance.enable: none}";

Test(mounted, come_from_the_repository_at_once_and_can_be_searched_meanwhile)
{
    const Record *run = RUN(cold);
    expect_claims(run, "lost_shards=0 rebuilds=2 unassigned_copies=0 cold-2.copies=1 cold-2.disk_used=4000mb");
    assert_near(run->totals.recovery_s, 100.3, 0.01);
    assert_near(run->totals.unavailable_s, 0.3, 0.01);
}

Test(mounted, share_the_repositorys_rate)
{
    const Record *run = RUN(cold, REPOSITORY_RATE_KEY "=20mb");
    assert_near(run->totals.recovery_s, 400.3, 0.01);
    cr_assert_str_eq(bottleneck(run), REPOSITORY_RATE_KEY);
    assert_near(RECOVERY(cold, RESTORE_RATE_KEY "=20mb"), 200.3, 0.01);
}

Test(mounted, wait_only_for_a_node_that_is_marked_as_restarting)
{
    expect_claims(RUN(cold, "events.0.fail.for=2m"), "rebuilds=2");
    expect_claims(RUN(cold, "events.0.fail.for=2m", "model.shutdown.cold-1.type=restart"),
                  "rebuilds=0 cold-1.copies=2");
    assert_says(finding(RUN(cold, ALLOCATION "enable=primaries")), "searchable_snapshots_enable");
}

Test(rates, of_cold_nodes_follow_memory_unless_one_is_set)
{
    assert_near(RECOVERY(cold, "nodes.cold.memory=8gb"), 4000.0 / 60 + 0.3, 0.01);
    assert_near(RECOVERY(cold, "nodes.cold.memory=64gb"), 4000.0 / 250 + 0.3, 0.01);
    assert_near(RECOVERY(cold, "nodes.cold.memory=64gb", RECOVERY_RATE_KEY "=40mb"), 100.3, 0.01);
    assert_near(RECOVERY(cold, "nodes.cold.memory=64gb", "nodes.cold.roles=data_cold,data_warm"), 100.3, 0.01);
}

Test(rates, follow_a_nodes_bandwidth)
{
#define SPEEDS BANDWIDTH "disk.read=500mb", BANDWIDTH "disk.write=250mb", BANDWIDTH "network=1gb"
    assert_near(RECOVERY(cold, SPEEDS), 40.3, 0.01);
    assert_near(RECOVERY(cold, SPEEDS, BANDWIDTH "factor.write=0.8"), 20.3, 0.01);
    assert_near(RECOVERY(cold, SPEEDS, BANDWIDTH "operator.factor=0.1"), 100.3, 0.01);
    assert_near(RECOVERY(cold, SPEEDS, RECOVERY_RATE_KEY "=20mb"), 200.3, 0.01);
}

static const char frozen[] = "system: elasticsearch-8\nnodes:\n  - {name: hot, roles: [data_hot, data_content]}\n"
                             "  - {name: f, count: 2, roles: [data_frozen], disk: {capacity: 100gb, used: 97gb}}\n"
                             "data:\n  - {name: old, shards: 4, shard_size: 1tb, settings: {" STORE_TYPE_KEY
                             ": snapshot, " PARTIAL_KEY ": true}}\n"
                             "  - {name: any, shards: 3, copies: 1, settings: {" TIER_PREFERENCE_KEY ": []}}\n"
                             "events: [{at: 1m, fail: {nodes: f-1}}]";

Test(frozen, nodes_are_healthy_when_full_and_their_copies_take_no_disk)
{
    const Record *run = RUN(frozen, ALLOCATION "disk.threshold_enabled=true");
    expect_claims(run, "lost_shards=0 f-2.copies=4 f-2.disk_used=97gb hot.copies=3 write_blocked_time=0");
    cr_assert(run->totals.recovery_s < 1 && run->totals.outcome == OUTCOME_SETTLED);
    cr_assert(isnan(g_array_index(run->watermarks, Watermark, 0).first_reached_s));
    expect_claims(RUN(frozen, "nodes.f.disk.used=0"), "hot.copies=3");
}

Test(frozen, indices_need_a_cache_and_have_their_own_limit)
{
    assert_says(finding(RUN(frozen, "nodes.f.roles=data_frozen,data_cold")), "has no cache");
    expect_claims(RUN(frozen, "nodes.f.roles=data_frozen,data_cold", FROZEN_CACHE_KEY "=1gb"), "f-2.copies=4");
    assert_says(refusal(RUN(frozen, SHARD_LIMIT_KEY ".frozen=1")), SHARD_LIMIT_KEY ".frozen (1)");
}

Test(tiers, one_that_is_marked_for_removal_hands_its_data_to_the_next)
{
    static const char removed[] =
        "system: elasticsearch-8\nnodes: [{name: hot, count: 2, roles: [data_hot]}, {name: warm, roles: [data_warm]}]\n"
        "data: [{name: old, shards: 2, copies: 1, settings: {" TIER_PREFERENCE_KEY ": 'data_warm,data_hot'}}]\n"
        "events: [{at: 1m, set: {settings: {model.shutdown.warm.type: remove}}}]";
    expect_claims(RUN(removed), "moves=2 warm.copies=0");
    cr_assert_eq(RUN(removed, E7)->totals.outcome, OUTCOME_STUCK);
}

static const char warm[] =
    "system: opensearch-3\nnodes: [{name: d, count: 2}, {name: w, count: 2, roles: [warm], disk: {capacity: 100gb}}]\n"
    "data:\n  - {name: plain, shards: 4}\n"
    "  - {name: old, shards: 6, copies: 1, shard_size: 50gb, settings: {" STORE_TYPE_KEY ": remote_snapshot}}\n"
    "events: [{at: 1m, add_nodes: {like: w, name: more}}, {at: 1h, fail: {nodes: w}}]";

Test(warm, nodes_hold_searchable_snapshots_alone_and_even_out_their_primaries)
{
    expect_claims(RUN(warm, "duration=30m"), "moves=2 more.copies=2 w-1.copies=2 d-1.copies=4 tiers.warm.nodes=3");
    expect_claims(RUN(warm), "more.copies=6 lost_shards=0 more.disk_used=0");
    expect_claims(RUN(warm, "system=opensearch-2", "nodes.w.roles=search"), "more.copies=6 d-1.copies=4");
}

/* The low watermark of 3 x 80gb is 204gb. */
Test(warm, nodes_stand_for_so_many_times_their_cache)
{
    const Record *run = RUN(warm, "cluster.filecache.remote_data_ratio=3");
    expect_claims(run, "more.copies=4 unassigned_copies=2 lost_shards=0");
    assert_says(finding(run), "warm_disk_threshold");
    expect_claims(RUN(warm, ALLOCATION "total_remote_capable_shards_per_node=5"), "more.copies=5");
    expect_claims(RUN(warm, ALLOCATION "total_shards_per_node=5"), "more.copies=6");
    assert_says(refusal(RUN(warm, REMOTE_SHARD_LIMIT_KEY "=2")), REMOTE_SHARD_LIMIT_KEY " (2)");
}

static const char remote[] =
    "system: opensearch-3\nnodes: [{name: n, count: 3}]\nsettings: {" REMOTE_STORE_KEY ": true}\n"
    "data: [{name: d, shard_size: 4000mb, placement: [[n-1, n-2]]}]\n"
    "events: [{at: 1m, fail: {nodes: n-2}}]";

Test(remote_store, sends_the_segments_in_place_of_the_primary)
{
    const Record *run = RUN(remote);
    expect_claims(run, "rebuilt_bytes=4000mb");
    assert_near(final_node(run, "n-1")->sent_bytes, 0, 0);
    assert_near(final_node(run, "n-3")->received_bytes, 4000.0 * (1 << 20), 1);
    assert_near(RECOVERY(remote, REPOSITORY_RATE_KEY "=10mb"), 460.3, 0.01);
}

Test(remote_store, keeps_a_shard_that_has_no_copy_left)
{
    const Record *run = RUN(remote, "events.0.fail.nodes=[n-1, n-2]");
    expect_claims(run, "lost_shards=0 unassigned_copies=2");
    assert_says(finding(run), "waits to be restored from the remote store");
    expect_claims(RUN(remote, "events.0.fail.nodes=[n-1, n-2]", "index.remote_store.auto_restore.enabled=true"),
                  "n-3.leaders=1 rebuilt_bytes=4000mb");
}

#define SEARCHED                                                                                                       \
    "system: opensearch-3\nnodes: [{name: n, count: 2, labels: {zone: [a, b]}}, "                                      \
    "{name: s, count: 3, roles: [search], labels: {zone: [a, a, c]}}]\n"                                               \
    "data: [{name: d, shards: 2, copies: 2, shard_size: 1gb, workload: {reads: 6mb}, settings: {" SEARCH_REPLICAS_KEY  \
    ": 2}}]\n"

Test(search_replicas, lie_on_search_nodes_take_the_reads_and_are_spread_among_themselves)
{
    const Record *run = RUN(SEARCHED, ALLOCATION "awareness.attributes=zone");
    expect_claims(run, "n-1.copies=2 n-2.copies=2 s-1.copies=1 s-2.copies=1 s-3.copies=2 unassigned_copies=0");
    assert_near(final_node(run, "n-1")->read_bytes_s, 0, 0);
    assert_near(final_node(run, "s-3")->read_bytes_s, 3 << 20, 1);
}

Test(search_replicas, are_never_promoted_and_use_no_slot_of_the_primary)
{
    expect_run(SEARCHED "events: [{at: 1m, fail: {nodes: n}}]",
               "s-1.leaders=0 s-2.leaders=0 s-3.leaders=0 lost_shards=0");
    const Record *run = RUN(SEARCHED "events: [{at: 1m, set: {settings: {" ALLOCATION
                                     "node_concurrent_outgoing_recoveries: 0, " SEARCH_REPLICAS_KEY ": 3}}}]");
    expect_claims(run, "rebuilds=2 s-1.copies=2 s-2.copies=2 s-3.copies=2");
}

Test(search_replicas, follow_the_search_nodes_but_need_a_remote_store)
{
    expect_claims(RUN(SEARCHED, AUTO_EXPAND_SEARCH_KEY "=0-all", AUTO_EXPAND_KEY "=0-all"),
                  "s-1.copies=2 s-2.copies=2 s-3.copies=2 unassigned_copies=0");
    assert_says(refusal(RUN("system: opensearch-3\nnodes: [{name: n}]\ndata: [{name: d}]\n"
                            "events: [{at: 1m, set: {settings: {" SEARCH_REPLICAS_KEY ": 1}}}]")),
                "search replicas need " REMOTE_STORE_KEY);
}

Test(other_kinds, keep_the_clusters_invariants)
{
    static const char *const systems[] = { "opensearch-2", "opensearch-3", "elasticsearch-7", "elasticsearch-8",
                                           "elasticsearch-9" };
    Seeds seeds = seeds_to_try(100);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *yaml = other_kinds_scenario(systems[seed % G_N_ELEMENTS(systems)], seed);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        g_autofree char *fault = NULL;
        g_autoptr(Record) record = simulate_checked(scenario, seed, &fault);
        cr_expect(record && !fault, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT ": %s\n%s", seed, fault, yaml);
    }
}
