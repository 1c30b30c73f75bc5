# A store is deleted. Its peers may go only to the other two stores of its zone, at 15 a minute each, so 600 regions
# take 20 minutes while the other six stores stand by.
description: One store of nine is deleted.
system: pd

nodes:
  - {name: store, count: 9, labels: {zone: [a, b, c]}}
data:
  - {name: orders, shards: 1800, shard_size: 150mb}

settings:
  replication.location-labels: [zone]

events:
  - {at: 10m, drain: {nodes: store-1}}

expect:
  - outcome == settled
  - recovery_time == 0
  - settle_time > 19m
  - settle_time < 25m
  - crossing_bytes.zone > 0
  - bottleneck == schedule.store-limit
