# Each tier loses a node, and must recover in time without filling up.
nodes:
  - {name: hot, count: 4, labels: {tier: hot}, price: 410, disk: {capacity: 1tb, price: 0.17}}
  - {name: warm, count: 4, labels: {tier: warm}, price: 230, disk: {capacity: 4tb, price: 0.045}}
data:
  - {name: new, count: 4, shards: 12, shard_size: {lognormal: {median: 25gb, sigma: 0.3}},
     settings: {index.routing.allocation.require.tier: hot}}
  - {name: old, count: 10, shards: 12, shard_size: {lognormal: {median: 45gb, sigma: 0.3}},
     settings: {index.routing.allocation.require.tier: warm}}
settings: {indices.recovery.max_bytes_per_sec: 100mb}
events: [{at: 10m, fail: {nodes: [hot-1, warm-1]}}]
expect: [tiers.hot.peak_disk < 80%, tiers.warm.peak_disk < 80%, recovery_time < 4h]
