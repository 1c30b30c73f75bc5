#include "analysis/studies/runner/forced_run.h"

#include "analysis/metrics/metric_value.h"

json_t *forced_run_order(const Peril *perils, size_t count)
{
    json_t *scales = json_array();
    for (size_t i = 0; i < count; i++)
        if (perils[i].scale > 0)
            json_array_append_new(scales, json_pack("[If]", (json_int_t)i, perils[i].scale));
    return scales;
}

/* A row starts with its peril's number. */
static size_t peril_in(const json_t *row)
{
    return (size_t)json_integer_value(json_array_get(row, 0));
}

static char *summary_of(const Forcing *forcing, size_t count, const Record *record)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++)
        if (forcing->perils[i].exposure > 0)
            json_array_append_new(
                rows, json_pack("[Iff]", (json_int_t)i, forcing->perils[i].exposure, forcing->perils[i].forced));
    g_autoptr(json_t) summary =
        json_pack("{sb sf so}", "lost", !isnan(record->totals.first_loss_s), "weight", forcing->weight, "perils", rows);
    g_assert(summary);
    return json_to_text(summary, false);
}

char *forced_run_simulate(const LoadedVariant *loaded, const Original *original, UpstreamWorker *upstream,
                          uint64_t seed, GError **error)
{
    size_t count = forcing_count_perils(loaded->scenario);
    g_autofree Peril *perils = g_new0(Peril, count);
    EACH_ELEMENT (json_object_get(loaded->order, "forcing"), row)
        perils[peril_in(row)].scale = json_number_value(json_array_get(row, 1));
    Forcing forcing = { .perils = perils };
    RunOptions options = { .seed = seed, .forcing = &forcing };
    g_autoptr(GError) cause = NULL;
    g_autoptr(Record) record = upstream_run(original->upstream, upstream, loaded->scenario, &options, &cause);
    return record ? summary_of(&forcing, count, record) : variant_summary(loaded, seed, NULL, cause, error);
}

ForcedRun forced_run_read(const json_t *summary)
{
    const json_t *weight = json_object_get(summary, "weight");
    return (ForcedRun){ weight != NULL, json_is_true(json_object_get(summary, "lost")), json_number_value(weight) };
}

void forced_run_read_perils(const json_t *summary, Peril *perils, size_t count)
{
    for (size_t i = 0; i < count; i++)
        perils[i].exposure = perils[i].forced = 0;
    EACH_ELEMENT (json_object_get(summary, "perils"), row) {
        if (peril_in(row) >= count)
            continue;
        perils[peril_in(row)].exposure = json_number_value(json_array_get(row, 1));
        perils[peril_in(row)].forced = json_number_value(json_array_get(row, 2));
    }
}
