system: pd
duration: 25m
nodes:
  - {name: n, count: 5, disk: {capacity: 500gb}}
data:
  - name: t
    shards: 82
    shard_size: 200mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 1, disk: {capacity: 2000gb}}}
