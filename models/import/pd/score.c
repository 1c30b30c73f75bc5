/* Our region score, from the dump's own figures, against the one that PD gave. */
#include <math.h>

#include "models/import/pd/pd_import.h"
#include "models/pd/extension.h"
#include "sim/util/each.h"

/* The dump rounds sizes, and PD smooths free space. */
#define TOLERANCE 0.02

typedef struct {
    unsigned compared, differing;
    double worst_gap, ours, theirs;
    uint64_t worst_store;
} Agreement;

static Agreement compare(const PdImport *import, bool is_v1)
{
    double high = pd_setting_number(import, "schedule.high-space-ratio", 0.7);
    double low = pd_setting_number(import, "schedule.low-space-ratio", 0.8);
    Agreement agreement = { 0 };
    EACH_POINTER (import->stores, const PdStore, store) {
        double theirs = json_number_at(store->json, "status/region_score");
        double weight = json_number_at(store->json, "status/region_weight");
        if (isnan(theirs) || isnan(store->capacity_bytes) || store->node == IMPORTED_NO_NODE)
            continue;
        Space space = { store->capacity_bytes, store->available_bytes, store->available_bytes, store->used_bytes };
        int64_t size_mib = (int64_t)fmin(store->region_mib, 1e15);
        double ours =
            score_weighted(is_v1 ? score_v1(&space, size_mib, 0, high, low) : score_v2(&space, size_mib, 0, low),
                           isnan(weight) ? 1 : weight);
        double gap = fabs(ours - theirs) / fmax(fabs(theirs), 1);
        agreement.compared++;
        agreement.differing += gap > TOLERANCE;
        if (gap >= agreement.worst_gap)
            agreement = (Agreement){ agreement.compared, agreement.differing, gap, ours, theirs, store->id };
    }
    return agreement;
}

void pd_compare_scores(PdImport *import)
{
    ImportedCluster *imported = import->imported;
    const char *formula = json_string_value(json_object_get(imported->settings, PD_FORMULA_KEY));
    bool is_v1 = g_strcmp0(formula, "v1") == 0;
    Agreement agreement = compare(import, is_v1);
    /* An upgraded cluster keeps the old formula. */
    if (!formula && agreement.differing > 0 && compare(import, true).differing == 0) {
        is_v1 = true;
        agreement = compare(import, true);
        json_object_set_new(imported->settings, PD_FORMULA_KEY, json_string("v1"));
        imported_assume(imported, PD_FORMULA_KEY " is v1, which gives the dump's scores");
    }
    if (agreement.differing > 0)
        imported_fact(
            imported,
            "region scores (%s) differ from the dump's by over 2%% on %u of %u stores; most on store-%" G_GUINT64_FORMAT
            ", with %.0f here and %.0f in the dump",
            is_v1 ? "v1" : "v2", agreement.differing, agreement.compared, agreement.worst_store, agreement.ours,
            agreement.theirs);
    else if (agreement.compared > 0)
        imported_fact(imported, "region scores (%s) agree with the dump's within 2%% on all %u stores",
                      is_v1 ? "v1" : "v2", agreement.compared);
}
