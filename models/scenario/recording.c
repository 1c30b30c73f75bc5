/* The layout of a recording: its header, its times and which cell belongs to which series. */
#include "models/scenario/recording.h"

#include <math.h>
#include <string.h>

#include "models/scenario/csv.h"
#include "models/scenario/files.h"
#include "models/scenario/moment.h"
#include "models/scenario/numerals.h"

enum { MOST_TITLE_LINES = 50, MOST_LABEL_BYTES = 1000 };

/* Naming cells enter a label in this order. */
typedef enum { COLUMN_TIME, COLUMN_CLOCK, COLUMN_SUBJECT, COLUMN_SHARD, COLUMN_METRIC, COLUMN_VALUES } Role;

static const char *const titles_of_roles[COLUMN_VALUES][12] = {
    [COLUMN_TIME] = { "time", "timestamp", "date", "datetime", "date_time", "t", "ts", "elapsed", "epoch", "seconds" },
    [COLUMN_SUBJECT] = { "data", "data_set", "dataset", "index", "table", "node", "store", "instance", "name",
                         "series" },
    [COLUMN_SHARD] = { "shard", "region" },
    [COLUMN_METRIC] = { "metric", "measure" },
};
static const char *const gaps[] = { "", "-", "null", "nan", "n/a", "na", "#n/a", "none", "undefined", NULL };

typedef struct {
    const char *title, *unit;
    Role role;
} Column;

typedef struct {
    RecordedSeries series;
    GArray *readings; /* until the times are read, each `time_s` is the number of its row */
} Draft;

typedef struct {
    Arena *arena;
    GError **error;
    Csv csv;
    GPtrArray *cells;
    Place header;
    const char *const *titles;
    Column *columns;
    guint column_count, column_of[COLUMN_VALUES];
    GArray *rows; /* Reading, of the time column */
    GPtrArray *drafts;
    GHashTable *by_label;
    size_t value_count;
} Sheet;

static void draft_free(void *draft)
{
    g_array_unref(((Draft *)draft)->readings);
}

/* "writes (MB/s)", "writes [MB/s]", or Kibana's "@timestamp per 30 seconds". */
static Column read_title(Arena *arena, const char *text)
{
    Column column = { .title = text, .role = COLUMN_VALUES };
    size_t length = strlen(text);
    const char *open =
        length && strchr(")]", text[length - 1]) ? strrchr(text, text[length - 1] == ')' ? '(' : '[') : NULL;
    if (open) {
        column.title = arena_trimmed(arena, text, (size_t)(open - text));
        column.unit = arena_trimmed(arena, open + 1, strlen(open) - 2);
    }
    g_autofree char *word = g_strdelimit(g_ascii_strdown(column.title + strspn(column.title, "@# "), -1), " -", '_');
    char *interval = strstr(word, "_per_");
    if (interval)
        *interval = '\0';
    for (Role role = 0; role < COLUMN_VALUES; role++)
        if (g_strv_contains(titles_of_roles[role], word))
            column.role = role;
    return column;
}

static bool is_header(Sheet *sheet)
{
    g_autoptr(Arena) scratch = arena_new();
    for (guint i = 0; sheet->cells->len > 1 && i < MIN(sheet->cells->len, RECORDING_MAX_SERIES); i++)
        if (read_title(scratch, sheet->cells->pdata[i]).role == COLUMN_TIME)
            return true;
    return false;
}

static bool find_header(Sheet *sheet)
{
    for (Csv line = sheet->csv; *line.at && line.next.line <= MOST_TITLE_LINES; line.next.line++) {
        for (const char *separator = "\t;,"; *separator; separator++) {
            sheet->csv = line;
            sheet->csv.separator = *separator;
            sheet->header = line.next;
            if (strcspn(line.at, (char[]){ *separator, '\0' }) < strcspn(line.at, "\r\n") &&
                csv_read_row(&sheet->csv, sheet->arena, sheet->cells, NULL) && is_header(sheet))
                return true;
        }
        line.at += strcspn(line.at, "\r\n");
        line.at += *line.at == '\r';
        line.at += *line.at == '\n';
    }
    return place_fail((Place){ sheet->csv.next.file, 1, 1 }, sheet->error,
                      "no header found; it needs a column called time, and commas, semicolons or tabs between titles");
}

