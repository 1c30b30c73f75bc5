# A rack dies at minute 10, and three nodes join at hour 2. Rack awareness has kept each shard's two copies in
# different racks, so nothing is lost. rack-loss-unaware.yaml is the same cluster without it.
description: One rack of three dies, and three nodes replace it later.
system: opensearch-2

nodes:
  - name: data
    count: 9
    labels: {rack: [r1, r2, r3]}
    disk: {capacity: 2tb}
network:
  rack: 40gbit/s
data:
  - {name: logs, count: 10, shards: 5, copies: 2, shard_size: {lognormal: {median: 8gb, sigma: 0.4}}}
  - {name: users, count: 12, shards: 1, copies: 2, shard_size: 2gb}
  - {name: orders, count: 3, shards: 7, copies: 2, shard_size: 5gb}
workload:
  - {data: logs-10, writes: 2mb/s, reads: 50mb/s}

settings:
  cluster.routing.allocation.awareness.attributes: rack

events:
  - {at: 10m, fail: {nodes: {rack: r2}}}
  - {at: 2h, add_nodes: {name: spare, count: 3, like: data, labels: {rack: r4}}}

expect:
  - outcome == settled
  - recovery_time < 100m
  - lost_shards == 0
  - unavailable_time == 0
  - shard_skew < 1.1
