/* The rows of a recording, and which cell belongs to which series. */
#include "models/scenario/timeseries/recording.h"

#include <string.h>

#include "models/scenario/timeseries/header.h"
#include "models/scenario/timeseries/numerals.h"
#include "models/scenario/timeseries/row_times.h"
#include "models/scenario/timeseries/series_name.h"
#include "models/scenario/timeseries/timestamp.h"
#include "sim/util/files.h"
#include "sim/util/ids.h"
#include "sim/util/texts.h"

enum { MOST_LABEL_BYTES = 1000, MOST_TAGS = 100 };

static const char *const gaps[] = { "", "-", "null", "nan", "n/a", "na", "#n/a", "none", "undefined", NULL };

typedef struct {
    RecordedSeries series;
    const char *other_tags;
    const Header *header; /* of the last table that had it */
    guint column;         /* in that table */
    GArray *readings;     /* until the times are read, each `time_s` is the number of its row */
} Draft;

typedef struct {
    Arena *arena, *scratch;
    GError **error;
    Csv csv;
    GPtrArray *cells;
    const Header *header;
    SourceLocation unread;
    GArray *rows; /* RowTime */
    GPtrArray *drafts;
    GHashTable *by_name;
    GHashTable *cell_titles; /* a naming cell's text -> its Title */
    GArray *tags;            /* of the row being read */
    SeriesName name;
    guint rows_before_table;
    size_t value_count, column_count;
} Sheet;

static SourceLocation cell_location(const Sheet *sheet, int line, guint column)
{
    return (SourceLocation){ sheet->csv.next.file, line, (int)column + 1 };
}

static const char *cell_at(const Sheet *sheet, guint column)
{
    return column < sheet->cells->len ? sheet->cells->pdata[column] : "";
}

static void fill_in_defaults(Sheet *sheet)
{
    Words defaults = sheet->header->defaults;
    for (guint i = 0; i < defaults.count; i++) {
        if (i == sheet->cells->len)
            g_ptr_array_add(sheet->cells, "");
        if (!*cell_at(sheet, i))
            sheet->cells->pdata[i] = (char *)defaults.items[i];
    }
}

/* A long table has in its cells what a wide one has in its titles. */
static const Title *cell_title(Sheet *sheet, const char *text, ColumnRole role)
{
    Title *title = g_hash_table_lookup(sheet->cell_titles, text);
    if (!title) {
        title = arena_alloc(sheet->arena, 1, sizeof *title);
        *title = title_of_cell(sheet->arena, role == COLUMN_TAG_SET ? arena_printf(sheet->arena, "{%s}", text) : text);
        g_hash_table_insert(sheet->cell_titles, (char *)text, title);
    }
    return title;
}

static void add_tags(Sheet *sheet, const Title *column, const char *text)
{
    Tag tag = { column->written, text, column->role, column->rank };
    if (tag.role == COLUMN_SUBJECT || tag.role == COLUMN_METRIC || tag.role == COLUMN_TAG_SET) {
        const Title *title = cell_title(sheet, text, tag.role);
        Tag unit = { "unit", title->unit, .role = COLUMN_UNIT };
        g_array_append_vals(sheet->tags, &unit, title->unit != NULL);
        g_array_append_vals(sheet->tags, title->tags, (guint)title->tag_count);
        tag.value = title->name;
        /* Before tags in braces stands the metric. */
        tag.role = title->tags ? COLUMN_METRIC : tag.role == COLUMN_TAG_SET ? COLUMN_TAG : tag.role;
    }
    g_array_append_vals(sheet->tags, &tag, *tag.value != '\0');
}

/* A data frame numbers its rows in an untitled column, before the times. */
static bool check_untitled(const Sheet *sheet, int line, guint index)
{
    const char *text = cell_at(sheet, index);
    return text_is_among(text, gaps) || (index < sheet->header->time && !text[strspn(text, G_CSET_DIGITS)]) ||
           source_location_fail(
               cell_location(sheet, line, index), sheet->error,
               "\"%.80s\" is in a column without a title; give it one on line %d, or remove the column", text,
               sheet->header->location.line);
}

static bool read_naming_cells(Sheet *sheet, int line)
{
    g_array_set_size(sheet->tags, 0);
    for (guint i = 0; i < sheet->cells->len; i++) {
        const Title *column = &sheet->header->columns[i];
        if (column->role == COLUMN_UNTITLED && !check_untitled(sheet, line, i))
            return false;
        if (column->role >= COLUMN_SUBJECT && column->role <= COLUMN_TAG_SET && *cell_at(sheet, i))
            add_tags(sheet, column, cell_at(sheet, i));
        if (sheet->tags->len > MOST_TAGS)
            return source_location_fail(cell_location(sheet, line, i), sheet->error, "past the limit of %d tags",
                                        MOST_TAGS);
    }
    return true;
}

