/* The part of an answer that needs no replay. */
#include <string.h>

#include "analysis/explain/subject.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

enum { MOST_TIMELINE_ROWS = 40, MOVES_OF_A_CYCLE = 6 };

static const RecordMove *move_at(const ExplainSubject *subject, guint position)
{
    return &g_array_index(subject->record->moves, RecordMove, position);
}

static guint moves_ended(const ExplainSubject *subject)
{
    guint count = 0;
    while (count < subject->record->moves->len && move_at(subject, count)->end_s <= subject->at_s)
        count++;
    return count;
}

static void tell_move(const ExplainSubject *subject, const RecordMove *move)
{
    static const char *const verbs[] = { [MOVE_RELOCATION] = "moved",
                                         [MOVE_REBUILD] = "rebuilt",
                                         [MOVE_LEADER] = "the lead passed",
                                         [MOVE_CANCELLED] = "cancelled on its way" };
    g_autofree char *cost = move->kind == MOVE_LEADER ? g_strdup("")
                                                      : g_strdup_printf(" (%s in %s)", units_bytes(move->bytes).text,
                                                                        units_time(move->end_s - move->start_s).text);
    explanation_remark(subject->explanation, (Remark){ .time_s = move->start_s }, "%s from %s to %s%s: %s",
                       verbs[move->kind],
                       move->from == RECORD_NONE ? "no node" : subject_node_name(subject, move->from),
                       move->to == RECORD_NONE ? "no node" : subject_node_name(subject, move->to), cost, move->reason);
}

static void tell_last_moves(const ExplainSubject *subject, uint32_t data, uint32_t shard, guint most)
{
    g_autoptr(GArray) own = ids_new();
    for (guint i = 0, count = moves_ended(subject); i < count; i++)
        if (move_at(subject, i)->data == data && move_at(subject, i)->shard == shard)
            ids_add(own, i);
    explanation_section(subject->explanation, "Moves of %s/%u: %u", subject_data_name(subject, data), shard, own->len);
    if (own->len > most)
        explanation_say(subject->explanation, "The last %u:", most);
    for (guint i = own->len - MIN(own->len, most); i < own->len; i++)
        tell_move(subject, move_at(subject, ids_at(own, i)));
}

void history_of_shard(const ExplainSubject *subject)
{
    tell_last_moves(subject, subject->data, subject->shard, G_MAXUINT);
}

void history_placement(const ExplainSubject *subject)
{
    const GArray *placement = subject->record->placement;
    g_autoptr(GString) nodes = g_string_new(NULL);
    EACH_ITEM (placement, const RecordCopy, copy)
        if (copy->data == subject->data && copy->shard == subject->shard)
            g_string_append_printf(nodes, "%s%s%s", nodes->len ? ", " : "", subject_node_name(subject, copy->node),
                                   copy->leader ? " (leads)" : "");
    explanation_section(subject->explanation, "Its copies at the end of the run");
    explanation_say(subject->explanation, "%s", nodes->len ? nodes->str : "No live node has a copy of such a shard.");
}

/* Moves with one cause, which is a reason up to its colon. */
typedef struct {
    const char *cause;
    double start_s, end_s, bytes;
    guint copies, leads, cancelled;
} Wave;

/* A move that starts more than `pause_s` after its cause's last one begins a new wave. */
static void join_wave(Arena *arena, GArray *waves, GHashTable *latest, const RecordMove *move, double pause_s)
{
    g_autofree char *cause = g_strndup(move->reason, strcspn(move->reason, ":"));
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(latest, cause));
    if (number == 0 || move->start_s > g_array_index(waves, Wave, number - 1).end_s + pause_s) {
        Wave wave = { .cause = arena_text(arena, cause), .start_s = move->start_s };
        number = g_array_append_val(waves, wave)->len;
        g_hash_table_insert(latest, (char *)wave.cause, GUINT_TO_POINTER(number));
    }
    Wave *wave = &g_array_index(waves, Wave, number - 1);
    wave->start_s = fmin(wave->start_s, move->start_s);
    wave->end_s = move->end_s;
    wave->bytes += move->bytes;
    wave->copies += move->kind == MOVE_RELOCATION || move->kind == MOVE_REBUILD;
    wave->leads += move->kind == MOVE_LEADER;
    wave->cancelled += move->kind == MOVE_CANCELLED;
}

