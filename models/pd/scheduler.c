#include "models/pd/scheduler.h"

#include "models/pd/operator.h"
#include "models/pd/snapshot.h"
#include "models/pd/store.h"

enum { PICKS = 10 };
#define BACKOFF 1.3
/* A scheduler that has drawn in vain for this long no longer keeps a run from being settled. */
#define PATIENCE_NS (30 * SIM_MINUTE)

typedef struct {
    Round (*round)(Pd *pd, uint32_t round);
    OperatorKind kind;
    size_t limit; /* the setting's offset */
    SimTime shortest_ns, longest_ns;
} SchedulerType;

static const SchedulerType types[SCHEDULERS] = {
    [BALANCE_REGION] = { balance_region_round, KIND_REGION, offsetof(PdSettings, region_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND },
    [BALANCE_LEADER] = { balance_leader_round, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                         5 * SIM_SECOND },
    [EVICT_LEADERS] = { evict_round, KIND_LEADER, offsetof(PdSettings, leader_limit), 10 * SIM_MILLISECOND,
                        5 * SIM_SECOND },
    [HOT_REGIONS] = { hot_scheduler_round, KIND_HOT, offsetof(PdSettings, hot_limit), SIM_SECOND,
                      1300 * SIM_MILLISECOND },
};

typedef struct {
    Timer timer;
    SimTime fired_ns, interval_ns;
    bool asleep, hopeful;
} Loop;

struct Schedulers {
    Loop loops[SCHEDULERS];
    Balancer balancers[BALANCERS];
};

static void clear_standing(void *item)
{
    reach_forget(&((Standing *)item)->reach);
    handovers_forget(&((Standing *)item)->handovers);
}

Schedulers *schedulers_new(void)
{
    Schedulers *schedulers = g_new0(Schedulers, 1);
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        schedulers->loops[id] = (Loop){ .interval_ns = types[id].shortest_ns, .asleep = true };
    for (int id = 0; id < BALANCERS; id++) {
        schedulers->balancers[id] = (Balancer){ g_array_new(FALSE, FALSE, sizeof(Standing)),
                                                ids_new(),
                                                ids_new(),
                                                ids_new(),
                                                ids_new(),
                                                g_array_new(FALSE, FALSE, sizeof(bool)),
                                                { ids_new(), ids_new() },
                                                -1,
                                                false };
        g_array_set_clear_func(schedulers->balancers[id].standings, clear_standing);
    }
    return schedulers;
}

void schedulers_free(Schedulers *schedulers)
{
    for (int id = 0; id < BALANCERS; id++) {
        const Balancer *balancer = &schedulers->balancers[id];
        GArray *lists[] = { balancer->standings,        balancer->order,           balancer->sources,
                            balancer->targets,          balancer->viable,          balancer->hopeful,
                            balancer->worth_a_visit[0], balancer->worth_a_visit[1] };
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            g_array_unref(lists[i]);
    }
    g_free(schedulers);
}

Balancer *balancer_of(const Pd *pd, SchedulerId id)
{
    return &pd->schedulers->balancers[id];
}

void schedulers_reset(Pd *pd)
{
    for (SchedulerId id = 0; id < (int)BALANCERS; id++) {
        Balancer *balancer = balancer_of(pd, id);
        while (balancer->standings->len < pd->stores->len) {
            Standing standing = { .quota = FULL_QUOTA };
            ids_add(balancer->order, balancer->standings->len);
            g_array_append_val(balancer->standings, standing);
        }
        for (NodeId store = 0; store < pd->stores->len; store++)
            clear_standing(standing_of(balancer, store));
    }
}

void schedulers_region_changed(Pd *pd, ShardId region)
{
    EACH_PEER (pd, region, peer) {
        reach_note_change(&standing_of(balancer_of(pd, BALANCE_REGION), peer->store)->reach, region);
        handovers_follow(&standing_of(balancer_of(pd, BALANCE_LEADER), peer->store)->handovers, pd, peer);
    }
    if (pd->cluster->begun)
        schedulers_wake(pd);
}

void schedulers_peer_removed(Pd *pd, Peer *peer)
{
    handovers_drop(&standing_of(balancer_of(pd, BALANCE_LEADER), peer->store)->handovers, peer);
}

static bool is_allowed(const Pd *pd, SchedulerId id)
{
    return operators_running(pd, types[id].kind) < G_STRUCT_MEMBER(int, &pd->settings, types[id].limit);
}

static void fire(void *context, uint32_t turn);

static void set_timer(Pd *pd, SchedulerId id, SimTime at_ns)
{
    if (pd->profile->authority)
        return;
    pd->schedulers->loops[id].asleep = false;
    queue_reschedule_late(pd->cluster->queue, &pd->schedulers->loops[id].timer, at_ns, TURN_SCHEDULERS + id, fire, pd);
}

static Round try_rounds(Pd *pd, SchedulerId id, uint32_t first)
{
    Round result = ROUND_MISSED;
    for (uint32_t round = 0; round < ROUNDS && result == ROUND_MISSED; round++)
        result = types[id].round(pd, first + round);
    return result;
}

static void fire(void *context, uint32_t turn)
{
    Pd *pd = context;
    SchedulerId id = turn - TURN_SCHEDULERS;
    Loop *loop = &pd->schedulers->loops[id];
    bool backed_off = loop->interval_ns == types[id].longest_ns;
    bool rests = !is_allowed(pd, id);
    loop->fired_ns = pd_now(pd);
    if (id < (int)BALANCERS)
        balancer_of(pd, id)->struggles = backed_off && !pd->profile->never_rests;
    if (!rests) {
        Round result = try_rounds(pd, id, 0);
        loop->hopeful = result != ROUND_NOTHING;
        loop->interval_ns = result == ROUND_FOUND
                                ? types[id].shortest_ns
                                : MIN(types[id].longest_ns, (SimTime)((double)loop->interval_ns * BACKOFF));
        rests = backed_off && result == ROUND_NOTHING;
    } else if (id == BALANCE_REGION) {
        pd->balancer_hold = pd->settings.region_limit > 0 && loop->hopeful ? "schedule.region-schedule-limit" : NULL;
    }
    if (id == BALANCE_REGION)
        snapshots_report_hold(pd);
    loop->asleep = rests && !pd->profile->never_rests;
    if (!loop->asleep)
        set_timer(pd, id, pd_now(pd) + loop->interval_ns);
}

void schedulers_wake(Pd *pd)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++) {
        const Loop *loop = &pd->schedulers->loops[id];
        if (!loop->asleep || (!is_allowed(pd, id) && !pd->profile->never_rests))
            continue;
        SimTime missed = (MAX(pd_now(pd) - 1, loop->fired_ns) - loop->fired_ns) / loop->interval_ns;
        set_timer(pd, id, loop->fired_ns + (missed + 1) * loop->interval_ns);
    }
}

