# tikv/pd#11135. Among empty regions the margin is next to nothing, so whichever store has the one full region hands it
# on, without end. The ten stores and the 10 MB are the report's. Chosen: one copy of each region, and 99 regions for
# its 100.
#
# PD 8.5 has no fix. In the simulation a tolerant-size-ratio of 5 ends it, and so does stopping balance-region.
#   shardsim run pd-one-full-region-never-rests.yaml \
#     --set schedule.region-schedule-limit=0 \
#     --set duration=30m \
#     --set 'expect=[moves == 0]'
description: One full region moves from store to store.
system: pd
nodes:
  - {name: store, count: 10}
data:
  - {name: empty, shards: 98, copies: 1}
  - {name: full, shards: 1, copies: 1, shard_size: 10mb}
expect:
  - outcome == cycling
  - wasted_moves > 15
