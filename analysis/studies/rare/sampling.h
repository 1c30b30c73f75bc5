/* Samples one point's chance of loss with forced runs, until its interval is narrow enough or its budget is spent.
 * What is run next depends only on the results so far, so the answer is the same for any number of jobs. */
#pragma once

#include "analysis/studies/runner/runner.h"
#include "analysis/studies/study.h"

/* Fails with an INPUT_ERROR if the scenario has no fault to force. `label` is the point's. */
bool sampling_check(const Scenario *scenario, const char *path, const char *label, GError **error);

/* `spec` is that of the point's plain runs. */
bool sampling_run(Runner *runner, Original *original, VariantSpec spec, const Study *study, RareSample *sample,
                  GError **error);
