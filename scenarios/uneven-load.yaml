# Twelve indices of the same size, of which three take most of the traffic, and then some hot keys. The allocator evens
# out the number of shards and never looks at load. docs/plugins.md compares it with a policy that does.
description: Even shard counts, uneven load.
system: opensearch-2

nodes:
  - {name: data, count: 12}
data:
  - {name: busy, count: 3, shards: 5, copies: 2, shard_size: 10gb}
  - {name: calm, count: 9, shards: 6, copies: 2, shard_size: 10gb}
workload:
  - {data: busy, reads: 100mb/s, writes: 5mb/s, growth: 0}
  - {data: calm, reads: 20mb/s}
events:
  - {at: 10m, hot_keys: {data: calm, shards: 6, reads: 240mb/s}}

expect:
  - shard_skew < 1.5
