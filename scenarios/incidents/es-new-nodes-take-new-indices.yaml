# elastic/elasticsearch#32230 and #37638. Four empty nodes join 35, and the next day's indices pile onto them: the
# weight's term for a node's total outweighs its term for the index. The node counts are the report's. Chosen: a fifth
# of its shards per node, a tenth of its 70 new indices, all sizes and rates, and half an hour for the day.
#
# Remedy: cap each new index per node.
#   shardsim run es-new-nodes-take-new-indices.yaml \
#     --set data.today.settings.index.routing.allocation.total_shards_per_node=1 \
#     --set 'expect=[load_skew < 2, unassigned_copies == 0]'
#
# OpenSearch has such a constraint built in.
#   shardsim run es-new-nodes-take-new-indices.yaml \
#     --set system=opensearch-2 \
#     --set 'expect=[load_skew < 2]'
description: New nodes take the new indices, and their writes.
system: elasticsearch-7
duration: 40m
nodes:
  - {name: old, count: 35}
data:
  - {name: past, count: 10, shards: 35, copies: 2, shard_size: 30gb}
events:
  - {at: 1m, add_nodes: {name: new, count: 4}}
  - {at: 30m, create_data: {name: today, count: 7, shards: 12, copies: 2, workload: {writes: 5mb/s}}}
expect:
  - load_skew > 4
