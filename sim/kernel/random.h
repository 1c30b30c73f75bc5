/* Seeded random streams. Each source of chance names its own, so that its draws disturb no other. */
#pragma once

#include <glib.h>
#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef gsl_rng Random;

Random *random_new(uint64_t seed, const char *stream);
#define random_free gsl_rng_free
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Random, random_free)

/* In [0, 1). */
double random_uniform(Random *random);
/* In [0, bound); bound > 0. */
uint32_t random_below(Random *random, uint32_t bound);
double random_lognormal(Random *random, double median, double sigma);
void random_shuffle(Random *random, void *items, size_t count, size_t item_size);

#define RANDOM_MIX_STEP UINT64_C(0x9e3779b97f4a7c15)

/* One step of SplitMix64: every bit of the result depends on every bit of the input. */
static inline uint64_t random_mix(uint64_t bits)
{
    bits += RANDOM_MIX_STEP;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* A draw fixed by its arguments alone: stands in for an order that a real system leaves to a hash table. */
uint64_t random_hash(uint64_t seed, const char *name, uint64_t number);
