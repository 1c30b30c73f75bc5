# tikv/pd#2372. A new store fills at 15 regions a minute on any hardware, which meant 48 hours for the report's 42,946
# regions. Chosen: 1,200 regions and their size.
#
# Remedy: a higher limit, up to the next bottleneck.
#   shardsim run pd-store-limit-paces-scale-out.yaml \
#     --set schedule.store-limit=200 \
#     --set 'expect=[settle_time < 20m, bottleneck == server.snap-io-max-bytes-per-sec]'
description: The store limit sets the pace of a scale-out.
system: pd
nodes:
  - {name: old, count: 3, disk: {capacity: 4tb}}
data:
  - {name: orders, shards: 1200, shard_size: 96mb}
events:
  - {at: 10m, add_nodes: {name: new, like: old}}
expect:
  - bottleneck == schedule.store-limit
  - settle_time > 1h
