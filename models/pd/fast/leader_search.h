/* Which stores balance-leader need visit. A visit has an effect only if its draws could succeed, or it lowers a quota.
 */
#pragma once

#include "models/pd/schedulers/balancer.h"

enum { OUT_OF, INTO, DIRECTIONS };

typedef struct {
    NodeId store;
    uint32_t position; /* among all sources, or all targets */
} Visit;

LeaderSearch *leader_search_new(void);
void leader_search_free(LeaderSearch *search);

/* Whether any draw could succeed. The calls below need it to be true. */
bool leader_search_has_hope(const Pd *pd, bool scores_changed);
bool leader_search_is_hopeful(const LeaderSearch *search, NodeId store, int direction);
/* By direction, arrays of Visit in the order of their places. A later call renews the same arrays. */
GArray *const *leader_search_visits(const Pd *pd);
/* A store's quota has risen. */
void leader_search_note_success(LeaderSearch *search);
