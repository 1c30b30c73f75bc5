/* Small scenarios drawn from a seed, which between them use every event and many of a system's settings. */
#pragma once

#include <stdint.h>

/* YAML that loads, and whose data fit at time 0. The caller frees it. */
char *random_scenario(const char *system, uint64_t seed);
