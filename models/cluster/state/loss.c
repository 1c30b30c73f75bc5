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

static void note_loss(Losses *losses, const Shard *shard)
{
    if (losses->count < LOSSES_NAMED) {
        losses->named[losses->count].data = shard->data;
        losses->named[losses->count].number = shard->number;
    }
    losses->count++;
}

static void log_losses(const Cluster *cluster, Losses *losses, const char *what)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(losses->count, LOSSES_NAMED); i++)
        g_string_append_printf(names, "%s%s/%u", i > 0 ? ", " : "", cluster_data(cluster, losses->named[i].data)->name,
                               losses->named[i].number);
    if (losses->count > LOSSES_NAMED)
        g_string_append_printf(names, " and %u more", losses->count - LOSSES_NAMED);
    log_add(cluster, LOG_LOSS, "%s lost: %s", what, names->str);
    losses->count = 0;
}

void loss_end_instant(Cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->loss_suspects->len; i++)
        loss_review(cluster, ids_at(cluster->loss_suspects, i));
    cluster->loss_suspects->len = 0;
    if (cluster->data_losses.count > 0)
        log_losses(cluster, &cluster->data_losses, "data");
    if (cluster->quorum_losses.count > 0)
        log_losses(cluster, &cluster->quorum_losses, "quorum");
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
    if (loses_data)
        note_loss(&cluster->data_losses, shard);
    if (loses_quorum)
        note_loss(&cluster->quorum_losses, shard);
    Totals *totals = &cluster->record->totals;
    totals->shards_ever_lost += loses_data;
    totals->quorum_lost_shards += loses_quorum;
    totals->first_loss_s = fmin(totals->first_loss_s, sim_seconds(cluster_now(cluster)));
}
