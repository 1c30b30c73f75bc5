#include "analysis/report/page/replay.h"

#include <math.h>

#include "analysis/metrics/metric_value.h"
#include "analysis/report/charts/nodes.h"
#include "analysis/report/templates.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

enum { MOST_NODES = 2000, MOST_NODE_STATES = 70000, MOST_MOVES = 40000, MOST_EVENTS = 1000, MOST_CHANGES = 40000 };
enum { MOST_BYTES = 5000000, MOST_TEXT_COLUMNS = 300 };

/* One in every `stride` of each list is kept. */
typedef struct {
    guint nodes, frames, moves, events;
} Strides;

/* Each text that moves use is written once. */
typedef struct {
    json_t *list;
    GHashTable *positions;
} Texts;

static json_t *text_json(const char *text)
{
    g_autofree char *fitted = text ? text_fitted(text, MOST_TEXT_COLUMNS) : NULL;
    return fitted ? json_string(fitted) : json_null();
}

static int text_position(Texts *texts, const char *text)
{
    void *position = NULL;
    if (!text)
        return -1;
    if (!g_hash_table_lookup_extended(texts->positions, text, NULL, &position)) {
        position = GSIZE_TO_POINTER(json_array_size(texts->list));
        g_hash_table_insert(texts->positions, (char *)text, position);
        json_array_append_new(texts->list, text_json(text));
    }
    return (int)GPOINTER_TO_SIZE(position);
}

static int node_position(Texts *texts, const Record *record, uint32_t node)
{
    return text_position(texts, node == RECORD_NONE ? NULL : record_node(record, node)->name);
}

/* JSON has no NAN. */
static double plain(double number)
{
    return isfinite(number) ? number : 0;
}

static json_t *whole(double number)
{
    return json_integer(llround(plain(number)));
}

static double to_the_millisecond(double time_s)
{
    return plain(round(time_s * 1000) / 1000);
}

static json_t *moves_json(const Record *record, guint stride, json_t *list)
{
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    Texts texts = { list, positions };
    json_t *rows = json_array();
    for (guint i = 0; i < record->moves->len; i += stride) {
        const RecordMove *move = &g_array_index(record->moves, RecordMove, i);
        int data = text_position(&texts, record->data_names->pdata[move->data]);
        int from = node_position(&texts, record, move->from), to = node_position(&texts, record, move->to);
        int sender = node_position(&texts, record, move->sender), reason = text_position(&texts, move->reason);
        json_array_append_new(rows, json_pack("[ffiiIiiioi]", to_the_millisecond(move->start_s),
                                              to_the_millisecond(move->end_s), move->kind, data,
                                              (json_int_t)move->shard, from, to, sender, whole(move->bytes), reason));
    }
    return rows;
}

/* Of the whole run, however few of its moves the page holds. */
static json_t *kind_counts_json(const Record *record)
{
    json_int_t counts[MOVE_CANCELLED + 1] = { 0 };
    EACH_ITEM (record->moves, const RecordMove, move)
        counts[move->kind]++;
    return json_pack("[IIII]", counts[MOVE_RELOCATION], counts[MOVE_REBUILD], counts[MOVE_LEADER],
                     counts[MOVE_CANCELLED]);
}

static json_t *nodes_json(const Record *record, const GArray *nodes, guint stride)
{
    json_t *list = json_array();
    for (guint i = 0; i < nodes->len; i += stride) {
        const RecordNode *node = record_node(record, g_array_index(nodes, uint32_t, i));
        json_array_append_new(list, json_pack("{sososo}", "name", text_json(node->name), "zone",
                                              text_json(labels_value(node->labels, "zone")), "rack",
                                              text_json(labels_value(node->labels, "rack"))));
    }
    return list;
}

static json_t *frame_json(const Record *record, const Sample *sample, const GArray *nodes, guint stride)
{
    json_t *states = json_array();
    for (guint i = 0; i < nodes->len; i += stride) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        NodeSample state = node < sample->node_count ? sample->nodes[node] : (NodeSample){ 0 };
        json_array_append_new(
            states, json_pack("[ioooo]", state.presence, whole(1000 * node_disk_share(record, sample, node)),
                              whole(node_load(record, sample, node)), whole(state.copies), whole(state.leaders)));
    }
    const char *limit = sample->limit == RECORD_NONE ? NULL : g_array_index(record->limits, Tally, sample->limit).name;
    return json_pack("{sfsososososo}", "time", to_the_millisecond(sample->time_s), "missing",
                     whole(sample->missing_copies), "unreadable", whole(sample->unavailable_shards), "transfers",
                     whole(sample->transfers), "limit", text_json(limit), "nodes", states);
}

static bool changes_presence(const Sample *before, const Sample *sample)
{
    for (uint32_t node = 0; node < MIN(before->node_count, sample->node_count); node++)
        if (before->nodes[node].presence != sample->nodes[node].presence)
            return true;
    return before->node_count != sample->node_count;
}

/* Of each `stride` samples one is kept: the first that shows a node come or go, if any does. */
static guint telling_sample(const Record *record, guint first, guint stride)
{
    for (guint i = first; i < MIN(first + stride, record->samples->len); i++)
        if (changes_presence(record_sample(record, i - 1), record_sample(record, i)))
            return i;
    return first;
}

