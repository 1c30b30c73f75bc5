# Every node has two shards, but the index that takes ten times the traffic sits on two of them. The allocator never
# looks at load. At the default threshold of 1 it makes 4 moves, to spread that index's shards; with
# --set cluster.routing.allocation.balance.threshold=2 it makes none, and load_skew stays at 2.5.
description: One busy index on two nodes of six.
system: opensearch-2

nodes:
  - {name: data, count: 6}
data:
  - {name: busy, shards: 4, copies: 1, shard_size: 10gb, placement: [[data-1], [data-1], [data-2], [data-2]]}
  - {name: calm, count: 2, shards: 4, copies: 1, shard_size: 10gb, placement: [[data-3], [data-4], [data-5], [data-6]]}
workload:
  - {data: busy, reads: 100mb/s}
  - {data: calm, reads: 10mb/s}

expect:
  - moves == 4
  - shard_skew == 1
  - load_skew < 1.5
