#include "tests/support/random_settings.h"

#include <stddef.h>

#define ALLOCATION "cluster.routing.allocation."

static const char *const elasticsearch_cluster[] = {
    ALLOCATION "awareness.attributes: <zone|rack|[zone, rack]>",
    ALLOCATION "awareness.force.zone.values: [a, b, c]",
    ALLOCATION "balance.shard: <0.1|0.45|1>",
    ALLOCATION "balance.index: <0.1|0.55|1>",
    ALLOCATION "balance.threshold: <1|1.5|3>",
    ALLOCATION "enable: <all|all|primaries|new_primaries|none>",
    "cluster.routing.rebalance.enable: <all|primaries|replicas|none>",
    ALLOCATION "allow_rebalance: <always|indices_primaries_active>",
    ALLOCATION "cluster_concurrent_rebalance: <1|4|-1>",
    ALLOCATION "node_concurrent_recoveries: <1|4|10>",
    ALLOCATION "node_concurrent_incoming_recoveries: <1|3>",
    ALLOCATION "node_initial_primaries_recoveries: <1|8>",
    ALLOCATION "same_shard.host: true",
    ALLOCATION "total_shards_per_node: <4|10|-1>",
    ALLOCATION "exclude.<zone: a|rack: r2|_name: n-2>",
    ALLOCATION "disk.threshold_enabled: <false|true>",
    ALLOCATION "disk.watermark.low: <60%|75%>",
    ALLOCATION "disk.reroute_interval: <10s|5m>",
    "cluster.info.update.interval: <10s|2m>",
    "indices.recovery.max_bytes_per_sec: <10mb|200mb|0>",
    "model.segments.overhead: <0|0.3>",
    NULL,
};

static const char *const before_8_cluster[] = {
    ALLOCATION "disk.include_relocations: false",
    ALLOCATION "disk.watermark.flood_stage: <92%|99%>",
    NULL,
};

static const char *const shutdown_cluster[] = {
    "model.shutdown.n-2.type: <remove|restart|none>",
    "model.shutdown.n-1.type: <replace|replace|none>, model.shutdown.n-1.target_node_name: <n-3|spare0-1>",
    NULL,
};

static const char *const version_8_cluster[] = {
    ALLOCATION "balance.disk_usage: <0|1e-9|1e-7>",
    ALLOCATION "balance.write_load: <0|1|50>",
    ALLOCATION "disk.watermark.low.max_headroom: <5gb|20gb>, " ALLOCATION
               "disk.watermark.high.max_headroom: 3gb, " ALLOCATION
               "disk.watermark.flood_stage.max_headroom: 1gb<|, " ALLOCATION "disk.watermark.flood_stage: 92%>",
    "write_load_forecaster.max_index_age: 1h",
    NULL,
};

static const char *const version_9_cluster[] = {
    ALLOCATION "unthrottle_replica_assignment_in_simulation: true",
    ALLOCATION "cluster_concurrent_frozen_rebalance: <0|1|-1>",
    NULL,
};

static const char *const opensearch_3_cluster[] = { ALLOCATION "unassigned.node_left.delayed_timeout: <0s|20s|5m>",
                                                    NULL };

static const char *const version_8_data[] = { "index.override_write_load_forecast: <0|0.3|4>", NULL };

static const char version_8_always[] = ALLOCATION "type: <desired_balance|desired_balance|desired_balance|balanced>, "
                                                  "model.enterprise_license: <true|false>";

static const char *const opensearch_cluster[] = {
    ALLOCATION "balance.prefer_primary: true",
    ALLOCATION "rebalance.primary.enable: true",
    ALLOCATION "shard_movement_strategy: <primary_first|replica_first>",
    ALLOCATION "cluster_concurrent_recoveries: <1|5>",
    ALLOCATION "node_initial_replicas_recoveries: 1",
    ALLOCATION "load_awareness.provisioned_capacity: <6|12>",
    NULL,
};

static const char *const elasticsearch_data[] = {
    "index.auto_expand_replicas: <0-1|1-2|0-all|false>",
    "index.priority: <0|5>",
    "index.unassigned.node_left.delayed_timeout: <0s|10s|10m>",
    "index.allocation.max_retries: <1|10>",
    "index.soft_deletes.retention_lease.period: <30s|10m>",
    "index.routing.allocation.total_shards_per_node: <1|2|3>",
    "index.routing.allocation.<require.zone: a|include.rack: [r1, r2]|exclude.zone: b>",
    "index.routing.rebalance.enable: none",
    "index.merge.policy.deletes_pct_allowed: <20|50>",
    NULL,
};

