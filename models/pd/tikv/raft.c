#include "models/pd/tikv/raft.h"

#include "models/cluster/actions.h"
#include "models/pd/core/counter_rng.h"
#include "models/pd/core/mutable.h"
#include "models/pd/core/observers.h"
#include "models/pd/core/region.h"
#include "models/pd/tikv/snapshot.h"
#include "sim/util/ids.h"

/* NULL unless the peer can be reached and has the region's data, current or not. */
static const Copy *live_copy(const PdCluster *pd, const Peer *peer)
{
    const Copy *copy =
        node_is_up(pd->cluster, peer->store) && peer->filled ? copy_on(pd->cluster, peer->region, peer->store) : NULL;
    return copy && copy->complete ? copy : NULL;
}

static bool has_quorum(const PdCluster *pd, ShardId region)
{
    int balance = 0;
    EACH_PEER (pd, region, peer)
        if (!peer->learner)
            balance += live_copy(pd, peer) ? 1 : -1;
    return balance > 0;
}

/* A request wakes a region for about an election time-out. */
static bool hibernates(const PdCluster *pd, ShardId region)
{
    const Load *load = &cluster_shard(pd->cluster, region)->offered;
    double requests_s = (load->read_bytes_s + load->write_bytes_s) / region_request_bytes(pd, region);
    return pd->settings.hibernate &&
           requests_s * sim_seconds(pd->settings.election_ticks * pd->settings.raft_tick_ns) < 1;
}

static void timer_fires(void *context, uint32_t region);
static void raft_review(PdCluster *pd, ShardId id);

static void set_timer(PdCluster *pd, ShardId id, SimTime at_ns)
{
    Region *region = region_mut(pd, id);
    pd->raft_timers -= queue_due(pd->cluster->queue, region->raft_timer) != SIM_NEVER;
    queue_reschedule(pd->cluster->queue, &region->raft_timer, at_ns, timer_fires, pd, id);
    pd->raft_timers += at_ns != SIM_NEVER;
}

void raft_review_in(PdCluster *pd, ShardId region, SimTime delay_ns)
{
    if (!region_at(pd, region)->electing)
        set_timer(pd, region, sim_after(pd_now(pd), delay_ns));
}

typedef struct {
    int least, most;
} TickRange;

static TickRange election_range(const PdCluster *pd, NodeId store)
{
    const StoreSettings *own = &store_at(pd, store)->settings;
    return (TickRange){ settings_least_election_ticks(&pd->settings, own),
                        settings_most_election_ticks(&pd->settings, own) };
}

static SimTime draw_campaign_ns(const PdCluster *pd, NodeId store, CounterRng *rng)
{
    TickRange range = election_range(pd, store);
    SimTime tick_ns = pd->settings.raft_tick_ns;
    return range.least * tick_ns + counter_rng_time(rng, (range.most - range.least) * tick_ns);
}

static bool all_wait_alike(const PdCluster *pd, ShardId region)
{
    TickRange leaders = election_range(pd, peer_at(pd, region_at(pd, region)->leader)->store);
    EACH_PEER (pd, region, peer) {
        TickRange range = election_range(pd, peer->store);
        if (!peer->learner && (range.least != leaders.least || range.most != leaders.most))
            return false;
    }
    return true;
}

static SimTime election_delay_ns(const PdCluster *pd, ShardId region)
{
    const PdSettings *settings = &pd->settings;
    CounterRng rng = counter_rng_now(pd, FOR_ELECTION, region);
    SimTime first_ns = SIM_NEVER;
    EACH_PEER (pd, region, peer)
        if (!peer->learner && live_copy(pd, peer)) {
            SimTime draw_ns = draw_campaign_ns(pd, peer->store, &rng);
            first_ns = MIN(first_ns, draw_ns);
        }
    NodeState old_leader = cluster_node(pd->cluster, peer_at(pd, region_at(pd, region)->leader)->store)->state;
    if (!hibernates(pd, region) || old_leader == NODE_UP)
        return first_ns;
    /* Sleepers are woken by a broken connection, with all but two ticks of the usual time-out gone. After a silent
     * failure it takes their third check. */
    if (old_leader == NODE_DOWN)
        return first_ns - (settings->election_ticks - 2) * settings->raft_tick_ns;
    return 2 * settings->stale_check_ns + counter_rng_time(&rng, settings->stale_check_ns);
}

void raft_set_leader(PdCluster *pd, const Peer *peer)
{
    shard_set_leader(pd->cluster, peer->region, peer->store);
    region_set_leader(pd, peer);
}

