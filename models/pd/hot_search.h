/* The hot-region scheduler's search for its best move (balanceSolver). */
#pragma once

#include "models/pd/hot_load.h"

typedef struct {
    int rank;
    const Candidate *source, *target;
    const Heat *peer;
    const Heat *returned; /* the target's peer that goes the other way, in a swap; or NULL */
    int scores[2];
} Solution;

/* Whether the store's state lets it take a lead, or a peer, of that type now. */
enum { TAKES_LEAD = 1, TAKES_PEER = 2 };
unsigned hot_target_state(const Pd *pd, NodeId store, HotType type);

/* False if no move is good enough. `expected` holds Expected, whose regions are left alone. */
bool hot_search(const Pd *pd, HotType type, const Summary *summary, const GArray *expected, bool may_swap,
                Solution *best);
