/* Small scenarios drawn from a seed, which between them use every event and many of a system's settings. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t first, last;
} Seeds;

/* 1 to `usual_last`, or half as many under the sanitizers, unless SHARDSIM_SEEDS names a seed or a range FIRST-LAST.
 * Anything else there fails the test. */
Seeds seeds_to_try(uint64_t usual_last);

/* YAML that loads, and whose data fit at time 0. The caller frees it. */
char *random_scenario(const char *system, uint64_t seed);
