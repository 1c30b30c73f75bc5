description: >
  Two copies reach a small disk after the last reading of it. When more are to leave, Elasticsearch 9.3 knows that
  they will not fit, and 9.2 does not.
system: elasticsearch-9
nodes: [{name: big}, {name: small, disk: {capacity: 10gb}}]
data:
  - {name: a, shards: 2, copies: 1, shard_size: 4gb, placement: [[big], [big]]}
  - {name: b, copies: 1, shard_size: 1.5gb, placement: [[big]]}
settings: {cluster.info.update.interval: 1h, cluster.routing.rebalance.enable: none}
duration: 30m
events:
  - {at: 1m, set: {data: a, settings: {index.routing.allocation.exclude._name: big}}}
  - {at: 10m, set: {data: b, settings: {index.routing.allocation.exclude._name: big}}}
