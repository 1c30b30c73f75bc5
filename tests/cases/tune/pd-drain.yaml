# A drain that must leave the disks some room for the clients.
system: pd
nodes: [{name: store, count: 6, price: 300, disk: {capacity: 100gb, write: 100mb/s, price: 0.1}}]
data: [{name: orders, shards: 300, shard_size: 150mb}]
events: [{at: 1m, drain: {nodes: store-1}}]
expect: [outcome == settled, peak_disk_io < 90%]