static void tell_wave(const ExplainSubject *subject, const Wave *wave)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (wave->copies > 0)
        g_string_append_printf(text, " %u cop%s,", wave->copies, wave->copies == 1 ? "y" : "ies");
    if (wave->cancelled > 0)
        g_string_append_printf(text, " %u cancelled,", wave->cancelled);
    if (wave->bytes > 0)
        g_string_append_printf(text, " %s,", units_bytes(wave->bytes).text);
    if (wave->leads > 0)
        g_string_append_printf(text, " %u change%s of leader,", wave->leads, wave->leads == 1 ? "" : "s");
    explanation_remark(subject->explanation, (Remark){ .time_s = wave->start_s }, "%s:%s until %s", wave->cause,
                       text->str, units_time(wave->end_s).text);
}

static void tell_traffic(const ExplainSubject *subject, bool arriving)
{
    GArray *waves = arena_array(subject->arena, sizeof(Wave));
    GHashTable *latest = arena_table(subject->arena);
    for (guint i = 0, count = moves_ended(subject); i < count; i++) {
        const RecordMove *move = move_at(subject, i);
        bool gave_up = move->from == subject->node && (move->kind == MOVE_RELOCATION || move->kind == MOVE_LEADER);
        if (arriving ? move->to == subject->node : gave_up)
            join_wave(subject->arena, waves, latest, move, INFINITY);
    }
    explanation_section(subject->explanation, "What %s%s", arriving ? "came to it" : "left it",
                        waves->len ? "" : ": nothing");
    EACH_ITEM (waves, const Wave, wave)
        tell_wave(subject, wave);
}

void history_of_node(const ExplainSubject *subject)
{
    tell_traffic(subject, true);
    tell_traffic(subject, false);
}

void history_node_figures(const ExplainSubject *subject, const Sample *sample)
{
    const char *name = subject_node_name(subject, subject->node);
    if (subject->node >= sample->node_count || sample->nodes[subject->node].presence != PRESENCE_UP) {
        bool is_down = subject->node < sample->node_count && sample->nodes[subject->node].presence == PRESENCE_DOWN;
        explanation_section(subject->explanation, "%s is %s at %s", name, is_down ? "down" : "not in the cluster",
                            units_time(sample->time_s).text);
        return;
    }
    double count = 0, copies = 0, leaders = 0, disk = 0, load_bytes_s = 0;
    for (uint32_t id = 0; id < sample->node_count; id++) {
        const RecordNode *node = &g_array_index(subject->record->nodes, RecordNode, id);
        const NodeSample *other = &sample->nodes[id];
        if (other->presence != PRESENCE_UP || !node->holds_data)
            continue;
        count++;
        copies += other->copies;
        leaders += other->leaders;
        disk += other->disk_used_bytes / node->disk_capacity_bytes;
        load_bytes_s += other->read_bytes_s + other->write_bytes_s;
    }
    count = fmax(count, 1);
    const NodeSample *own = &sample->nodes[subject->node];
    double capacity_bytes = g_array_index(subject->record->nodes, RecordNode, subject->node).disk_capacity_bytes;
    explanation_section(subject->explanation, "%s at %s, and the mean of the live data nodes", name,
                        units_time(sample->time_s).text);
    explanation_say(subject->explanation, "copies %u (%.1f), leaders %u (%.1f)", own->copies, copies / count,
                    own->leaders, leaders / count);
    explanation_say(subject->explanation, "disk %s of %s, %s (%s)", units_bytes(own->disk_used_bytes).text,
                    units_bytes(capacity_bytes).text, units_percent(own->disk_used_bytes / capacity_bytes).text,
                    units_percent(disk / count).text);
    explanation_say(subject->explanation, "load %s (%s)", units_rate(own->read_bytes_s + own->write_bytes_s).text,
                    units_rate(load_bytes_s / count).text);
}

