#include "models/upstream/bridge.h"

json_t *bridge_ask(UpstreamWorker *worker, const json_t *request, GError **error)
{
    json_t *answer = child_ask(worker->child, request, error);
    if (!answer)
        upstream_worker_clear(worker);
    return answer;
}

Record *bridge_run(const PolicyType *policy, const Scenario *scenario, const RunOptions *options, GError **error)
{
    System system = *scenario->system;
    system.policy = policy;
    Scenario bridged = *scenario;
    bridged.system = &system;
    return run_scenario(&bridged, options, error);
}
