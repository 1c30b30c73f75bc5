/* Each invariant notices the damage that it is there for. */
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "sim/util/units.h"
#include "tests/cluster/claims.h"
#include "tests/cluster/still.h"
#include "tests/support/invariants.h"

#define SCENARIO                                                                                                       \
    NODES(3)                                                                                                           \
    ", labels: {rack: [r1, r2]}}\nnetwork: {rack: 1gb}\nworkload: [{data: a, reads: 2mb, writes: 1mb}]\n"              \
    "data: [{name: a, shard_size: 1gb, placement: [[n-1, n-2]]}]\n"

/* n-2 is sending a/0 to n-3, in the other rack, at the 10 MiB/s of a limiter. */
static Still start_copying(void)
{
    Still still = still_start(SCENARIO);
    Cluster *cluster = still.cluster;
    transfer_run(cluster, transfer_open(cluster, (TransferPlan){ .shard = 0, .sender = 1, .to = 2 }),
                 (Stage){ .bytes = 1024 * MIB,
                          .path = STAGE_READS | STAGE_SENDS | STAGE_WRITES | STAGE_STORES,
                          .limiters = { limiter_new(cluster, "limiter", 10 * MIB) },
                          .limiter_count = 1 });
    still_check(cluster);
    return still;
}

#define NODE(id) cluster_node_mut(cluster, id)
#define DAMAGE(change, part)                                                                                           \
    {                                                                                                                  \
        g_auto(Still) still = start_copying();                                                                         \
        Cluster *cluster = still.cluster;                                                                              \
        (change);                                                                                                      \
        expect_fault(cluster_fault(cluster), part);                                                                    \
    }

Test(checkers, notice_misplaced_copies)
{
    DAMAGE(copy_add(cluster, 0, 1), "a/0 has two copies on n-2");
    DAMAGE(copy_on_mut(cluster, 0, 1)->place++, "a copy that n-2 does not list");
    DAMAGE(NODE(0)->state = NODE_DOWN, "serves on n-1, which is not up");
    DAMAGE(NODE(2)->state = NODE_DOWN, "n-3 copies while it is not up");
    DAMAGE(cluster_shard_mut(cluster, 0)->leader = 2, "a leader that does not serve");
    DAMAGE(copy_on_mut(cluster, 0, 2)->state = COPY_IDLE, "fills no copy");
}

Test(checkers, notice_wrong_counters)
{
    DAMAGE(cluster_shard_mut(cluster, 0)->serving++, "2 serving copies, counted as 3");
    DAMAGE(g_array_set_size(NODE(0)->copies, 2), "copies of n-1");
    DAMAGE(NODE(0)->serving++, "serving copies of n-1");
    DAMAGE(NODE(0)->leaders++, "leaders of n-1");
    DAMAGE(g_array_set_size(NODE(2)->incoming, 0), "incoming transfers of n-3");
    DAMAGE(cluster->missing_copies++, "missing copies");
    DAMAGE(cluster->unavailable_shards++, "unavailable shards");
    DAMAGE(cluster->open_transfers++, "open transfers");
    DAMAGE(cluster->write_blocks++, "write blocks");
    DAMAGE((NODE(2)->incoming->len = 0, cluster_transfer_mut(cluster, 0)->plan.shard = ID_NONE,
            cluster->open_transfers = 0),
           "filling copies");
}

Test(checkers, notice_bytes_that_are_not_conserved)
{
    DAMAGE(NODE(0)->shard_bytes += 10, "shard bytes of n-1");
    DAMAGE(cluster_transfer_mut(cluster, 0)->stored_bytes += 10, "shard bytes of n-3");
    DAMAGE(NODE(0)->sent_bytes += 10, "bytes received");
    DAMAGE(cluster->record->totals.moved_bytes += 10, "more than the 0 bytes that were sent");
}

