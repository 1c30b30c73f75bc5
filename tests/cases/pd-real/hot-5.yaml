system: pd
duration: 30m
nodes:
  - {name: n, count: 6}
data:
  - name: t
    shards: 12
    shard_size: 200mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, workload: {data: t, reads: 8mb/s, growth: 0, keys: {zipf: 0.8}}}
