/* The best remedy as files: a scenario that stands alone, and its runbook. */
#pragma once

#include "analysis/advise/advice.h"

/* Starts zeroed. */
typedef struct {
    char *scenario, *runbook;
} Prescription;

/* The advice has a remedy. `summary` is its advice_summary. */
bool prescription_write(Advice *advice, const json_t *summary, Prescription *prescription, GError **error);
void prescription_clear(Prescription *prescription);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prescription, prescription_clear)
