/* The hot-region scheduler's search for its best move (balanceSolver). */
#pragma once

#include "models/pd/schedulers/hot_rank.h"
#include "models/pd/statistics/hot_peers.h"

typedef struct {
    int rank;
    const Candidate *source, *target;
    const HotPeer *peer;
    const HotPeer *returned; /* the target's peer that goes the other way, in a swap; or NULL */
    int scores[2];
} Solution;

/* Whether the store's state lets it take a lead, or a peer, of that type now. */
enum { TAKES_LEAD = 1, TAKES_PEER = 2 };
unsigned hot_target_state(const Pd *pd, NodeId store, HotType type);

typedef struct {
    HotType type;
    const Summary *summary;
    const GArray *expected; /* Expected, whose regions are left alone */
    GArray *peer_lists;
    const uint8_t *openings; /* by place among the targets: the part of its state to try */
    bool may_swap;
} HotQuery;

/* False if no move is good enough. */
bool hot_search(const Pd *pd, const HotQuery *query, Solution *best);
