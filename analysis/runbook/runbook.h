/* runbook.md: a run's events as steps for an operator, in the system's own requests. Nothing here sends them. */
#pragma once

#include "models/cluster/run.h"

#define RUNBOOK_FILE_NAME "runbook.md"

typedef struct {
    /* Plain text, or NULL. It is escaped. Each line is a paragraph, or an item of a list if it starts with "- ". */
    const char *introduction;
    /* So many of the scenario's first events are under way whatever the operator does: they are assumed, not steps. */
    uint32_t given_events;
} RunbookOptions;

/* The caller makes the run, with the witness in its RunOptions. The scenario must outlive the runbook. */
typedef struct Runbook Runbook;

Runbook *runbook_new(const Scenario *scenario, RunbookOptions options);
void runbook_free(Runbook *runbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runbook, runbook_free)

const struct Witness *runbook_witness(const Runbook *runbook);
/* `record` is that run's. The caller frees the text. */
char *runbook_finish(const Runbook *runbook, const Record *record);
