#include "models/elasticsearch/allocator/unassigned.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/routing/listing.h"

const char *const unassigned_reason_names[] = { [INDEX_CREATED] = "INDEX_CREATED",
                                                [REPLICA_ADDED] = "REPLICA_ADDED",
                                                [NODE_LEFT] = "NODE_LEFT",
                                                [NODE_RESTARTING] = "NODE_RESTARTING",
                                                [PRIMARY_FAILED] = "PRIMARY_FAILED",
                                                [ALLOCATION_FAILED] = "ALLOCATION_FAILED",
                                                [REALLOCATED_REPLICA] = "REALLOCATED_REPLICA",
                                                [NOT_UNASSIGNED] = NULL };

const char *unassigned_reason(RoutingAllocation *allocation, const ShardRouting *copy, const char *choice)
{
    static const char *const causes[] = {
        [INDEX_CREATED] = "the index was created",
        [REPLICA_ADDED] = "a replica was added",
        [NODE_LEFT] = "lost with ",
        [NODE_RESTARTING] = "lost in the restart of ",
        [PRIMARY_FAILED] = "its primary was lost while it recovered on ",
        [ALLOCATION_FAILED] = "its recovery failed on ",
        [REALLOCATED_REPLICA] = "its recovery was cancelled on ",
    };
    if (copy->first_copy || allocation->is_scratch)
        return "a first copy of a new index";
    return log_reason(allocation->cluster, "unassigned (%s%s): %s", causes[copy->reason],
                      copy->reason >= NODE_LEFT ? node_name(allocation, copy->last_node) : "", choice);
}

/* Tries one replica of each shard. Leaves in `round` the siblings of those that were placed. */
static void allocate_round(RoutingAllocation *allocation, GArray *round,
                           bool (*allocate)(RoutingAllocation *, const ShardRouting *, void *), void *context)
{
    uint32_t kept = 0;
    ShardId tried = ID_NONE;
    bool tried_search = false;
    bool placed = false;
    for (uint32_t i = 0; i < round->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(round, i));
        if (copy->shard != tried || copy->search_only != tried_search)
            placed = allocate(allocation, copy, context);
        else if (placed)
            g_array_index(round, RoutingId, kept++) = ids_at(round, i);
        tried = copy->shard;
        tried_search = copy->search_only;
    }
    g_array_set_size(round, kept);
}

void unassigned_visit(RoutingAllocation *allocation,
                      bool (*allocate)(RoutingAllocation *, const ShardRouting *, void *), void *context)
{
    const GArray *unassigned = listing_unassigned(allocation);
    g_autoptr(GArray) replicas = ids_new();
    allocation->unassigned_drained = true;
    for (uint32_t i = 0; i < unassigned->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(unassigned, i));
        if (copy->held_back || copy->remote_pool)
            continue;
        if (copy->primary)
            allocate(allocation, copy, context);
        else
            ids_add(replicas, ids_at(unassigned, i));
    }
    while (replicas->len > 0)
        allocate_round(allocation, replicas, allocate, context);
}
