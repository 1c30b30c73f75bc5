system: pd
duration: 25m
nodes:
  - {name: n, count: 7, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 87
    shard_size: 96mb
settings:
  replication.location-labels: [zone, host]
  schedule.store-limit: 30
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, drain: {nodes: n-1}}
