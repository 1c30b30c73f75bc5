/* The seam between a runbook, which knows no system, and the system that writes each act as its own requests.
 *
 * The console is what the operator knows when an act begins: the cluster, and what earlier acts have left in force.
 */
#pragma once

#include "models/cluster/procedure/procedure.h"
#include "models/cluster/witness.h"

#define OF_CLUSTER ID_NONE /* in place of a DataId */

typedef struct {
    DataId data;
    SettingValue first, now;
    SimTime changed_ns;
} ChangedSetting;

typedef struct {
    const Cluster *cluster;
    Arena *arena;
    GPtrArray *changes; /* ChangedSetting, in the order of their first change */
    GHashTable *changes_by_key;
    GArray *drained; /* NodeId: told to empty, and not removed. A writer takes out those whose drain an act ends */
} Console;

/* The cluster when it was last at rest, which may be before the latest act. */
typedef struct {
    uint64_t missing_copies;
    uint32_t shards; /* made until then */
} Rest;

typedef void ActWriter(Console *console, const Act *act, Procedure *procedure);

typedef struct RequestWriter {
    /* What to have ready before the first step, as PART_ACTION. */
    void (*prepare)(Console *console, Procedure *procedure);
    ActWriter *acts[OPERATOR_ACTS];
    /* Each adds how to see that the cluster is in that state. */
    void (*check_recovered)(Procedure *procedure, Part part);
    void (*check_settled)(const Console *console, Rest rest, Procedure *procedure, Part part);
    /* Optional: adds, as PART_ACTION, how to end the drains that are still in force. */
    void (*end_drains)(Console *console, Procedure *procedure);
    /* Whether that value of the cluster's only sets how fast copying goes, so that a cluster at rest stays so. */
    bool (*only_paces)(const SettingValue *value);
} RequestWriter;

Console *console_new(Arena *arena);
/* Once the act is written. */
void console_follow(Console *console, const Act *act);

/* The value in force for the key of `like`. One that nothing has set is a reset. */
SettingValue console_setting(const Console *console, DataId data, const SettingValue *like);
/* The values in force for all the keys of `like`. */
SettingList console_settings(const Console *console, DataId data, SettingList like);
/* The cluster's value for that key, or NULL. */
const SettingValue *console_find(const Console *console, const char *key);
bool console_has_changed(const Console *console, DataId data, const char *key);
bool console_setting_is_as_at_first(const ChangedSetting *setting);

/* "a, b and c", of all the act's targets. */
const char *console_node_names(const Console *console, const Act *act);
const char *console_data_names(const Console *console, const Act *act);
/* "a,b,c". */
const char *console_join(const Console *console, Words words);
/* The value that `relabel` gives the act's target at that position; NULL if it removes the label. */
const char *console_new_label(const LabelSpec *label, uint32_t position);
