/* The loop that each of PD's schedulers runs in: a timer that backs off, and up to ten rounds each time that it fires.
 *
 * A scheduler that can be shown to have nothing to do sleeps, and the next change wakes it in step.
 */
#pragma once

#include "models/pd/dice.h"
#include "models/pd/handovers.h"
#include "models/pd/reach.h"

typedef enum {
    ROUND_FOUND,
    ROUND_MISSED,  /* another round's draws might do better */
    ROUND_HELD,    /* none can now, but time alone will change that */
    ROUND_NOTHING, /* none can until something changes */
} Round;

typedef enum { BALANCE_REGION, BALANCE_LEADER, EVICT_LEADERS, HOT_REGIONS, SCHEDULERS } SchedulerId;
enum { BALANCERS = 2, FULL_QUOTA = 10, ROUNDS = 10 };

/* What a balancer keeps for each store. */
typedef struct {
    uint8_t quota;
    double score, source_test, target_test;
    Reach reach;         /* balance-region's */
    Handovers handovers; /* balance-leader's */
} Standing;

typedef struct {
    GArray *standings; /* Standing, by store */
    GArray *order;     /* the stores by score, highest first, as last sorted */
    GArray *sources, *targets, *viable;
    GArray *hopeful;          /* balance-leader's: bool */
    GArray *worth_a_visit[2]; /* balance-leader's: places in `sources`, and in `targets` */
    int64_t margin;
    bool struggles; /* it has failed for long enough that a proof of impossibility is worth its cost */
} Balancer;

Schedulers *schedulers_new(void);
void schedulers_free(Schedulers *schedulers);
/* Stores, labels, rules or settings have changed. */
void schedulers_reset(Pd *pd);
void schedulers_wake(Pd *pd);
void schedulers_region_changed(Pd *pd, ShardId region);
void schedulers_peer_removed(Pd *pd, Peer *peer);
bool schedulers_will_act(const Pd *pd);
/* Before time 0: runs the balancers until they are content. */
void schedulers_settle(Pd *pd);

/* For the schedulers themselves. */

Balancer *balancer_of(const Pd *pd, SchedulerId id);

static inline Standing *standing_of(const Balancer *balancer, NodeId store)
{
    return &g_array_index(balancer->standings, Standing, store);
}

/* After a visit to a store: its tries in the next round. */
static inline void standing_note_visit(Standing *standing, bool fruitful)
{
    standing->quota = fruitful ? FULL_QUOTA : (uint8_t)MAX(1, standing->quota / 2);
}

/* Sorts `order` by the standings' scores; among equals the higher id comes first. Quick when little has changed. */
void balancer_sort(Balancer *balancer);

/* Ten picks from one of a store's lists: the first region that passes, or ID_NONE. */
typedef bool DrawFilter(const Pd *pd, ShardId region, PeerList list);
ShardId scheduler_draw(const Pd *pd, NodeId store, PeerList list, Dice *dice, DrawFilter *passes);
/* The margin on each side of a balancer's test, in MiB. */
int64_t scheduler_size_margin(const Pd *pd);
/* The MiB that balance-region takes off a source, or adds to a target, before it compares their scores. */
int64_t balance_region_caution(const Store *store, int64_t margin_mib);

/* `round` counts within one firing of the timer. */
Round balance_region_round(Pd *pd, uint32_t round);
Round balance_leader_round(Pd *pd, uint32_t round);
Round evict_round(Pd *pd, uint32_t round);
Round hot_scheduler_round(Pd *pd, uint32_t round);
