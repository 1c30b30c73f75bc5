#include "tests/tools/fidelity/trials.h"

#define LOGS .shards = 6, .replicas = 1, .documents = 6000, .document_bytes = 4096, .recovery_kb_s = 1024

/* Starting a node is slow, so a row follows one that leaves the nodes that it needs. */
const Trial trials[] = {
    { "restart", "A node restarts, and has missed nothing.", ACT_RESTART, LOGS },
    { "restart-small-lag", "A node restarts, and has missed a few writes.", ACT_RESTART, LOGS, .documents_s = 10 },
    { "restart-large-lag", "A node restarts, and has missed far more than a tenth of each shard.", ACT_RESTART,
      .shards = 6, .replicas = 1, .documents = 6000, .document_bytes = 1024, .recovery_kb_s = 1024,
      .documents_s = 400 },
    /* Leases are judged every 30 s, so the node stays away that long after the flush. */
    { "restart-flushed", "A node misses over a tenth of each shard, and the index is flushed while it is away.",
      ACT_RESTART, .shards = 6, .replicas = 1, .documents = 3000, .document_bytes = 4096, .recovery_kb_s = 1024,
      .documents_s = 120, .flush_s = 6, .down_s = 31 },
    { "drain-slow-link", "A node is drained through a link that is slower than the recovery rate.", ACT_DRAIN,
      .shards = 12, .documents = 3000, .document_bytes = 32768, .recovery_kb_s = 40960, .link_kb_s = 2048 },
    { "loss", "A node is killed for good.", ACT_KILL, LOGS },
    { "add", "A third node joins.", ACT_ADD, LOGS },
    { "loss-writes", "A node is killed for good, under writes.", ACT_KILL, LOGS, .documents_s = 50 },
    { "add-writes", "A third node joins, under writes.", ACT_ADD, LOGS, .documents_s = 50 },
    { 0 },
};
