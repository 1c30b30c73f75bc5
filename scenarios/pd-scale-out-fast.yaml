# pd-scale-out.yaml with a store limit of 200 in place of 15. That is not 13 times faster: each new store receives
# snapshots at 100 MiB/s, which is at most 40 of these regions a minute.
description: Three stores join six, under a store limit of 200.
system: pd

nodes:
  - {name: store, count: 6, labels: {zone: [a, b, c]}}
data:
  - {name: orders, shards: 3000, shard_size: 150mb}

settings:
  replication.location-labels: [zone]
  schedule.store-limit: 200

events:
  - {at: 10m, add_nodes: {name: new, count: 3, like: store, labels: {zone: [a, b, c]}}}

expect:
  - outcome == settled
  - settle_time < 50m
  - shard_skew < 1.02
  - bottleneck == server.snap-io-max-bytes-per-sec