static Place cell_place(const Sheet *sheet, int line, guint column)
{
    return (Place){ sheet->header.file, line, (int)column + 1 };
}

static bool read_columns(Sheet *sheet)
{
    guint count = sheet->column_count = sheet->cells->len;
    if (count > RECORDING_MAX_SERIES) {
        place_fail(sheet->header, sheet->error, "past the limit of %d columns", RECORDING_MAX_SERIES);
        return false;
    }
    sheet->titles = arena_copy(sheet->arena, sheet->cells->pdata, count, sizeof(char *));
    sheet->columns = arena_alloc(sheet->arena, count, sizeof(Column));
    for (Role role = 0; role < COLUMN_VALUES; role++)
        sheet->column_of[role] = G_MAXUINT;
    for (guint i = 0; i < count; i++) {
        Column *column = &sheet->columns[i];
        *column = read_title(sheet->arena, sheet->titles[i]);
        if (column->role == COLUMN_VALUES)
            continue;
        guint first = sheet->column_of[column->role];
        if (first < i && g_ascii_strcasecmp(sheet->titles[first], "date") == 0 &&
            g_ascii_strcasecmp(column->title, "time") == 0)
            column->role = COLUMN_CLOCK;
        first = sheet->column_of[column->role];
        if (first < i)
            return place_fail(cell_place(sheet, sheet->header.line, i), sheet->error,
                              "the columns \"%s\" and \"%s\" do the same job; keep one", sheet->titles[first],
                              sheet->titles[i]);
        sheet->column_of[column->role] = i;
    }
    return true;
}

static const char *cell_at(const Sheet *sheet, guint column)
{
    return column < sheet->cells->len ? sheet->cells->pdata[column] : "";
}

static void append_word(GString *label, const char *word)
{
    if (*word && label->len)
        g_string_append_c(label, ' ');
    g_string_append(label, word);
}

static bool add_value(Sheet *sheet, guint index, Reading reading, GString *label)
{
    const Column *column = &sheet->columns[index];
    g_string_truncate(label, 0);
    const char *shard = cell_at(sheet, sheet->column_of[COLUMN_SHARD]);
    append_word(label, cell_at(sheet, sheet->column_of[COLUMN_SUBJECT]));
    /* A shard may be written in full, as logs/3, or by a data frame as 3.0. */
    g_string_append(label, *shard && !strchr(shard, '/') ? "/" : "");
    g_string_append(label, shard);
    if (*shard && g_str_has_suffix(shard, ".0"))
        g_string_truncate(label, label->len - strlen(".0"));
    append_word(label, cell_at(sheet, sheet->column_of[COLUMN_METRIC]));
    Place place = cell_place(sheet, label->len ? reading.line : sheet->header.line, index);
    if (!label->len || g_ascii_strcasecmp(column->title, "value") != 0)
        append_word(label, column->title);
    if (label->len > MOST_LABEL_BYTES)
        return place_fail(place, sheet->error, "a series' name is longer than the limit of %d bytes", MOST_LABEL_BYTES);
    Draft *draft = g_hash_table_lookup(sheet->by_label, label->str);
    if (!draft) {
        draft = arena_alloc(sheet->arena, 1, sizeof *draft);
        draft->series = (RecordedSeries){ arena_text(sheet->arena, label->str), column->unit, .place = place };
        draft->readings = g_array_new(FALSE, FALSE, sizeof(Reading));
        g_ptr_array_add(sheet->drafts, draft);
        g_hash_table_insert(sheet->by_label, (char *)draft->series.label, draft);
    }
    if (draft->series.place.column != place.column)
        return place_fail(place, sheet->error, "\"%.255s\" is also in column %d", label->str,
                          draft->series.place.column);
    g_array_append_val(draft->readings, reading);
    return (++sheet->value_count <= RECORDING_MAX_VALUES && sheet->drafts->len <= RECORDING_MAX_SERIES) ||
           place_fail(cell_place(sheet, reading.line, index), sheet->error, "past the limit of %d values or %d series",
                      RECORDING_MAX_VALUES, RECORDING_MAX_SERIES);
}

