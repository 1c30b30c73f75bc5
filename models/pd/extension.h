/* What other blocks may do with PD: read its state, decide in its place, and work out a score.
 *
 * Its values have the types of the three headers below, which hold no state. A store has its node's id, a region its
 * shard's, and a table its data set's.
 */
#pragma once

#include "models/pd/config/settings.h"
#include "models/pd/core/score.h"
#include "models/pd/core/step.h"

/* What the PolicyType's functions get as `policy`. */
typedef struct Pd Pd;

/* Decides from time 0 on, in place of the checkers, schedulers and operators. TiKV's side stays as it is. */
typedef struct PdAuthority PdAuthority;
struct PdAuthority {
    void (*store_reported)(PdAuthority *authority, NodeId store);
    void (*region_changed)(PdAuthority *authority, ShardId region);
    Addition (*addition)(PdAuthority *authority, ShardId region, NodeId store);
};

/* The PolicyType's `profile`. To decide in PD's place, copy it and set the authority. */
typedef struct {
    PdAuthority *authority; /* or NULL */
    const struct SchedulerOps *schedulers;
    const struct PatrolOps *patrol;
} PdProfile;

/* As of its last heartbeat. */
typedef struct {
    StoreSettings settings;
    Space space;
    bool tombstone, offline, busy, evicted, stopping;
    double slow_score;
    int snapshots;
    uint32_t leaders;
} PdStoreState;

typedef struct {
    NodeId store;
    bool learner, pending, down;
} PdPeerState;

typedef struct {
    uint32_t size_mib, peer_count;
    PdPeerState peers[2 * MOST_COPIES];
} PdRegionState;

typedef struct {
    bool own; /* no region merges across the table's ends */
    bool denies_merges;
    const char *keyspace; /* or NULL */
    uint32_t count;
    RuleSpec items[MOST_RULES];
} PdTableRules;

Cluster *pd_simulated_cluster(const Pd *pd);
const PdSettings *pd_current_settings(const Pd *pd);
PdStoreState pd_export_store(const Pd *pd, NodeId store);
PdRegionState pd_export_region(const Pd *pd, ShardId region);
PdTableRules pd_export_rules(const Pd *pd, DataId table);
/* Both return ShardIds in an array that the caller frees. A store's leaders come first. */
GArray *pd_export_regions_on(const Pd *pd, NodeId store);
GArray *pd_export_key_order(const Pd *pd);
/* The first of the region's periodic heartbeats after this instant. */
SimTime pd_next_region_heartbeat(const Pd *pd, ShardId region);
/* Whether an election, a store's state, an average or a merge's delay may yet give something to decide. */
bool pd_is_unsettled(const Pd *pd);

/* The region has a leader. A step may come twice, or after the region has changed. A merge's `store` is its target. */
bool pd_step_applies(const Pd *pd, ShardId region, const Step *step);
/* For one that applies. TiKV may still refuse it. `reason` is from log_reason. */
void pd_apply_step(Pd *pd, ShardId region, const Step *step, const char *reason);
