#include "analysis/studies/runner/forced_run.h"

#include "analysis/metrics/metric_value.h"
#include "sim/util/ids.h"

static json_t *kinds_json(const GArray *kinds)
{
    json_t *list = json_array();
    for (guint i = 0; i < kinds->len; i++)
        json_array_append_new(list, json_integer(ids_at(kinds, i)));
    return list;
}

void forced_run_read_kinds(const json_t *summary, GArray *kinds)
{
    EACH_ELEMENT (json_object_get(summary, "kinds"), kind)
        if (!ids_contain(kinds, (ShardKind)json_integer_value(kind)))
            ids_add(kinds, (ShardKind)json_integer_value(kind));
}

json_t *forced_run_order(const Forcing *forcing, size_t count)
{
    json_t *scales = json_array();
    for (size_t i = 0; i < count; i++)
        if (forcing->perils[i].scale > 0)
            json_array_append_new(scales, json_pack("[If]", (json_int_t)i, forcing->perils[i].scale));
    return json_pack("{so so sI}", "scales", scales, "kinds", kinds_json(forcing->kinds), "focus",
                     (json_int_t)forcing->focus);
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
        json_pack("{sb sf so so}", "lost", !isnan(record->totals.first_loss_s), "weight",
                  forcing->weight * forcing->lost_share, "perils", rows, "kinds", kinds_json(forcing->kinds_met));
    g_assert(summary);
    return json_to_text(summary, false);
}

char *forced_run_simulate(const LoadedVariant *loaded, const Original *original, UpstreamWorker *upstream,
                          uint64_t seed, GError **error)
{
    size_t count = forcing_count_perils(loaded->scenario);
    g_autofree Peril *perils = g_new0(Peril, count);
    const json_t *order = json_object_get(loaded->order, "forcing");
    EACH_ELEMENT (json_object_get(order, "scales"), row)
        perils[peril_in(row)].scale = json_number_value(json_array_get(row, 1));
    g_autoptr(GArray) kinds = ids_new(), met = ids_new();
    forced_run_read_kinds(order, kinds);
    Forcing forcing = { perils, kinds, (uint32_t)json_integer_value(json_object_get(order, "focus")),
                        .kinds_met = met };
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
