/* PD's random draws. Each is fixed by the seed, the time and what is being drawn, and not by the draws before it, so
 * that skipping a round that could find nothing changes no other round.
 */
#pragma once

#include "models/pd/core/pd.h"
#include "sim/kernel/random.h"

typedef struct {
    uint64_t state;
} Dice;

typedef enum {
    FOR_SPREAD,
    FOR_ELECTION,
    FOR_PHASE,
    FOR_PATROL,
    FOR_CHECKER,
    FOR_REGION,
    FOR_LEADER,
    FOR_EVICTION,
    FOR_HOT,
    FOR_LABEL
} DiceUse;

static inline uint64_t dice_roll(Dice *dice)
{
    uint64_t bits = random_mix(dice->state);
    dice->state += RANDOM_MIX_STEP;
    return bits;
}

static inline Dice dice_with(Dice dice, uint64_t detail)
{
    dice.state = dice_roll(&dice) ^ detail;
    return (Dice){ dice_roll(&dice) };
}

/* The same at any time. */
static inline Dice dice_timeless(const Pd *pd, DiceUse use, uint64_t detail)
{
    return dice_with(dice_with((Dice){ pd->cluster->seed }, use), detail);
}

static inline Dice dice_now(const Pd *pd, DiceUse use, uint64_t detail)
{
    return dice_with(dice_timeless(pd, use, detail), (uint64_t)pd_now(pd));
}

static inline uint32_t dice_below(Dice *dice, uint32_t bound)
{
    return (uint32_t)((dice_roll(dice) >> 32) * bound >> 32);
}

/* In [0, span_ns). */
static inline SimTime dice_time(Dice *dice, SimTime span_ns)
{
    return span_ns > 0 ? (SimTime)(dice_roll(dice) % (uint64_t)span_ns) : 0;
}
