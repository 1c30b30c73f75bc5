# Disks fail for good, processes crash and racks lose power, all at random. One run is one possible year. Over many
# seeds, the mean of data_loss is the chance of losing data in a year, and longest_recovery shows the tail:
#
#   shardsim sweep random-faults.yaml --vary data.events.copies=2,3 --seeds 200
description: A year of random disk failures, crashes and rack outages.
system: opensearch-2
duration: 1y

nodes:
  - {name: data, count: 12, labels: {rack: [r1, r2, r3]}, disk: {capacity: 4tb}}

data:
  - {name: events, count: 8, shards: 12, copies: 2, shard_size: 100gb}

settings:
  cluster.routing.allocation.awareness.attributes: rack

faults:
  - {name: disk, mtbf: {weibull: {mean: 1y, shape: 0.8}}, mttr: 2d, wipe: true}
  - {name: crash, mtbf: 180d, mttr: 10m}
  - {name: power, per: rack, mtbf: 2y, mttr: 2h}

expect:
  - faults > 10
  - degraded_time > 1h
