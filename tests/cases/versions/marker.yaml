description: In Elasticsearch 9, marking any node for removal gives a copy that has used up its retries a fresh start.
system: elasticsearch-9
nodes: [{name: n, count: 3}]
data: [{name: a, shard_size: 1gb, placement: [[n-1, null]]}]
settings: {model.start.failed_copies: true}
events: [{at: 1m, set: {settings: {model.shutdown.n-3.type: remove}}}]
