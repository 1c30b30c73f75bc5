global:
  user: tidb
  deploy_dir: /tidb-deploy
server_configs:
  tidb:
    log.slow-threshold: 300
  tikv:
    readpool.storage.use-unified-pool: false
    server.snap-io-max-bytes-per-sec: 300MiB
    raftstore.capacity: 500GiB
  pd:
    replication.location-labels: ["zone", "host"]
    schedule:
      replica-schedule-limit: 32
pd_servers:
  - host: 192.0.2.11
tikv_servers:
  - host: 192.0.2.1
    config:
      server.labels: {zone: east, host: h1}
  - host: 192.0.2.2
    port: 20161
    config:
      server.labels.zone: west
      server.labels.host: h2
      server.snap-io-max-bytes-per-sec: 50MiB
  - host: 192.0.2.3
    config:
      server:
        labels: {zone: north, host: h3}
tiflash_servers:
  - host: 192.0.2.4
    learner_config:
      server.labels: {zone: east, host: h4}
