/* PD's random draws. Each is fixed by the seed, the time and what is being drawn, and not by the draws before it, so
 * that skipping a round that could find nothing changes no other round.
 */
#pragma once

#include "models/pd/core/pd_cluster.h"
#include "sim/kernel/random.h"

typedef struct {
    uint64_t state;
} CounterRng;

typedef enum {
    FOR_PLACEMENT,
    FOR_ELECTION,
    FOR_PHASE,
    FOR_PATROL,
    FOR_CHECKER,
    FOR_REGION,
    FOR_LEADER,
    FOR_EVICTION,
    FOR_HOT,
    FOR_LABEL
} RngUse;

static inline uint64_t counter_rng_roll(CounterRng *rng)
{
    uint64_t bits = random_mix(rng->state);
    rng->state += RANDOM_MIX_STEP;
    return bits;
}

static inline CounterRng counter_rng_with(CounterRng rng, uint64_t detail)
{
    rng.state = counter_rng_roll(&rng) ^ detail;
    return (CounterRng){ counter_rng_roll(&rng) };
}

/* The same at any time. */
static inline CounterRng counter_rng_timeless(const PdCluster *pd, RngUse use, uint64_t detail)
{
    return counter_rng_with(counter_rng_with((CounterRng){ pd->cluster->seed }, use), detail);
}

static inline CounterRng counter_rng_now(const PdCluster *pd, RngUse use, uint64_t detail)
{
    return counter_rng_with(counter_rng_timeless(pd, use, detail), (uint64_t)pd_now(pd));
}

static inline uint32_t counter_rng_below(CounterRng *rng, uint32_t bound)
{
    return (uint32_t)((counter_rng_roll(rng) >> 32) * bound >> 32);
}

/* In [0, span_ns). */
static inline SimTime counter_rng_time(CounterRng *rng, SimTime span_ns)
{
    return span_ns > 0 ? (SimTime)(counter_rng_roll(rng) % (uint64_t)span_ns) : 0;
}
