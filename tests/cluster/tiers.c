/* Skews and peaks are measured within each tier. */
#include "tests/cluster/claims.h"

#define HOT_AND_WARM(hot, warm)                                                                                        \
    "nodes:\n  - {name: h, count: 2, disk: {capacity: 1000mb, read: 100mb}, " hot "}\n"                                \
    "  - {name: w, count: 2, disk: {capacity: 4000mb, read: 100mb}, " warm "}\n  - {name: master, roles: [master]}\n"  \
    "data:\n  - {name: new, copies: 1, shard_size: 500mb, placement: [[h-1], [h-2]], workload: {reads: 100mb}}\n"      \
    "  - {name: old, copies: 1, shard_size: 100mb, placement: [[w-1], [w-1], [w-1], [w-2]]}\n" PLAIN

#define FIGURES                                                                                                        \
    "tiers.hot.nodes=2 tiers.hot.shard_skew=1 tiers.warm.shard_skew=1.5 shard_skew=1.5 disk_skew=1.5 load_skew=1 "     \
    "tiers.hot.peak_disk=50% tiers.warm.peak_disk=7.5% tiers.hot.peak_disk_io=50% tiers.warm.peak_disk_io=0 "          \
    "tiers.data.nodes=null"

Test(tiers, are_named_by_a_role_or_else_by_a_label)
{
    expect_run(HOT_AND_WARM("roles: [data_content, data_hot], labels: {tier: x}", "roles: [data_warm]"), FIGURES);
    expect_run(HOT_AND_WARM("labels: {tier: hot}", "labels: {tier: warm, engine: x}"), FIGURES);
    expect_run(HOT_AND_WARM("labels: {}", "labels: {engine: tiflash}"), "tiers.data.nodes=2 tiers.tiflash.nodes=2");
}

Test(tiers, under_another_label_get_a_finding)
{
    g_autoptr(Record) hidden = simulate(HOT_AND_WARM("labels: {box_type: hot}", "labels: {box_type: warm}"));
    cr_expect(find_mark(hidden, LOG_FINDING, "The label box_type sets hot nodes apart from warm ones"));
    g_autoptr(Record) named = simulate(HOT_AND_WARM("labels: {temp: hot, tier: a}", "labels: {temp: warm, tier: b}"));
    cr_expect_null(find_mark(named, LOG_FINDING, "The label"));
}

Test(tiers, one_that_is_dead_has_no_skew)
{
    expect_run(HOT_AND_WARM("labels: {tier: hot}", "labels: {tier: warm}") "events: [{at: 1s, fail: {nodes: w}}]",
               "tiers.warm.nodes=0 tiers.warm.shard_skew=null shard_skew=1");
}

Test(tiers, a_relabelled_node_counts_in_the_peaks_of_both)
{
    expect_run(HOT_AND_WARM("labels: {tier: hot}",
                            "labels: {tier: warm}") "events: [{at: 1s, relabel: {nodes: h, labels: {tier: warm}}}]",
               "tiers.hot.nodes=0 tiers.hot.peak_disk=50% tiers.warm.nodes=4 tiers.warm.peak_disk=50% "
               "tiers.warm.peak_disk_io=50%");
}
