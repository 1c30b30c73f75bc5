/* Runs with a plug-in, with the cluster's invariants checked whenever the clock moves. */
#pragma once

#include <criterion/criterion.h>

#include "models/plugin/plugin.h"
#include "tests/support/simulate.h"

/* One of examples/, as the build made it. */
Plugin *example(const char *name);

/* NULL if the plug-in's run fails. */
Record *try_plugin(ShardsimPlugin calls, const char *yaml, uint64_t seed, GError **error);
Record *run_plugin(ShardsimPlugin calls, const char *yaml);
void expect_failure(ShardsimPlugin calls, const char *yaml, const char *part);
