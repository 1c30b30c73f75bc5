/* Runs of scenario text for tests. Any error fails the test. */
#pragma once

#include "models/cluster/run.h"

/* `overrides` are as for --set, and end with NULL; or are NULL. */
Scenario *scenario_from(const char *yaml, const char *const *overrides);
/* With history, and with the invariants checked whenever the clock moves. */
Record *simulate_scenario(const Scenario *scenario, uint64_t seed);
Record *simulate_seed(const char *yaml, uint64_t seed);
Record *simulate(const char *yaml);
/* Leaves the first error or broken invariant in `fault`, or NULL, and does not fail the test. */
Record *simulate_checked(const Scenario *scenario, uint64_t seed, char **fault);

uint32_t node_number(const Record *record, const char *name);
/* At the end of the run. */
const NodeSample *final_node(const Record *record, const char *name);
bool holds_copy(const Record *record, const char *data, uint32_t shard, const char *node);
/* The nth of that kind to end, from 0; NULL if there are fewer. */
const RecordMove *nth_move(const Record *record, MoveKind kind, uint32_t nth);
/* The first of that kind whose text contains `part`, or NULL. */
const LogEntry *find_mark(const Record *record, LogEntryKind kind, const char *part);
/* "" if nothing was copied. */
const char *bottleneck(const Record *record);
