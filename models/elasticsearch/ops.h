/* The steps of the allocator that exist twice: as upstream's rule, written plainly, and in fast/.
 *
 * The program runs `fast_ops`. It may skip what the rule would refuse, but every yes comes from a function of the rule.
 * tests/differential/ runs both tables and compares the records.
 */
#pragma once

#include "models/elasticsearch/extension.h"

typedef struct RoutingAllocation RoutingAllocation;
typedef struct RoutingObserver RoutingObserver;
typedef struct Caches Caches;
typedef struct Layout Layout;

/* An index's copies. Each array is by node, and leaves out those that are relocating away. */
typedef struct {
    int32_t *copies, *primaries; /* in the balancer's model */
    int32_t *routed;             /* copies in the routing table */
} IndexCounts;

typedef struct {
    /* The rule has no caches: these two are NULL, and its observer is empty. `original` is NULL, but for a scratch
     * copy. */
    Caches *(*new_caches)(const Caches *original);
    void (*free_caches)(Caches *caches);
    const RoutingObserver *cache_observer;

    void (*refresh_cluster_info)(RoutingAllocation *allocation);
    /* The first periodic refresh that must be made, given that one is due by the cluster's next event. */
    SimTime (*next_refresh_ns)(const Allocator *allocator, SimTime next_event_ns);

    /* They last until the index changes or another is asked for. None of its copies may be in the middle of a change.
     */
    const IndexCounts *(*index_counts)(const RoutingAllocation *allocation, DataId index);
    /* True only if no node says YES to the unassigned copy, and the setting that holds it is noted already. */
    bool (*is_known_to_wait)(const RoutingAllocation *allocation, uint32_t routing);
    /* placement_is_complete */
    bool (*has_arrived)(const RoutingAllocation *allocation, DataId index, unsigned rules);
    void (*build_model)(RoutingAllocation *allocation);
    void (*balance)(RoutingAllocation *allocation);

    /* Adds shards to `result`. One that it leaves out keeps what it had. The cluster has a node. */
    void (*compute_desired_balance)(RoutingAllocation *allocation, Layout *result);
    void (*move_strays)(RoutingAllocation *allocation);
} AllocatorOps;

extern const AllocatorOps rule_ops, fast_ops;
