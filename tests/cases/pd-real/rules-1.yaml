system: pd
duration: 25m
nodes:
  - {name: n, count: 6, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 79
    shard_size: 128mb
    settings:
      placement-rules:
        - {role: leader, count: 1, label_constraints: [{key: zone, op: in, values: [a]}]}
        - role: follower
          count: 2
          label_constraints: [{key: zone, op: notIn, values: [a]}]
          location_labels: [zone, host]
settings:
  replication.location-labels: [zone, host]
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, drain: {nodes: n-1}}
