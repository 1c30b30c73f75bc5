# opensearch-project/OpenSearch#3497. With a skew factor of 0, some of the report's runs left one or two copies
# unassigned after three nodes of a zone returned. DOES NOT REPRODUCE: none of seeds 1 to 20 leaves one. Today's cap
# adds load_awareness.flat_skew, which cannot be below 2; that may be why. While the nodes are away the cap does keep
# copies unassigned, as it is meant to. The nodes, shards and settings are the report's. Chosen: sizes and times.
#
# The report's remedy, a skew factor above 0, ends the same way.
#   shardsim run os-load-awareness-strands-copies.yaml \
#     --set cluster.routing.allocation.load_awareness.skew_factor=50 \
#     --set 'expect=[outcome == settled, unassigned_copies == 0]'
description: Load awareness holds copies back only until the nodes return.
system: opensearch-2
nodes:
  - {name: a, count: 5, labels: {zone: a}}
  - {name: b, count: 5, labels: {zone: b}}
  - {name: c, count: 5, labels: {zone: c}}
data:
  - {name: first, shards: 30, copies: 2, shard_size: 1gb}
settings:
  cluster.routing.allocation.awareness.attributes: zone
  cluster.routing.allocation.awareness.force.zone.values: [a, b, c]
  cluster.routing.allocation.load_awareness.provisioned_capacity: 15
  cluster.routing.allocation.load_awareness.skew_factor: 0
events:
  - {at: 10m, fail: {nodes: [a-1, a-2, a-3], for: 1h}}
  - {at: 30m, create_data: {name: second, shards: 30, copies: 2}}
expect:
  - outcome == settled
  - unassigned_copies == 0
