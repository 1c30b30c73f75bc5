#include "models/cluster/state/loss.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

void loss_suspect(Cluster *cluster, ShardId id)
{
    if (log_is_open(cluster))
        ids_add(cluster->loss_suspects, id);
}

void loss_end_instant(Cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->loss_suspects->len; i++)
        loss_review(cluster, ids_at(cluster->loss_suspects, i));
    cluster->loss_suspects->len = 0;
}

void loss_review(Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    if (shard->data == ID_NONE || shard->leader != ID_NONE || !shard->has_data || !log_is_open(cluster))
        return;
    const PolicyType *type = cluster->policy_type;
    bool loses_data = !shard->data_lost && shard_is_lost(cluster, id);
    bool loses_quorum = !shard->quorum_lost && type->has_lost_quorum && type->has_lost_quorum(cluster->policy, id);
    if (!loses_data && !loses_quorum)
        return;
    shard_mark_lost(cluster, id, loses_data, loses_quorum);
    Totals *totals = &cluster->record->totals;
    totals->shards_ever_lost += loses_data;
    totals->quorum_lost_shards += loses_quorum;
    totals->first_loss_s = fmin(totals->first_loss_s, sim_seconds(cluster_now(cluster)));
}
