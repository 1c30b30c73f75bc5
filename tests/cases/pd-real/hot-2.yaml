system: pd
duration: 30m
nodes:
  - {name: n, count: 5}
data:
  - name: t
    shards: 24
    shard_size: 200mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, workload: {data: t, writes: 3mb/s, growth: 0, keys: {zipf: 0.8}}}
