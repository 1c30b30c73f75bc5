system: pd
duration: 25m
nodes:
  - {name: n, count: 9, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 47
    shard_size: 250mb
    settings:
      placement-rules:
        - {role: voter, count: 1, label_constraints: [{key: zone, op: in, values: [a]}]}
        - role: voter
          count: 2
          label_constraints: [{key: zone, op: notIn, values: [a]}]
          location_labels: [zone, host]
settings:
  replication.location-labels: [zone, host]
  schedule.max-store-down-time: 5m
  raftstore.max-peer-down-duration: 2m
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, fail: {nodes: n-7}}
