# opensearch-project/OpenSearch#20354. An operator moves a large shard off the fullest node. That makes the counts
# uneven, so the balancer sends a shard back. All figures are chosen.
#
# Remedy: a threshold that tolerates the uneven counts.
#   shardsim run os-manual-move-is-undone.yaml \
#     --set cluster.routing.allocation.balance.threshold=2 \
#     --set 'expect=[moves == 1, nodes.data-1.copies == 1]'
description: The balancer answers a manual move with its own.
system: opensearch-2
nodes:
  - {name: data, count: 3, disk: {capacity: 500gb}}
data:
  - name: app
    copies: 1
    shard_size: [90gb, 90gb, 20gb, 20gb, 20gb, 20gb]
    placement: [[data-1], [data-1], [data-2], [data-2], [data-3], [data-3]]
events:
  - {at: 10m, move: {data: app, shard: 1, from: data-1, to: data-2}}
expect:
  - moves == 2
  - nodes.data-1.copies == 2
