# tikv/pd#5790 and #9145. A new store with 70 GiB of other files got no regions from stores with 1,500 GiB free, as the
# margin inflated its score. It was fixed in 6.6 and reported again on 8.5.1. DOES NOT REPRODUCE: the store fills as
# fast as its limit allows. The disks are the report's. Chosen: three old stores, and the regions' size.
#
# The report's remedy, the smallest margin, has nothing to mend.
#   shardsim run pd-new-store-gets-nothing.yaml \
#     --set schedule.tolerant-size-ratio=1 \
#     --set 'expect=[nodes.new.copies > 700]'
description: A new store with other files on its disk does fill.
system: pd
duration: 1h
nodes:
  - {name: old, count: 3, disk: {capacity: 7000gb}}
data:
  - {name: orders, shards: 22000, shard_size: 256mb}
events:
  - {at: 1m, add_nodes: {name: new, disk: {capacity: 7000gb, used: 70gb}}}
expect:
  - nodes.new.copies > 700
  - bottleneck == schedule.store-limit
