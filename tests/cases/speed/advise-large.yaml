# 60 nodes with 10,000 shards, whose counts are even and whose disks are not.
nodes: [{name: data, count: 60, labels: {zone: [a, b, c]}, disk: {capacity: 4tb}}]
data: [{name: logs, count: 1000, shards: 10, copies: 2, shard_size: {lognormal: {median: 3gb, sigma: 1.2}}}]
settings: {cluster.routing.allocation.awareness.attributes: zone}
