#include "models/pd/fast/far_checks.h"

#include "sim/util/huge_pages.h"

FarChecks far_checks_new(PdCluster *pd)
{
    return (FarChecks){ pd, huge_pages_array_new(TRUE, sizeof(FarCheck), pd->cluster->shards->len), SIM_NEVER };
}

void far_checks_clear(FarChecks *far)
{
    g_array_unref(far->checks);
}

static void release_until(FarChecks *far, SimTime until_ns)
{
    far->earliest_ns = SIM_NEVER;
    for (ShardId region = 0; region < far->checks->len; region++) {
        FarCheck *check = &g_array_index(far->checks, FarCheck, region);
        if (check->at_ns > until_ns) {
            far->earliest_ns = MIN(far->earliest_ns, check->at_ns);
        } else if (check->at_ns != 0) {
            if (region_exists(far->pd, region))
                split_queue_check(far->pd, region, check->at_ns, check->place);
            check->at_ns = 0;
        }
    }
}

SimTime far_checks_release(FarChecks *far, SimTime next_ns)
{
    while (far->earliest_ns <= next_ns && far->earliest_ns <= split_last_check_ns(far->pd)) {
        release_until(far, MIN(sim_after(far->earliest_ns, FAR_CHECKS_NEAR_NS), split_last_check_ns(far->pd)));
        next_ns = MIN(next_ns, queue_next_time(far->pd->cluster->queue));
    }
    return next_ns;
}
