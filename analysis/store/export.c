#include "analysis/store/export.h"

#include <string.h>

const char *const export_table_names[] = {
    [EXPORT_MOVES] = "moves",
    [EXPORT_NODES] = "nodes",
    [EXPORT_CLUSTER] = "cluster",
    [EXPORT_PLACEMENT] = "placement",
    [EXPORT_EVENTS] = "events",
    [EXPORT_FIGURES] = "figures",
    NULL,
};
const char *const export_format_names[] = { [EXPORT_CSV] = "csv", [EXPORT_JSON] = "json", NULL };

const RecordTable *const export_tables[] = {
    [EXPORT_MOVES] = &moves_table,
    [EXPORT_NODES] = &node_series_table,
    [EXPORT_CLUSTER] = &cluster_series_table,
    [EXPORT_PLACEMENT] = &placement_table,
    [EXPORT_EVENTS] = &events_table,
    [EXPORT_FIGURES] = &figures_table,
};

enum { MOST_COLUMNS = 16 };

typedef struct {
    ExportFormat format;
    FILE *stream;
    GString *line;
    const char *names[MOST_COLUMNS];
    MetricValue cells[MOST_COLUMNS];
    size_t column_count;
    size_t rows_written;
} ExportSheet;

/* A leading apostrophe keeps a spreadsheet from running a cell as a formula. One that splits lines at semicolons or
 * tabs sees a new cell after each of those too. */
void export_append_csv_text(GString *line, const char *text)
{
    bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        g_string_append_c(line, '"');
    for (const char *at = text; *at; at++) {
        if (at == text || strchr(";\t\r\n", at[-1])) {
            char first = at[strspn(at, " \"")];
            if (first && (strchr("=+-@", first) || (at == text && strchr("\t\r\n", first))))
                g_string_append_c(line, '\'');
        }
        if (*at == '"')
            g_string_append_c(line, '"');
        g_string_append_c(line, *at);
    }
    if (quoted)
        g_string_append_c(line, '"');
}

static void append_csv_row(ExportSheet *sheet)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        if (sheet->cells[i].word)
            export_append_csv_text(sheet->line, sheet->cells[i].word);
        else
            metric_value_append_plain(sheet->line, sheet->cells[i]);
        g_string_append_c(sheet->line, i + 1 < sheet->column_count ? ',' : '\n');
    }
}

static void append_json_row(ExportSheet *sheet)
{
    g_autoptr(json_t) row = json_object();
    for (size_t i = 0; i < sheet->column_count; i++)
        json_object_set_new(row, sheet->names[i], metric_value_json(sheet->cells[i]));
    g_autofree char *text = json_dumps(row, JSON_REAL_PRECISION(15));
    g_string_append_printf(sheet->line, "%s\n%s", sheet->rows_written ? "," : "", text);
}

/* The table's fields follow the `leading` cells that the caller has filled. */
static void write_row(ExportSheet *sheet, size_t leading, const RecordTable *table, const Record *record,
                      const void *row)
{
    MetricValue *cell = sheet->cells + leading;
    for (const RecordField *field = table->fields; field->name; field++)
        if (!field->unexported)
            *cell++ = field_value(field, record, row);
    g_string_truncate(sheet->line, 0);
    (sheet->format == EXPORT_CSV ? append_csv_row : append_json_row)(sheet);
    fputs(sheet->line->str, sheet->stream);
    sheet->rows_written++;
}

static void write_header(ExportSheet *sheet, const RecordTable *table)
{
    for (const RecordField *field = table->fields; field->name; field++) {
        g_assert(sheet->column_count < MOST_COLUMNS);
        if (!field->unexported)
            sheet->names[sheet->column_count++] = field->name;
    }
    if (sheet->format == EXPORT_JSON)
        fputc('[', sheet->stream);
    for (size_t i = 0; sheet->format == EXPORT_CSV && i < sheet->column_count; i++)
        fprintf(sheet->stream, "%s%c", sheet->names[i], i + 1 < sheet->column_count ? ',' : '\n');
}

static void write_table(ExportSheet *sheet, const RecordTable *table, const Record *record)
{
    write_header(sheet, table);
    RecordRows rows = table_rows(table, record);
    for (size_t i = 0; i < rows.count && !ferror(sheet->stream); i++)
        write_row(sheet, 0, table, record, rows.first + i * table->row_size);
}

static void write_node_series(ExportSheet *sheet, const Record *record)
{
    sheet->names[sheet->column_count++] = "time";
    sheet->names[sheet->column_count++] = "node";
    size_t leading = sheet->column_count;
    write_header(sheet, &node_series_table);
    for (guint i = 0; i < record->samples->len && !ferror(sheet->stream); i++) {
        const Sample *sample = &g_array_index(record->samples, Sample, i);
        sheet->cells[0] = metric_value_of(UNIT_SECONDS, sample->time_s);
        for (uint32_t node = 0; node < sample->node_count; node++) {
            sheet->cells[1] = metric_value_of_word(g_array_index(record->nodes, RecordNode, node).name);
            if (sample->nodes[node].presence != PRESENCE_ABSENT)
                write_row(sheet, leading, &node_series_table, record, &sample->nodes[node]);
        }
    }
}

void export_write(const Record *record, ExportTable table, ExportFormat format, FILE *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    ExportSheet sheet = { .format = format, .stream = stream, .line = line };
    if (table == EXPORT_NODES)
        write_node_series(&sheet, record);
    else
        write_table(&sheet, export_tables[table], record);
    if (format == EXPORT_JSON)
        fputs("\n]\n", stream);
}
