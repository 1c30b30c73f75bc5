#include "models/cluster/probes/cycle.h"

#include "models/cluster/state/transfer.h"
#include "sim/util/huge_pages.h"

/* A shard cycles once it has moved more often than this, and than this for each of its copies, without progress. */
enum { CYCLE_MOVES = 20, CYCLE_MOVES_PER_COPY = 12 };
/* A random walk of many shards still sets a record now and then. That is progress only if one in this many does. */
enum { SHARDS_PER_RECORD = 10 };
/* A cycle may end by chance, and a repair may be waiting for a delay. So a run cycles for this long before it is ended,
 * or, if no copy is missing, for this many moves of one shard. */
#define PATIENCE_NS SIM_DAY
enum { PATIENCE_MOVES = 1000 };

/* The copies that moved to a node in this spell, less those that left it. */
typedef struct {
    uint32_t spell;
    int32_t now, least, most;
} Balance;

/* How often a shard has moved in the stall in which it last did. */
typedef struct {
    uint32_t moves, spell, stall;
} Churn;

struct Cycle {
    uint32_t spell, stall; /* numbers, from 1; a stall is the time since the last progress */
    SimTime stalled_since_ns;
    uint64_t restless_shards, records; /* in this stall */
    uint32_t old_shards;               /* splitting never ends, so the moves of later shards are no progress */
    uint64_t least_missing;
    GArray *balances; /* by node */
    GArray *churns;   /* by shard */
    ShardId shard;
};

Cycle *cycle_new(size_t expected_shards)
{
    Cycle *cycle = g_new(Cycle, 1);
    *cycle = (Cycle){ .balances = g_array_new(FALSE, TRUE, sizeof(Balance)),
                      .churns = huge_pages_array_new(TRUE, sizeof(Churn), expected_shards),
                      .shard = ID_NONE };
    return cycle;
}

void cycle_free(Cycle *cycle)
{
    g_array_unref(cycle->balances);
    g_array_unref(cycle->churns);
    g_free(cycle);
}

static void note_progress(const Cluster *cluster)
{
    cluster->cycle->stall++;
    cluster->cycle->stalled_since_ns = cluster_now(cluster);
    cluster->cycle->shard = ID_NONE;
    cluster->cycle->restless_shards = cluster->cycle->records = 0;
}

static void note_record(const Cluster *cluster)
{
    if (++cluster->cycle->records * SHARDS_PER_RECORD >= cluster->cycle->restless_shards)
        note_progress(cluster);
}

static void begin_spell(const Cluster *cluster)
{
    cluster->cycle->spell++;
    cluster->cycle->old_shards = cluster->shards->len;
    cluster->cycle->least_missing = UINT64_MAX;
    note_progress(cluster);
}

void cycle_note_churn(const Cluster *cluster, ShardId id)
{
    Cycle *cycle = cluster->cycle;
    if (cycle->churns->len <= id)
        g_array_set_size(cycle->churns, cluster->shards->len);
    Churn *churn = &g_array_index(cycle->churns, Churn, id);
    if (churn->spell != cycle->spell && id < cycle->old_shards)
        note_record(cluster);
    cycle->restless_shards += churn->stall != cycle->stall && id < cycle->old_shards;
    churn->moves = churn->stall == cycle->stall ? churn->moves + 1 : 1;
    churn->spell = cycle->spell;
    churn->stall = cycle->stall;
    if (churn->moves > (uint32_t)MAX(CYCLE_MOVES, CYCLE_MOVES_PER_COPY * cluster_shard(cluster, id)->wanted)) {
        cycle->shard = id;
        cycle->records = 0; /* or stray ones would add up to progress, in time */
    }
}

/* A large cluster would otherwise wait for that memory when the transfer ends. */
static void fetch_churn(const Cluster *cluster, TransferId transfer)
{
    ShardId shard = cluster_transfer(cluster, transfer)->plan.shard;
    if (shard < cluster->cycle->churns->len)
        __builtin_prefetch(&g_array_index(cluster->cycle->churns, Churn, shard));
}

static void change_balance(const Cluster *cluster, NodeId node, int32_t change)
{
    Cycle *cycle = cluster->cycle;
    if (cycle->balances->len <= node)
        g_array_set_size(cycle->balances, cluster->nodes->len);
    Balance *balance = &g_array_index(cycle->balances, Balance, node);
    if (balance->spell != cycle->spell)
        *balance = (Balance){ .spell = cycle->spell };
    balance->now += change;
    if (balance->now < balance->least || balance->now > balance->most)
        note_record(cluster);
    balance->least = MIN(balance->least, balance->now);
    balance->most = MAX(balance->most, balance->now);
}

void cycle_note_move(const Cluster *cluster, ShardId shard, NodeId from, NodeId to)
{
    if (shard >= cluster->cycle->old_shards)
        return;
    change_balance(cluster, from, -1);
    change_balance(cluster, to, 1);
}

static void end_instant(const Cluster *cluster)
{
    if (cluster->missing_copies >= cluster->cycle->least_missing)
        return;
    cluster->cycle->least_missing = cluster->missing_copies;
    note_progress(cluster);
}

/* A large copy is progress for as long as it takes, however often small ones go round meanwhile. */
static bool has_long_transfer(const Cluster *cluster)
{
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const Transfer *transfer = cluster_transfer(cluster, id);
        if (transfer->plan.shard != ID_NONE && transfer->start_ns <= cluster->cycle->stalled_since_ns)
            return true;
    }
    return false;
}

ShardId cycle_shard(const Cluster *cluster)
{
    ShardId shard = cluster->cycle->shard;
    return shard == ID_NONE || cluster_shard(cluster, shard)->data == ID_NONE || has_long_transfer(cluster) ? ID_NONE
                                                                                                            : shard;
}

uint32_t cycle_moves(const Cluster *cluster, ShardId id)
{
    return id < cluster->cycle->churns->len ? g_array_index(cluster->cycle->churns, Churn, id).moves : 0;
}

ShardId cluster_most_restless_shard(const Cluster *cluster)
{
    ShardId found = ID_NONE;
    for (ShardId id = 0; id < cluster->shards->len; id++)
        if (cluster_shard(cluster, id)->data != ID_NONE &&
            (found == ID_NONE || cycle_moves(cluster, id) > cycle_moves(cluster, found)))
            found = id;
    return found;
}

bool cycle_ends_run(const Cluster *cluster)
{
    const Cycle *cycle = cluster->cycle;
    if (cycle->shard == ID_NONE)
        return false;
    bool is_plain =
        cluster->missing_copies == cluster->lost_copies && cycle_moves(cluster, cycle->shard) >= PATIENCE_MOVES;
    return (is_plain || cluster_now(cluster) - cycle->stalled_since_ns >= PATIENCE_NS) &&
           cycle_shard(cluster) != ID_NONE;
}

const ClusterObserver cycle_probe = {
    .started = begin_spell,
    .event_began = begin_spell,
    .spell_began = begin_spell,
    .flow_began = fetch_churn,
    .instant_ended = end_instant,
};
