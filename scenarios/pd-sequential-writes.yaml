# Keys that only rise, such as timestamps, all land in the last region. It splits every 26 s, but the new last region
# is on the same three stores, so those take all the writes and the other three none: load_skew stays at 2 whatever
# moves. Balance-region can only carry the cold pieces away. Try --set workload.0.keys=uniform.
description: Sequential writes keep the last region hot.
system: pd
duration: 3h

nodes:
  - {name: store, count: 6}
data:
  - {name: events, shards: 120, shard_size: 150mb}
workload:
  - {data: events, writes: 10mb/s, keys: sequential}

expect:
  - splits > 400
  - load_skew == 2
  - moves > 300
  - disk_skew < 1.1
