system: pd
duration: 25m
nodes:
  - {name: n, count: 7, labels: {zone: [a, b, c]}}
data:
  - name: t
    shards: 57
    shard_size: 96mb
    settings:
      placement-rules:
        - {role: voter, count: 1, label_constraints: [{key: zone, op: in, values: [a]}]}
        - role: voter
          count: 2
          label_constraints: [{key: zone, op: notIn, values: [a]}]
          location_labels: [zone, host]
settings:
  replication.location-labels: [zone, host]
  schedule.store-limit: 15
  schedule.patrol-region-interval: 250ms
events:
  - {at: 1m, add_nodes: {name: new, count: 1, labels: {zone: a}}}
