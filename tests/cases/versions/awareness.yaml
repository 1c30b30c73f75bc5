description: From OpenSearch 3.7, an index that expands to all nodes has a copy on each, however uneven the zones are.
system: opensearch-3
nodes: [{name: big, count: 3, labels: {zone: a}}, {name: small, labels: {zone: b}}]
data: [{name: a, shard_size: 1gb, settings: {index.auto_expand_replicas: 0-all}}]
settings: {cluster.routing.allocation.awareness.attributes: zone}
