# Each node is down for 3 minutes, within a delay of 5, so its copies wait for it and only replay the writes that they
# missed. With the default delay of 1m the cluster starts to rebuild them elsewhere: try
# --set index.unassigned.node_left.delayed_timeout=1m. Primaries never move back, so they end up uneven.
description: Six nodes restart one after another under writes.
system: opensearch-2

nodes:
  - {name: data, count: 6}
data:
  - {name: orders, count: 4, shards: 6, copies: 2, shard_size: 25gb}
workload:
  - {data: orders, writes: 2mb/s, growth: 0.2}

settings:
  index.unassigned.node_left.delayed_timeout: 5m

events:
  - {at: 10m, rolling_restart: {nodes: data, down: 3m}}

expect:
  - outcome == settled
  - rebuilds == 0
  - moves == 0
  - recovery_time < 5m
  - unavailable_time == 0
  - leader_skew > 1.2
