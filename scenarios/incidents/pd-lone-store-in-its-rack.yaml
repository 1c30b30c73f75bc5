# tikv/pd#5417. After a second site joins, one store on each side keeps far more data. We infer that each is alone in
# its rack: it is then the best isolated place for every region, and balancing may not lower isolation. The stores and
# the five voters are the report's. Chosen: the labels and the data.
#
# Remedy: labels that put the lone stores in the racks of the others.
#   shardsim run pd-lone-store-in-its-rack.yaml \
#     --set nodes.east-lone.labels.rack=r2 \
#     --set nodes.west-lone.labels.rack=r4 \
#     --set 'expect=[shard_skew < 1.1]'
description: A store alone in its rack gets a peer of every region.
system: pd
nodes:
  - {name: east-lone, labels: {zone: east, rack: r1}}
  - {name: east, count: 4, labels: {zone: east, rack: r2}}
data:
  - {name: orders, shards: 300, copies: 5, shard_size: 96mb}
settings:
  replication.location-labels: [zone, rack, host]
  label-property.reject-leader.zone: west
events:
  - {at: 10m, add_nodes: {name: west-lone, labels: {zone: west, rack: r3}}}
  - {at: 10m, add_nodes: {name: west, count: 2, labels: {zone: west, rack: r4}}}
expect:
  - nodes.east-lone.copies == 300
  - nodes.west-lone.copies == 300
  - shard_skew > 1.5
