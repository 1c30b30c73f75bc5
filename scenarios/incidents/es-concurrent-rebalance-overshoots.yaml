# elastic/elasticsearch#87279 and #88876. With a high cluster_concurrent_rebalance, the balancer plans as if throttled
# moves had landed, overshoots, and never ends. The node counts are the report's. Chosen: the data, and a limit of 20.
#
# Remedy: the default limit.
#   shardsim run es-concurrent-rebalance-overshoots.yaml \
#     --set cluster.routing.allocation.cluster_concurrent_rebalance=2 \
#     --set 'expect=[outcome == settled, moves < 70]'
#
# Or the desired balance of version 8.
#   shardsim run es-concurrent-rebalance-overshoots.yaml \
#     --set system=elasticsearch-8 \
#     --set 'expect=[outcome == settled, moves < 70]'
description: Rebalancing never ends after three nodes join.
system: elasticsearch-7
nodes:
  - {name: old, count: 30}
data:
  - {name: logs, count: 30, shards: 10, copies: 2, shard_size: {lognormal: {median: 10gb, sigma: 0.5}}}
settings:
  cluster.routing.allocation.cluster_concurrent_rebalance: 20
events:
  - {at: 10m, add_nodes: {name: new, count: 3}}
expect:
  - outcome == cycling
  - wasted_moves > 500
