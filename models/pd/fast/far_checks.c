#include "models/pd/fast/far_checks.h"

#include "models/pd/tikv/split.h"

/* Longer than a step of the daily cycle, so that most checks are planned anew before they are queued. */
#define NEAR_NS (2 * SIM_HOUR)

typedef struct {
    SimTime at_ns; /* 0 for none */
    uint64_t place;
} FarCheck;

FarChecks far_checks_new(PdCluster *pd)
{
    return (FarChecks){ pd, g_array_new(FALSE, TRUE, sizeof(FarCheck)), SIM_NEVER };
}

void far_checks_clear(FarChecks *far)
{
    g_array_unref(far->checks);
}

bool far_checks_take(FarChecks *far, ShardId region, SimTime at_ns)
{
    const PdCluster *pd = far->pd;
    if (at_ns == SIM_NEVER || (at_ns - pd_now(pd) <= NEAR_NS && at_ns <= split_last_check_ns(pd))) {
        if (region < far->checks->len)
            g_array_index(far->checks, FarCheck, region).at_ns = 0;
        return false;
    }
    if (far->checks->len <= region)
        g_array_set_size(far->checks, pd->regions->len);
    g_array_index(far->checks, FarCheck, region) = (FarCheck){ at_ns, queue_reserve_places(pd->cluster->queue, 1) };
    far->earliest_ns = MIN(far->earliest_ns, at_ns);
    return true;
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
        release_until(far, MIN(sim_after(far->earliest_ns, NEAR_NS), split_last_check_ns(far->pd)));
        next_ns = MIN(next_ns, queue_next_time(far->pd->cluster->queue));
    }
    return next_ns;
}
