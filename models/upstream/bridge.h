/* What the sessions with Java and with PD share. */
#pragma once

#include "models/cluster/policy.h"
#include "models/upstream/child.h"
#include "models/upstream/worker.h"

/* Asks the worker's child. If that fails, the worker's next run starts a new one. */
json_t *bridge_ask(UpstreamWorker *worker, const json_t *request, GError **error);
/* run_scenario, with `policy` in the place of the system's own. */
Record *bridge_run(const PolicyType *policy, const Scenario *scenario, const RunOptions *options, GError **error);