static Draft *find_draft(Sheet *sheet, SourceLocation location)
{
    const SeriesName *name = &sheet->name;
    g_autofree char *key = g_strjoin("\n", name->label->str, name->measurement, NULL);
    Draft *draft = g_hash_table_lookup(sheet->by_name, key);
    if (draft)
        return draft;
    draft = arena_alloc(sheet->arena, 1, sizeof *draft);
    draft->series = (RecordedSeries){ .label = arena_text(sheet->arena, name->label->str),
                                      .subject_length = name->subject_length,
                                      .measurement = name->measurement,
                                      .unit = name->unit,
                                      .location = location };
    draft->other_tags = arena_text(sheet->arena, name->other_tags->str);
    draft->readings = arena_array(sheet->scratch, sizeof(Reading));
    g_ptr_array_add(sheet->drafts, draft);
    g_hash_table_insert(sheet->by_name, arena_text(sheet->arena, key), draft);
    return draft;
}

static bool add_value(Sheet *sheet, int line, guint index)
{
    const SeriesName *name = &sheet->name;
    series_name_fill(&sheet->name, sheet->tags, &sheet->header->columns[index]);
    SourceLocation location = cell_location(sheet, sheet->tags->len ? line : sheet->header->location.line, index);
    if (name->label->len + name->other_tags->len + (name->measurement ? strlen(name->measurement) : 0) >
        MOST_LABEL_BYTES)
        return source_location_fail(location, sheet->error, "a series' name is longer than the limit of %d bytes",
                                    MOST_LABEL_BYTES);
    Draft *draft = find_draft(sheet, location);
    if (!g_str_equal(draft->other_tags, name->other_tags->str))
        return source_location_fail(
            location, sheet->error,
            "\"%.255s\" is there for both {%.255s} and {%.255s}; add those up in the query, or keep one",
            name->label->str, draft->other_tags, name->other_tags->str);
    if (draft->header == sheet->header && draft->column != index)
        return source_location_fail(location, sheet->error, "\"%.255s\" is also in column %u", name->label->str,
                                    draft->column + 1);
    draft->header = sheet->header;
    draft->column = index;
    Reading reading = { sheet->rows->len, cell_at(sheet, index), name->unit, line, location.column };
    g_array_append_val(draft->readings, reading);
    return (++sheet->value_count <= RECORDING_MAX_VALUES && sheet->drafts->len <= RECORDING_MAX_SERIES) ||
           source_location_fail(cell_location(sheet, line, index), sheet->error,
                                "past the limit of %d values or %d series", RECORDING_MAX_VALUES, RECORDING_MAX_SERIES);
}

static bool read_row(Sheet *sheet, int line)
{
    const Header *header = sheet->header;
    if (sheet->cells->len > header->count)
        return source_location_fail(
            cell_location(sheet, line, header->count), sheet->error,
            "%u cells under %u titles; give each column a title, and put quotes around a value that "
            "holds \"%c\"",
            sheet->cells->len, header->count, sheet->csv.separator);
    fill_in_defaults(sheet);
    if (!read_naming_cells(sheet, line))
        return false;
    for (guint i = 0; i < sheet->cells->len; i++)
        if (header->columns[i].role == COLUMN_VALUES && !text_is_among(cell_at(sheet, i), gaps) &&
            !add_value(sheet, line, i))
            return false;
    const char *time = cell_at(sheet, header->time), *clock = cell_at(sheet, header->clock);
    const Title *title = &header->columns[header->time];
    RowTime row = { .text = *clock ? arena_printf(sheet->arena, "%s %s", time, clock) : time,
                    .unit = title->unit,
                    .line = line,
                    .column = (int)header->time + 1,
                    .is_untitled = !*title->name };
    g_array_append_val(sheet->rows, row);
    return sheet->rows->len <= RECORDING_MAX_VALUES ||
           source_location_fail(cell_location(sheet, line, 0), sheet->error, "past the limit of %d rows",
                                RECORDING_MAX_VALUES);
}

static bool start_table(Sheet *sheet, const Header *header)
{
    if (!header)
        return false;
    sheet->header = header;
    sheet->rows_before_table = sheet->rows->len;
    sheet->unread = sheet->unread.line ? sheet->unread : header->unread;
    sheet->column_count += header->count;
    return sheet->column_count <= RECORDING_MAX_SERIES ||
           source_location_fail(header->location, sheet->error, "past the limit of %d columns in all",
                                RECORDING_MAX_SERIES);
}

static bool has_time(const Sheet *sheet)
{
    const char *time = cell_at(sheet, sheet->header->time);
    return g_ascii_isdigit(time[strspn(time, "+-.")]) || timestamp_is_date(time);
}

/* A row without a time starts another table, or is an error. */
static bool read_next_header(Sheet *sheet, Csv row)
{
    g_autoptr(GError) fault = NULL;
    const char *time = cell_at(sheet, sheet->header->time);
    SourceLocation location = cell_location(sheet, row.next.line, sheet->header->time);
    const Header *header = header_find(&row, false, sheet->arena, &fault);
    sheet->csv = row;
    /* Right below a header, a row that is empty under the time is the header's second row. */
    if (header && (*time || sheet->rows->len > sheet->rows_before_table || header->location.line > location.line))
        return start_table(sheet, header);
    if (!fault)
        return timestamp_refuse(time, location, sheet->error);
    g_propagate_error(sheet->error, g_steal_pointer(&fault));
    return false;
}

