system: pd
duration: 25m
nodes:
  - {name: n, count: 4}
data:
  - name: t
    shards: 75
    shard_size: 96mb
settings:
  schedule.max-store-down-time: 5m
  raftstore.max-peer-down-duration: 2m
  schedule.store-limit: 30
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, fail: {nodes: n-3}}
