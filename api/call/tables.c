#include "api/call/tables.h"

#include "analysis/studies/present/runs_table.h"
#include "sim/util/each.h"

#define NO_NAME UINT32_MAX
G_STATIC_ASSERT(RECORD_NONE == NO_NAME);

/* Numbers the texts of a column in the order of their first rows. */
typedef struct {
    GPtrArray *names;
    GHashTable *numbers;
} Dictionary;

static Dictionary dictionary_start(Arena *arena)
{
    return (Dictionary){ arena_list(arena), arena_table(arena) };
}

static uint32_t dictionary_number(Dictionary *dictionary, Arena *arena, const char *text)
{
    void *number = NULL;
    if (!text)
        return NO_NAME;
    if (g_hash_table_lookup_extended(dictionary->numbers, text, NULL, &number))
        return GPOINTER_TO_UINT(number);
    char *kept = arena_text(arena, text);
    g_hash_table_insert(dictionary->numbers, kept, GUINT_TO_POINTER(dictionary->names->len));
    g_ptr_array_add(dictionary->names, kept);
    return dictionary->names->len - 1;
}

static void set_names(ShardsimColumn *column, const GPtrArray *names)
{
    column->names = (const char *const *)names->pdata;
    column->name_count = names->len;
}

/* Gives the column cells of its own. */
static void *make_cells(Arena *arena, ShardsimColumn *column, size_t cell_size)
{
    void *cells = arena_alloc(arena, MAX(column->row_count, 1), cell_size);
    column->first = cells;
    column->stride = cell_size;
    return cells;
}

static const GPtrArray *names_of_rows(Arena *arena, const RecordTable *table, const Record *record)
{
    GPtrArray *names = arena_list(arena);
    RecordRows rows = table_rows(table, record);
    for (size_t i = 0; i < rows.count; i++)
        g_ptr_array_add(names, G_STRUCT_MEMBER(char *, rows.first + i * table->row_size, table->fields[0].offset));
    return names;
}

static ShardsimColumn column_of(Arena *arena, const Record *record, const RecordField *field, RecordRows rows,
                                size_t row_size)
{
    static const ShardsimColumnType types[] = {
        [FIELD_REAL] = SHARDSIM_COLUMN_DOUBLE,   [FIELD_UINT32] = SHARDSIM_COLUMN_UINT32,
        [FIELD_UINT64] = SHARDSIM_COLUMN_UINT64, [FIELD_FLAG] = SHARDSIM_COLUMN_BOOL,
        [FIELD_CHOICE] = SHARDSIM_COLUMN_NAME,   [FIELD_TEXT] = SHARDSIM_COLUMN_NAME,
        [FIELD_INDEX] = SHARDSIM_COLUMN_NAME,    [FIELD_DERIVED] = SHARDSIM_COLUMN_DOUBLE,
    };
    static const uint64_t no_rows = 0;
    ShardsimColumn column = { field->name, types[field->type], rows.count,
                              rows.count > 0 ? rows.first + field->offset : (const void *)&no_rows,
                              .stride = row_size };
    if (field->type == FIELD_CHOICE) {
        column.names = field->choices;
        column.name_count = g_strv_length((GStrv)field->choices);
    } else if (field->type == FIELD_INDEX) {
        set_names(&column, names_of_rows(arena, field->target, record));
    } else if (field->type == FIELD_TEXT) {
        Dictionary dictionary = dictionary_start(arena);
        uint32_t *cells = make_cells(arena, &column, sizeof *cells);
        for (size_t i = 0; i < rows.count; i++)
            cells[i] =
                dictionary_number(&dictionary, arena, field_value(field, record, rows.first + i * row_size).word);
        set_names(&column, dictionary.names);
    } else if (field->type == FIELD_DERIVED) {
        double *cells = make_cells(arena, &column, sizeof *cells);
        for (size_t i = 0; i < rows.count; i++)
            cells[i] = field_value(field, record, rows.first + i * row_size).number;
    }
    return column;
}

static ShardsimTable *table_new(Arena *arena)
{
    return arena_copy(arena, &(ShardsimTable){ arena_array(arena, sizeof(ShardsimColumn)) }, 1, sizeof(ShardsimTable));
}

static void add_columns(ShardsimTable *table, Arena *arena, const Record *record, const RecordField *fields,
                        RecordRows rows, size_t row_size)
{
    for (; fields->name; fields++) {
        if (fields->unexported)
            continue;
        ShardsimColumn column = column_of(arena, record, fields, rows, row_size);
        g_array_append_val(table->columns, column);
    }
}

