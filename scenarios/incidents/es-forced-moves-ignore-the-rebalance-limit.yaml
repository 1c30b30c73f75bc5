# elastic/elasticsearch#6141 and #45177. Copies that must leave a full disk are not bound by
# cluster_concurrent_rebalance. Over 40 run at once here, as `shardsim explain RESULT --node full-1 --at 11m` shows; two
# at a time, they would take over seven hours. The overshoot that filled a node in the report is fixed: no disk gets
# fuller than the fullest was at the start. The nodes, shards and total size are the report's. Chosen: other files on 12
# disks, lower watermarks as the trigger, and 8 recoveries a node.
#
# Remedy: the limit per node does bind forced moves.
#   shardsim run es-forced-moves-ignore-the-rebalance-limit.yaml \
#     --set cluster.routing.allocation.node_concurrent_recoveries=1 \
#     --set 'expect=[holds.cluster.routing.allocation.node_concurrent_recoveries > 30m]'
#
# OpenSearch also has a limit for the whole cluster.
#   shardsim run es-forced-moves-ignore-the-rebalance-limit.yaml \
#     --set system=opensearch-2 \
#     --set cluster.routing.allocation.cluster_concurrent_recoveries=2 \
#     --set 'expect=[settle_time > 5h]'
description: Many moves run at once under a rebalance limit of 2.
system: elasticsearch-7
nodes:
  - {name: full, count: 12, disk: {capacity: 740gb, used: 200gb}}
  - {name: roomy, count: 24, disk: {capacity: 740gb}}
data:
  - {name: events, shards: 175, copies: 3, shard_size: 27gb}
settings:
  cluster.routing.allocation.cluster_concurrent_rebalance: 2
  cluster.routing.allocation.node_concurrent_recoveries: 8
events:
  - at: 10m
    set: {settings: {cluster.routing.allocation.disk.watermark: {low: 65%, high: 70%}}}
expect:
  - moves > 75
  - settle_time < 4h
  - peak_disk < 82%
  - write_blocked_time == 0
