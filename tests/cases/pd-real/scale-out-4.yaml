system: pd
duration: 25m
nodes:
  - {name: n, count: 4}
data:
  - name: t
    shards: 84
    shard_size: 200mb
settings:
  schedule.store-limit: 30
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 2, like: n}}
