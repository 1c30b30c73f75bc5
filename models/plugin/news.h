/* A whole policy's state, and the news that it has yet to hear. It hears them from the queue, so it never sees a change
 * half made and is never called from within itself. */
#pragma once

#include "models/plugin/quorum.h"
#include "models/plugin/session.h"
#include "models/plugin/settings.h"

typedef struct {
    ShardId shard;
    Load load;
} OldLoad;

typedef enum { DRAIN_NONE, DRAIN_AND_STAY, DRAIN_AND_LEAVE } Drain;

typedef struct {
    Session session;
    PluginSettings settings;
    Quorum *quorum;
    GByteArray *drains;  /* Drain, by node */
    GArray *replayed_to; /* by transfer: the shard's written bytes that it is sending; INFINITY once replaying */
    GArray *news;        /* ShardsimEvent, yet to be told */
    GArray *old_loads;   /* of the shards that have changed since the last news */
    Timer delivery;
    GHashTable *alarms; /* the plug-in's timers, by tag */
    uint32_t holding_alarms;
} PolicyPlugin;

void news_tell(PolicyPlugin *host, uint32_t kind, NodeId node, DataId data, ShardId shard);
/* Tells of changed load, and lets drained nodes leave, even if there is no other news. */
void news_deliver_soon(PolicyPlugin *host);
