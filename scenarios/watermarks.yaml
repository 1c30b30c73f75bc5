# Other files fill one disk in three steps.
#   87%, past the low watermark: nothing moves, but the node gets no shard of the new index.
#   92%, past the high watermark: it sheds just enough copies to get back under 90%.
#   97%, past the flood stage: every index with a copy there refuses writes, until the disk is under 90% again.
# `shardsim export results/watermarks --table events` shows when the master saw each.
description: One disk crosses the low, high and flood-stage watermarks in turn.
system: opensearch-2

nodes:
  - {name: data, count: 5, disk: {capacity: 500gb}}
data:
  - {name: logs, count: 10, shards: 5, copies: 2, shard_size: 8gb}

events:
  - {at: 10m, fill_disk: {nodes: data-1, to: 87%}}
  - {at: 20m, create_data: {name: fresh, shards: 4, copies: 1}}
  - {at: 1h, fill_disk: {nodes: data-1, to: 92%}}
  - {at: 2h, fill_disk: {nodes: data-1, to: 97%, for: 1h}}

expect:
  - outcome == settled
  - peak_disk >= 97%
  - write_blocked_time > 5m
  - write_blocked_time <= 61m
  - moves >= 2
