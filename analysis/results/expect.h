/* A scenario's `expect` lines: checked against the scenario before a run, and judged against the record after it. */
#pragma once

#include "analysis/results/metrics.h"
#include "models/scenario/scenario.h"

/* Borrows from its scenario. */
typedef struct Expectations Expectations;

/* Errors are INPUT_ERRORs that point at the line. */
Expectations *expectations_new(const Scenario *scenario, GError **error);
void expectations_free(Expectations *expectations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expectations, expectations_free)

/* One message for each line that fails, with its place and the figure. The caller frees the list. */
GPtrArray *expectations_failures(const Expectations *expectations, const Record *record);
