/* Shards that are key ranges: sequential keys, splits and merges. */
#include <criterion/criterion.h>

#include "models/cluster/load/workload.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "sim/util/units.h"
#include "tests/cluster/still.h"

#define TABLE                                                                                                          \
    "nodes: [{name: n, count: 3}]\n"                                                                                   \
    "data: [{name: t, shard_size: [100mb, 300mb], placement: [[n-1, n-2], [n-2, n-1]]}]\n"
#define UNIFORM "workload: [{data: t, reads: 80mb, writes: 8mb}]\n"
#define SEQUENTIAL "workload: [{data: t, reads: 80mb, writes: 8mb, keys: sequential}]\n"

#define expect_mib(bytes, mib) cr_expect_float_eq((bytes) / MIB, mib, 1e-6, #bytes " is %g MiB", (bytes) / MIB)

static double reads(const Cluster *cluster, ShardId shard)
{
    return shard_load(cluster_shard(cluster, shard)).read_bytes_s;
}

Test(ranges, a_split_divides_bytes_and_load_and_leaves_the_nodes_as_they_were)
{
    g_auto(Still) still = still_start(TABLE UNIFORM);
    Cluster *cluster = still.cluster;
    still_wait(cluster, 25);
    ShardId piece = shard_split(cluster, 1, 0.25);
    expect_mib(shard_live_bytes(cluster, piece), 100);
    expect_mib(reads(cluster, piece), 10);
    expect_mib(reads(cluster, 1), 30);
    expect_mib(disk_used(cluster, 0), 600);
    expect_mib(cluster_node(cluster, 1)->read_bytes_s, 40);
    still_wait(cluster, 10);
    expect_mib(shard_live_bytes(cluster, piece), 110);
    expect_mib(shard_live_bytes(cluster, 1), 330);
    cr_expect_eq(cluster_shard(cluster, piece)->leader, 1);
    cr_expect_eq(cluster_shard(cluster, piece)->serving, 2);
    cr_expect_eq(cluster->missing_copies + cluster->unavailable_shards + shard_displaced_copies(cluster, piece), 0);
    cr_expect_eq(cluster->record->totals.splits, 1);
}

Test(ranges, sequential_keys_stay_on_the_last_range)
{
    g_auto(Still) still = still_start(TABLE SEQUENTIAL);
    Cluster *cluster = still.cluster;
    expect_mib(reads(cluster, 0), 0);
    expect_mib(cluster_node(cluster, 1)->read_bytes_s, 80);
    ShardId piece = shard_split(cluster, 1, 0.5);
    expect_mib(reads(cluster, piece), 0);
    expect_mib(reads(cluster, 1), 80);
    shard_merge(cluster, 1, piece);
    expect_mib(workload_pinned(cluster, piece).read_bytes_s, 80);
    cr_expect_eq(cluster_data(cluster, 0)->last_shard, piece);
    still_check(cluster);
}

Test(ranges, a_new_workload_follows_the_widths_of_the_ranges)
{
    g_auto(Still) still = still_start(TABLE);
    ShardId piece = shard_split(still.cluster, 1, 0.25);
    shard_merge(still.cluster, piece, 0);
    workload_add(still.cluster, 0, &(WorkloadSpec){ .read_bytes_s = 80 * MIB });
    expect_mib(reads(still.cluster, 0), 50);
    expect_mib(reads(still.cluster, 1), 30);
}

Test(ranges, a_merge_adds_bytes_and_load)
{
    g_auto(Still) still = still_start(TABLE UNIFORM);
    Cluster *cluster = still.cluster;
    still_wait(cluster, 10);
    shard_merge(cluster, 0, 1);
    still_wait(cluster, 10);
    expect_mib(shard_live_bytes(cluster, 1), 560);
    expect_mib(disk_used(cluster, 0), 560);
    expect_mib(cluster_node(cluster, 1)->read_bytes_s, 80);
    cr_expect_eq(cluster_node(cluster, 0)->leaders, 0);
    cr_expect_eq(cluster_shard(cluster, 0)->data, ID_NONE);
    cr_expect_eq(cluster->record->totals.merges, 1);
}

Test(ranges, a_merge_of_unlike_compressions_keeps_the_bytes_on_disk)
{
    g_auto(Still) still =
        still_start("nodes: [{name: n}]\nworkload: [{data: t, writes: 2mb, growth: 0}]\n"
                    "data: [{name: t, shard_size: [100mb, 300mb], compression: [1, 0.5], placement: [[n], [n]]}]\n");
    data_set_storage(still.cluster, 0, (Storage){ .keeps_old_versions = true, .most_waste = 0.5 });
    still_wait(still.cluster, 20);
    shard_merge(still.cluster, 0, 1);
    expect_mib(disk_used(still.cluster, 0), 120 + 160);
}

Test(ranges, a_node_that_is_down_keeps_its_bytes_through_splits_and_merges)
{
    g_auto(Still) still = still_start(TABLE UNIFORM);
    Cluster *cluster = still.cluster;
    shard_set_leader(cluster, 1, 0);
    still_crash(cluster, 1);
    ShardId piece = shard_split(cluster, 1, 0.25);
    cr_expect_eq(cluster->missing_copies, 3);
    expect_mib(copy_on(cluster, piece, 1)->held_bytes, 75);
    still_wait(cluster, 10);
    shard_merge(cluster, piece, 0);
    still_check(cluster);
    cr_expect_eq(cluster->missing_copies, 2);
    expect_mib(disk_used(cluster, 1), 400);
    expect_mib(copy_missed_bytes(cluster, copy_on(cluster, 0, 1)), 40 + 10);
}

Test(ranges, an_idle_copy_misses_a_merged_range_that_its_node_lacks)
{
    g_auto(Still) still = still_start(TABLE);
    Cluster *cluster = still.cluster;
    copy_delete(cluster, 0, 1);
    copy_retire(cluster, 1, 1);
    shard_merge(cluster, 0, 1);
    still_check(cluster);
    expect_mib(copy_missed_bytes(cluster, copy_on(cluster, 1, 1)), 100);
}

Test(ranges, a_filling_copy_has_no_part_in_a_split)
{
    g_auto(Still) still = still_start(TABLE);
    Cluster *cluster = still.cluster;
    TransferId transfer = transfer_open(cluster, (TransferPlan){ .shard = 1, .sender = 1, .to = 2, .reason = "" });
    ShardId piece = shard_split(cluster, 1, 0.25);
    transfer_finish(cluster, transfer);
    still_check(cluster);
    cr_expect_null(copy_on(cluster, piece, 2));
    expect_mib(disk_used(cluster, 2), 225);
}
