/* Which stores balance-leader need visit, and where they stand in its two lists.
 *
 * Skips: the visits to a store whose draws cannot succeed, and whose retry quota is already 1.
 * Safe: such a visit has no effect, and the others keep their positions and so their turns.
 * Invalidated by: a change of any score or of the leader candidates, and a quota that rises. The bounds on the tests
 * last until a store passes one, or until they have grown loose.
 */
#pragma once

#include "models/pd/fast/leader_candidates.h"
#include "models/pd/fast/score_cache.h"
#include "models/pd/schedulers/balance_leader.h"

typedef struct {
    NodeId store;
    uint32_t position; /* among all sources, or all targets */
} Visit;

typedef struct {
    ScoreCache cache;
    LeaderCandidates *candidates;
    bool has_hope, is_listed;
    unsigned foreseen_misses;        /* a bit for each round of this firing whose first draws are all doomed */
    GArray *barred[DIRECTIONS];      /* the stores whose state forbids that part */
    GArray *hopeful[DIRECTIONS];     /* uint64_t: a bit for each store whose draws could succeed */
    GArray *strong[DIRECTIONS];      /* the same for those that pass the test against the other side's bound */
    double best_source, best_target; /* bounds on all stores' tests */
    uint32_t changes_left;           /* until the bounds count as loose; 0 once they have to be found again */
    GArray *renewed;                 /* scratch */
    GArray *visits[DIRECTIONS];      /* Visit, in the order of their positions */
} LeaderSearch;

LeaderSearch *leader_search_new(const Scheduling *scheduling);
void leader_search_free(LeaderSearch *search);
void leader_search_add_store(LeaderSearch *search);
void leader_search_note_refill(LeaderSearch *search);

/* Brings the scores up to date. False if no draw could succeed. */
bool leader_search_refresh(LeaderSearch *search, const PdCluster *pd, int64_t tolerant_resource);
/* These two need that to have been true in this round. */
bool leader_search_is_hopeful(const LeaderSearch *search, NodeId store, int direction);
void leader_search_list_visits(LeaderSearch *search);
