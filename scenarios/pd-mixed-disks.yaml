# Three 4 TiB stores join three of 500 GiB. Score v2 is not disk use: it gives the large stores less than twice the
# data for eight times the room, so the small disks stay far fuller. A `region-weight` in the large nodes' settings
# changes that.
description: Large disks join small ones.
system: pd

nodes:
  - {name: small, count: 3, disk: {capacity: 500gb}}
data:
  - {name: orders, shards: 1500, shard_size: 150mb}

events:
  - {at: 10m, add_nodes: {name: large, count: 3, disk: {capacity: 4tb}}}

expect:
  - outcome == settled
  - nodes.large-1.copies > 850
  - nodes.large-1.copies < 1100
  - disk_skew > 1.5
