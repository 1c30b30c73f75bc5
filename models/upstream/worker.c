#include "models/upstream/worker.h"

#include "models/upstream/child.h"

void upstream_worker_clear(UpstreamWorker *worker)
{
    g_clear_pointer(&worker->child, child_free);
}