bool schedulers_will_act(const Pd *pd)
{
    for (SchedulerId id = 0; id < SCHEDULERS; id++)
        if (pd->schedulers->loops[id].hopeful && is_allowed(pd, id) && pd_now(pd) - pd->last_change_ns < PATIENCE_NS)
            return true;
    return false;
}

void schedulers_settle(Pd *pd)
{
    enum { FRUITLESS_FIRINGS = 30 };
    /* Regions larger than the margin can bounce for ever. */
    uint32_t most_firings = (uint32_t)MIN(4 * pd->region_count + 100, UINT32_MAX / ROUNDS);
    for (SchedulerId id = 0; id < (int)BALANCERS; id++) {
        uint32_t fruitless = 0;
        for (uint32_t firing = 0; firing < most_firings && fruitless < FRUITLESS_FIRINGS && is_allowed(pd, id);
             firing++)
            fruitless = try_rounds(pd, id, firing * ROUNDS) == ROUND_FOUND ? 0 : fruitless + 1;
    }
}

void balancer_sort(Balancer *balancer)
{
    NodeId *order = &g_array_index(balancer->order, NodeId, 0);
    for (uint32_t next = 1; next < balancer->order->len; next++) {
        NodeId store = order[next];
        double score = standing_of(balancer, store)->score;
        uint32_t place = next;
        for (; place > 0; place--) {
            double before = standing_of(balancer, order[place - 1])->score;
            if (before > score || (before == score && order[place - 1] > store))
                break;
            order[place] = order[place - 1];
        }
        order[place] = store;
    }
}

ShardId scheduler_draw(const Pd *pd, NodeId store, PeerList list, Dice *dice, DrawFilter *passes)
{
    const GArray *peers = store_at(pd, store)->peers[list];
    for (int pick = 0; peers->len > 0 && pick < PICKS; pick++) {
        ShardId region = peer_at(pd, ids_at(peers, dice_below(dice, peers->len)))->region;
        if (passes(pd, region, list))
            return region;
    }
    return ID_NONE;
}

int64_t scheduler_size_margin(const Pd *pd)
{
    double ratio = pd->settings.tolerant_ratio;
    if (ratio == 0) {
        int64_t most_regions = 0;
        for (NodeId store = 0; store < pd->stores->len; store++)
            most_regions = MAX(most_regions, store_at(pd, store)->regions);
        ratio = fmax(1, 0.005 * (double)most_regions);
    }
    int64_t average_mib = pd->total_mib / MAX(pd->region_count, 1);
    return (int64_t)(ratio * (double)average_mib);
}
