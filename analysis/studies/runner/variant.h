/* One change to the original scenario: a sweep's point, for example. It travels as JSON to whoever runs it. */
#pragma once

#include "analysis/metrics/expect.h"
#include "analysis/studies/runner/original.h"
#include "models/scenario/junction.h"

typedef struct {
    const char *const *overrides; /* KEY=VALUE in UTF-8; ends with NULL, or is NULL */
    const char *policy;           /* a plug-in in place of the original's, or NULL */
    const char *label;            /* names it in messages; may be NULL */
    json_t *tags;                 /* members to add to each run's summary, or NULL; borrowed */
    /* A search must not pick a run because it was over so soon, with the data lost or the work undone. With this, such
     * a run fails an expect line that sets a deadline. */
    bool is_candidate;
    bool omits_nodes; /* from its runs' summaries; lines on nodes are judged all the same */
    json_t *forcing;  /* from forced_run_order, or NULL for plain runs; borrowed */
} VariantSpec;

typedef struct {
    json_t *order;           /* all that a worker needs to know of it */
    const char *digest;      /* of all that decides its results, besides the original's fingerprint and the seed */
    const GArray *junctions; /* Junction; empty if its runs cannot branch */
} Variant;

/* Loads and checks it. The original owns it. If `scenario` is not NULL, the caller gets that too, and frees it. Errors
 * are INPUT_ERRORs. */
const Variant *variant_new(Original *original, const VariantSpec *spec, Scenario **scenario, GError **error);

/* A variant as a worker holds it. Starts zeroed. */
typedef struct {
    json_t *order;
    Scenario *scenario;
    Expectations *expectations;
} LoadedVariant;

/* Does nothing if it holds that order already. Fails if the files are not what variant_new read. */
bool variant_load(LoadedVariant *loaded, Original *original, json_t *order, GError **error);
void variant_unload(LoadedVariant *loaded);

/* What a run came to, on one line: its summary with the tags and `expect_failures`. The caller frees it. Without a
 * record, `cause` says why: data that do not fit are a result, and any other cause is an error. */
char *variant_summary(const LoadedVariant *loaded, uint64_t seed, const Record *record, const GError *cause,
                      GError **error);
