system: pd
duration: 25m
nodes:
  - {name: n, count: 7}
data:
  - name: t
    shards: 90
    shard_size: 200mb
settings:
  schedule.max-store-down-time: 5m
  raftstore.max-peer-down-duration: 2m
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, fail: {nodes: n-5}}
