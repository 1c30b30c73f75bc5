/* Raft's majority rule, for a whole policy under a system that has it. Under any other, every shard has its quorum.
 *
 * A copy is a voter from when it first serves until it is dropped or replaced. One that is away or wiped still counts
 * towards the whole, of which more than half must be up. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct Quorum Quorum;

/* The copies that serve are the first voters. NULL if the system has no such rule; the rest take that. */
Quorum *quorum_new(Cluster *cluster);
void quorum_free(Quorum *quorum);

/* True also for a new shard, which has no voter yet. */
bool quorum_holds(const Quorum *quorum, ShardId shard);
/* The same once that copy is dropped. */
bool quorum_holds_without(const Quorum *quorum, const Copy *copy);
/* Whether the majority is gone for good. */
bool quorum_is_lost(const Quorum *quorum, ShardId shard);
/* False for a copy that has never served, or that another has replaced. */
bool quorum_admits(const Quorum *quorum, const Copy *copy);
bool quorum_has_voter_on(const Quorum *quorum, NodeId node);

/* The copy is about to serve, or about to be deleted. */
void quorum_join(Quorum *quorum, const Copy *copy);
void quorum_leave(Quorum *quorum, const Copy *copy);
/* While the shard has more voters than it wants, takes out those that are away: first the wiped, then the dead. */
void quorum_replace_absent(Quorum *quorum, ShardId shard);
