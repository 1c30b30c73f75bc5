# The nodes that drain.yaml empties are switched off together instead. Every shard with both copies on them is lost.
description: Four nodes of nine are pulled at once.
system: opensearch-2

nodes:
  - {name: data, count: 5}
  - {name: old, count: 4}
data:
  - {name: logs, count: 10, shards: 5, copies: 2, shard_size: 10gb}
  - {name: orders, count: 4, shards: 3, copies: 2, shard_size: 10gb}
  - {name: users, count: 13, shards: 1, copies: 2, shard_size: 2gb}

events:
  - {at: 10m, fail: {nodes: old}}

expect:
  - outcome == stuck
  - lost_shards > 0
