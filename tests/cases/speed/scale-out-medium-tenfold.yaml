# Speed baseline: scale-out-medium with ten times the shards in each index, each a tenth the size.
system: opensearch-2
nodes:
  - {name: data, count: 100, labels: {zone: [a, b, c]}, disk: {capacity: 4tb}}
data:
  - {name: logs, count: 125, shards: 200, copies: 2, shard_size: 1.3gb}
  - {name: metrics, count: 75, shards: 200, copies: 2, shard_size: 0.7gb}
  - {name: traces, count: 50, shards: 200, copies: 2, shard_size: 0.3gb}
settings:
  cluster.routing.allocation.awareness.attributes: zone
events:
  - {at: 10m, add_nodes: {name: new, count: 10, like: data, labels: {zone: [b, c, a]}}}
