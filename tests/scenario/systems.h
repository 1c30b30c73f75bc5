/* Three small systems, with a row of every kind: "search-2" (the default) and "search-3" share their tables. */
#pragma once

#include "models/scenario/scenario.h"

typedef struct {
    bool same_host;
    int concurrent, enable, limit, unset_count, workers;
    double threshold, buffer_bytes, recovery_bytes_s, weight, unset_number;
    SimTime interval_ns;
    const char *owner;
    Words attributes;
    ShareOrBytes high;
    SettingFamily exclude, forced;
    Words exclude_tier;
} ClusterValues;

typedef struct {
    int replicas, routing_shards;
    SimTime delay_ns;
    SettingFamily require;
    const void *rules;
} DataValues;

/* Ends with NULL. */
extern const System *const test_systems[];
