/* A run with forced faults, as the runner carries it: see models/cluster/events/forcing.h. Its summary has none of a
 * plain run's figures, as they would be biased. */
#pragma once

#include "analysis/studies/runner/variant.h"
#include "models/cluster/events/forcing.h"

/* For VariantSpec.forcing. `count` is that of the perils. */
json_t *forced_run_order(const Forcing *forcing, size_t count);

/* In a worker, for a variant whose order has `forcing`. Returns as variant_summary does. */
char *forced_run_simulate(const LoadedVariant *loaded, const Original *original, UpstreamWorker *upstream,
                          uint64_t seed, GError **error);

typedef struct {
    bool started, lost;
    double loss_weight; /* its weight, times the share of its loss that lay in its focus */
} ForcedRun;

ForcedRun forced_run_read(const json_t *summary);
/* Adds the run's kinds of shard to those that are known. */
void forced_run_read_kinds(const json_t *summary, GArray *kinds);
/* Sets the exposure and the forced faults of every peril. */
void forced_run_read_perils(const json_t *summary, Peril *perils, size_t count);
