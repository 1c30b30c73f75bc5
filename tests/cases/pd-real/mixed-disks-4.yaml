system: pd
duration: 25m
nodes:
  - {name: n, count: 7, disk: {capacity: 100gb}}
data:
  - name: t
    shards: 85
    shard_size: 200mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 2, disk: {capacity: 1000gb}}}
