#include "models/pd/coordinator/settle.h"

#include "models/pd/checker/checker.h"
#include "models/pd/coordinator/owner.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/region.h"
#include "models/pd/core/store.h"
#include "models/pd/core/store_bits.h"
#include "models/pd/operator/operator.h"
#include "models/pd/tikv/heartbeat.h"

/* Some rules and scores never come to rest. */
enum { MOST_PASSES = 8 };

static void look_at_disks(PdCluster *pd)
{
    for (NodeId store = 0; store < pd->stores->len; store++) {
        store_mut(pd, store)->space = heartbeat_space(pd, store, pd_now(pd));
        store_check_levels(pd, store);
        store_note_change(pd, store, REGION_SCORE);
    }
}

/* Peers are spread one at a time, each as well as those before it allow. That can leave a better place for the first.
 */
static void check_regions(PdCluster *pd, const GArray *regions)
{
    g_autofree uint64_t *candidates = g_new0(uint64_t, bits_words(pd->stores->len));
    g_autofree uint64_t *awaited = g_new0(uint64_t, bits_words(pd->stores->len));
    Check check = { .candidates = candidates, .awaited = awaited };
    for (uint32_t i = 0; pd->settings.replica_limit > 0 && i < regions->len; i++) {
        if (region_leader(pd, ids_at(regions, i)) == ID_NONE)
            continue;
        Fit fit;
        fit_region(pd, ids_at(regions, i), &fit);
        check.waits = false;
        if ((pd->settings.placement_rules ? check_rules : check_replicas)(pd, &fit, &check))
            operator_submit(pd, &check.builder, "");
    }
}

void settle_before_start(PdCluster *pd)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        uint64_t disk_changes = pd->cluster->disk_changes;
        bool all_may_move = true;
        look_at_disks(pd);
        for (DataId table = 0; table < pd->tables->len; table++) {
            const DataSet *data = cluster_data(pd->cluster, table);
            if (data->spec->placement.row_starts)
                all_may_move = false;
            else
                check_regions(pd, data->shards);
        }
        /* The balancers could not tell the regions that must stay from the others. */
        if (all_may_move)
            schedulers_settle(owner_of(pd)->schedulers);
        if (pd->cluster->disk_changes == disk_changes)
            return;
    }
}
