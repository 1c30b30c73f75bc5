#include "models/import/elasticsearch/lifecycle/next_index.h"

#include "sim/util/each.h"
#include "sim/util/units.h"

static unsigned take_count(json_t *settings, const char *key, double least, double most)
{
    double count = json_number_at(settings, key);
    json_object_del(settings, key);
    return (unsigned)(isnan(count) ? 1 : CLAMP(count, least, most));
}

/* The cluster sets these on an index as it lives. */
static bool is_acquired(const char *key)
{
    return g_str_has_prefix(key, "index.blocks.") || g_str_has_prefix(key, "index.resize.") ||
           g_str_has_prefix(key, INDEX_ALLOCATION_KEY "initial_recovery.") ||
           g_str_has_prefix(key, "index.time_series.");
}

void next_index_shape(const Ageing *ageing, const IndexStream *stream, json_t *template_settings, ImportedData *next)
{
    const ListedIndex *newest = stream_write_index(stream)->listed;
    unsigned shards = newest->data->sizes_bytes->len;
    next->copies = newest->data->copies;
    g_autoptr(json_t) settings = json_object();
    if (template_settings) {
        shards = take_count(template_settings, "index.number_of_shards", 1, SCENARIO_MAX_SHARDS);
        next->copies = take_count(template_settings, "index.number_of_replicas", 0, SCENARIO_MAX_COPIES - 1) + 1;
        elastic_fit_index_settings(ageing->elastic, template_settings, settings);
    }
    /* What the import has inferred of the write index, such as its tier, holds for the next as well. */
    EACH_MEMBER (newest->data->settings, key, value)
        if (!json_object_get(settings, key) && (!template_settings || !json_object_get(newest->settings, key)))
            json_object_set(settings, key, value);
    EACH_MEMBER (settings, key, value)
        if (!is_acquired(key))
            json_object_set(next->settings, key, value);
    g_array_set_size(next->sizes_bytes, shards);
}

static double rate_of(const json_t *workload, const char *key)
{
    double bytes_s = 0;
    if (json_text_at(workload, key))
        units_parse_rate(json_text_at(workload, key), &bytes_s, NULL);
    return bytes_s;
}

/* A rollover between the two dumps leaves writes on two indices. */
void next_index_take_load(const IndexStream *stream, json_t *workload)
{
    double written = 0, kept = 0, read = 0;
    EACH_POINTER (stream->members, const AgeingIndex, index) {
        json_t *own = index->listed->data->workload;
        double writes = rate_of(own, "writes"), growth = json_number_at(own, "growth");
        written += writes;
        read += rate_of(own, "reads") / stream->members->len;
        kept += writes * (isnan(growth) ? 1 : growth);
        json_object_del(own, "writes");
        json_object_del(own, "growth");
    }
    if (written > 0) {
        json_object_set_new(workload, "writes", json_sprintf("%.6gb/s", written));
        json_object_set_new(workload, "growth", json_sprintf("%.6g", kept / written));
    }
    /* Each new index keeps the mean of the reads, so that their sum stays. The write index gets that on top of its own.
     */
    json_t *newest = stream_write_index(stream)->listed->data->workload;
    if (read > 0 && workload != newest) {
        json_object_set_new(workload, "reads", json_sprintf("%.6gb/s", read));
        json_object_set_new(newest, "reads", json_sprintf("%.6gb/s", fmax(rate_of(newest, "reads") - read, 0)));
    }
}
