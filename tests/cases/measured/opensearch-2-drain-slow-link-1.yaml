description: A node is drained through a link that is slower than the recovery rate.
system: opensearch-2
version: "2.19.1"
start_date: 2027-01-01T01:10:09Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 40960kb
nodes:
  - name: data-1
    roles: [cluster_manager, data, ingest, remote_cluster_client]
    disk: {capacity: 270553174016, used: 194929666474}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194929370118}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194931940013}
data:
  - name: logs
    shards: 12
    copies: 1
    shard_size: [7165217, 7890538, 8647501, 7561141, 8911398, 8352428, 8055958, 8451311,
      8944507, 8614887, 8713851, 7726306]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.replication.type: DOCUMENT
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-3]
      - [data-2]
      - [data-1]
      - [data-3]
      - [data-2]
      - [data-1]
      - [data-3]
      - [data-2]
      - [data-1]
      - [data-3]
      - [data-2]
      - [data-1]
events:
  - {at: 0s, degrade: {nodes: data-3, nic: 2048kb/s}}
  - {at: 2.00s, drain: {nodes: data-3, remove: false}}
