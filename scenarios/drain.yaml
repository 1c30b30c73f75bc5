# Four nodes of nine are emptied before they leave, so no copy is ever missing. pull-nodes.yaml switches the same
# nodes off at once.
description: Four nodes of nine are drained and removed.
system: opensearch-2

nodes:
  - {name: data, count: 5}
  - {name: old, count: 4}
data:
  - {name: logs, count: 10, shards: 5, copies: 2, shard_size: 10gb}
  - {name: orders, count: 4, shards: 3, copies: 2, shard_size: 10gb}
  - {name: users, count: 13, shards: 1, copies: 2, shard_size: 2gb}

events:
  - {at: 10m, drain: {nodes: old}}

expect:
  - outcome == settled
  - recovery_time == 0
  - lost_shards == 0
  - nodes.data-1.copies == 30
