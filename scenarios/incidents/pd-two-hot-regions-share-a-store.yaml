# tikv/pd#5021. Two regions with 350 MB/s each stayed on one store while another had none. Rank formula v2 fixed that:
# one lead moves. The third store stays idle, as one hot key cannot be split. The rates are the report's. Chosen: reads
# on one key each, three stores, and the sizes.
#
# Without the hot-region scheduler the symptom is back.
#   shardsim run pd-two-hot-regions-share-a-store.yaml \
#     --set schedule.hot-region-schedule-limit=0 \
#     --set 'expect=[load_skew == 3]'
description: Two hot regions on one store are parted.
system: pd
duration: 1h
nodes:
  - {name: store, count: 3, disk: {read: 2gb/s}}
data:
  - {name: hot, shards: 2, shard_size: 200mb, placement: [[store-1, store-2, store-3], [store-1, store-2, store-3]]}
events:
  - {at: 1m, hot_keys: {data: hot, reads: 700mb/s, shards: [0, 1]}}
expect:
  - leader_transfers == 1
  - load_skew == 1.5
