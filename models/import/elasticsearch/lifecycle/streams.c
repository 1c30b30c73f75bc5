/* The streams and the indices that age -> the imported cluster's lifecycles. */
#include "models/import/elasticsearch/lifecycle/dates.h"
#include "models/import/elasticsearch/lifecycle/members.h"
#include "models/import/elasticsearch/lifecycle/next_index.h"
#include "models/import/elasticsearch/lifecycle/policies.h"
#include "models/import/elasticsearch/lifecycle/progress.h"
#include "models/import/elasticsearch/lifecycle/templates.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

/* What the list of facts and assumptions counts. */
typedef enum {
    STREAMS,
    MANAGED,
    LACKING_POLICY,
    LACKING_DATE,
    UNKNOWN_STREAMS,
    PAUSED,
    WITHOUT_ALIAS,
    ENDLESS_STREAMS,
    UNEXPLAINED,
    RETRIED,
    MATCHED_BY_TEMPLATE,
    WITHOUT_TEMPLATE,
    DATED_STREAMS,
    SELF_MANAGED_STREAMS,
    WITHOUT_RATE,
    TALLIES
} TallyKind;

typedef struct {
    Ageing ageing;
    bool has_measured_load;
    double bytes_s;
    unsigned counts[TALLIES];
    const char *examples[TALLIES];
} StreamDrawing;

static void tally(StreamDrawing *drawing, TallyKind kind, const char *example)
{
    if (drawing->counts[kind]++ == 0)
        drawing->examples[kind] = example;
}

static bool is_elasticsearch(const Ageing *ageing)
{
    return g_str_has_prefix(ageing->imported->system, "elasticsearch");
}

static json_t *time_since(const Ageing *ageing, double then_ms)
{
    double seconds = round(fmax(ageing->now_ms - then_ms, 0) / 1000);
    return fmod(seconds, 3600) == 0 ? json_sprintf("%.0fh", seconds / 3600) : json_sprintf("%.0fs", seconds);
}

static const char *stream_name(const Ageing *ageing, const IndexStream *stream)
{
    bool is_taken = g_hash_table_contains(ageing->elastic->indices, stream->name);
    return imported_alias(ageing->imported, "stream",
                          is_taken ? arena_printf(ageing->arena, "%s-stream", stream->name) : stream->name);
}

static bool has_passed_rollover(const AgeingIndex *index, Progress progress)
{
    return !isnan(index->rolled_ms) || (progress.is_explained && g_strcmp0(progress.action, "rollover") != 0) ||
           json_true_at(index->listed->settings, "index.lifecycle.indexing_complete") ||
           json_true_at(index->listed->settings, "index.plugins.index_state_management.rollover_skip");
}

static bool can_age(StreamDrawing *drawing, const AgeingIndex *index)
{
    TallyKind fault = !index->policy                                  ? LACKING_POLICY
                      : index->is_paused                              ? PAUSED
                      : isnan(fmin(index->born_ms, index->rolled_ms)) ? LACKING_DATE
                                                                      : TALLIES;
    if (index->policy_name && fault != TALLIES)
        tally(drawing, fault, index->listed->data->name);
    return fault == TALLIES;
}

/* Its `lifecycle` says what they said, so they are not to be listed as not modelled. */
static void drop_lifecycle_settings(json_t *settings)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (settings, next, key, value) {
        if (g_str_has_prefix(key, "index.lifecycle.") || strstr(key, ".index_state_management."))
            json_object_del(settings, key);
    }
}

/* No dump gives the size of a shard that has yet to start, but it will be that of its sources. */
static void draw_successor(const AgeingIndex *index)
{
    ImportedData *made = index->successor->data;
    const GArray *sources = index->listed->data->sizes_bytes;
    unsigned factor = sources->len / MAX(made->sizes_bytes->len, 1);
    for (unsigned i = 0; i < made->sizes_bytes->len; i++) {
        double *bytes = &g_array_index(made->sizes_bytes, double, i);
        bool is_known = *bytes > 0;
        for (unsigned k = 0; !is_known && k < factor; k++)
            *bytes = fmax(*bytes, 0) + g_array_index(sources, double, i *factor + k);
    }
    json_object_set_new(index->listed->data->lifecycle, "successor", json_string(made->name));
    drop_lifecycle_settings(made->settings);
}

