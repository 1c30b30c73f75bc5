# tikv/pd#11036. PD balances sizes before compression, so a store whose data compress badly stays fuller than its peer,
# and nothing moves. As in the report, the stores have 2.4 and 1.8 TB in use for 6.95 and 7.75 million MiB of regions,
# and both score about 9 million. Chosen: the regions' size, one copy, and rules that hold each table on its store until
# the run begins.
#
# Remedy: a lower region weight for the fuller store.
#   shardsim run pd-compression-hides-a-full-store.yaml \
#     --set nodes.a.settings.region-weight=0.7 \
#     --set 'expect=[outcome == settled, disk_skew < 1.05]'
description: Equal scores, unequal disks.
system: pd
nodes:
  - {name: a, disk: {capacity: 3170gb}, labels: {home: a}}
  - {name: b, disk: {capacity: 3170gb}, labels: {home: b}}
data:
  - name: blobs
    shards: 27150
    copies: 1
    shard_size: 256mb
    compression: 0.36
    settings:
      placement-rules: [{role: voter, count: 1, label_constraints: [{key: home, op: in, values: [a]}]}]
  - name: rows
    shards: 30270
    copies: 1
    shard_size: 256mb
    compression: 0.245
    settings:
      placement-rules: [{role: voter, count: 1, label_constraints: [{key: home, op: in, values: [b]}]}]
events:
  - {at: 1m, set: {data: "*", settings: {placement-rules: null}}}
expect:
  - moves == 0
  - disk_skew > 1.12
