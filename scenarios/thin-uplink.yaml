# With the recovery limiter opened wide, the racks' 1 Gbit/s uplinks set the pace: every rebuilt copy crosses two of
# them. Raising the limiter further changes nothing; try --set network.rack=10gbit/s.
description: A recovery that the racks' uplinks limit.
system: opensearch-2

nodes:
  - {name: data, count: 12, labels: {rack: [r1, r2, r3]}, disk: {capacity: 2tb}}
network:
  rack: 1gbit/s
data:
  - {name: logs, count: 12, shards: 8, copies: 2, shard_size: 20gb}

settings:
  cluster.routing.allocation.awareness.attributes: rack
  indices.recovery.max_bytes_per_sec: 400mb

events:
  - {at: 10m, fail: {nodes: {rack: r3}}}

expect:
  - outcome == settled
  - bottleneck == uplink
  - crossing_bytes.rack >= 1tb