/* `entry` is that of its stream, if the stream goes on. */
static void draw_index(StreamDrawing *drawing, const AgeingIndex *index, const ImportedData *entry)
{
    Ageing *ageing = &drawing->ageing;
    ImportedData *data = index->listed->data;
    if (!can_age(drawing, index))
        return;
    const json_t *policy = index->policy;
    if (entry && index->stream->kind == STREAM_OF_DATES)
        policy = policy_with_rollover(ageing, policy, index->stream->period_ms);
    const char *written = policy_write(ageing, index->policy_name, policy, index->listed->name);
    if (!written)
        return;
    Progress progress = progress_of(ageing, index, policy);
    if (!entry && policy_has_action(policy, "rollover") && !has_passed_rollover(index, progress)) {
        tally(drawing, WITHOUT_ALIAS, data->name);
        return;
    }
    if (entry)
        json_object_set_new(data->lifecycle, "stream", json_string(entry->name));
    data->policy = entry && entry->policy == written ? NULL : written;
    json_object_set_new(data->lifecycle, "age", time_since(ageing, fmin(index->born_ms, index->rolled_ms)));
    if (!isnan(index->rolled_ms))
        json_object_set_new(data->lifecycle, "rolled_over", time_since(ageing, index->rolled_ms));
    if (progress.stage)
        json_object_set_new(data->lifecycle, "phase",
                            json_string(policy_written_stage(ageing, policy, progress.stage)));
    if (progress.stage && !isnan(progress.since_ms))
        json_object_set_new(data->lifecycle, "phase_age",
                            time_since(ageing, fmax(progress.since_ms, fmin(index->born_ms, index->rolled_ms))));
    if (progress.action)
        json_object_set_new(data->lifecycle, "action", json_string(progress.action));
    if (index->successor && g_strcmp0(progress.action, members_making_action(index->successor->name)) == 0)
        draw_successor(index);
    drop_lifecycle_settings(data->settings);
    tally(drawing, MANAGED, data->name);
    if (!progress.is_explained && !json_at(index->explained, "phase") &&
        !g_str_equal(index->policy_name, STREAM_LIFECYCLE))
        tally(drawing, policy_is_ism(policy) && !index->explained ? MATCHED_BY_TEMPLATE : UNEXPLAINED, data->name);
    if (json_is_word_at(index->explained, "step", "error"))
        tally(drawing, RETRIED, data->name);
}

/* For the conditions that count documents. NAN if no dump does. */
static double document_bytes(const IndexStream *stream)
{
    double bytes = 0, documents = 0;
    EACH_POINTER (stream->members, const AgeingIndex, index) {
        bytes += index->listed->counted_bytes;
        documents += index->listed->counted_documents;
    }
    return documents > 0 ? bytes / documents : NAN;
}

static void draw_load(StreamDrawing *drawing, const IndexStream *stream, ImportedData *taker)
{
    double bytes_s = dates_rate_bytes_s(&drawing->ageing, stream);
    if (drawing->has_measured_load)
        next_index_take_load(stream, taker->workload);
    else if (isnan(bytes_s))
        tally(drawing, WITHOUT_RATE, taker->name);
    else if (bytes_s > 0)
        json_object_set_new(taker->workload, "writes", json_sprintf("%.6gb/s", bytes_s));
    if (json_at(taker->workload, "writes") && document_bytes(stream) >= 1)
        json_object_set_new(taker->workload, "request_size", json_sprintf("%.0fb", document_bytes(stream)));
    drawing->bytes_s += drawing->has_measured_load ? 0 : fmax(bytes_s, 0);
}

/* Its writers are taken to have stopped if two more indices are overdue. */
static bool is_current_series(const Ageing *ageing, IndexStream *stream)
{
    AgeingIndex *newest = stream_write_index(stream);
    if (stream->period_ms == 0 || !(ageing->now_ms - newest->born_ms < 2 * stream->period_ms))
        return false;
    for (unsigned i = 0; i + 1 < stream->members->len; i++)
        stream_member(stream, i)->rolled_ms =
            fmin(stream_member(stream, i)->born_ms + stream->period_ms, ageing->now_ms);
    return true;
}

