/* Fits a scenario's speeds and delays to the recoveries that its cluster has recorded. See docs/calibrate.md. */
#pragma once

#include "analysis/calibrate/result.h"
#include "models/import/imported_cluster.h"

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
