/* One run of the Elasticsearch model, with each decision put to the Java child. */
#pragma once

#include "models/upstream/worker.h"

/* For Upstream.run. */
Record *session_run(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                    const RunOptions *options, GError **error);
