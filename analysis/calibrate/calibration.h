/* Fits a scenario's speeds and delays to the recoveries that its cluster has recorded. See docs/calibrate.md. */
#pragma once

#include "models/import/imported_cluster.h"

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
    bool guesses_cause; /* it lays a pace to the setting or to the hardware without throttle times */
} Calibration;

/* calibration.c. `knows_limits`: a rate limit that the scenario leaves at its default is known to be there. */
Calibration *calibrate(Arena *arena, const Scenario *scenario, const Recoveries *recoveries, bool knows_limits,
                       GError **error);

/* present.c. The caller frees what these return. */
char *calibration_text(const Calibration *calibration);
json_t *calibration_json(const Calibration *calibration);

/* fitted_file.c: writes a scenario that includes the one at `scenario_path`, if that loads. */
bool calibration_save(const Calibration *calibration, const char *scenario_path, const char *path, bool replaces_any,
                      GError **error);

/* imported.c: puts the fitted values into a cluster that has records, if they predict better. It never fails. */
void calibrate_imported(ImportedCluster *imported);
