/* Sorts the shards of a forced run by what it takes to lose them. Shards are of one *kind* if they have as many copies,
 * and each entry of `faults` can take as many of those, with as many faults.
 *
 * The forcing must follow a shard to wherever faults drive its copies. So from the first random fault on, a shard keeps
 * its kind unless its number of copies or its tier changes.
 */
#pragma once

#include "models/cluster/cluster.h"

/* The same number in every run. 0 is that of a shard that has never had all its copies. */
typedef uint32_t ShardKind;

typedef struct {
    ShardKind kind;
    uint32_t data, copies, tier; /* for which it was worked out */
} SortedShard;

/* Whether random faults can wipe every copy. */
bool shard_kind_is_mortal(ShardKind kind);

/* Whether the copy's data is all there, though its node may be away. */
bool copy_is_whole(const Cluster *cluster, const Copy *copy);
bool shard_can_be_lost(const Cluster *cluster, ShardId id);

/* Brings `sorted`, which has a SortedShard for each shard, up to date, and adds the kinds that are new to `met`. */
void shard_kinds_review(const Cluster *cluster, GArray *sorted, GArray *met);
