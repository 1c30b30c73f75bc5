description: From Elasticsearch 9.2, the indices are ordered anew after each move, so other copies fill the new nodes.
system: elasticsearch-9
start: fresh
nodes: [{name: n, count: 3}]
data:
  - {name: a, shards: 7, shard_size: 20gb}
  - {name: b, shards: 5, shard_size: 1gb}
  - {name: c, shards: 2, shard_size: 5gb}
events: [{at: 1m, add_nodes: {name: new, count: 2}}]
