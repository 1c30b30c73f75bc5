# One node of nine dies. Its replicas wait out the one-minute delay, and are then rebuilt by all the survivors at
# once. The recovery limiter sets the pace, not the hardware: try --set indices.recovery.max_bytes_per_sec=200mb.
description: One node of nine dies for good.
system: opensearch-2

nodes:
  - {name: data, count: 9, disk: {capacity: 2tb}}
data:
  - {name: logs, count: 12, shards: 6, copies: 2, shard_size: 20gb}

events:
  - {at: 10m, fail: {nodes: data-4}}

expect:
  - outcome == settled
  - rebuilds == 16
  - recovery_time < 1h
  - lost_shards == 0
  - bottleneck == indices.recovery.max_bytes_per_sec
