# One zone of three dies. Every region keeps two voters of three, so it stays available. The isolation level forbids a
# second peer in either zone that is left, so nothing is rebuilt. Without it (--set replication.isolation-level=null)
# PD rebuilds every peer in the two zones.
description: One zone of three dies, under an isolation level.
system: pd

nodes:
  - {name: store, count: 9, labels: {zone: [a, b, c]}}
data:
  - {name: orders, shards: 1500, shard_size: 150mb}

settings:
  replication.location-labels: [zone]
  replication.isolation-level: zone

events:
  - {at: 10m, fail: {nodes: {zone: c}}}

expect:
  - outcome == stuck
  - rebuilds == 0
  - lost_shards == 0
  - unavailable_time < 21s
