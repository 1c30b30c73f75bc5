/* A whole policy that evens out client load. It first repairs, then moves one copy at a time off the busiest node. */
#include <shardsim/policy.h>

#define MOST_INCOMING 2     /* copies that a node fills at once */
#define MOST_DISK_SHARE 0.9 /* that a new copy may bring a disk to */
#define LEAST_GAIN 0.01     /* the share of the busiest node's load that a move must take off the peak */

static double load_on(Shardsim *sim, ShardsimId id)
{
    ShardsimNode node = shardsim_node(sim, id);
    return node.read_bytes_s + node.write_bytes_s;
}

static double load_of_copy(Shardsim *sim, ShardsimShard shard, ShardsimId node)
{
    double read_share = shardsim_cluster(sim).reads_at_leader ? node == shard.leader : 1.0 / shard.serving;
    return shard.write_bytes_s + read_share * shard.read_bytes_s;
}

/* The least loaded node that can take a copy of the shard; among equals, the one with the fewest copies. */
static ShardsimId best_target(Shardsim *sim, ShardsimId shard)
{
    ShardsimId best = SHARDSIM_NONE;
    double least = 0, bytes = shardsim_shard(sim, shard).bytes;
    for (ShardsimId id = 0; id < shardsim_cluster(sim).nodes; id++) {
        ShardsimNode node = shardsim_node(sim, id);
        if (node.draining || node.incoming >= MOST_INCOMING ||
            node.used_bytes + node.awaited_bytes + bytes > MOST_DISK_SHARE * node.capacity_bytes ||
            sim->objection(sim, SHARDSIM_ADD, shard, SHARDSIM_NONE, id))
            continue;
        double score = load_on(sim, id) + node.serving + node.incoming;
        if (best == SHARDSIM_NONE || score < least) {
            best = id;
            least = score;
        }
    }
    return best;
}

static void request_if_legal(Shardsim *sim, uint32_t action, ShardsimId shard, ShardsimId from, ShardsimId to,
                             const char *reason)
{
    if (!sim->objection(sim, action, shard, from, to))
        sim->request(sim, action, shard, from, to, reason);
}

/* Starts at most one step. Its end is an event, which brings us back here. */
static void repair(Shardsim *sim, ShardsimId id)
{
    for (uint32_t nth = shardsim_shard(sim, id).copies; nth-- > 0;) {
        ShardsimShard shard = shardsim_shard(sim, id);
        if (shard.serving > shard.wanted && nth < shard.copies)
            request_if_legal(sim, SHARDSIM_DROP, id, shardsim_copy(sim, id, nth).node, SHARDSIM_NONE, "one too many");
    }
    ShardsimShard shard = shardsim_shard(sim, id);
    if (shard.filling == 0 && shard.serving < shard.wanted)
        request_if_legal(sim, SHARDSIM_ADD, id, SHARDSIM_NONE, best_target(sim, id), "a copy is missing");
    for (uint32_t nth = 0; nth < shard.copies && shardsim_shard(sim, id).filling == 0; nth++) {
        ShardsimId node = shardsim_copy(sim, id, nth).node;
        if (shardsim_node(sim, node).draining)
            request_if_legal(sim, SHARDSIM_MOVE, id, node, best_target(sim, id), "its node is being drained");
    }
}

/* Takes the move that leaves the busier of its two nodes least busy. Each lowers the peak, so the moves end. */
static void balance(Shardsim *sim)
{
    ShardsimCluster cluster = shardsim_cluster(sim);
    ShardsimId busiest = 0, best_shard = SHARDSIM_NONE, best_node = SHARDSIM_NONE;
    for (ShardsimId node = 1; node < cluster.nodes; node++)
        busiest = load_on(sim, node) > load_on(sim, busiest) ? node : busiest;
    double peak = load_on(sim, busiest), best_peak = peak * (1 - LEAST_GAIN);
    for (ShardsimId id = 0; id < cluster.shards; id++) {
        ShardsimShard shard = shardsim_shard(sim, id);
        for (uint32_t nth = 0; nth < shard.copies; nth++) {
            ShardsimId to = shardsim_copy(sim, id, nth).node == busiest ? best_target(sim, id) : SHARDSIM_NONE;
            if (sim->objection(sim, SHARDSIM_MOVE, id, busiest, to))
                continue;
            double load = load_of_copy(sim, shard, busiest), there = load_on(sim, to) + load;
            double new_peak = there > peak - load ? there : peak - load;
            if (new_peak < best_peak) {
                best_peak = new_peak;
                best_shard = id;
                best_node = to;
            }
        }
    }
    if (best_shard != SHARDSIM_NONE)
        sim->request(sim, SHARDSIM_MOVE, best_shard, busiest, best_node, "its node is the busiest");
}

/* Whatever has happened, the answer is to look at the whole cluster again. */
static void on_event(Shardsim *sim, void *state, const ShardsimEvent *event)
{
    (void)state, (void)event;
    for (ShardsimId shard = 0; shard < shardsim_cluster(sim).shards; shard++)
        repair(sim, shard);
    if (shardsim_cluster(sim).transfers == 0)
        balance(sim);
}

const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = "load-balancer", .on_event = on_event };
