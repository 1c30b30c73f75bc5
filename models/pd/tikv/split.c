#include "models/pd/tikv/split.h"

#include "models/cluster/actions.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "models/pd/tikv/raft.h"
#include "sim/util/units.h"

typedef struct {
    double piece_bytes, most_bytes;
} Limits;

/* By size or by keys, whichever is reached first. */
static Limits limits_of(const PdCluster *pd, ShardId region)
{
    const PdSettings *settings = &pd->settings;
    double piece_keys = settings_split_keys(settings);
    double most_keys = settings_max_keys(settings);
    double key_bytes = MAX(region_request_bytes(pd, region), 1);
    if (most_keys * key_bytes < settings_max_region_bytes(settings))
        return (Limits){ piece_keys * key_bytes, most_keys * key_bytes };
    return (Limits){ settings->split_bytes, settings_max_region_bytes(settings) };
}

/* The piece has the same peers and leader. A learner that is still being filled is an orphan there. */
static void cut(PdCluster *pd, ShardId id, double share)
{
    ShardId piece = shard_split(pd->cluster, id, share);
    region_insert(pd, piece, id);
    Region *region = region_mut(pd, id);
    bool healthy = true;
    for (PeerId old_id = region->first_peer; old_id != ID_NONE; old_id = peer_at(pd, old_id)->next) {
        const Peer old = *peer_at(pd, old_id);
        Peer *peer = region_add_peer(pd, piece, old.store, old.learner);
        peer->filled = old.filled;
        healthy &= peer_is_healthy(&old);
        region_set_health(pd, peer, old.pending, old.down);
        if (old_id == region->leader)
            region_set_leader(pd, peer);
    }
    region_mut(pd, piece)->leader_since_ns = region->leader_since_ns;
    region->split_ns = pd_now(pd);
    region->measured_bytes = shard_live_bytes(pd->cluster, id);
    region_report_size(pd, id);
    pd->observers->region_split(pd, id);
    if (cluster_shard(pd->cluster, piece)->serving < cluster_shard(pd->cluster, piece)->wanted ||
        region->op != ID_NONE || region->snapshots > 0 || !healthy)
        raft_review_in(pd, piece, SIM_SECOND);
}

static bool cut_by_size(PdCluster *pd, ShardId region, uint32_t most_cuts)
{
    Limits limits = limits_of(pd, region);
    uint32_t cuts = 0;
    for (double bytes = 0;
         cuts < most_cuts && pd->regions->len < MOST_REGIONS &&
         (bytes = shard_live_bytes(pd->cluster, region)) >= limits.most_bytes && bytes > limits.piece_bytes;
         cuts++)
        cut(pd, region, limits.piece_bytes / bytes);
    return cuts > 0;
}

void split_before_placing(PdCluster *pd, ShardId region)
{
    cut_by_size(pd, region, UINT32_MAX);
}

double split_most_bytes(const PdCluster *pd, ShardId region)
{
    return limits_of(pd, region).most_bytes;
}

bool split_is_overloaded(const PdCluster *pd, ShardId region)
{
    const PdSettings *settings = &pd->settings;
    double reads = shard_load(cluster_shard(pd->cluster, region)).read_bytes_s;
    return (settings->split_read_bytes_s > 0 && reads > settings->split_read_bytes_s) ||
           (settings->split_queries > 0 && reads / region_request_bytes(pd, region) > settings->split_queries);
}

/* Only load that lies on many keys has a key that divides it. */
static bool has_divisible_overload(const PdCluster *pd, ShardId region)
{
    double reads = shard_load(cluster_shard(pd->cluster, region)).read_bytes_s;
    return split_is_overloaded(pd, region) && 2 * workload_pinned(pd->cluster, region).read_bytes_s < reads &&
           pd->regions->len < MOST_REGIONS;
}

static void report(void *context, uint32_t region)
{
    PdCluster *pd = context;
    if (cluster_shard(pd->cluster, region)->leader != ID_NONE)
        region_report_size(pd, region);
    split_plan_check(pd, region);
}

static void check(void *context, uint32_t id)
{
    PdCluster *pd = context;
    /* The end may have been brought forward since this was queued. */
    if (pd_now(pd) > split_last_check_ns(pd))
        return;
    bool by_load = region_at(pd, id)->splits_by_load;
    region_mut(pd, id)->splits_by_load = false;
    if (cluster_shard(pd->cluster, id)->leader == ID_NONE)
        return;
    region_mut(pd, id)->measured_bytes = shard_live_bytes(pd->cluster, id);
    /* TiKV asks PD for the new regions' ids, and asks again at its next check. */
    bool refused = pd->settings.halted || !pd->settings.allows_splits;
    if (!refused && !cut_by_size(pd, id, (uint32_t)pd->settings.most_cuts) && by_load && has_divisible_overload(pd, id))
        cut(pd, id, 0.5);
    split_plan_check(pd, id);
}

static SimTime next_check_ns(const PdCluster *pd, ShardId id)
{
    const Region *region = region_at(pd, id);
    double bytes = shard_live_bytes(pd->cluster, id);
    double growth = shard_load(cluster_shard(pd->cluster, id)).growth_bytes_s;
    Limits limits = limits_of(pd, id);
    bool too_large =
        region->measured_bytes >= limits.most_bytes && bytes > limits.piece_bytes && pd->regions->len < MOST_REGIONS;
    double left = too_large ? 0 : region->measured_bytes + settings_check_diff_bytes(&pd->settings) - bytes;
    return split_check_after_growth(pd, left, growth);
}

SimTime split_last_check_ns(const PdCluster *pd)
{
    const Scenario *scenario = pd->cluster->scenario;
    return sim_after(scenario_end_ns(scenario), scenario->overtime_ns);
}

void split_queue_check(PdCluster *pd, ShardId id, SimTime at_ns, uint64_t place)
{
    queue_reschedule_in_place(pd->cluster->queue, &region_mut(pd, id)->size_timer, at_ns, place, check, pd, id);
}

void split_plan_check(PdCluster *pd, ShardId id)
{
    Region *region = region_mut(pd, id);
    EventQueue *queue = pd->cluster->queue;
    if (region->splits_by_load || cluster_shard(pd->cluster, id)->leader == ID_NONE)
        return;
    SimTime at_ns = next_check_ns(pd, id);
    if (has_divisible_overload(pd, id)) {
        region->splits_by_load = true;
        at_ns = pd_now(pd) + pd->settings.split_detect_s * SIM_SECOND;
    }
    SimTime report_ns = split_size_is_unreported(region) && !region->splits_by_load
                            ? region_next_heartbeat(pd, id, pd_now(pd))
                            : SIM_NEVER;
    bool is_set_aside = pd->observers->check_planned(pd, id, at_ns < report_ns ? at_ns : SIM_NEVER);
    if (at_ns > split_last_check_ns(pd))
        at_ns = SIM_NEVER;
    else if (is_set_aside)
        at_ns = report_ns = SIM_NEVER;
    if (MIN(at_ns, report_ns) == SIM_NEVER)
        queue_cancel(queue, &region->size_timer);
    else
        queue_reschedule(queue, &region->size_timer, MIN(at_ns, report_ns), report_ns <= at_ns ? report : check, pd,
                         id);
}
