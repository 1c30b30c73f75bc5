# Faster recovery takes the disks from the clients, and more recoveries at once are not always quicker.
nodes: [{name: data, count: 8, disk: {read: 300mb/s, write: 200mb/s}}]
data: [{name: logs, count: 8, shards: 8, shard_size: {lognormal: {median: 10gb, sigma: 0.8}}}]
workload: [{data: logs, writes: 10mb/s, reads: 20mb/s}]
events: [{at: 10m, fail: {nodes: data-1}}]
expect: [peak_disk_io < 80%]
