description: A node is killed for good, under writes.
system: elasticsearch-8
version: "8.17.4"
start_date: 2027-01-01T01:14:58Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [data, data_cold, data_content, data_frozen, data_hot, data_warm, ingest, master, ml, remote_cluster_client, transform]
    disk: {capacity: 270553174016, used: 194860615564}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194860751520}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194860749938}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [4194364, 4114663, 4273339, 4037270, 4156213, 4018440]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.routing.allocation.include._tier_preference: data_content
      index.unassigned.node_left.delayed_timeout: 3s
    placement:
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-3, data-1]
      - [data-1, data-3]
      - [data-2, data-3]
      - [data-3, data-2]
workload:
  - {data: logs, writes: 206587, request_size: 4132}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 2.00s, fail: {nodes: data-3}}
