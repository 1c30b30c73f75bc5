# One cluster and one fault under two designs. Run it as it is, and then with --set system=pd; each system ignores the
# other's settings. OpenSearch starts to rebuild after a minute, whole shards at a time. PD waits half an hour, and then
# moves regions of 256 MiB from many stores at once.
description: One node of nine dies, under OpenSearch or under PD.
system: opensearch-2

nodes:
  - {name: node, count: 9, labels: {zone: [a, b, c]}, disk: {capacity: 2tb}}
data:
  - {name: orders, count: 6, shards: 6, copies: 3, shard_size: 10gb}

settings:
  cluster.routing.allocation.awareness.attributes: zone
  replication.location-labels: [zone]

events:
  - {at: 10m, fail: {nodes: node-4}}

expect:
  - outcome == settled
  - lost_shards == 0
  - recovery_time < 1h
  - rebuilt_bytes > 110gb
