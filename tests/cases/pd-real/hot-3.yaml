system: pd
duration: 30m
nodes:
  - {name: n, count: 5}
data:
  - name: t
    shards: 20
    shard_size: 128mb
settings:
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, workload: {data: t, reads: 9mb/s, growth: 0, keys: {zipf: 0.8}}}
