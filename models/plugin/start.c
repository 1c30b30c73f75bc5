#include "models/plugin/start.h"

#include "models/cluster/actions.h"
#include "models/cluster/wiring.h"
#include "models/plugin/session.h"

/* PD cuts pieces off oversized regions before it places them, region by region. */
static void split_like(Cluster *cluster, const Cluster *stock)
{
    for (ShardId shard = 0; cluster->shards->len < stock->shards->len;) {
        double bytes = shard_live_bytes(cluster, shard), piece_bytes = shard_live_bytes(stock, cluster->shards->len);
        if (bytes - shard_live_bytes(stock, shard) > piece_bytes / 2)
            shard_split(cluster, shard, piece_bytes / bytes);
        else
            shard++;
        g_assert(shard < cluster->shards->len);
    }
}

void start_like_stock(Cluster *cluster)
{
    Scenario scenario = *cluster->scenario;
    scenario.system = attachment_of(cluster)->stock;
    g_autoptr(Cluster) stock = cluster_new(&scenario, cluster->seed, false);
    split_like(cluster, stock);
    for (ShardId shard = 0; shard < cluster->shards->len; shard++) {
        shard_set_wanted(cluster, shard, cluster_shard(stock, shard)->wanted);
        EACH_COPY (stock, shard, copy)
            if (copy->state == COPY_SERVING)
                copy_serve(cluster, shard, copy->node);
        shard_set_leader(cluster, shard, cluster_shard(stock, shard)->leader);
    }
}
