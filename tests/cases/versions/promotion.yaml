description: OpenSearch 3.9 promotes the replica on the oldest version, and earlier versions the one on the newest.
system: opensearch-3
nodes:
  - {name: lost, labels: {_version: 3.1.0}}
  - {name: old, labels: {_version: 3.1.0}}
  - {name: new, labels: {_version: 3.2.0}}
data: [{name: a, copies: 3, shard_size: 1gb, placement: [[lost, old, new]]}]
events: [{at: 1m, fail: {nodes: lost}}]
