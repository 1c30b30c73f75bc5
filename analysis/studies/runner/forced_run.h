/* A run with forced faults, as the runner carries it: see models/cluster/events/forcing.h. Its summary has none of a
 * plain run's figures, as they would be biased. */
#pragma once

#include "analysis/studies/runner/variant.h"
#include "models/cluster/events/forcing.h"

/* For VariantSpec.forcing. */
json_t *forced_run_order(const Peril *perils, size_t count);

/* In a worker, for a variant whose order has `forcing`. Returns as variant_summary does. */
char *forced_run_simulate(const LoadedVariant *loaded, const Original *original, UpstreamWorker *upstream,
                          uint64_t seed, GError **error);

typedef struct {
    bool started, lost;
    double weight;
} ForcedRun;

ForcedRun forced_run_read(const json_t *summary);
/* Sets the exposure and the forced faults of every peril. */
void forced_run_read_perils(const json_t *summary, Peril *perils, size_t count);
