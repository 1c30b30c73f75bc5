/* The moments up to which runs of different scenarios are the same, so that one can branch off another there. */
#pragma once

#include "models/scenario/scenario.h"

/* The data has been placed, and time has not begun. */
#define JUNCTION_OF_PLACEMENT UINT32_MAX

typedef struct {
    /* Just before the first of the events from this one on happens, or JUNCTION_OF_PLACEMENT. */
    uint32_t first_event;
    /* Scenarios with the same past are in the same state there, on any one seed. */
    const char *past;
} Junction;

/* Earliest first; of very many events, only the first and last few have one. The list and its texts are the arena's. */
GArray *scenario_junctions(const Scenario *scenario, Arena *arena);

/* The same for scenarios that say the same, included files and overrides too. The caller frees it. */
char *scenario_digest(const Scenario *scenario);
