/* Small scenarios, and claims about their summaries. */
#pragma once

#include "tests/support/claims.h"

/* Round figures to reckon with: a copy starts to flow after 1 s and opens in 1 s, only hardware limits it, and nothing
 * moves unless it must. More settings may follow, indented by two spaces. */
#define PLAIN                                                                                                          \
    "settings:\n"                                                                                                      \
    "  model.recovery.start_delay: 1s\n"                                                                               \
    "  model.recovery.local_time: 1s\n"                                                                                \
    "  model.segments: {overhead: 0, merge_amplification: 0}\n"                                                        \
    "  indices.recovery.max_bytes_per_sec: 0\n"                                                                        \
    "  index.unassigned.node_left.delayed_timeout: 1m\n"                                                               \
    "  cluster.routing.rebalance.enable: none\n"                                                                       \
    "  cluster.routing.allocation.disk.threshold_enabled: false\n"

/* n-1, n-2 ... whose 10,000 MiB disks read and write 100 MiB a second. More keys and a closing brace follow. */
#define NODES(count) "nodes:\n  - {name: n, count: " #count ", disk: {capacity: 10000mb, read: 100mb, write: 100mb}"
