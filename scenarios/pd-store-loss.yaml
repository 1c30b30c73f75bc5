# One store of nine dies. Its regions elect new leaders within 20 s, but PD waits 30 minutes before it replaces a peer.
# Then the dead store's own remove-peer bucket holds the rebuild to 75 regions a minute, although the eight survivors
# could take 120. Deleting the store lifts both: add {at: 12m, drain: {nodes: store-4}} to the events.
description: One store of nine dies for good.
system: pd

nodes:
  - {name: store, count: 9}
data:
  - {name: orders, shards: 4500, shard_size: 150mb}

events:
  - {at: 10m, fail: {nodes: store-4}}

expect:
  - outcome == settled
  - recovery_time > 48m
  - recovery_time < 52m
  - unavailable_time < 21s
  - bottleneck == schedule.store-limit
