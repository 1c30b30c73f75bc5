description: From Elasticsearch 9.3, two frozen-only nodes and two hot ones are rebalanced under separate limits.
system: elasticsearch-9
nodes: [{name: hot, roles: [data_content]}, {name: frozen, roles: [data_frozen]}]
data:
  - {name: a, shards: 12, copies: 1, shard_size: 1gb}
  - name: f
    shards: 12
    copies: 1
    shard_size: 1gb
    settings: {index.routing.allocation.include._tier_preference: data_frozen}
settings: {cluster.routing.allocation.node_concurrent_recoveries: 10}
events:
  - {at: 1m, add_nodes: {name: hot2, roles: [data_content]}}
  - {at: 1m, add_nodes: {name: frozen2, roles: [data_frozen]}}
