description: A node misses over a tenth of each shard, and the index is flushed while it is away.
system: opensearch-2
version: "2.19.1"
start_date: 2027-01-01T01:09:13Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [cluster_manager, data, ingest, remote_cluster_client]
    disk: {capacity: 270553174016, used: 194880894674}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194881215997}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194880942023}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [2116577, 1910950, 2215786, 2133064, 2079533, 1995343]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.replication.type: DOCUMENT
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-3, data-2]
      - [data-2, data-3]
      - [data-1, data-3]
      - [data-3, data-1]
      - [data-2, data-1]
      - [data-1, data-2]
workload:
  - {data: logs, writes: 498044, request_size: 4150}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 2.00s, fail: {nodes: data-3, for: 36.05s}}
  - {at: 8.00s, set: {data: logs, settings: {model.flush: true}}}
