/* For each copy that a lack of room keeps from every node, clears the node on which that takes the fewest bytes. */
#include "analysis/advise/moves/wave.h"
#include "models/cluster/advisor.h"
#include "models/cluster/policy.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

enum { MOST_BLOCKED = 128, MOST_OBSTACLES_WEIGHED = 8 };

typedef struct {
    GArray *moves; /* ManualMove */
    double bytes;
} Clearing;

typedef struct {
    ManualMove move;
    double bytes;
} Leaver;

/* The node with the fewest copies that takes it, as the balancer would choose. */
static NodeId destination(const Wave *wave, ShardId shard, NodeId from)
{
    NodeId best = ID_NONE;
    for (NodeId to = 0; to < wave->cluster->nodes->len; to++)
        if ((best == ID_NONE ||
             cluster_node(wave->cluster, to)->copies->len < cluster_node(wave->cluster, best)->copies->len) &&
            wave_allows(wave, (ManualMove){ shard, from, to }))
            best = to;
    return best;
}

static int by_bytes(const void *a, const void *b)
{
    const Leaver *left = a, *right = b;
    if (left->bytes != right->bytes)
        return left->bytes < right->bytes ? -1 : 1;
    return ids_compare(&left->move.shard, &right->move.shard);
}

static GArray *leavers_of(const Wave *wave, DataId data, const Obstacle *obstacle)
{
    const Cluster *cluster = wave->cluster;
    GArray *leavers = g_array_new(FALSE, FALSE, sizeof(Leaver));
    EACH_ITEM (cluster_node(cluster, obstacle->node)->copies, const CopyId, id) {
        ShardId shard = cluster_copy(cluster, *id)->shard;
        Leaver leaver = { { shard, obstacle->node, ID_NONE }, shard_disk_bytes(cluster, shard) };
        if (!obstacle->of_same_data || cluster_shard(cluster, shard)->data == data)
            g_array_append_val(leavers, leaver);
    }
    g_array_sort(leavers, by_bytes);
    return leavers;
}

/* Takes the smallest copy that is enough, or else the largest, until enough has gone. INFINITY bytes if it cannot. */
static Clearing clear(const Wave *wave, DataId data, const Obstacle *obstacle)
{
    g_autoptr(GArray) leavers = leavers_of(wave, data, obstacle);
    Clearing clearing = { arena_array(wave->scratch, sizeof(ManualMove)), 0 };
    while (leavers->len > 0) {
        guint next = 0;
        while (next + 1 < leavers->len && clearing.bytes + g_array_index(leavers, Leaver, next).bytes < obstacle->bytes)
            next++;
        Leaver leaver = g_array_index(leavers, Leaver, next);
        g_array_remove_index(leavers, next);
        leaver.move.to = destination(wave, leaver.move.shard, obstacle->node);
        if (leaver.move.to == ID_NONE)
            continue;
        g_array_append_val(clearing.moves, leaver.move);
        clearing.bytes += leaver.bytes;
        if (clearing.bytes >= obstacle->bytes)
            return clearing;
    }
    return (Clearing){ clearing.moves, INFINITY };
}

static int by_need(const void *a, const void *b)
{
    const Obstacle *left = a, *right = b;
    if (left->bytes != right->bytes)
        return left->bytes < right->bytes ? -1 : 1;
    return ids_compare(&left->node, &right->node);
}

void wave_unblock(Wave *wave)
{
    const Cluster *cluster = wave->cluster;
    const Advisor *advisor = cluster->policy_type->advisor;
    if (!advisor->blocked_copies)
        return;
    const GArray *blocked = advisor->blocked_copies(cluster->policy, MOST_BLOCKED, wave->scratch);
    /* By node: the shard that it was last cleared for, plus 1. It takes one copy of it. */
    ShardId *promised = arena_alloc(wave->scratch, cluster->nodes->len, sizeof *promised);
    EACH_ITEM (blocked, const BlockedCopy, copy) {
        Clearing best = { NULL, INFINITY };
        uint32_t weighed = 0;
        g_array_sort(copy->obstacles, by_need);
        EACH_ITEM (copy->obstacles, const Obstacle, obstacle) {
            if (promised[obstacle->node] == copy->shard + 1 || weighed == MOST_OBSTACLES_WEIGHED)
                continue;
            Clearing clearing = clear(wave, cluster_shard(cluster, copy->shard)->data, obstacle);
            weighed += isfinite(clearing.bytes) != 0;
            best = clearing.bytes < best.bytes ? clearing : best;
        }
        for (guint i = 0; best.moves && i < best.moves->len; i++) {
            ManualMove move = g_array_index(best.moves, ManualMove, i);
            promised[move.from] = copy->shard + 1;
            move.to = destination(wave, move.shard, move.from);
            if (move.to != ID_NONE)
                wave_add(wave, move);
        }
    }
}
