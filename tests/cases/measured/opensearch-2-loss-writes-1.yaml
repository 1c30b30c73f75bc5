description: A node is killed for good, under writes.
system: opensearch-2
version: "2.19.1"
start_date: 2027-01-01T01:11:22Z
settings:
  cluster.routing.allocation.disk.threshold_enabled: false
  indices.recovery.max_bytes_per_sec: 1024kb
nodes:
  - name: data-1
    roles: [cluster_manager, data, ingest, remote_cluster_client]
    disk: {capacity: 270553174016, used: 194947861462}
  - name: data-2
    roles: [data]
    disk: {capacity: 270553174016, used: 194947920238}
  - name: data-3
    roles: [data]
    disk: {capacity: 270553174016, used: 194948694410}
data:
  - name: logs
    shards: 6
    copies: 2
    shard_size: [4046487, 4107736, 4207287, 4136784, 4235988, 4063055]
    # not modelled: index.store.stats_refresh_interval: 0s
    settings:
      index.replication.type: DOCUMENT
      index.unassigned.node_left.delayed_timeout: 3s
    placement:
      - [data-3, data-2]
      - [data-2, data-3]
      - [data-1, data-3]
      - [data-3, data-1]
      - [data-2, data-1]
      - [data-1, data-2]
workload:
  - {data: logs, writes: 206480, request_size: 4133}
events:
  - {at: 0.00s, set: {data: logs, settings: {model.flush: true}}}
  - {at: 2.00s, fail: {nodes: data-3}}
