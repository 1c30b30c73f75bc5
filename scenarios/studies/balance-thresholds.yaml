# A higher balance threshold moves less and leaves the new nodes emptier. Compare four:
#   shardsim sweep balance-thresholds.yaml --seeds 10 \
#     --vary cluster.routing.allocation.balance.threshold=1,2,5,10
description: Two empty nodes join six. How much should the balancer move?
system: opensearch-2

nodes:
  - {name: data, count: 6}
data:
  - {name: logs, count: 10, shards: 12, copies: 2, shard_size: {lognormal: {median: 8gb, sigma: 0.3}}}

events:
  - {at: 10m, add_nodes: {name: new, count: 2, like: data}}

expect:
  - outcome == settled
  - shard_skew <= 1.1
