# tikv/pd#3613. Under sustained writes a small store filled and went down, as its score lagged behind its free space.
# That is fixed: with today's score the small stores stay well short of full, even as the large ones pass 85%. The disks
# are the report's. Chosen: the data and the rate of writes.
#
# A region weight leaves them more room still.
#   shardsim run pd-small-disks-fill-first.yaml \
#     --set nodes.small.settings.region-weight=0.1 \
#     --set 'expect=[nodes.small-1.disk_used < 55gb]'
description: Small stores beside large ones do not fill up.
system: pd
duration: 26h
nodes:
  - {name: small, count: 3, disk: {capacity: 100gb}}
  - {name: large, count: 3, disk: {capacity: 1tb}}
data:
  - {name: orders, shards: 200, shard_size: 200mb}
workload:
  - {data: orders, writes: 10mb/s, keys: sequential}
expect:
  - write_blocked_time == 0
  - nodes.small-1.disk_used > 55gb
  - nodes.small-1.disk_used < 70gb
