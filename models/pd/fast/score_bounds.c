#include "models/pd/fast/score_bounds.h"

#include "models/pd/core/store.h"
#include "models/pd/schedulers/balance_region.h"
#include "models/pd/tikv/heartbeat.h"
#include "sim/util/units.h"

/* Far more than the rounding of an average can be. */
#define SLACK_BYTES (64 * KIB)

/* From the store's last heartbeat until its disk is at `last`. */
static bool keeps_branch(const PdCluster *pd, const Store *store, const Space *last, int64_t caution_mib)
{
    if (store->size_mib == 0 || store->space.used_bytes == 0)
        return false;
    double shift_bytes = last->used_bytes * (double)caution_mib / (double)store->size_mib + SLACK_BYTES;
    double least_bytes = last->available_bytes - shift_bytes;
    if (pd->settings.formula != FORMULA_V2)
        return least_bytes > last->capacity_bytes * (1 - pd->settings.high_space_ratio);
    return 2 * caution_mib < store->size_mib &&
           least_bytes > score_v2_least_gib(last, pd->settings.low_space_ratio) * GIB &&
           store->space.smoothed_bytes + shift_bytes < last->capacity_bytes;
}

TestBounds score_bounds(const PdCluster *pd, const StoreRanking *ranking, NodeId id, SimTime until_ns)
{
    const StoreScore *score = &ranking->scores[id];
    const Store *store = store_at(pd, id);
    if (score->gives_ns == SIM_NEVER || !node_is_up(pd->cluster, id) ||
        cluster_node(pd->cluster, id)->growth_bytes_s == 0)
        return (TestBounds){ score->source_test, score->target_test, store->space, store->space };
    bool takes = score->takes_ns != SIM_NEVER;
    int64_t caution_mib = balance_region_caution(store, ranking->tolerant_resource);
    Space last = heartbeat_space(pd, id, until_ns);
    if (!keeps_branch(pd, store, &last, caution_mib))
        return (TestBounds){ INFINITY, takes ? -INFINITY : INFINITY, store->space, last };
    Store fullest = *store;
    Store emptiest = *store;
    fullest.space.smoothed_bytes = last.available_bytes - SLACK_BYTES;
    emptiest.space.smoothed_bytes += SLACK_BYTES;
    return (TestBounds){ store_region_score(pd, &fullest, -caution_mib),
                         takes ? store_region_score(pd, &emptiest, caution_mib) : INFINITY, store->space, last };
}
