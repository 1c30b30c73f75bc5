system: pd
duration: 25m
nodes:
  - {name: n, count: 9, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 61
    shard_size: 250mb
settings:
  replication.location-labels: [zone, host]
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 1, labels: {zone: a}}}
