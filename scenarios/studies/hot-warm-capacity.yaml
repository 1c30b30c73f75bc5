# How few hot and warm nodes survive the loss of a rack after a year's growth? Plan one tier at a time:
#
#   shardsim plan hot-warm-capacity.yaml --least nodes.hot.count=5..12 --seeds 3
#   shardsim plan hot-warm-capacity.yaml --least nodes.warm.count=8..12 --seeds 3 --set nodes.hot.count=9
#
# Rack r1 has the most nodes when a tier does not divide by three, so 7 or 8 hot nodes leave little more than 6 do.
#
# The placement rules let the same file run under PD, with --set system=pd.
description: Logs grow by 40% in a year, and then a rack is lost for good.
system: opensearch-2
duration: 367d12h

nodes:
  - {name: hot, count: 12, labels: {tier: hot, rack: [r1, r2, r3]}, disk: {capacity: 2tb}}
  - {name: warm, count: 12, labels: {tier: warm, rack: [r1, r2, r3]}, disk: {capacity: 8tb, read: 250mb/s, write: 250mb/s}}

data:
  - name: logs
    shards: 6
    copies: 2
    compression: 0.5
    workload: {writes: 10mb/s, reads: 10mb/s, daily: {peak: 1.5, at: 14h}, trend: 40%}
    settings:
      index.routing.allocation.require.tier: hot
      placement-rules:
        - {role: voter, count: 3, location_labels: [rack], label_constraints: [{key: tier, op: in, values: [hot]}]}
    lifecycle:
      age: 31d
      rollover: {max_age: 1d, max_primary_shard_size: 100gb}
      hot: {force_merge: true}
      warm:
        min_age: 5d
        reads: 0
        settings:
          index.routing.allocation.require.tier: warm
          placement-rules:
            - {role: voter, count: 3, location_labels: [rack], label_constraints: [{key: tier, op: in, values: [warm]}]}
      delete: {min_age: 30d}

settings:
  cluster.routing.allocation.awareness.attributes: rack
  indices.recovery.max_bytes_per_sec: 100mb

events:
  - {at: 365d12h, fail: {nodes: {rack: r1}}}

expect:
  - lost_shards == 0
  - recovery_time < 24h
  - write_blocked_time == 0
  - peak_disk < 90%
