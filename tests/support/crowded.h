/* Random scenarios that work the balancer hard: more nodes and indices than random_scenario's, and lopsided. */
#pragma once

#include <stdint.h>

/* The caller frees the YAML. */
char *crowded_scenario(const char *system, uint64_t seed);
