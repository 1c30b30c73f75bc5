description: In Elasticsearch 9.5, a node that has taken over all of another's copies may take others too.
system: elasticsearch-9
nodes: [{name: old}, {name: new}, {name: other}]
data: [{name: a, shards: 6, copies: 1, shard_size: 1gb, placement: [[old], [other], [other], [other], [other], [other]]}]
settings: {model.shutdown.old.type: replace, model.shutdown.old.target_node_name: new}
