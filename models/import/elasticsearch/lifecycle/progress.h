/* How far an index has come in its policy. */
#pragma once

#include "models/import/elasticsearch/lifecycle/ageing.h"

typedef struct {
    const char *stage;  /* NULL only if the policy lacks its first state */
    const char *action; /* under way; NULL if the stage's are done */
    double since_ms;    /* when the stage began, or NAN */
    bool is_explained;  /* otherwise it is worked out from the index's age and settings */
} Progress;

Progress progress_of(const Ageing *ageing, const AgeingIndex *index, const json_t *policy);