Test(checkers, notice_wrong_loads_and_links_over_capacity)
{
    DAMAGE(NODE(0)->read_bytes_s++, "reads of n-1");
    DAMAGE(NODE(0)->write_bytes_s++, "writes of n-1");
    for (int channel = 0; channel < NODE_CHANNELS; channel++) {
        DAMAGE(NODE(0)->channels[channel].client_bytes_s++, "client load on the");
        DAMAGE(NODE(channel == DISK_READ || channel == NIC_OUT ? 1 : 2)->channels[channel].speed_bytes_s = 9 * MIB,
               "over capacity");
    }
    DAMAGE(cluster_uplink_mut(cluster, 0)->out.client_bytes_s++, "client load on the uplink out of r1");
    DAMAGE(cluster_uplink_mut(cluster, 0)->in.speed_bytes_s = 9 * MIB, "the uplink in of r1 is over capacity");
    DAMAGE(bandwidth_set_capacity(cluster->bandwidth, cluster_transfer_mut(cluster, 0)->stage.limiters[0], 1),
           "a limiter is over capacity");
}

#define RUN PLAIN SCENARIO "events: [{at: 10s, move: {data: a, shard: 0, from: n-2, to: n-3}}]"
#define FIRST(list, type) g_array_index(record->list, type, 0)
#define LAST_SAMPLE g_array_index(record->samples, Sample, record->samples->len - 1)
#define EDIT(change, fault, part)                                                                                      \
    {                                                                                                                  \
        g_autoptr(Record) record = simulate(RUN);                                                                      \
        (change);                                                                                                      \
        expect_fault(fault, part);                                                                                     \
    }
#define FORGE(change, part) EDIT(change, record_fault(record), part)

Test(checkers, notice_a_record_that_does_not_add_up)
{
    FORGE(FIRST(moves, RecordMove).start_s = 1e6, "move 0 is out of order");
    FORGE(record->totals.moves++, "moves of the totals");
    FORGE(record->totals.rebuilds++, "rebuilds of");
    FORGE(record->totals.leader_transfers++, "leader transfers of");
    FORGE(record->totals.moved_bytes += 10, "moved bytes of");
    FORGE(record->totals.rebuilt_bytes += 10, "rebuilt bytes of");
    FORGE(record->totals.cancelled_bytes += 10, "cancelled bytes of");
    FORGE(LAST_SAMPLE.copied_bytes = 0, "more than the 0 bytes");
    FORGE(LAST_SAMPLE.time_s++, "time of the last sample");
    FORGE(LAST_SAMPLE.nodes[0].received_bytes += 10, "bytes received of");
    FORGE(LAST_SAMPLE.nodes[0].copies++, "copies of the last sample");
}

Test(checkers, notice_figures_that_cannot_be)
{
    FORGE(record->totals.recovery_s = 1e6, "recovery_time is");
    FORGE(record->totals.settle_s = -1, "settle_time is");
    FORGE(record->totals.finish_s = NAN, "finish_time is");
    FORGE(record->totals.quorum_lost_shards = 1, "first_loss_time is");
    FORGE(record->totals.unavailable_s = NAN, "unavailable_time is");
    FORGE(record->totals.write_blocked_s = 1e6, "write_blocked_time is");
    FORGE(FIRST(limits, Tally).amount = 1e6, "all bottlenecks");
    FORGE(record->totals.peak_disk = 1.1, "peak_disk is");
    FORGE(record->totals.peak_disk_io = 1.1, "peak_disk_io is");
    FORGE(record->totals.disk_busy_s = 1e6, "disk_busy_time is");
    FORGE(record->totals.nic_busy_s = 1, "nic_busy_time is");
    FORGE(record->totals.longest_recovery_s = 1, "longest_recovery is");
    FORGE(record->totals.lost_shards = 1, "lost_shards is");
    FORGE(record->totals.least_moves = 2, "least_moves is");
    FORGE(record->totals.least_recovery_s = 1, "least_recovery_time is");
    FORGE(FIRST(watermarks, Watermark).first_reached_s = 1, "low is reached at 1");
    FORGE(record->totals.peak_disk = 0.9, "low is reached at nan");
    FORGE(record->totals.wasted_moves = 2, "wasted_moves is");
    FORGE(record->totals.recovery_s = record->totals.least_recovery_s = NAN, "settled, but a copy is missing");
}
