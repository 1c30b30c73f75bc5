/* Proof that none of a store's regions can be moved to certain other stores, however the draws fall.
 *
 * Skips: the draws on such a source, which would go on for ever where scores differ but labels, rules or load forbid
 * every move.
 * Safe: the rule's filters have refused each of the store's regions for each of those targets.
 * Invalidated by: a changed region that they no longer refuse, and new stores, labels, rules or settings.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

/* All zeros proves nothing. */
typedef struct {
    bool *barren;    /* by store */
    GArray *changed; /* regions, since the proof */
    ShardId witness; /* the region that last disproved it */
} Unmovable;

/* Whether a draw of the region on `store` would lead to an operator with one of `others`. */
typedef struct {
    bool (*test)(const PdCluster *pd, ShardId region, NodeId store, const GArray *others, void *context);
    void *context;
} Movable;

void unmovable_cache_forget(Unmovable *proof);
void unmovable_cache_note_change(Unmovable *proof, ShardId region);
/* False only if that is proved. With `prove`, it makes the pass if it has to. */
bool unmovable_cache_is_possible(Unmovable *proof, const PdCluster *pd, NodeId store, const GArray *others,
                                 Movable movable, bool prove);
