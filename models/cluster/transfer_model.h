/* What a system still decides when a plug-in replaces its whole policy: how fast copies are made, how many are wanted
 * or may be asked for, and what a write costs. `in_force` is the cluster's settings, of which the last for a key
 * counts. */
#pragma once

#include "models/cluster/cluster.h"

typedef struct TransferModel {
    /* The keys of settings. A rate is for each node, and 0 is no limit. */
    const char *rate_key, *replay_rate_key, *start_delay_key;
    const char *older_rate_key; /* optional: where it is set, it wins */

    /* A shard has a leader, and so reads, writes and new copies, only while most of its copies are up. */
    bool needs_majority;

    /* Optional: a node's rate for whole shards, where more than `rate_key` decides it. */
    double (*node_rate)(const Scenario *scenario, SettingList in_force, const NodeSpec *node);
    /* Optional: what the data set has that only the system's own policy can run, or NULL. */
    const char *(*own_feature)(const Scenario *scenario, const DataSpec *spec);

    /* Changes what these settings, of the cluster or of a data set, bear on. */
    void (*storage)(SettingList values, Storage *storage);
    /* The copies that each shard of a new data set wants. */
    uint32_t (*first_copies)(const Scenario *scenario, SettingList in_force, const DataSpec *spec);
    /* The copies that it wants after this change of the cluster's settings or its own; 0 if they stay as they are. */
    uint32_t (*copies_after)(const Scenario *scenario, SettingList change, const DataSpec *spec);
    /* The fewest whole copies that each shard has on disks when none is missing, while no setting changes. */
    uint32_t (*least_stored_copies)(const Scenario *scenario, const DataSpec *spec);

    /* Optional: the first two are as in PolicyType, and the last judges the data at time 0. */
    bool (*may_create_data)(Cluster *cluster, SettingList in_force, const DataSpec *spec, GString *refusal);
    bool (*may_set_data)(Cluster *cluster, SettingList in_force, const GArray *data, SettingList values,
                         GString *refusal);
    void (*review_start)(Cluster *cluster);

    /* Further keys, for fitting the model to records. */
    const char *local_time_key; /* optional: how long a copy takes to open where it lies */
    /* Optional: a copy is built on the sender, then sent, and then applied at this rate, one step after another. */
    const char *apply_rate_key;
    /* Optional: the copies that a node may receive and send at once, and the default of both. */
    const char *incoming_key, *outgoing_key, *both_ways_key;
} TransferModel;
