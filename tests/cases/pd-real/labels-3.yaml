system: pd
duration: 25m
nodes:
  - {name: n, count: 6, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 47
    shard_size: 128mb
settings:
  replication.location-labels: [zone, host]
  schedule.max-store-down-time: 5m
  raftstore.max-peer-down-duration: 2m
  schedule.store-limit: 30
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, fail: {nodes: n-5}}
