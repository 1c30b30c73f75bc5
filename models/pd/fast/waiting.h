/* The checkers' pending list. Regions that wait for the same stores form a group, which is tested once for all. */
#pragma once

#include "models/pd/core/pd.h"

typedef struct Waiting Waiting;

typedef struct {
    uint32_t urgency; /* the voters that the region lacks, up to URGENCIES - 1 */
    uint32_t is_merge;
    NodeId giver; /* or ID_NONE */
    int32_t giver_cost;
    uint32_t giver_filtered; /* it must pass the peer-source filter too */
    uint32_t words;          /* of `candidates`; 0 if no target is needed */
    const uint64_t *candidates;
} Need;
enum { URGENCIES = 3 };

Waiting *waiting_new(void);
void waiting_free(Waiting *waiting);

void waiting_add(Waiting *waiting, Pd *pd, ShardId region, const Need *need);
void waiting_remove(Waiting *waiting, Pd *pd, ShardId region);

/* Calls `retry` for regions whose needs are met, the most urgent first, for as long as they are. `retry` removes the
 * region, and returns whether it got an operator. */
void waiting_retry(Waiting *waiting, Pd *pd, bool (*retry)(Pd *pd, ShardId region));
/* The setting that the regions wait for, or NULL. */
const char *waiting_hold(const Waiting *waiting, const Pd *pd);
/* When the next token comes that one of them might use. */
SimTime waiting_next_token_ns(const Waiting *waiting, const Pd *pd);
bool waiting_any(const Waiting *waiting);
/* Whether a checker's schedule limit allows one more operator. */
bool waiting_has_slot(const Pd *pd, bool is_merge);
