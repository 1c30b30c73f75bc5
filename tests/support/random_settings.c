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
    ALLOCATION "disk.watermark.flood_stage: <92%|99%>",
    ALLOCATION "disk.include_relocations: false",
    ALLOCATION "disk.reroute_interval: <10s|5m>",
    "cluster.info.update.interval: <10s|2m>",
    "indices.recovery.max_bytes_per_sec: <10mb|200mb|0>",
    "model.segments.overhead: <0|0.3>",
    NULL,
};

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

const SettingSnippets setting_snippets[] = {
    { "elasticsearch", elasticsearch_cluster, elasticsearch_data, elasticsearch_data_changes },
    { "opensearch", elasticsearch_cluster, elasticsearch_data, elasticsearch_data_changes },
    { "opensearch", opensearch_cluster, NULL, NULL },
    { NULL, NULL, NULL, NULL },
};
