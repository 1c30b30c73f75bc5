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

const char *unassigned_reason(Allocator *allocator, const ShardRouting *entry, const char *choice)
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
    if (entry->first_copy || allocator->is_scratch)
        return "a first copy of a new index";
    return log_reason(allocator->cluster, "unassigned (%s%s): %s", causes[entry->reason],
                      entry->reason >= NODE_LEFT ? node_name(allocator, entry->last_node) : "", choice);
}

/* Tries one replica of each shard. Leaves in `round` the siblings of those that were placed. */
static void place_round(Allocator *allocator, GArray *round, bool (*place)(Allocator *, ShardRouting *, void *),
                        void *context)
{
    uint32_t kept = 0;
    ShardId tried = ID_NONE;
    bool placed = false;
    for (uint32_t i = 0; i < round->len; i++) {
        ShardRouting *entry = entry_at(allocator, ids_at(round, i));
        if (entry->shard != tried)
            placed = place(allocator, entry, context);
        else if (placed)
            g_array_index(round, EntryId, kept++) = ids_at(round, i);
        tried = entry->shard;
    }
    g_array_set_size(round, kept);
}

void unassigned_visit(Allocator *allocator, bool (*place)(Allocator *, ShardRouting *, void *), void *context)
{
    const GArray *unassigned = listing_unassigned(allocator);
    g_autoptr(GArray) replicas = ids_new();
    for (uint32_t i = 0; i < unassigned->len; i++) {
        ShardRouting *entry = entry_at(allocator, ids_at(unassigned, i));
        if (!entry->held_back && entry->primary)
            place(allocator, entry, context);
        else if (!entry->held_back)
            ids_add(replicas, ids_at(unassigned, i));
    }
    while (replicas->len > 0)
        place_round(allocator, replicas, place, context);
}
