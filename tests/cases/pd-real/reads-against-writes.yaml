# One region goes back and forth between n-2 and n-3, every 5 minutes: one way for its reads, and back for its writes.
# The seed decides which regions are the hottest. docs/fidelity.md compares this run with PD's own code.
system: pd
seed: 7
duration: 2h
nodes:
  - {name: n, count: 4}
data:
  - name: t
    shard_size: 200mb
    placement:
      - [n-1, n-2, n-4]
      - [n-4, n-2, n-3]
      - [n-4, n-1, n-3]
      - [n-1, n-3, n-4]
      - [n-2, n-3, n-4]
      - [n-2, n-1, n-4]
      - [n-3, n-1, n-2]
      - [n-4, n-2, n-3]
      - [n-2, n-3, n-4]
      - [n-4, n-2, n-3]
      - [n-4, n-1, n-2]
      - [n-2, n-1, n-4]
settings:
  schedule.patrol-region-interval: 2s
  schedule.region-schedule-limit: 0
events:
  - {at: 1m, workload: {data: t, writes: 4mb/s, reads: 8mb/s, growth: 0, keys: {zipf: 0.8}}}
