# A small table in one region suddenly takes 200 MiB/s of reads. TiKV splits it by load until each piece takes under
# 3,000 reads a second, and after five minutes of history the hot-region scheduler spreads the pieces' leaders.
# With `hot_keys` in place of `workload`, the load is on one key, and nothing can spread it.
description: A range of keys becomes hot for reads.
system: pd
duration: 2h

nodes:
  - {name: store, count: 6}
data:
  - {name: orders, shards: 600, copies: 3, shard_size: 150mb}
  - {name: prices, shards: 1, copies: 3, shard_size: 200mb}

events:
  - {at: 10m, workload: {data: prices, reads: 200mb/s, request_size: 4kb}}

expect:
  - splits == 31
  - leader_transfers > 10
  - load_skew < 1.3
