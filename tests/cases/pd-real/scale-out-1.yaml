system: pd
duration: 25m
nodes:
  - {name: n, count: 4}
data:
  - name: t
    shards: 41
    shard_size: 250mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 1, like: n}}
