/* A scenario whose `expect` lines are known to be good. Requests and calls share it, and none changes it. */
#pragma once

#include "analysis/metrics/expect.h"
#include "analysis/studies/runner/original.h"
#include "include/shardsim/shardsim.h"

struct ShardsimScenario {
    OriginalRequest origin; /* its own copies of the path, the overrides, and the source if there was one */
    Scenario *scenario;
    Expectations *expectations;
    char *yaml; /* made when it is first asked for */
    Arena *arena;
};

/* Reads the origin's path, overrides and source. `upstream` chooses the system, or is NULL. */
ShardsimScenario *loaded_new(const OriginalRequest *origin, const Upstream *upstream, GError **error);
const char *loaded_yaml(ShardsimScenario *loaded);
/* Only its own text is kept, so reading it again takes the files that it names as they are then. */
bool loaded_check_files_are_unchanged(ShardsimScenario *loaded, GError **error);
ShardsimScenario *loaded_share(ShardsimScenario *loaded);
void loaded_release(ShardsimScenario *loaded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimScenario, loaded_release)
