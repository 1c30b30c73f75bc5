#include "models/pd/fast/tick_jump.h"

#include "models/cluster/actions.h"
#include "models/pd/core/store.h"
#include "models/pd/operator/operator.h"
#include "models/pd/schedulers/hot_scheduler.h"
#include "models/pd/schedulers/scheduler.h"
#include "models/pd/tikv/heartbeat.h"
#include "models/pd/tikv/snapshot.h"

/* Not SIM_NEVER, which would mean that the ticks have stopped. */
#define HELD_NS (SIM_NEVER - 1)
enum { FEWEST_TICKS = 2, FIRST_REACH = 1024, REACH_FACTOR = 4 };
enum { REMEMBERED_SAMPLES = HULL_LONG + HULL_OUTER };

TickJump tick_jump_new(Scheduling *scheduling, RegionSearch *regions)
{
    return (TickJump){ scheduling, regions, SIM_NEVER, FIRST_REACH };
}

void tick_jump_prepare(TickJump *jump)
{
    PdCluster *pd = jump->scheduling->pd;
    SimTime due_ns = queue_due(pd->cluster->queue, pd->heartbeat_timer);
    if (due_ns >= HELD_NS || due_ns == pd_now(pd) || heartbeats_unsettled(pd))
        return;
    jump->due_ns = due_ns;
    heartbeats_set_timer(pd, HELD_NS);
}

static bool sends_heartbeats(const PdCluster *pd, NodeId id)
{
    return !(store_at(pd, id)->flags & STORE_ABSENT) && node_is_up(pd->cluster, id);
}

/* Whether ticks until then would change nothing of the store but its space. */
static bool store_only_fills(const PdCluster *pd, NodeId id, SimTime until_ns)
{
    const Store *store = store_at(pd, id);
    if (store->flags & STORE_SLOW || store->slow_score != 1 || !store_has_token(store, ADD_PEER, pd->last_tick_ns) ||
        !store_has_token(store, REMOVE_PEER, pd->last_tick_ns))
        return false;
    if (!sends_heartbeats(pd, id))
        return store->flags & (STORE_ABSENT | STORE_UNHEALTHY);
    Space last = heartbeat_space(pd, id, until_ns);
    return store->garbage->len == 0 && store->started_ns == SIM_NEVER && snapshots_backlog(pd, id) == 0 &&
           store_is_low_on_space(pd, store, &last) == ((store->flags & STORE_LOW_ON_SPACE) != 0);
}

/* Without growth, the next tick is the last anyway. Past the end of the record, the run may stop at any tick. */
static bool is_steady(const TickJump *jump)
{
    const PdCluster *pd = jump->scheduling->pd;
    bool grows = false;
    for (NodeId id = 0; id < pd->stores->len; id++)
        grows |= sends_heartbeats(pd, id) && cluster_node(pd->cluster, id)->growth_bytes_s > 0;
    return grows && !heartbeats_unsettled(pd) && !operators_any(pd) && pd->changed_loads->len == 0 &&
           pd->cluster->merging_nodes == 0 && !pd->cluster->closed;
}

static bool nothing_happens(const TickJump *jump, SimTime until_ns)
{
    const PdCluster *pd = jump->scheduling->pd;
    if (!recorder_ignores_steps(pd->cluster, until_ns))
        return false;
    for (NodeId id = 0; id < pd->stores->len; id++)
        if (!store_only_fills(pd, id, until_ns))
            return false;
    return (!scheduler_is_allowed(pd, BALANCE_REGION) || region_search_stays_idle(jump->regions, until_ns)) &&
           hot_loads_are_at_rest(jump->scheduling->hot->loads, pd);
}

/* The tick that follows sets all else that these would have. */
static void average_space(PdCluster *pd, SimTime first_ns, int64_t ticks)
{
    for (NodeId id = 0; id < pd->stores->len; id++)
        for (int64_t tick = MAX(0, ticks - REMEMBERED_SAMPLES); tick < ticks && sends_heartbeats(pd, id); tick++)
            hull_add(store_at(pd, id)->average,
                     heartbeat_space(pd, id, first_ns + tick * pd->settings.store_heartbeat_ns).available_bytes);
}

/* A proof that fails may hold for a shorter stretch, so the reach closes in on whatever is about to happen. */
static int64_t ticks_to_skip(TickJump *jump, SimTime next_ns)
{
    SimTime interval_ns = jump->scheduling->pd->settings.store_heartbeat_ns;
    int64_t ticks = MIN((next_ns - 1 - jump->due_ns) / interval_ns, jump->reach);
    if (ticks < FEWEST_TICKS || !is_steady(jump))
        return 0;
    if (!nothing_happens(jump, jump->due_ns + ticks * interval_ns)) {
        jump->reach = MAX(FEWEST_TICKS, ticks / REACH_FACTOR);
        return 0;
    }
    if (ticks == jump->reach)
        jump->reach *= REACH_FACTOR;
    return ticks;
}

void tick_jump_take(TickJump *jump, SimTime next_ns)
{
    if (jump->due_ns == SIM_NEVER)
        return;
    PdCluster *pd = jump->scheduling->pd;
    int64_t ticks = ticks_to_skip(jump, next_ns);
    average_space(pd, jump->due_ns, ticks);
    heartbeats_set_timer(pd, jump->due_ns + ticks * pd->settings.store_heartbeat_ns);
    jump->due_ns = SIM_NEVER;
}
