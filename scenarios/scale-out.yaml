# Three nodes join nine. Only two rebalancing moves run at once, so filling them takes hours while most of the cluster
# idles. Try --set cluster.routing.allocation.cluster_concurrent_rebalance=4.
description: Three empty nodes join nine.
system: opensearch-2

nodes:
  - {name: data, count: 9, labels: {zone: [a, b, c]}, disk: {capacity: 2tb}}
data:
  - {name: logs, count: 20, shards: 6, copies: 2, shard_size: {lognormal: {median: 15gb, sigma: 0.5}}}

settings:
  cluster.routing.allocation.awareness.attributes: zone

events:
  - {at: 10m, add_nodes: {name: new, count: 3, like: data, labels: {zone: [a, b, c]}}}

expect:
  - outcome == settled
  - moves >= 57
  - shard_skew <= 1.05
  - settle_time > 3h
  - recovery_time == 0
