# No load. Events fall between the slider's steps, returns have no samples, and the end is rounded up.
name: outages
duration: 10840s
nodes: [{name: n, count: 6}]
data: [{name: logs, shards: 60, shard_size: 1gb}]
events:
  - {at: 2401s, fail: {nodes: n-2}, for: 30m}
  - {at: 2h, degrade: {nodes: n-3, nic: 50%}, for: 10m}
  - {at: 9001s, rolling_restart: {nodes: n-4}}
