description: A third node joins, under writes.
system: opensearch-2
version: "2.19.1"
start_date: 2027-01-01T01:11:47Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [cluster_manager, data, ingest, remote_cluster_client]
    disk: {capacity: 270553174016, used: 194957606404}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194963918340}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [4128981, 4233495, 4158100, 4040712, 4389081, 3839131]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.replication.type: DOCUMENT
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-2, data-1]
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-1, data-2]
workload:
  - {data: logs, writes: 206493, request_size: 4132}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 7.03s, add_nodes: {name: data-3, like: data-2}}
