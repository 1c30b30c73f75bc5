/* The regions whose repair is held up (the checkers' pending list).
 *
 * Those that wait for the same stores form a group. The next region to retry is drawn from the groups whose needs are
 * met, which stands in for PD's hash order. So the groups decide the result, and belong to the rule.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"

typedef struct PendingList PendingList;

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

typedef bool Retry(void *context, ShardId region);

PendingList *pending_list_new(void);
void pending_list_free(PendingList *pending);

void pending_list_add(PendingList *pending, ShardId region, const Need *need);
void pending_list_remove(PendingList *pending, ShardId region);

/* Calls `retry` for regions whose needs are met, the most urgent first, for as long as they are. `retry` removes the
 * region, and returns whether it got an operator. */
void pending_list_retry(PendingList *pending, const PdCluster *pd, Retry *retry, void *context);
/* The setting that the regions wait for, or NULL. */
const char *pending_list_hold(const PendingList *pending, const PdCluster *pd);
/* When the next token comes that one of them might use. */
SimTime pending_list_next_token_ns(const PendingList *pending, const PdCluster *pd);
bool pending_list_contains(const PendingList *pending, ShardId region);
bool pending_list_any(const PendingList *pending);
/* Whether a checker's schedule limit allows one more operator. */
bool pending_list_has_slot(const PdCluster *pd, bool is_merge);
