# elastic/elasticsearch#128021. On three nodes with indices of 120 shards, the desired balance had not converged after
# 2,700 iterations. DOES NOT REPRODUCE: the cause is not known, and here the balance is found and no move is wasted.
# Chosen: the number of indices, the sizes, and a third node joining as the trigger.
#
# The report's remedy, a higher threshold, saves a few moves.
#   shardsim run es-desired-balance-does-not-converge.yaml \
#     --set cluster.routing.allocation.balance.threshold=10 \
#     --set 'expect=[outcome == settled, moves < 310]'
description: Wide indices on three nodes converge.
system: elasticsearch-8
nodes:
  - {name: data, count: 2, disk: {capacity: 8tb}}
data:
  - {name: wide, count: 4, shards: 120, copies: 2, shard_size: {lognormal: {median: 5gb, sigma: 1}}}
events:
  - {at: 10m, add_nodes: {name: data, count: 1, disk: {capacity: 8tb}}}
expect:
  - outcome == settled
  - wasted_moves == 0
  - moves > 310
