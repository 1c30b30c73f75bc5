/* The checker of checker.h that merges small regions into a neighbour (MergeChecker). */
#include "models/pd/checker/checker.h"
#include "models/pd/core/region.h"
#include "models/pd/filter/region_filter.h"
#include "sim/util/units.h"

enum { LEAST_TARGET_CAP_MIB = 500, TARGET_CAP_IN_REGIONS = 4 };

static double keys_of(const PdCluster *pd, ShardId region)
{
    return floor(region_at(pd, region)->measured_bytes / region_request_bytes(pd, region));
}

static double most_keys(const PdSettings *settings)
{
    return settings->merge_keys > 0 ? settings->merge_keys : (double)settings->merge_size_mib * KEYS_PER_MIB;
}

bool check_is_small(const PdCluster *pd, ShardId region)
{
    return (int64_t)region_at(pd, region)->size_mib <= pd->settings.merge_size_mib &&
           keys_of(pd, region) <= most_keys(&pd->settings);
}

/* False, with the time noted, if it split too recently. */
static bool is_old_enough(const PdCluster *pd, ShardId region, Check *check)
{
    SimTime allowed_ns = sim_after(region_at(pd, region)->split_ns, pd->settings.merge_delay_ns);
    if (allowed_ns > pd_now(pd))
        check->merge_ns = MIN(check->merge_ns, allowed_ns);
    return allowed_ns <= pd_now(pd);
}

static bool is_at_ease(const PdCluster *pd, const Fit *fit)
{
    return filter_region_healthy(pd, fit->region, false) && fit_is_replicated(fit) && !region_is_hot(pd, fit->region);
}

/* AllowMerge: not across the bound of a rule or a keyspace, and not under the label merge_option=deny. */
static bool allow_merge(const PdCluster *pd, DataId own, DataId other)
{
    const TableSettings *here = &table_at(pd, own)->settings, *there = &table_at(pd, other)->settings;
    if (here->merge_option == MERGE_DENY || there->merge_option == MERGE_DENY)
        return false;
    return own == other || (pd->settings.cross_table_merge && !rules_are_own(pd, own) && !rules_are_own(pd, other) &&
                            g_strcmp0(here->keyspace, there->keyspace) == 0);
}

static bool qualifies(const PdCluster *pd, ShardId source, ShardId neighbour, Check *check)
{
    if (neighbour == ID_NONE)
        return false;
    DataId own = cluster_shard(pd->cluster, source)->data;
    DataId other = cluster_shard(pd->cluster, neighbour)->data;
    if (!allow_merge(pd, own, other))
        return false;
    EACH_PEER (pd, neighbour, peer)
        if ((store_at(pd, peer->store)->flags & STORE_OFFLINE) && !region_peer_on(pd, source, peer->store))
            return false;
    Fit fit;
    fit_region(pd, neighbour, &fit);
    return is_at_ease(pd, &fit) && is_old_enough(pd, neighbour, check);
}

static bool would_split_and_merge_again(double sum, double most, double piece, double small)
{
    double rest = fmod(sum, piece);
    return sum >= most && rest > 0 && rest <= small;
}

static bool is_worth_it(const PdCluster *pd, ShardId source, ShardId target)
{
    const PdSettings *settings = &pd->settings;
    double most_mib = floor(settings_max_region_bytes(settings) / MIB);
    double target_mib = region_at(pd, target)->size_mib;
    return target_mib <= fmax(LEAST_TARGET_CAP_MIB, TARGET_CAP_IN_REGIONS * most_mib) &&
           !would_split_and_merge_again(target_mib + region_at(pd, source)->size_mib, most_mib,
                                        floor(settings->split_bytes / MIB), settings->merge_size_mib) &&
           !would_split_and_merge_again(keys_of(pd, source) + keys_of(pd, target), settings_max_keys(settings),
                                        settings_split_keys(settings), most_keys(settings));
}

bool check_merge(const PdCluster *pd, const Fit *fit, Check *check)
{
    ShardId source = fit->region;
    const Region *region = region_at(pd, source);
    if (!check_is_small(pd, source) || !is_old_enough(pd, source, check) || !is_at_ease(pd, fit))
        return false;
    ShardId target = qualifies(pd, source, region->after, check) ? region->after : ID_NONE;
    if (!pd->settings.one_way_merge && qualifies(pd, source, region->before, check) &&
        (target == ID_NONE || region_at(pd, region->before)->size_mib < region_at(pd, target)->size_mib))
        target = region->before;
    check->checker = "merge-checker";
    check->purpose = "it is small, and joins its neighbour's stores to merge";
    check->target = ID_NONE;
    builder_start(&check->builder, source, KIND_MERGE, PRIORITY_MEDIUM);
    return target != ID_NONE && is_worth_it(pd, source, target) && builder_merge(pd, &check->builder, target);
}