/* A paste from a chat ends with its fence. */
static bool is_blank(const GPtrArray *cells)
{
    guint gap_count = 0;
    while (gap_count < cells->len && text_is_among(cells->pdata[gap_count], gaps))
        gap_count++;
    return gap_count == cells->len || (cells->len == 1 && g_str_equal(cells->pdata[0], "```"));
}

static bool read_tables(Sheet *sheet)
{
    if (!start_table(sheet, header_find(&sheet->csv, true, sheet->arena, sheet->error)))
        return false;
    while (*sheet->csv.at) {
        Csv row = sheet->csv;
        if (!csv_read_row(&sheet->csv, sheet->arena, sheet->cells, sheet->error))
            return false;
        if (!is_blank(sheet->cells) &&
            !(has_time(sheet) ? read_row(sheet, row.next.line) : read_next_header(sheet, row)))
            return false;
    }
    return sheet->drafts->len > 0 ||
           source_location_fail(sheet->header->location, sheet->error, "there are no values under this header");
}

static int compare_times(const void *a, const void *b)
{
    const Reading *first = a, *second = b;
    return ORDER_OF(first->time_s, second->time_s);
}

static bool finish_series(Sheet *sheet, Draft *draft)
{
    Reading *readings = (Reading *)draft->readings->data;
    for (guint i = 0; i < draft->readings->len; i++)
        readings[i].time_s = g_array_index(sheet->rows, RowTime, (guint)readings[i].time_s).time_s;
    g_array_sort(draft->readings, compare_times);
    size_t kept = 1;
    for (guint i = 1; i < draft->readings->len; i++) {
        const Reading *last = &readings[kept - 1];
        if (readings[i].time_s > last->time_s)
            readings[kept++] = readings[i];
        else if (!g_str_equal(readings[i].text, last->text) || g_strcmp0(readings[i].unit, last->unit) != 0)
            return source_location_fail((SourceLocation){ sheet->csv.next.file, readings[i].line, readings[i].column },
                                        sheet->error, "\"%.255s\" has another value for this time on line %d",
                                        draft->series.label, last->line);
    }
    draft->series.readings = arena_copy(sheet->arena, readings, kept, sizeof *readings);
    draft->series.count = kept;
    return true;
}

static const Recording *finish(Sheet *sheet)
{
    Recording *recording = arena_alloc(sheet->arena, 1, sizeof *recording);
    RecordedSeries *series = arena_alloc(sheet->arena, sheet->drafts->len, sizeof *series);
    *recording = (Recording){ series, sheet->drafts->len, .unread = sheet->unread };
    for (guint i = 0; i < sheet->drafts->len; i++) {
        Draft *draft = sheet->drafts->pdata[i];
        if (!finish_series(sheet, draft))
            return NULL;
        series[i] = draft->series;
    }
    return numerals_find_marks(recording, sheet->csv.separator, sheet->error) ? recording : NULL;
}

void recording_decode(GString *text)
{
    size_t length = 0;
    g_autofree char *converted =
        text->len <= RECORDING_MAX_BYTES ? file_text_of_utf16(text->str, text->len, &length) : NULL;
    if (converted)
        g_string_append_len(g_string_truncate(text, 0), converted, (gssize)length);
}

const Recording *recording_parse(Arena *arena, const char *text, size_t length, const char *path, const char *start,
                                 SourceLocation start_location, GError **error)
{
    Csv csv = { 0 };
    if (!csv_open(&csv, text, length, arena_text(arena, path), error))
        return NULL;
    g_autoptr(Arena) scratch = arena_new();
    Sheet sheet = { .arena = arena,
                    .error = error,
                    .csv = csv,
                    .scratch = scratch,
                    .cells = arena_list(scratch),
                    .rows = arena_array(scratch, sizeof(RowTime)),
                    .drafts = arena_list(scratch),
                    .by_name = arena_table(scratch),
                    .cell_titles = arena_table(scratch),
                    .tags = arena_array(scratch, sizeof(Tag)),
                    .name = { .label = arena_string(scratch), .other_tags = arena_string(scratch) } };
    return read_tables(&sheet) && row_times_read((RowTime *)sheet.rows->data, sheet.rows->len, csv.next.file, start,
                                                 start_location, error)
               ? finish(&sheet)
               : NULL;
}

const char *recording_subject(Arena *arena, const char *label, const char *measure)
{
    static const char joints[] = " _-.:/";
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(label, -1), joints, '_');
    size_t first = 0, end = strlen(label), length = strlen(measure);
    if (g_str_has_suffix(plain, measure) && (end == length || plain[end - length - 1] == '_')) {
        end -= MIN(end, length + 1);
        while (end > 0 && strchr(" -:", label[end - 1]))
            end--;
    } else if (g_str_has_prefix(plain, measure) && plain[length] == '_') {
        first = length + 1 + strspn(label + length + 1, " -:");
    } else {
        return NULL;
    }
    return arena_trimmed(arena, label + first, end - first);
}
