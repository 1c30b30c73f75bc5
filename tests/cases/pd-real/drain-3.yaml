system: pd
duration: 25m
nodes:
  - {name: n, count: 6}
data:
  - name: t
    shards: 47
    shard_size: 250mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, drain: {nodes: n-6}}
