/* Random scenarios with tiers, searchable snapshots, remote stores and search replicas, as far as the system has them.
 */
#pragma once

#include <stdint.h>

/* The caller frees the YAML. */
char *other_kinds_scenario(const char *system, uint64_t seed);
