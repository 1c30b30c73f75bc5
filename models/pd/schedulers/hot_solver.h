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
unsigned hot_target_state(const PdCluster *pd, NodeId store, HotType type);

typedef struct {
    const PdCluster *pd;
    HotType type;
    const Summary *summary;
    const GArray *expected; /* Expected, whose regions are left alone */
    bool may_swap;
    Scoring scorings[2];
    Solution best; /* it has no peer while no move is good enough */
} HotSolver;

HotSolver hot_solver_start(const PdCluster *pd, HotType type, const Summary *summary, const GArray *expected,
                           bool may_swap);
/* Tries every hot peer of every source on every target. `lists` is by store. */
void hot_solver_solve(HotSolver *solver, const HotPeerList *lists);

/* Its parts follow, for fast/. */

/* Fills in the bands of the two dimensions. */
void hot_solver_find_bands(const HotSolver *solver, const Solution *solution, bool sends_back, Bands *bands);
/* Keeps the solution if it is the best so far. True if swaps with the target's peers are to be tried next. */
bool hot_solver_try(HotSolver *solver, Solution solution, const Bands *bands);
void hot_solver_try_swaps(HotSolver *solver, Solution solution, const Bands *bands, const GArray *peers);
bool hot_solver_seeks_swaps(const HotSolver *solver);
/* Above 0 if `a` is better in all but the choice of the peer. */
int hot_solver_compare_stores(const Solution *a, const Solution *b);