static bool is_gap(const char *text)
{
    for (const char *const *gap = gaps; *gap; gap++)
        if (g_ascii_strcasecmp(text, *gap) == 0)
            return true;
    return false;
}

static bool repeats_header(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->column_count; i++)
        if (!g_str_equal(cell_at(sheet, i), sheet->titles[i]))
            return false;
    return true;
}

static bool read_row(Sheet *sheet, int line, GString *label)
{
    const char *time = cell_at(sheet, sheet->column_of[COLUMN_TIME]);
    /* Exports that were joined repeat their header. */
    if (sheet->cells->len == 0 || repeats_header(sheet))
        return true;
    if (sheet->cells->len > sheet->column_count)
        return place_fail(cell_place(sheet, line, sheet->column_count), sheet->error,
                          "%u cells under %u titles; put quotes around a value that holds \"%c\"", sheet->cells->len,
                          sheet->column_count, sheet->csv.separator);
    const char *clock = cell_at(sheet, sheet->column_of[COLUMN_CLOCK]);
    Reading row = { .text = *clock ? arena_printf(sheet->arena, "%s %s", time, clock) : time, .line = line };
    for (guint i = 0; i < sheet->cells->len; i++) {
        Reading reading = { sheet->rows->len, cell_at(sheet, i), line };
        if (sheet->columns[i].role == COLUMN_VALUES && *sheet->titles[i] && !is_gap(reading.text) &&
            !add_value(sheet, i, reading, label))
            return false;
    }
    g_array_append_val(sheet->rows, row);
    return sheet->rows->len <= RECORDING_MAX_VALUES ||
           place_fail(cell_place(sheet, line, 0), sheet->error, "past the limit of %d rows", RECORDING_MAX_VALUES);
}

static bool read_rows(Sheet *sheet)
{
    g_autoptr(GString) label = g_string_new(NULL);
    while (*sheet->csv.at) {
        int line = sheet->csv.next.line;
        if (!csv_read_row(&sheet->csv, sheet->arena, sheet->cells, sheet->error) || !read_row(sheet, line, label))
            return false;
    }
    return sheet->drafts->len > 0 || place_fail(sheet->header, sheet->error, "there are no values under this header");
}

static const char *const kind_names[] = {
    [MOMENT_RELATIVE] = "an offset", [MOMENT_LOCAL] = "a date without a zone", [MOMENT_ZONED] = "a date with a zone"
};

/* Spreadsheets count days since 1900. */
static bool may_be_day_number(const Reading *earliest)
{
    return earliest->time_s > 36000 && earliest->time_s < 60000 &&
           !earliest->text[strspn(earliest->text, "0123456789.")];
}

/* 20260301, with hours, minutes and seconds or without. */
static bool may_be_packed_date(const Reading *row)
{
    return g_regex_match_simple("^20[0-4]\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-3])([0-5]\\d){0,2})?$",
                                row->text, 0, 0);
}