typedef struct {
    double time_s;
    const LogEntry *entry;
    const Wave *wave;
} TimelineRow;

static int compare_rows(const void *left, const void *right)
{
    return ORDER_OF(((const TimelineRow *)left)->time_s, ((const TimelineRow *)right)->time_s);
}

static void tell_timeline(const ExplainSubject *subject)
{
    GArray *waves = arena_array(subject->arena, sizeof(Wave));
    GHashTable *latest = arena_table(subject->arena);
    for (guint i = 0, count = moves_ended(subject); i < count; i++)
        join_wave(subject->arena, waves, latest, move_at(subject, i), subject->at_s / 10);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(TimelineRow));
    EACH_ITEM (subject->record->log, const LogEntry, entry)
        if (entry->kind != LOG_FINDING && entry->time_s <= subject->at_s)
            g_array_append_vals(rows, &(TimelineRow){ entry->time_s, .entry = entry }, 1);
    EACH_ITEM (waves, const Wave, wave)
        g_array_append_vals(rows, &(TimelineRow){ wave->start_s, .wave = wave }, 1);
    g_array_sort(rows, compare_rows); /* stable, so an event comes before the moves that it causes */

    explanation_section(subject->explanation, "Timeline%s", rows->len ? "" : ": nothing happened");
    for (guint i = 0; i < rows->len; i++) {
        if (i == MOST_TIMELINE_ROWS / 2 && rows->len > MOST_TIMELINE_ROWS) {
            explanation_say(subject->explanation, "... %u more; export has the tables events and moves",
                            rows->len - MOST_TIMELINE_ROWS);
            i = rows->len - MOST_TIMELINE_ROWS / 2;
        }
        const TimelineRow *row = &g_array_index(rows, TimelineRow, i);
        if (row->wave)
            tell_wave(subject, row->wave);
        else
            explanation_remark(subject->explanation, (Remark){ .time_s = row->time_s }, "%s%s",
                               row->entry->kind == LOG_REFUSAL ? "refused: " : "", row->entry->text);
    }
}

static void tell_cycle(const ExplainSubject *subject)
{
    guint count = moves_ended(subject);
    g_autofree gint64 *keys = g_new(gint64, count);
    g_autoptr(GHashTable) times_moved = g_hash_table_new(g_int64_hash, g_int64_equal);
    const RecordMove *most_moved = NULL;
    guint most = 0;
    for (guint i = 0; i < count; i++) {
        keys[i] = (gint64)((guint64)move_at(subject, i)->data << 32 | move_at(subject, i)->shard);
        guint times = GPOINTER_TO_UINT(g_hash_table_lookup(times_moved, &keys[i])) + 1;
        g_hash_table_insert(times_moved, &keys[i], GUINT_TO_POINTER(times));
        most_moved = times > most ? move_at(subject, i) : most_moved;
        most = MAX(most, times);
    }
    if (most_moved)
        tell_last_moves(subject, most_moved->data, most_moved->shard, MOVES_OF_A_CYCLE);
}

void history_of_run(const ExplainSubject *subject)
{
    tell_timeline(subject);
    bool any = false;
    EACH_ITEM (subject->record->log, const LogEntry, entry) {
        if (entry->kind != LOG_FINDING ||
            (entry->time_s > subject->at_s && subject->at_s < subject->record->totals.end_s))
            continue;
        if (!any)
            explanation_section(subject->explanation, "Findings");
        any = true;
        explanation_say(subject->explanation, "%s", entry->text);
    }
    if (subject->record->totals.outcome == OUTCOME_CYCLING)
        tell_cycle(subject);
}
