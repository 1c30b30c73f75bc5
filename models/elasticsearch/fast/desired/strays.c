#include "models/elasticsearch/fast/desired/strays.h"

#include "models/elasticsearch/allocator/reconcile.h"
#include "models/elasticsearch/deciders/deciders.h"

Strays strays_new(void)
{
    return (Strays){ dirty_set_new() };
}

void strays_free(Strays *strays)
{
    dirty_set_free(strays->shards);
}

void strays_move(Strays *strays, RoutingAllocation *allocation)
{
    g_autoptr(GArray) found = ids_new();
    for (uint32_t i = strays->shards.ids->len; i-- > 0;) {
        uint32_t before = found->len;
        EACH_ROUTING (allocation, ids_at(strays->shards.ids, i), copy)
            if (desired_is_stray(allocation->desired, copy))
                ids_add(found, routing_id(allocation, copy));
        if (found->len == before)
            dirty_set_remove_at(&strays->shards, i);
    }
    reconcile_visit_strays(allocation, found, true);
    if (deciders_can_rebalance_any(allocation) != NO)
        reconcile_visit_strays(allocation, found, false);
}
