description: A node is drained through a link that is slower than the recovery rate.
system: elasticsearch-8
version: "8.17.4"
start_date: 2027-01-01T01:13:46Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 40960kb
nodes:
  - name: data-1
    roles: [data, data_cold, data_content, data_frozen, data_hot, data_warm, ingest, master, ml, remote_cluster_client, transform]
    disk: {capacity: 270553174016, used: 194893603549}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194892847305}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194893969751}
data:
  - name: logs
    shards: 12
    copies: 1
    shard_size: [8088446, 7561327, 7791983, 7824413, 7924145, 8450813, 8648721, 8682614,
      8745774, 8320375, 9470113, 7527183]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.routing.allocation.include._tier_preference: data_content
      index.unassigned.node_left.delayed_timeout: 300s
    placement:
      - [data-1]
      - [data-2]
      - [data-3]
      - [data-1]
      - [data-2]
      - [data-3]
      - [data-1]
      - [data-2]
      - [data-3]
      - [data-1]
      - [data-2]
      - [data-3]
events:
  - {at: 0s, degrade: {nodes: data-3, nic: 2048kb/s}}
  - {at: 2.00s, drain: {nodes: data-3, remove: false}}
