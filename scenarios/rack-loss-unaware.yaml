# rack-loss.yaml without awareness. Some shards have both copies in the rack that dies, and their data is gone. As
# those stay unassigned, rebalancing never starts again, and the new nodes stay empty.
description: One rack of three dies in a cluster that does not know its racks.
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

events:
  - {at: 10m, fail: {nodes: {rack: r2}}}
  - {at: 2h, add_nodes: {name: spare, count: 3, like: data, labels: {rack: r4}}}

expect:
  - outcome == stuck
  - lost_shards > 0
  - recovery_time == null
  - nodes.spare-1.copies == 0
