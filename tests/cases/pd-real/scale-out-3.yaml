system: pd
duration: 25m
nodes:
  - {name: n, count: 7}
data:
  - name: t
    shards: 66
    shard_size: 250mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 2, like: n}}
