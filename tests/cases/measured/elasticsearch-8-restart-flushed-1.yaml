description: A node misses over a tenth of each shard, and the index is flushed while it is away.
system: elasticsearch-8
version: "8.17.4"
start_date: 2027-01-01T01:12:52Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [data, data_cold, data_content, data_frozen, data_hot, data_warm, ingest, master, ml, remote_cluster_client, transform]
    disk: {capacity: 270553174016, used: 194844030196}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194843858649}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194843937197}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [2157284, 1987596, 2160850, 1905482, 2228905, 2008974]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.routing.allocation.include._tier_preference: data_content
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-1, data-2]
      - [data-2, data-1]
      - [data-3, data-1]
      - [data-1, data-3]
      - [data-2, data-3]
      - [data-3, data-2]
workload:
  - {data: logs, writes: 497942, request_size: 4150}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 2.00s, fail: {nodes: data-3, for: 36.14s}}
  - {at: 8.00s, set: {data: logs, settings: {model.flush: true}}}