static json_t *frames_json(const Record *record, const GArray *nodes, Strides strides)
{
    json_t *frames = json_array();
    guint kept = 0;
    for (guint i = 0; i < record->samples->len; i++) {
        if (i > 0 && (i - 1) % strides.frames == 0)
            kept = telling_sample(record, i, strides.frames);
        if (i == kept || i == record->samples->len - 1)
            json_array_append_new(frames, frame_json(record, record_sample(record, i), nodes, strides.nodes));
    }
    return frames;
}

static json_t *events_json(const Record *record, guint stride)
{
    json_t *events = json_array();
    for (guint i = 0; i < record->log->len; i += stride) {
        const LogEntry *entry = &g_array_index(record->log, LogEntry, i);
        if (entry->kind != LOG_FINDING)
            json_array_append_new(events, json_pack("{sfsosb}", "time", to_the_millisecond(entry->time_s), "text",
                                                    text_json(entry->text), "isNotice", entry->kind == LOG_NOTICE));
    }
    return events;
}

/* Only the first are kept of too many, since a node whose return was dropped would stay down. */
static json_t *changes_json(const Record *record, const GArray *nodes, guint stride)
{
    g_autofree guint *places = g_new0(guint, record->nodes->len); /* from 1 */
    for (guint i = 0; i < nodes->len; i += stride)
        places[g_array_index(nodes, uint32_t, i)] = i / stride + 1;
    json_t *rows = json_array();
    EACH_ITEM (record->presence_changes, const PresenceChange, change)
        if (change->node != RECORD_NONE && places[change->node] > 0 && json_array_size(rows) < MOST_CHANGES)
            json_array_append_new(rows, json_pack("[fii]", to_the_millisecond(change->time_s),
                                                  (int)places[change->node] - 1, change->presence));
    return rows;
}

static GString *encode(const Record *record, const GArray *nodes, Strides strides)
{
    json_t *texts = json_array();
    g_autoptr(json_t) replay =
        json_pack("{sfsssososososososo}", "end", to_the_millisecond(record->totals.end_s), "endText",
                  units_time(record->totals.end_s).text, "kindCounts", kind_counts_json(record), "nodes",
                  nodes_json(record, nodes, strides.nodes), "frames", frames_json(record, nodes, strides), "changes",
                  changes_json(record, nodes, strides.nodes), "events", events_json(record, strides.events), "moves",
                  moves_json(record, strides.moves, texts), "texts", texts);
    g_autofree char *json = json_dumps(replay, JSON_COMPACT | JSON_REAL_PRECISION(13));
    /* Inside <script> only a "<" can end the data. */
    g_auto(GStrv) parts = g_strsplit(json, "<", -1);
    g_autofree char *escaped = g_strjoinv("\\u003c", parts);
    return g_string_new(escaped);
}

static guint stride_for(guint count, guint most)
{
    return MAX((count + most - 1) / most, 1);
}

static void append_omission(GString *text, guint stride, guint count, const char *things, const char *table)
{
    if (stride > 1)
        g_string_append_printf(text,
                               "To keep this page small it holds one in %u of the run's %u %s; <code>shardsim export "
                               "RESULT --table %s</code> has them all. ",
                               stride, count, things, table);
}

char *replay_script(void)
{
    return g_strconcat(template_replay_text_js, template_replay_run_js, template_replay_stage_js,
                       template_replay_marks_js, template_replay_moves_js, template_replay_address_js,
                       template_replay_js, NULL);
}

void replay_append(GString *markup, const Record *record)
{
    g_autoptr(GArray) nodes = data_nodes(record);
    Strides strides = { .nodes = stride_for(nodes->len, MOST_NODES),
                        .moves = stride_for(record->moves->len, MOST_MOVES),
                        .events = stride_for(record->log->len, MOST_EVENTS) };
    strides.frames = stride_for(nodes->len / strides.nodes * record->samples->len, MOST_NODE_STATES);
    g_autoptr(GString) data = encode(record, nodes, strides);
    /* Long names and reasons can still make it too large. Moves give way first. */
    while (data->len > MOST_BYTES) {
        bool has_many_moves = record->moves->len / strides.moves > MOST_MOVES / 64;
        strides.moves *= has_many_moves ? 2 : 1;
        strides.nodes *= has_many_moves ? 1 : 2;
        strides.events *= has_many_moves ? 1 : 2;
        g_string_free(data, TRUE);
        data = encode(record, nodes, strides);
    }

    g_autoptr(GString) left_out = g_string_new(NULL);
    append_omission(left_out, strides.moves, record->moves->len, "moves", "moves");
    append_omission(left_out, strides.nodes, nodes->len, "data nodes", "nodes");
    append_omission(left_out, strides.frames, record->samples->len, "samples", "cluster");
    append_omission(left_out, strides.events, record->log->len, "events", "events");
    g_autofree char *script = replay_script();
    text_append_template(markup, template_replay_html,
                         (const char *[]){ "left_out", left_out->str, "data", data->str, "script", script, NULL });
}
