/* Two statistics dumps -> load and growth. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

#define ASSUMED_QUERY_BYTES KIB
#define LONG_INTERVAL_S 600 /* in which a size that is 10 s old does no harm */

/* The first and last of the dumps, as they were taken. */
typedef struct {
    json_t *before, *after;
} Pair;

typedef struct {
    double written_bytes, kept_bytes, queries;
} Change;

/* Between two dumps, in documents. */
typedef struct {
    double writes, added, queries, grown_bytes;
    double stored, bytes; /* at the second; deleted documents take room too */
} Counts;

static double difference(const json_t *before, const json_t *after, const char *key)
{
    return json_number_at(after, key) - (before ? json_number_at(before, key) : 0);
}

/* Clocks and counters rise, but a counter starts again when its shard moves, so the members vote. */
static bool is_earlier(json_t *first, const json_t *second)
{
    static const char *const keys[] = { "time_ms", "writes", "reads" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        int votes = 0;
        EACH_MEMBER (first, name, counters) {
            double rise = difference(counters, json_object_get(second, name), keys[i]);
            votes += ORDER_OF(rise, 0);
        }
        if (votes != 0)
            return votes > 0;
    }
    return false;
}

static Pair find_ends(const json_t *samples)
{
    Pair ends = { json_array_get(samples, 0), json_array_get(samples, 0) };
    for (size_t i = 1; i < json_array_size(samples); i++) {
        json_t *sample = json_array_get(samples, i);
        if (is_earlier(sample, ends.before))
            ends.before = sample;
        else if (!is_earlier(sample, ends.after))
            ends.after = sample;
    }
    return ends;
}

static double seconds_between(Pair nodes)
{
    double longest_ms = 0;
    EACH_MEMBER (nodes.before, id, counters)
        longest_ms = fmax(longest_ms, difference(counters, json_object_get(nodes.after, id), "time_ms"));
    return longest_ms / 1000;
}

/* Merges shrink and swell the store, so the change of its size says little. The counts say what was kept. */
static Counts count(const json_t *before, const json_t *after)
{
    Counts counts = { .writes = fmax(difference(before, after, "writes"), 0),
                      .added = difference(before, after, "documents"),
                      .queries = fmax(difference(before, after, "reads"), 0),
                      .grown_bytes = difference(before, after, "bytes"),
                      .bytes = fmax(json_number_at(after, "bytes"), 0),
                      .stored =
                          fmax(json_number_at(after, "documents"), 0) + fmax(json_number_at(after, "deleted"), 0) };
    /* A document is counted only from the next refresh, which an index that nobody searches puts off. Until then it is
     * among the unflushed writes. A write that replaced a document would have left a deleted one. */
    double uncounted = counts.writes - counts.added;
    bool lags_now = uncounted > 0 && uncounted <= json_number_at(after, "unflushed");
    bool lagged_before = uncounted < 0 && -uncounted <= json_number_at(before, "unflushed") &&
                         json_number_at(after, "documents") <= json_number_at(after, "writes");
    if ((lags_now && json_number_at(after, "deleted") == 0) || lagged_before)
        counts.added = counts.writes;
    return counts;
}

static Change weigh(Counts counts, double document_bytes)
{
    if (isnan(counts.added)) /* the dumps have sizes alone */
        return (Change){ .kept_bytes = counts.grown_bytes, .queries = counts.queries };
    return (Change){ counts.writes * document_bytes, counts.added * document_bytes, counts.queries };
}

static double mean_bytes(Counts counts)
{
    return counts.bytes / fmax(counts.stored, 1);
}

static void set_workload(ImportedData *data, Change change, double seconds)
{
    double kept_bytes = fmax(change.kept_bytes, 0), written_bytes = fmax(change.written_bytes, kept_bytes);
    if (written_bytes > 0) {
        json_object_set_new(data->workload, "writes", json_sprintf("%.6gb/s", written_bytes / seconds));
        json_object_set_new(data->workload, "growth", json_sprintf("%.6g", kept_bytes / written_bytes));
    }
    if (change.queries > 0)
        json_object_set_new(data->workload, "reads",
                            json_sprintf("%.6gb/s", change.queries * ASSUMED_QUERY_BYTES / seconds));
}

static double bytes_of(const ImportedData *data)
{
    double bytes = 0;
    for (unsigned i = 0; i < data->sizes_bytes->len; i++)
        bytes += g_array_index(data->sizes_bytes, double, i);
    return bytes;
}

/* Nodes count every copy's writes, and do not tell which index took them. */
static void spread_by_size(ImportedCluster *imported, Pair nodes, double seconds)
{
    Counts sum = { 0 };
    EACH_MEMBER (nodes.after, id, after) {
        const json_t *before = json_object_get(nodes.before, id);
        Counts counts = count(before, after);
        sum.writes += before ? counts.writes : 0;
        sum.queries += before ? counts.queries : 0;
        sum.added += counts.added;
        sum.grown_bytes += isnan(counts.grown_bytes) ? 0 : counts.grown_bytes;
        sum.stored += counts.stored;
        sum.bytes += counts.bytes;
    }
    EACH_MEMBER (nodes.before, id, before) {
        if (json_object_get(nodes.after, id))
            continue;
        sum.added -= json_number_at(before, "documents"); /* the others have taken its shards */
        sum.grown_bytes -= fmax(json_number_at(before, "bytes"), 0);
    }
    /* The new documents need not be of the size that those of all indices have. */
    bool shows_size = seconds >= LONG_INTERVAL_S && sum.grown_bytes > 0 && 2 * sum.added > sum.writes;
    Change total = weigh(sum, shows_size ? sum.grown_bytes / sum.added : mean_bytes(sum));
    double all_bytes = 0;
    EACH_POINTER (imported->data, ImportedData, data)
        all_bytes += bytes_of(data) * data->copies;
    for (unsigned i = 0; i < imported->data->len && all_bytes > 0; i++) {
        ImportedData *data = imported->data->pdata[i];
        double share = bytes_of(data) / all_bytes;
        set_workload(
            data,
            (Change){ total.written_bytes * share, total.kept_bytes * share, total.queries * share * data->copies },
            seconds);
    }
    imported_assume(imported, "the indices share the nodes' load by their size (add two of _stats)");
}

void elastic_draw_load(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    Pair nodes = find_ends(elastic->node_samples), indices = find_ends(elastic->index_samples);
    double seconds = imported->interval_s > 0 ? imported->interval_s : seconds_between(nodes);
    if (indices.before == indices.after && nodes.before == nodes.after) {
        if (imported->interval_s > 0)
            imported_note(imported, "--interval has no effect without two statistics dumps");
        return;
    }
    if (seconds < 1) {
        imported_note(imported, "no load is imported, as the time between the statistics is unknown; give --interval");
        return;
    }
    if (indices.before == indices.after)
        spread_by_size(imported, nodes, seconds);
    for (unsigned i = 0; indices.before != indices.after && i < elastic->drawn->len; i++) {
        const ListedIndex *index = elastic->drawn->pdata[i];
        Counts counts =
            count(json_object_get(indices.before, index->name), json_object_get(indices.after, index->name));
        set_workload(index->data, weigh(counts, mean_bytes(counts)), seconds);
    }
    imported_fact(imported, "load and growth are the means over %s", units_time(seconds).text);
    imported_assume(imported,
                    "the load is steady and even over an index's shards, a write is one document of mean size, and a "
                    "query reads %s of a shard",
                    units_bytes(ASSUMED_QUERY_BYTES).text);
}
