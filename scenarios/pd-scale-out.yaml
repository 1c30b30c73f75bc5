# Three stores join six, and each takes 15 regions a minute: the default store limit, not the hardware, sets the pace.
# pd-scale-out-fast.yaml is the same with a limit of 200.
description: Three stores join six, under the default store limit.
system: pd

nodes:
  - {name: store, count: 6, labels: {zone: [a, b, c]}}
data:
  - {name: orders, shards: 3000, shard_size: 150mb}

settings:
  replication.location-labels: [zone]

events:
  - {at: 10m, add_nodes: {name: new, count: 3, like: store, labels: {zone: [a, b, c]}}}

expect:
  - outcome == settled
  - settle_time > 65m
  - shard_skew < 1.02
  - bottleneck == schedule.store-limit
