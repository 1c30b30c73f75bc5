/* The policy that stands between the cluster and a plug-in that is a whole policy.
 *
 * It does what needs no choice: it runs transfers, keeps a leader for each shard, and deletes stale copies. The plug-in
 * hears of events from the queue, so it never sees a change half made and is never called from within itself.
 */
#pragma once

#include "models/plugin/session.h"
#include "models/plugin/settings.h"

typedef enum { DRAIN_NONE, DRAIN_AND_STAY, DRAIN_AND_LEAVE } Drain;

typedef struct {
    Session session;
    PluginSettings settings;
    GByteArray *drains;  /* Drain, by node */
    GArray *replayed_to; /* by transfer: the shard's written bytes that it is sending; INFINITY once replaying */
    GArray *news;        /* ShardsimEvent, yet to be told */
    GArray *old_loads;   /* of the shards that have changed since the last news */
    Timer delivery;
    GHashTable *alarms; /* the plug-in's timers, by tag */
    uint32_t holding_alarms;
} PolicyPlugin;

/* Takes from `stock` how load falls on shards and copies. */
PolicyType policy_plugin_policy(const PolicyType *stock);

void policy_plugin_tell(PolicyPlugin *host, uint32_t kind, NodeId node, DataId data, ShardId shard);