/* NULL if the stream makes no further index. */
static ImportedData *draw_entry(StreamDrawing *drawing, IndexStream *stream)
{
    Ageing *ageing = &drawing->ageing;
    const AgeingIndex *newest = stream_write_index(stream);
    if (!newest->policy || newest->is_paused || isnan(newest->born_ms) ||
        !policy_write(ageing, newest->policy_name, newest->policy, newest->listed->name))
        return NULL;
    if (stream->kind == STREAM_OF_DATES ? !is_current_series(ageing, stream)
                                        : !policy_has_action(newest->policy, "rollover"))
        return NULL;
    bool is_data_stream = stream->kind == STREAM_OF_DATA;
    json_t *template = templates_settings(ageing, is_data_stream ? stream->name : newest->listed->name, is_data_stream);
    const char *policy_name = newest->policy_name;
    const json_t *policy = stream->kind == STREAM_OF_DATES
                               ? policy_with_rollover(ageing, newest->policy, stream->period_ms)
                               : members_next_policy(ageing, stream, template, &policy_name);
    const char *written = policy_write(ageing, policy_name, policy, stream->name);
    if (!written)
        return NULL;
    ImportedData *entry = imported_add_stream(ageing->imported, stream_name(ageing, stream));
    entry->policy = written;
    json_object_set_new(entry->lifecycle, "data_stream", json_boolean(is_data_stream));
    double generation = fmax(json_number_at(stream->dumped, "generation"), newest->number);
    if (stream->kind != STREAM_OF_DATES && generation >= 1 && generation <= G_MAXINT32)
        json_object_set_new(entry->lifecycle, "generation", json_real(generation));
    next_index_shape(ageing, stream, template, entry);
    drop_lifecycle_settings(entry->settings);
    tally(drawing, STREAMS, entry->name);
    if (!template)
        tally(drawing, WITHOUT_TEMPLATE, entry->name);
    if (stream->kind == STREAM_OF_DATES)
        tally(drawing, DATED_STREAMS, entry->name);
    if (g_str_equal(policy_name, STREAM_LIFECYCLE))
        tally(drawing, SELF_MANAGED_STREAMS, entry->name);
    return entry;
}

static void draw_stream(StreamDrawing *drawing, IndexStream *stream)
{
    const Ageing *ageing = &drawing->ageing;
    const AgeingIndex *newest = stream_write_index(stream);
    ImportedData *entry = draw_entry(drawing, stream);
    EACH_POINTER (stream->members, const AgeingIndex, index)
        draw_index(drawing, index, entry);
    bool is_known = newest->policy_name        ? newest->policy != NULL
                    : is_elasticsearch(ageing) ? stream->dumped || stream->kind != STREAM_OF_DATA
                                               : ageing->dumps->has_ism_policies;
    if (entry) {
        draw_load(drawing, stream, entry);
    } else if (!is_known && !newest->policy_name) {
        tally(drawing, UNKNOWN_STREAMS, stream_name(ageing, stream));
    } else if (is_known && stream->kind != STREAM_OF_DATES && !isnan(newest->born_ms)) {
        tally(drawing, ENDLESS_STREAMS, stream_name(ageing, stream));
        draw_load(drawing, stream, newest->listed->data);
    }
}

static void report_time(const StreamDrawing *drawing, bool is_told)
{
    const Ageing *ageing = &drawing->ageing;
    g_autoptr(GDateTime) now =
        ageing->now_ms < 1e15 ? g_date_time_new_from_unix_utc((gint64)(ageing->now_ms / 1000)) : NULL;
    g_autofree char *date = now ? g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ") : NULL;
    if (date && is_told)
        ageing->imported->start_date = imported_keep(ageing->imported, date);
    else if (date && drawing->counts[MANAGED] + drawing->counts[ENDLESS_STREAMS] > 0)
        imported_assume(ageing->imported,
                        "the dumps were taken at %s, going by the newest indices; without a start_date, a run gives "
                        "no dates (add _nodes/stats)",
                        date);
}

