system: pd
duration: 25m
nodes:
  - {name: n, count: 5, disk: {capacity: 200gb}}
data:
  - name: t
    shards: 71
    shard_size: 128mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 1, disk: {capacity: 2000gb}}}
