/* Short ways to use the library. Each fails the test if the library does not do as it expects. */
#pragma once

#include "include/shardsim/shardsim.h"
#include "tests/support/program.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimRequest, shardsim_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimResult, shardsim_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimScenario, shardsim_scenario_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardsimError, shardsim_error_free)

#define SMALL                                                                                                          \
    "nodes: [{name: n, count: 4}]\n"                                                                                   \
    "data: [{name: d, shards: 6, copies: 2, shard_size: 1gb}]\n"                                                       \
    "events: [{at: 1m, fail: {nodes: n-1}}]\n"

/* `line` is a command, its operands, and its options as --NAME or --NAME=VALUE. `text` is the scenario, or NULL. */
ShardsimRequest *request_of(const char *line, const char *text);
ShardsimResult *executed(const ShardsimRequest *request);
ShardsimResult *result_of(const char *line, const char *text);
void assert_refused(const ShardsimRequest *request, ShardsimStatus status, const char *part);