/* Of the voters with the newest log, the first to campaign wins. */
static void elect(PdCluster *pd, ShardId region)
{
    CounterRng rng = counter_rng_now(pd, FOR_ELECTION, region);
    const Peer *winner = NULL;
    double least_missed = INFINITY;
    SimTime first_ns = SIM_NEVER;
    uint32_t ties = 0;
    bool is_even = all_wait_alike(pd, region);
    EACH_PEER (pd, region, peer) {
        const Copy *copy = peer->learner ? NULL : live_copy(pd, peer);
        if (!copy)
            continue;
        double missed = copy_missed_bytes(pd->cluster, copy);
        SimTime campaign_ns = is_even ? 0 : draw_campaign_ns(pd, peer->store, &rng);
        int order = missed != least_missed ? ORDER_OF(missed, least_missed) : ORDER_OF(campaign_ns, first_ns);
        ties = order < 0 ? 0 : ties;
        if (order <= 0 && counter_rng_below(&rng, ++ties) == 0) {
            winner = peer;
            first_ns = campaign_ns;
            least_missed = missed;
        }
    }
    g_assert(winner);
    copy_serve(pd->cluster, region, winner->store);
    raft_set_leader(pd, winner);
    region_report_size(pd, region);
}

static void timer_fires(void *context, uint32_t id)
{
    PdCluster *pd = context;
    pd->raft_timers--;
    if (region_at(pd, id)->electing && has_quorum(pd, id))
        elect(pd, id);
    region_mut(pd, id)->electing = false;
    raft_review(pd, id);
}

static SimTime down_report_ns(const PdCluster *pd, const Peer *peer, SimTime silent_ns)
{
    SimTime due_ns = sim_after(silent_ns, pd->settings.peer_down_ns);
    /* A sleeping leader last heard from the peer at its check before the fault. */
    if (hibernates(pd, peer->region) && silent_ns > region_at(pd, peer->region)->leader_since_ns) {
        CounterRng rng = counter_rng_with(counter_rng_timeless(pd, FOR_ELECTION, peer->region), (uint64_t)silent_ns);
        SimTime earlier_ns = counter_rng_time(&rng, pd->settings.stale_check_ns);
        due_ns = MAX(silent_ns, due_ns - earlier_ns);
    }
    return region_next_heartbeat(pd, peer->region, due_ns);
}

/* Reports what the leader knows of a peer that it cannot reach. Returns when that will next change. */
static SimTime report_absent(PdCluster *pd, const Peer *peer)
{
    const Copy *copy = copy_on(pd->cluster, peer->region, peer->store);
    SimTime leader_since_ns = region_at(pd, peer->region)->leader_since_ns;
    SimTime gone_ns = store_at(pd, peer->store)->gone_ns;
    SimTime down_ns = down_report_ns(pd, peer, MAX(gone_ns, leader_since_ns));
    double log_left = snapshots_log_bytes(pd, peer->region) - (copy ? copy_missed_bytes(pd->cluster, copy) : 0);
    bool pending = peer->pending || gone_ns <= leader_since_ns || log_left <= 0;
    region_set_health(pd, peer, pending, down_ns <= pd_now(pd));
    if (peer->down)
        return SIM_NEVER;
    double writes = shard_load(cluster_shard(pd->cluster, peer->region)).write_bytes_s;
    SimTime cut_ns =
        pending || writes == 0 || !copy ? SIM_NEVER : sim_after_seconds(pd_now(pd), (log_left + 1) / writes);
    return MIN(down_ns, cut_ns);
}

static void bring_up_to_date(PdCluster *pd, const Peer *peer)
{
    const Copy *copy = live_copy(pd, peer);
    double missed = copy ? copy_missed_bytes(pd->cluster, copy) : INFINITY;
    region_set_health(pd, peer, missed > snapshots_log_bytes(pd, peer->region), false);
    if (missed > 0)
        snapshots_request(pd, peer);
    else if (copy->state == COPY_IDLE)
        copy_serve(pd->cluster, peer->region, peer->store);
}

static void remove_peer(PdCluster *pd, const Peer *peer)
{
    snapshots_cancel(pd, peer->region, peer->store);
    copy_retire(pd->cluster, peer->region, peer->store);
    if (pd->cluster->begun)
        ids_add(store_at(pd, peer->store)->garbage, peer->region);
    else
        copy_delete(pd->cluster, peer->region, peer->store);
    region_remove_peer(pd, peer);
}

/* A wiped node returns as a new store, and the old one is deleted: its peers are simply gone. */
static const Peer *first_wiped(const PdCluster *pd, ShardId region)
{
    EACH_PEER (pd, region, peer)
        if (peer->filled && node_is_up(pd->cluster, peer->store) && !live_copy(pd, peer))
            return peer;
    return NULL;
}

