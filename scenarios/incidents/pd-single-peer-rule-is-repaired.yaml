# tikv/pd#7808. The peers of a lost store were never replaced where their rule had only one peer. That is fixed since
# 8.2: they are rebuilt once the store counts as down. The stores and rules are the report's. Chosen: the data and the
# location labels.
#
# Most of that time is the wait, which a setting shortens.
#   shardsim run pd-single-peer-rule-is-repaired.yaml \
#     --set schedule.max-store-down-time=10m \
#     --set 'expect=[unassigned_copies == 0, recovery_time < 20m]'
description: A rule with one peer is repaired after a loss.
system: pd
nodes:
  - {name: ssd, count: 5, labels: {kind: ssd}}
  - {name: mix, count: 3, labels: {kind: mix}}
data:
  - name: orders
    shards: 300
    shard_size: 96mb
    settings:
      placement-rules:
        - {role: voter, count: 2, label_constraints: [{key: kind, op: in, values: [ssd]}], location_labels: [host]}
        - {role: follower, count: 1, label_constraints: [{key: kind, op: in, values: [mix]}], location_labels: [host]}
events:
  - {at: 10m, fail: {nodes: mix-1}}
expect:
  - outcome == settled
  - unassigned_copies == 0
  - recovery_time > 30m
  - recovery_time < 40m
