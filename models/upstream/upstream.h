/* Runs in which a real system's own code, from the user's installation, makes the decisions or checks ours. */
#pragma once

#include "models/upstream/worker.h"

/* Finds what is installed at `home`, and builds the bridge to it if this user has not done so before. */
Upstream *upstream_open(const char *home, bool lockstep, GError **error);
void upstream_free(Upstream *upstream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upstream, upstream_free)

/* Loads under the installation's system and version, with a note if the scenario names another. The scenario is `text`,
 * or else is read from `path`. `upstream` may be NULL. */
Scenario *upstream_load(const Upstream *upstream, const char *path, const GString *text, const ScenarioOptions *options,
                        GError **error);
/* run_scenario, for a scenario from upstream_load. `upstream` may be NULL. */
Record *upstream_run(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                     const RunOptions *options, GError **error);