static const char *const elasticsearch_data_changes[] = { "index.number_of_replicas: <0|1|2|3>", NULL };

/* Large regions keep a run quick. */
static const char pd_always[] = "coprocessor.region-split-size: <512mb|2gb|2gb|8gb>, split.qps-threshold: <0|50000>, "
                                "split.byte-threshold: <0|100mb>";

static const char *const pd_cluster[] = {
    "replication.max-replicas: <1|2|3|5>",
    ("replication.location-labels: <[zone]|[zone, rack, host]|[rack]|[zone, rack], replication.isolation-level: zone|"
     "[zone, rack], replication.isolation-level: rack>"),
    "replication.enable-placement-rules: <false|false|true>",
    "schedule.max-store-down-time: <30s|5m>",
    "schedule.store-limit: <1|60|600>",
    "schedule.leader-schedule-limit: <0|1|16>",
    "schedule.region-schedule-limit: <0|1|4>",
    "schedule.replica-schedule-limit: <0|1|4>",
    "schedule.merge-schedule-limit: <0|1|32>",
    "schedule.hot-region-schedule-limit: <0|1>",
    "schedule.enable-joint-consensus: false",
    "schedule.max-snapshot-count: <0|2>",
    "schedule.max-pending-peer-count: <0|1|4>",
    "schedule.patrol-region-interval: <100ms|1s>",
    "schedule.enable-<remove-down|replace-offline|make-up|remove-extra>-replica: false",
    "schedule.max-merge-region-size: <0|200|1000>",
    "schedule.split-merge-interval: <10s|5m>",
    "schedule.enable-<one-way-merge: true|cross-table-merge: false>",
    "schedule.region-score-formula-version: v1",
    "schedule.low-space-ratio: <0.75|0.95>",
    "schedule.tolerant-size-ratio: <1|2.5|20>",
    "schedule.leader-schedule-policy: size",
    "label-property.reject-leader.zone: a",
    "schedulers.evict-leader-scheduler.stores: [<n-1|n-2, n-3>]",
    "schedulers.evict-slow-store-scheduler.recovery-duration: 60",
    "schedulers.balance-hot-region-scheduler.history-sample-duration: <0|1m>",
    "raftstore.max-peer-down-duration: <20s|2m>",
    "raftstore.pd-heartbeat-tick-interval: <10s|2m>",
    "raftstore.raft-log-gc-size-limit: <1mb|100mb>",
    "coprocessor.region-split-keys: <200000|1000000>",
    "server.snap-io-max-bytes-per-sec: <2mb|20mb|0>",
    "server.concurrent-<send|recv>-snap-limit: 1",
    "storage.reserve-space: <0|1gb>",
    NULL,
};

static const char *const pd_data[] = {
    ("placement-rules: [<{role: voter, count: 3, location_labels: [zone, rack]}|"
     "{role: voter, count: 2, location_labels: [rack], isolation_level: rack}|"
     "{role: voter, count: 1, label_constraints: [{key: rack, op: notIn, values: [r2]}]}|"
     "{role: leader, count: 1, label_constraints: [{key: zone, op: in, values: [a]}]}>"
     "<||, {role: learner, count: 1}|, {role: follower, count: 2, location_labels: [zone]}|"
     ", {role: voter, count: 1, label_constraints: [{key: zone, op: in, values: [b]}]}>]"),
    NULL,
};

const SettingSnippets setting_snippets[] = {
    { "elasticsearch", elasticsearch_cluster, elasticsearch_data, elasticsearch_data_changes, NULL },
    { "opensearch", elasticsearch_cluster, elasticsearch_data, elasticsearch_data_changes, NULL },
    { "opensearch", opensearch_cluster, NULL, NULL, NULL },
    { "opensearch", before_8_cluster, NULL, NULL, NULL },
    { "elasticsearch", shutdown_cluster, NULL, NULL, NULL },
    { "elasticsearch-7", before_8_cluster, NULL, NULL, NULL },
    { "elasticsearch-8", version_8_cluster, version_8_data, NULL, version_8_always },
    { "elasticsearch-9", version_8_cluster, version_8_data, NULL, version_8_always },
    { "elasticsearch-9", version_9_cluster, NULL, NULL, NULL },
    { "opensearch-3", opensearch_3_cluster, NULL, NULL, NULL },
    { "pd", pd_cluster, pd_data, pd_data, pd_always },
    { NULL, NULL, NULL, NULL, NULL },
};
