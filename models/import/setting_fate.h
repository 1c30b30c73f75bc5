/* What a scenario would make of a setting of the real cluster. */
#pragma once

#include "models/import/imported_cluster.h"

typedef enum { HELD_BY_CLUSTER, HELD_BY_NODE, HELD_BY_DATA } SettingHolder;

typedef enum {
    FATE_TAKEN,
    FATE_REFUSED,        /* the model knows the setting, but not with this value */
    FATE_WITHOUT_EFFECT, /* it is known to change no result */
    FATE_UNKNOWN,        /* to the imported cluster's system */
} SettingFate;

/* "KEY: VALUE" in YAML. The caller frees it. */
char *setting_line(const char *key, const json_t *value);
/* The imported cluster's system must have been chosen. */
SettingFate setting_fate(ImportedCluster *imported, SettingHolder holder, const char *key, const json_t *value);
