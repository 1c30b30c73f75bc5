description: A third node joins, under writes.
system: elasticsearch-8
version: "8.17.4"
start_date: 2027-01-01T01:15:21Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [data, data_cold, data_content, data_frozen, data_hot, data_warm, ingest, master, ml, remote_cluster_client, transform]
    disk: {capacity: 270553174016, used: 194869410789}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194869410789}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [4114788, 4357661, 3955850, 4196156, 4072482, 4097202]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.routing.allocation.include._tier_preference: data_content
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-2, data-1]
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-1, data-2]
workload:
  - {data: logs, writes: 206453, request_size: 4132}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 7.97s, add_nodes: {name: data-3, like: data-2}}
