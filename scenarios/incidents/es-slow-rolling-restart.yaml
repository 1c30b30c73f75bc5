# elastic/elasticsearch#46520. Each restarted node took over 10 minutes to turn green, as shards that it still had were
# copied whole to other nodes. That is fixed for a node that returns within the delay, as here: it only replays what it
# missed. The nodes and settings are the report's. Chosen: a tenth of its 6,000 shards, the writes, and the time that a
# node is down.
#
# A node that outstays the delay still shows the symptom.
#   shardsim run es-slow-rolling-restart.yaml \
#     --set events.0.rolling_restart.down=4m \
#     --set 'expect=[rebuilds > 100, recovery_time > 10m]'
#
# Remedy: allow only primaries while each node is down. This does it for one node.
#   shardsim run es-slow-rolling-restart.yaml \
#     --set 'events=[{at: 9m, set: {settings: {cluster.routing.allocation.enable: primaries}}},
#       {at: 10m, fail: {nodes: data-1, for: 4m}},
#       {at: 15m, set: {settings: {cluster.routing.allocation.enable: all}}}]' \
#     --set 'expect=[rebuilds == 0, recovery_time < 6m]'
description: A rolling restart within the delay copies nothing.
system: elasticsearch-7
nodes:
  - {name: data, count: 6, disk: {capacity: 3tb}}
data:
  - {name: logs, count: 50, shards: 6, copies: 2, shard_size: 1.7gb}
workload:
  - {data: logs, writes: 100kb/s}
settings:
  index.unassigned.node_left.delayed_timeout: 3m
  cluster.routing.allocation.node_concurrent_recoveries: 30
  indices.recovery.max_bytes_per_sec: 40mb
events:
  - {at: 10m, rolling_restart: {nodes: data, down: 2m}}
expect:
  - rebuilds == 0
  - recovery_time < 3m
