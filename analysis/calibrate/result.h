/* What a calibration finds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { CHANGE_SETTING, CHANGE_NODE_SETTING, CHANGE_DISK, CHANGE_NIC, CHANGE_UPLINK } ChangeKind;

typedef struct {
    ChangeKind kind;
    const char *key;          /* within its place: a setting's name, "read", "nic", or an uplink's label */
    const GPtrArray *entries; /* NodeSpec; NULL if it is for the whole cluster */
    const char *name;         /* for people */
    const char *text;         /* the value, as the scenario gets it */
    double value;
    bool is_lower_bound;
} Change;

/* The arena that it was made in owns it. It borrows from the scenario. */
typedef struct {
    GArray *changes;
    unsigned timed_count;
    double error_before, error_after;
    /* Sentences. */
    GPtrArray *confirmed, *undetermined, *contradictions, *warnings, *notes;
    bool misses_latest; /* the fit is of an earlier time */
    bool guesses_cause; /* it lays a pace to the setting or to the hardware without throttle times */
} Calibration;
