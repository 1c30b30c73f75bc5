#include "sim/kernel/random.h"

#include <gsl/gsl_randist.h>

uint64_t random_hash(uint64_t seed, const char *name, uint64_t number)
{
    uint64_t hash = random_mix(seed);
    for (const char *letter = name; *letter; letter++)
        hash = random_mix(hash ^ (unsigned char)*letter);
    return random_mix(random_mix(hash) ^ number);
}

/* taus2 has three words of state, so a new stream costs nanoseconds where the Mersenne Twister takes microseconds. */
Random *random_new(uint64_t seed, const char *stream)
{
    Random *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, (uint32_t)random_hash(seed, stream, 0));
    return random;
}

double random_uniform(Random *random)
{
    return gsl_rng_uniform(random);
}

uint32_t random_below(Random *random, uint32_t bound)
{
    g_assert(bound > 0);
    return (uint32_t)gsl_rng_uniform_int(random, bound);
}

double random_lognormal(Random *random, double median, double sigma)
{
    return median * gsl_ran_lognormal(random, 0, sigma);
}

void random_shuffle(Random *random, void *items, size_t count, size_t item_size)
{
    if (count > 1) /* GSL counts down from count - 1, which wraps at 0 */
        gsl_ran_shuffle(random, items, count, item_size);
}
