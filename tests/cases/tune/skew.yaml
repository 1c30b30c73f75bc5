# Three zones of equal nodes are even, and any other number is not.
nodes: [{name: data, count: 9, labels: {zone: [a, b, c]}}]
data: [{name: logs, count: 6, shards: 7, copies: 3, shard_size: {lognormal: {median: 10gb, sigma: 0.5}}}]
settings: {cluster.routing.allocation.awareness.attributes: zone}
events: [{at: 10m, add_nodes: {name: new, count: 3, like: data}}]
expect: [outcome == settled, moved_bytes < 400gb]
