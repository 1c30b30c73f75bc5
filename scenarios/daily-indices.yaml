# A new index each day takes all the writes, and is deleted after a week. Disk use levels off on day 7: seven days of
# 10 MiB/s, twice over, is 11.5 TiB, and unmerged segments add 2%.
description: Three weeks of daily indices with a week of retention.
system: opensearch-2
duration: 20d12h

nodes:
  - {name: data, count: 6, disk: {capacity: 3tb}}

events:
  - at: 0s
    every: 1d
    create_data:
      name: logs
      shards: 6
      copies: 2
      workload: {writes: 10mb/s, reads: 20mb/s}
      keep: 7d

expect:
  - peak_disk > 64%
  - peak_disk < 70%
  - write_blocked_time == 0
  - disk_skew < 1.1