static void report(const StreamDrawing *drawing)
{
    /* `ilm` and `ism` are what to add, in Elasticsearch and in OpenSearch. */
    static const struct {
        bool is_fact;
        const char *text, *ilm, *ism;
    } remarks[TALLIES] = {
        [STREAMS] = { true, .text = "streams that go on rolling over" },
        [MANAGED] = { true, .text = "indices that go on through their policies" },
        [LACKING_POLICY] = { false, .text = "indices are frozen in time, as no dump has the policy that they name",
                             "_ilm/policy", "_plugins/_ism/policies?size=10000" },
        [LACKING_DATE] = { false, .text = "indices are frozen in time, as no dump has their dates", "_settings",
                           "_settings" },
        [UNKNOWN_STREAMS] = { false, .text = "streams are frozen in time, as no dump tells their policies",
                              "_data_stream and _ilm/policy", "_plugins/_ism/policies?size=10000" },
        [PAUSED] = { true, .text = "indices whose policy is stopped or has failed, and stays so unless you add "
                                   "--ignore " PAUSES },
        [WITHOUT_ALIAS] = { true, .text = "indices that stay as they are, as their policy waits for a rollover that "
                                          "cannot come" },
        [ENDLESS_STREAMS] = { true,
                              .text = "streams that nothing rolls over, so that their write index keeps growing" },
        [UNEXPLAINED] = { false, .text = "indices are in the phase that their age and settings show",
                          "_all/_ilm/explain", "_plugins/_ism/explain?size=10000" },
        [RETRIED] = { false, .text = "indices get past the step that has failed when ILM tries it again" },
        [MATCHED_BY_TEMPLATE] = { false,
                                  .text = "indices have the policy that their settings or its ism_template give, in "
                                          "the state "
                                          "that their age and settings show",
                                  "_opendistro/_ism/explain", "_plugins/_ism/explain?size=10000" },
        [WITHOUT_TEMPLATE] = { false, .text = "streams make new indices like their write index",
                               "_index_template, _component_template and _template",
                               "_index_template, _component_template and _template" },
        [DATED_STREAMS] = { false,
                            .text =
                                "series of indices with dates in their names get new ones at the same interval, by a "
                                "rollover that is added to their policy" },
        [SELF_MANAGED_STREAMS] = { false,
                                   .text =
                                       "data streams with a lifecycle of their own behave as under an ILM policy with "
                                       "the same rollover and retention" },
        [WITHOUT_RATE] = { false, .text = "streams take no writes, as their indices are too new to show a rate",
                           "two of _stats", "two of _stats" },
    };
    const Ageing *ageing = &drawing->ageing;
    for (TallyKind kind = 0; kind < TALLIES; kind++) {
        unsigned count = drawing->counts[kind];
        const char *add = is_elasticsearch(ageing) ? remarks[kind].ilm : remarks[kind].ism;
        if (count > 0 && remarks[kind].is_fact)
            imported_fact(ageing->imported, "%s: %u, such as %s", remarks[kind].text, count, drawing->examples[kind]);
        else if (count > 0)
            imported_assume(ageing->imported, "%u %s, such as %s%s%s%s", count, remarks[kind].text,
                            drawing->examples[kind], add ? " (add " : "", add ? add : "", add ? ")" : "");
    }
    EACH_MEMBER (ageing->missing_labels, label, mark)
        imported_assume(ageing->imported,
                        "no node has the label %s, so the indices that a policy sends there get stuck (add "
                        "_cat/nodeattrs)",
                        label);
    if (drawing->bytes_s > 0)
        imported_assume(ageing->imported,
                        "the streams keep growing as in their last week, by %s a day before replication, and take no "
                        "reads (workload)",
                        units_bytes(drawing->bytes_s * DAY_MS / 1000).text);
}

void elastic_draw_lifecycles(Elastic *elastic)
{
    Arena *arena = elastic->arena;
    StreamDrawing drawing = { .ageing = { .elastic = elastic,
                                          elastic->imported,
                                          elastic->lifecycles,
                                          arena,
                                          arena_list(arena),
                                          arena_list(arena),
                                          arena_table(arena),
                                          arena_json(arena, json_object()) } };
    Ageing *ageing = &drawing.ageing;
    EACH_POINTER (elastic->imported->data, const ImportedData, data)
        drawing.has_measured_load |= json_object_size(data->workload) > 0;
    members_find(ageing);
    bool is_told = dates_find(ageing);
    EACH_POINTER (ageing->streams, IndexStream, stream)
        draw_stream(&drawing, stream);
    EACH_POINTER (ageing->indices, const AgeingIndex, index)
        if (!index->stream)
            draw_index(&drawing, index, NULL);
    report_time(&drawing, is_told);
    report(&drawing);
}
