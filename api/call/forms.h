/* The results that have a results.h5, and so may be new or opened from a folder. */
#pragma once

#include "analysis/metrics/expect.h"
#include "api/call/result.h"

/* The record must last as long as the result. Without `expectations` it is not judged. `runbook` may be NULL. */
void result_hold_run(ShardsimResult *result, const Record *record, const Expectations *expectations, size_t line_count,
                     const char *runbook);
/* The study must last as long as the result. */
void result_hold_study(ShardsimResult *result, const Study *study);