/* Brings the region in line with which of its peers can be reached, and sets a timer for what comes next. */
static void raft_review(PdCluster *pd, ShardId id)
{
    Region *region = region_mut(pd, id);
    bool quorum = has_quorum(pd, id);
    if (!quorum || cluster_shard(pd->cluster, id)->leader == ID_NONE) {
        shard_set_leader(pd->cluster, id, ID_NONE);
        snapshots_cancel(pd, id, ID_NONE);
        SimTime at_ns = quorum ? sim_after(pd_now(pd), election_delay_ns(pd, id)) : SIM_NEVER;
        /* A peer that returns wakes the sleepers. */
        bool stands = quorum && region->electing && queue_due(pd->cluster->queue, region->raft_timer) <= at_ns;
        region->electing = quorum;
        if (!stands)
            set_timer(pd, id, at_ns);
        return;
    }
    for (const Peer *wiped = NULL; (wiped = first_wiped(pd, id));)
        remove_peer(pd, wiped);
    SimTime next_ns = SIM_NEVER;
    EACH_PEER (pd, id, peer) {
        if (node_is_up(pd->cluster, peer->store)) {
            bring_up_to_date(pd, peer);
        } else {
            snapshots_cancel(pd, id, peer->store);
            SimTime change_ns = report_absent(pd, peer);
            next_ns = MIN(next_ns, change_ns);
        }
    }
    set_timer(pd, id, next_ns);
    pd->observers->region_reported(pd, id);
}

void raft_review_store(PdCluster *pd, NodeId store)
{
    g_autoptr(GArray) regions = regions_on_store(pd, store);
    for (uint32_t i = 0; i < regions->len; i++)
        raft_review(pd, ids_at(regions, i));
}

void raft_found_peer(PdCluster *pd, ShardId region, NodeId store, bool learner)
{
    region_add_peer(pd, region, store, learner)->filled = true;
    copy_serve(pd->cluster, region, store);
}

static bool serves(const PdCluster *pd, const Peer *peer)
{
    const Copy *copy = copy_on(pd->cluster, peer->region, peer->store);
    return copy && copy->state == COPY_SERVING;
}

static bool transfer_lead(PdCluster *pd, const Peer *peer, const char *reason)
{
    if (region_at(pd, peer->region)->snapshots > 0 || peer->learner || !serves(pd, peer))
        return false;
    if (pd->cluster->begun)
        recorder_leader_change(pd->cluster, peer->region, cluster_shard(pd->cluster, peer->region)->leader, peer->store,
                               reason);
    raft_set_leader(pd, peer);
    return true;
}

/* TiKV refuses a change of voters that would leave it without a majority that it can reach. */
static bool keeps_quorum(PdCluster *pd, Peer *peer, bool learner)
{
    bool was_learner = peer->learner;
    peer->learner = learner;
    bool quorum = has_quorum(pd, peer->region);
    peer->learner = was_learner;
    return quorum;
}

bool raft_take_step(PdCluster *pd, ShardId region, const Step *step, const char *reason)
{
    const Peer *peer = region_peer_on(pd, region, step->store);
    if (step->kind == STEP_ADD_LEARNER && !pd->cluster->begun) {
        raft_found_peer(pd, region, step->store, true);
    } else if (step->kind == STEP_ADD_LEARNER) {
        copy_delete(pd->cluster, region, step->store);
        region_set_health(pd, region_add_peer(pd, region, step->store, true), true, false);
    } else if (step->kind == STEP_TRANSFER) {
        if (!transfer_lead(pd, peer, reason))
            return false;
    } else if (step->kind >= STEP_MERGE || !keeps_quorum(pd, peer_mut(pd, peer), step->kind != STEP_PROMOTE)) {
        return false;
    } else if (step->kind == STEP_REMOVE) {
        remove_peer(pd, peer);
    } else {
        region_set_learner(pd, peer, step->kind == STEP_DEMOTE);
    }
    if (pd->cluster->begun && (step->kind == STEP_ADD_LEARNER || step->kind == STEP_TRANSFER))
        raft_review(pd, region);
    return true;
}

static bool all_serve_beside(const PdCluster *pd, ShardId region, ShardId other)
{
    EACH_PEER (pd, region, peer)
        if (!serves(pd, peer) || !region_peer_on(pd, other, peer->store))
            return false;
    return cluster_shard(pd->cluster, region)->leader != ID_NONE;
}

bool raft_can_merge(const PdCluster *pd, ShardId source, ShardId target)
{
    return all_serve_beside(pd, source, target) && all_serve_beside(pd, target, source);
}

void raft_merge(PdCluster *pd, ShardId source, ShardId target)
{
    region_erase(pd, source);
    shard_merge(pd->cluster, source, target);
    region_mut(pd, target)->measured_bytes = shard_live_bytes(pd->cluster, target);
    region_report_size(pd, target);
    region_changed(pd, target);
}
