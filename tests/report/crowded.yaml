# Long names, and events that stand too close for their labels.
name: crowded
duration: 6h
nodes:
  - {name: search-production-eu-west-1-WARM-data-node, count: 6, disk: {capacity: 200gb}}
data:
  - {name: logs, shards: 12, shard_size: 10gb}
workload: [{data: logs, reads: 30mb/s}]
events:
  - {at: 10m, fail: {nodes: search-production-eu-west-1-WARM-data-node-1}, for: 20m}
  - {at: 11m, degrade: {nodes: search-production-eu-west-1-WARM-data-node-2, disk: 20mb/s}, for: 1h}
  - {at: 12m, hot_keys: {data: logs, reads: 50mb/s}, for: 3h}
  - {at: 358m, add_nodes: {name: spare, count: 1}}
  - {at: 359m, drain: {nodes: spare-1}}
