/* PD's table of regions. Each change keeps the stores' sums, and is passed to the observers. */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* A region without peers for the shard, just before `after` in key order; last, if that is ID_NONE. */
void region_insert(PdCluster *pd, ShardId region, ShardId after);
/* It has no operator and no snapshot. Its files stay on the disks. */
void region_erase(PdCluster *pd, ShardId region);

/* May move every peer in memory. */
Peer *region_add_peer(PdCluster *pd, ShardId region, NodeId store, bool learner);
void region_remove_peer(PdCluster *pd, const Peer *peer);
void region_set_learner(PdCluster *pd, const Peer *peer, bool learner);
void region_set_health(PdCluster *pd, const Peer *peer, bool pending, bool down);
void region_set_leader(PdCluster *pd, const Peer *peer);
/* From the size that its leader last measured. */
void region_report_size(PdCluster *pd, ShardId region);
/* Something that checkers or schedulers read of it has changed. */
void region_changed(PdCluster *pd, ShardId region);
/* The next store heartbeat looks at its load. */
void region_load_changed(PdCluster *pd, ShardId region);
/* The same for those of these shards that have a region. False if it was going to look at them all anyway. */
bool region_loads_changed(PdCluster *pd, const ShardId *shards, uint32_t count);
/* Asks for the memory that a change of its peers will touch, so that the misses overlap. It has no other effect. */
void region_fetch_ahead(const PdCluster *pd, ShardId region);

static inline const Peer *region_peer_on(const PdCluster *pd, ShardId region, NodeId store)
{
    EACH_PEER (pd, region, peer)
        if (peer->store == store)
            return peer;
    return NULL;
}

/* ID_NONE if PD knows of no leader that it could send an operator to. */
static inline NodeId region_leader(const PdCluster *pd, ShardId id)
{
    const Region *region = region_at(pd, id);
    return region->leader == ID_NONE || region->given_up ? ID_NONE : peer_at(pd, region->leader)->store;
}

static inline bool region_is_hot(const PdCluster *pd, ShardId region)
{
    return region_at(pd, region)->hot_peers > 0;
}

/* The bytes of one key or query. */
static inline double region_request_bytes(const PdCluster *pd, ShardId region)
{
    return cluster_data(pd->cluster, cluster_shard(pd->cluster, region)->data)->request_bytes;
}

/* The first of its leader's periodic heartbeats from `from_ns` on. */
SimTime region_next_heartbeat(const PdCluster *pd, ShardId region, SimTime from_ns);

/* Those that it leads come first. The caller frees the array. */
GArray *regions_on_store(const PdCluster *pd, NodeId store);
