#include "models/pd/fast/alike_regions.h"

#include "models/pd/core/mutable.h"
#include "models/pd/tikv/split.h"

static bool are_alike(const Shard *a, const Shard *b)
{
    return load_equals(a->offered, b->offered) && a->data == b->data && a->writable == b->writable &&
           a->since_ns == b->since_ns && a->leader != ID_NONE && b->leader != ID_NONE;
}

static bool only_awaits_growth(const PdCluster *pd, const Region *region, double most_bytes)
{
    return !region->splits_by_load && !region->given_up && region->measured_bytes < most_bytes &&
           !split_size_is_unreported(region) && queue_due(pd->cluster->queue, region->size_timer) == SIM_NEVER;
}

uint32_t alike_regions_take_in(FarChecks *far, HotReports *reports, const ShardId *regions, uint32_t count)
{
    PdCluster *pd = far->pd;
    const Shard *shards = cluster_shard(pd->cluster, 0);
    const Shard *first = &shards[regions[0]];
    if (count < 2 || first->data == ID_NONE || !are_alike(first, &shards[regions[1]]) ||
        split_is_overloaded(pd, regions[0]))
        return 0;
    double most_bytes = split_most_bytes(pd, regions[0]);
    double check_diff_bytes = settings_check_diff_bytes(&pd->settings);
    double growth_bytes_s = shard_load(first).growth_bytes_s;
    double grown_bytes = growth_bytes_s * sim_seconds(pd_now(pd) - first->since_ns);
    double planned_bytes = NAN; /* left to the last region, whose check is at `at_ns` */
    SimTime at_ns = SIM_NEVER;
    uint32_t taken = 0;
    for (; taken < count; taken++) {
        const Shard *shard = &shards[regions[taken]];
        Region *region = region_mut(pd, regions[taken]);
        if (!are_alike(first, shard) || !only_awaits_growth(pd, region, most_bytes))
            break;
        double left_bytes = region->measured_bytes + check_diff_bytes - (shard->live_bytes + grown_bytes);
        if (left_bytes != planned_bytes)
            at_ns = split_check_after_growth(pd, left_bytes, growth_bytes_s);
        planned_bytes = left_bytes;
        if (!far_checks_take(far, regions[taken], at_ns) && at_ns != SIM_NEVER)
            break;
        region->load_changed = false;
    }
    if (taken > 0)
        hot_reports_follow_loads(reports, regions, taken);
    return taken;
}