/* Leaves each row's time counted from the start. */
static bool read_times(Sheet *sheet, const char *start, Place start_place)
{
    Reading *rows = (Reading *)sheet->rows->data, *end = rows + sheet->rows->len, *earliest = rows;
    guint column = sheet->column_of[COLUMN_TIME];
    const char *unit = sheet->columns[column].unit;
    DateOrder order = ORDER_UNKNOWN;
    for (const Reading *row = rows; row < end && !order; row++)
        order = moment_date_order(row->text);
    Moment moment = { 0 };
    for (Reading *row = rows; row < end; row++) {
        Place place = cell_place(sheet, row->line, column);
        MomentKind kind = moment.kind;
        if ((row == rows || !g_str_equal(row->text, row[-1].text)) &&
            !moment_parse(row->text, unit, order, place, &moment, sheet->error))
            return false;
        if (row > rows && moment.kind != kind)
            return place_fail(place, sheet->error, "\"%s\" is %s, but line %d has %s", row->text,
                              kind_names[moment.kind], rows->line, kind_names[kind]);
        row->time_s = moment.seconds;
        earliest = row->time_s < earliest->time_s ? row : earliest;
    }
    if (!unit && may_be_day_number(earliest))
        return place_fail(
            cell_place(sheet, earliest->line, column), sheet->error,
            "\"%s\" is ambiguous: seconds, or a spreadsheet's day? Write dates, or the title \"time (s)\"",
            earliest->text);
    if (!unit && may_be_packed_date(earliest) && may_be_packed_date(end - 1))
        return place_fail(
            cell_place(sheet, earliest->line, column), sheet->error,
            "\"%s\" is ambiguous: seconds, or a date? Write dates as in 2026-01-31 14:00, or the title \"time (s)\"",
            earliest->text);
    Moment origin = { moment.kind, moment.kind == MOMENT_RELATIVE ? 0 : earliest->time_s };
    if (start && !moment_parse(start, NULL, ORDER_UNKNOWN, start_place, &origin, sheet->error))
        return false;
    if (origin.kind != moment.kind)
        return place_fail(start_place, sheet->error, "the start is %s, but each time in %s is %s",
                          kind_names[origin.kind], sheet->header.file, kind_names[moment.kind]);
    for (Reading *row = rows; row < end; row++) {
        row->time_s = round((row->time_s - origin.seconds) * 1e3) / 1e3;
        if (fabs(row->time_s) > 100 * 365 * 86400.0)
            return place_fail(cell_place(sheet, row->line, column), sheet->error,
                              "\"%s\" is more than 100 years from the start", row->text);
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const Reading *first = a, *second = b;
    return (first->time_s > second->time_s) - (first->time_s < second->time_s);
}

static bool finish_series(Sheet *sheet, Draft *draft)
{
    Reading *readings = (Reading *)draft->readings->data;
    for (guint i = 0; i < draft->readings->len; i++)
        readings[i].time_s = g_array_index(sheet->rows, Reading, (guint)readings[i].time_s).time_s;
    g_array_sort(draft->readings, compare_times);
    size_t kept = 1;
    for (guint i = 1; i < draft->readings->len; i++) {
        const Reading *last = &readings[kept - 1];
        if (readings[i].time_s > last->time_s)
            readings[kept++] = readings[i];
        else if (!g_str_equal(readings[i].text, last->text))
            return place_fail((Place){ sheet->header.file, readings[i].line, draft->series.place.column }, sheet->error,
                              "\"%.255s\" has another value for this time on line %d", draft->series.label, last->line);
    }
    draft->series.readings = arena_copy(sheet->arena, readings, kept, sizeof *readings);
    draft->series.count = kept;
    return true;
}

static const Recording *finish(Sheet *sheet)
{
    Recording *recording = arena_alloc(sheet->arena, 1, sizeof *recording);
    RecordedSeries *series = arena_alloc(sheet->arena, sheet->drafts->len, sizeof *series);
    *recording = (Recording){ series, sheet->drafts->len, .end_s = -INFINITY };
    for (guint i = 0; i < sheet->drafts->len; i++) {
        Draft *draft = sheet->drafts->pdata[i];
        if (!finish_series(sheet, draft))
            return NULL;
        series[i] = draft->series;
        recording->end_s = fmax(recording->end_s, series[i].readings[series[i].count - 1].time_s);
    }
    return numerals_find_decimal_mark(recording, sheet->csv.separator, sheet->error) ? recording : NULL;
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
                                 Place start_place, GError **error)
{
    Place top = { arena_text(arena, path), 1, 1 };
    const char *fault = NULL;
    if (length > RECORDING_MAX_BYTES) {
        place_fail((Place){ .file = path }, error, "larger than the limit of %d MiB", RECORDING_MAX_BYTES >> 20);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, &fault)) {
        for (; text < fault; text++)
            top.line += *text == '\n';
        place_fail(top, error, "this is not UTF-8 text; save the file as CSV in UTF-8");
        return NULL;
    }
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Reading));
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(draft_free);
    g_autoptr(GHashTable) by_label = g_hash_table_new(g_str_hash, g_str_equal);
    Csv csv = { .at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text, .next = top };
    Sheet sheet = { arena, error, csv, cells, .rows = rows, .drafts = drafts, .by_label = by_label };
    return find_header(&sheet) && read_columns(&sheet) && read_rows(&sheet) && read_times(&sheet, start, start_place)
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
