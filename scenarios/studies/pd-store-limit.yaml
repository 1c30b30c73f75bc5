# PD's store limit paces the rebuild after a store dies, until something else does. Find where:
#   shardsim sweep pd-store-limit.yaml --seeds 5 --vary schedule.store-limit=5,15,30,60,120,240
# Or find the least limit that recovers in time:
#   shardsim plan pd-store-limit.yaml --seeds 5 --least schedule.store-limit=5..60:5
description: One store of nine dies and is deleted. How fast should PD replace its peers?
system: pd

nodes:
  - {name: store, count: 9}
data:
  - {name: orders, shards: 3000, shard_size: {lognormal: {median: 150mb, sigma: 0.2}}}
workload:
  - {data: orders, writes: 100mb/s, reads: 600mb/s, growth: 0}

events:
  - {at: 10m, fail: {nodes: store-4}}
  - {at: 12m, drain: {nodes: store-4}}

expect:
  - outcome == settled
  - recovery_time < 16m
