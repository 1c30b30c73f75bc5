/* Shards and their copies. cluster.h and actions.h have what a policy may use. */
#pragma once

#include "models/cluster/mutable.h"

/* True if no whole, current copy is on a node that is up or will be. */
bool shard_is_lost(const Cluster *cluster, ShardId id);

/* Whatever decides a shard's load or growth changes only between these two calls. */
void shard_begin_change(Cluster *cluster, ShardId id);
void shard_end_change(Cluster *cluster, ShardId id);
void shard_refresh(Cluster *cluster, ShardId id);
/* A whole change of its own, which passes over the copies only once. */
void shard_set_offered(Cluster *cluster, ShardId id, Load offered);
/* Between those calls: sets the sizes, and passes the difference on to the disks. */
void shard_resize(Cluster *cluster, ShardId id, double live_bytes, double waste_bytes);
/* It may lack a copy now. */
void shard_note_shortage(Cluster *cluster, ShardId id);
/* It is beyond repair, unless a policy gives it a leader again. */
void shard_mark_lost(Cluster *cluster, ShardId id, bool data, bool quorum);
Copy *copy_on_mut(Cluster *cluster, ShardId shard, NodeId node);
/* A new, empty, idle copy. */
Copy *copy_add(Cluster *cluster, ShardId shard, NodeId node);

/* Parts of a change of load follow, for fast/. */

/* What a shard puts on each node that serves it; the reads, on each that takes them. */
typedef struct {
    double reads, writes, merging, growth;
    bool is_loaded, has_dedicated_readers;
} Charge;

Charge shard_charge(const Cluster *cluster, const Shard *shard);

static inline void node_add_client_load(Node *node, double reads, double writes, double merging)
{
    node->read_bytes_s += reads;
    node->write_bytes_s += writes;
    node->channels[DISK_READ].client_bytes_s += reads + merging;
    node->channels[DISK_WRITE].client_bytes_s += writes + merging;
    node->channels[NIC_IN].client_bytes_s += writes;
    node->channels[NIC_OUT].client_bytes_s += reads;
}

/* Of a writable shard, at its present rates. */
static inline void shard_book_writes(Shard *shard, double seconds)
{
    shard->live_bytes += shard->offered.growth_bytes_s * seconds;
    shard->written_bytes += shard->offered.write_bytes_s * seconds;
    shard->waste_bytes += shard->waste_bytes_s * seconds;
}
