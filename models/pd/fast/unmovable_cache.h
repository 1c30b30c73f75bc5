/* Proof that none of a store's regions can be moved between it and certain other stores, however the draws fall.
 *
 * Without it, a balancer would draw for ever wherever scores differ but labels, rules or heat forbid every move. The
 * proof takes one pass over the store's regions, and after that only those that change are looked at again.
 */
#pragma once

#include "models/pd/core/pd.h"

/* All zeros proves nothing. */
typedef struct {
    bool *barren;    /* by store */
    GArray *changed; /* regions, since the proof */
    ShardId witness; /* the region that last disproved it */
} Unmovable;

/* Whether a draw of the region on `store` would lead to an operator with one of `others`. */
typedef bool Movable(const Pd *pd, ShardId region, NodeId store, const GArray *others);

void unmovable_cache_forget(Unmovable *proof);
void unmovable_cache_note_change(Unmovable *proof, ShardId region);
/* False only if that is proved. With `prove`, it makes the pass if it has to. */
bool unmovable_cache_is_possible(Unmovable *proof, const Pd *pd, NodeId store, const GArray *others, Movable *movable,
                                 bool prove);
