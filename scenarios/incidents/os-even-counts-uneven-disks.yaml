# opensearch-project/OpenSearch#15520. Three nodes have 66 copies each, one holds far more bytes, and nothing moves: the
# classic weight counts copies only. The counts are the report's, which had 259, 204 and 205 GB. Chosen: the spread of
# the shards' sizes, and a seed that shows it.
#
# Remedy: Elasticsearch 8's weight has bytes in it.
#   shardsim run os-even-counts-uneven-disks.yaml \
#     --set system=elasticsearch-8 \
#     --set 'expect=[disk_skew < 1.1]'
description: Even counts of copies, uneven disks.
system: opensearch-2
seed: 11
nodes:
  - {name: data, count: 3, disk: {capacity: 500gb}}
data:
  - {name: app, count: 99, shards: 1, copies: 2, shard_size: {lognormal: {median: 1.2gb, sigma: 1.5}}}
expect:
  - shard_skew == 1
  - disk_skew > 1.15
  - moves == 0