/* The sample comes first, so that its fields keep their offsets. */
typedef struct {
    NodeSample sample;
    double time_s;
    uint32_t node;
} NodeRow;

/* Each sample holds its nodes' rows apart from the others', so they are gathered once. */
static void add_node_series(ShardsimTable *table, Arena *arena, const Record *record)
{
    GArray *gathered = arena_array(arena, sizeof(NodeRow));
    EACH_ITEM (record->samples, const Sample, sample)
        for (uint32_t node = 0; node < sample->node_count; node++)
            if (sample->nodes[node].presence != PRESENCE_ABSENT)
                g_array_append_vals(gathered, &(NodeRow){ sample->nodes[node], sample->time_s, node }, 1);
    const RecordField leading[] = {
        { "time", FIELD_REAL, .offset = offsetof(NodeRow, time_s) },
        { "node", FIELD_INDEX, .offset = offsetof(NodeRow, node), .target = &nodes_table },
        { .name = NULL },
    };
    RecordRows rows = { gathered->data, gathered->len };
    add_columns(table, arena, record, leading, rows, sizeof(NodeRow));
    add_columns(table, arena, record, node_series_table.fields, rows, sizeof(NodeRow));
}

ShardsimTable *table_of_record(Arena *arena, const Record *record, ExportTable which)
{
    ShardsimTable *table = table_new(arena);
    const RecordTable *source = export_tables[which];
    if (which == EXPORT_NODES)
        add_node_series(table, arena, record);
    else
        add_columns(table, arena, record, source->fields, table_rows(source, record), source->row_size);
    return table;
}

/* Names if any cell is a text, truths if all are, and else numbers. */
static ShardsimColumnType type_of_cells(const json_t *cells)
{
    bool all_are_truths = true;
    EACH_ELEMENT (cells, cell) {
        if (json_is_string(cell))
            return SHARDSIM_COLUMN_NAME;
        all_are_truths &= json_is_boolean(cell);
    }
    return all_are_truths ? SHARDSIM_COLUMN_BOOL : SHARDSIM_COLUMN_DOUBLE;
}

static bool holds_words(const char *key)
{
    for (const Metric *metric = metrics; metric->key; metric++)
        if (g_str_equal(metric->key, key))
            return metric->unit == UNIT_WORD;
    return g_str_equal(key, "error");
}

static void fill_from_json(Arena *arena, ShardsimColumn *column, const json_t *values)
{
    if (column->type == SHARDSIM_COLUMN_NAME) {
        Dictionary dictionary = dictionary_start(arena);
        uint32_t *cells = make_cells(arena, column, sizeof *cells);
        EACH_ELEMENT (values, value) {
            bool is_other = !json_is_string(value) && !json_is_null(value);
            g_autofree char *spelt = is_other ? json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)) : NULL;
            *cells++ = dictionary_number(&dictionary, arena, spelt ? spelt : json_string_value(value));
        }
        set_names(column, dictionary.names);
    } else if (column->type == SHARDSIM_COLUMN_BOOL) {
        bool *cells = make_cells(arena, column, sizeof *cells);
        EACH_ELEMENT (values, value)
            *cells++ = json_is_true(value);
    } else {
        double *cells = make_cells(arena, column, sizeof *cells);
        EACH_ELEMENT (values, value)
            *cells++ = json_is_number(value)    ? json_number_value(value)
                       : json_is_boolean(value) ? (double)json_is_true(value)
                                                : NAN;
    }
}

ShardsimTable *table_of_runs(Arena *arena, const Study *study)
{
    g_autoptr(json_t) columns = json_object();
    for (size_t run = 0; run < study->run_count; run++) {
        g_autoptr(json_t) row = runs_table_row(study, &study->runs[run]);
        EACH_MEMBER (row, name, cell)
            json_member(columns, name, json_array);
        EACH_MEMBER (columns, name, cells)
            while (json_array_size(cells) <= run) {
                json_t *cell = json_array_size(cells) == run ? json_object_get(row, name) : NULL;
                json_array_append(cells, cell ? cell : json_null());
            }
    }
    ShardsimTable *table = table_new(arena);
    EACH_MEMBER (columns, name, cells) {
        ShardsimColumn column = { arena_text(arena, name), SHARDSIM_COLUMN_UINT64, study->run_count,
                                  &study->runs[0].seed, .stride = sizeof(StudyRun) };
        if (!g_str_equal(name, "seed")) {
            column.type = holds_words(name) ? SHARDSIM_COLUMN_NAME : type_of_cells(cells);
            fill_from_json(arena, &column, cells);
        }
        g_array_append_val(table->columns, column);
    }
    return table;
}
