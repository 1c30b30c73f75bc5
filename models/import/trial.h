/* Runs an imported cluster through the model, to learn what it would do that the dumps do not show. */
#pragma once

#include "models/import/imported_cluster.h"

typedef enum {
    UNREST_MOVES, /* for any reason */
    UNREST_REBUILDS,
    UNREST_MERGES,
    /* PD's moves, rebuilds and changes of leader, by who asked for them. */
    UNREST_CHECKER,
    UNREST_BALANCE_REGION,
    UNREST_BALANCE_LEADER,
    UNREST_HOT_REGION,
    UNREST_KINDS
} UnrestKind;

typedef struct {
    bool ran; /* false if the imported cluster is too large to try, or makes no scenario that runs */
    uint64_t counts[UNREST_KINDS]; /* of what ended or was under way */
} Unrest;

/* `override` is as for --set, or NULL. */
Unrest trial_run(ImportedCluster *imported, const char *override);
