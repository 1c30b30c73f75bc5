# Shards of one size, with reads that favour a few shards of each index. The allocator evens out the number of shards
# and never looks at load. docs/plugins.md compares it with a policy that does.
description: Even shard counts, uneven load.
system: opensearch-2

nodes:
  - {name: data, count: 12}
data:
  - {name: busy, count: 3, shards: 8, copies: 2, shard_size: 10gb}
  - {name: calm, count: 8, shards: 6, copies: 2, shard_size: 10gb}
workload:
  - {data: busy, reads: 200mb/s, keys: {zipf: 1}}
  - {data: calm, reads: 20mb/s, keys: {zipf: 1}}

expect:
  - load_skew < 2.5
