#include "models/plugin/quorum.h"

#include "models/cluster/actions.h"
#include "models/plugin/session.h"
#include "sim/util/ids.h"

enum { MARK_REPLACED = 1 };

struct Quorum {
    Cluster *cluster;
    GArray *voters; /* uint32_t, by shard. A wiped voter has no Copy, so they cannot be counted from those */
};

Quorum *quorum_new(Cluster *cluster)
{
    if (!needs_majority(cluster))
        return NULL;
    Quorum quorum = { cluster, g_array_sized_new(FALSE, TRUE, sizeof(uint32_t), cluster->shards->len) };
    for (ShardId shard = 0; shard < cluster->shards->len; shard++)
        ids_add(quorum.voters, cluster_shard(cluster, shard)->serving);
    return g_memdup2(&quorum, sizeof quorum);
}

void quorum_free(Quorum *quorum)
{
    if (quorum)
        g_array_unref(quorum->voters);
    g_free(quorum);
}

bool quorum_admits(const Quorum *quorum, const Copy *copy)
{
    return copy->complete && !(quorum && copy->marks & MARK_REPLACED);
}

typedef struct {
    uint32_t all, stored, lasting, up; /* each is a part of the one before */
} Voters;

static Voters count_voters(const Quorum *quorum, ShardId shard)
{
    Voters voters = { .all = shard < quorum->voters->len ? ids_at(quorum->voters, shard) : 0 };
    EACH_COPY (quorum->cluster, shard, copy) {
        if (!quorum_admits(quorum, copy))
            continue;
        voters.stored++;
        voters.lasting += !cluster_node(quorum->cluster, copy->node)->gone_for_good;
        voters.up += node_is_up(quorum->cluster, copy->node);
    }
    return voters;
}

bool quorum_holds(const Quorum *quorum, ShardId shard)
{
    Voters voters = quorum ? count_voters(quorum, shard) : (Voters){ 0 };
    return voters.all == 0 || 2 * voters.up > voters.all;
}

bool quorum_holds_without(const Quorum *quorum, const Copy *copy)
{
    if (!quorum || !quorum_admits(quorum, copy))
        return true;
    Voters voters = count_voters(quorum, copy->shard);
    return 2 * (voters.up - node_is_up(quorum->cluster, copy->node)) > voters.all - 1;
}

bool quorum_is_lost(const Quorum *quorum, ShardId shard)
{
    Voters voters = quorum ? count_voters(quorum, shard) : (Voters){ 0 };
    return voters.all > 0 && 2 * voters.lasting <= voters.all;
}

bool quorum_has_voter_on(const Quorum *quorum, NodeId node)
{
    const GArray *copies = quorum ? cluster_node(quorum->cluster, node)->copies : NULL;
    for (uint32_t i = 0; copies && i < copies->len; i++)
        if (quorum_admits(quorum, cluster_copy(quorum->cluster, ids_at(copies, i))))
            return true;
    return false;
}

static uint32_t *voters_of(Quorum *quorum, ShardId shard)
{
    g_array_set_size(quorum->voters, quorum->cluster->shards->len);
    return &g_array_index(quorum->voters, uint32_t, shard);
}

void quorum_join(Quorum *quorum, const Copy *copy)
{
    if (quorum && !quorum_admits(quorum, copy))
        ++*voters_of(quorum, copy->shard);
}

void quorum_leave(Quorum *quorum, const Copy *copy)
{
    if (quorum && quorum_admits(quorum, copy))
        --*voters_of(quorum, copy->shard);
}

static NodeId most_absent(const Quorum *quorum, ShardId shard)
{
    NodeId found = ID_NONE;
    EACH_COPY (quorum->cluster, shard, copy)
        if (quorum_admits(quorum, copy) && !node_is_up(quorum->cluster, copy->node) &&
            (found == ID_NONE || cluster_node(quorum->cluster, copy->node)->gone_for_good))
            found = copy->node;
    return found;
}

void quorum_replace_absent(Quorum *quorum, ShardId shard)
{
    while (quorum) {
        Voters voters = count_voters(quorum, shard);
        if (voters.all <= cluster_shard(quorum->cluster, shard)->wanted || voters.up == voters.all)
            return;
        if (voters.stored == voters.all)
            copy_mark(quorum->cluster, shard, most_absent(quorum, shard), MARK_REPLACED);
        --*voters_of(quorum, shard);
    }
}
