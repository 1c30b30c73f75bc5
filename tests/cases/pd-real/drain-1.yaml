system: pd
duration: 25m
nodes:
  - {name: n, count: 6}
data:
  - name: t
    shards: 72
    shard_size: 96mb
settings:
  schedule.store-limit: 30
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, drain: {nodes: n-4}}
