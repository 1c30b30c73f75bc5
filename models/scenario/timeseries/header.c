#include "models/scenario/timeseries/header.h"

#include <string.h>

#include "models/scenario/timeseries/cell_units.h"
#include "models/scenario/timeseries/series.h"
#include "models/scenario/timeseries/timestamp.h"
#include "sim/util/units.h"

#define SEPARATORS "\t;,"

enum { MOST_TITLE_LINES = 50, MOST_CELLS_LOOKED_AT = 200 };

typedef struct {
    Arena *scratch;
    GPtrArray *cells, *below;
    Csv datatypes, defaults; /* InfluxDB's annotation rows; `at` is NULL if there is none */
    SourceLocation unread, stray_row;
} HeaderSearch;

static bool is_number(const char *cell)
{
    const char *rest = cell + strspn(cell, "0123456789.,' eE+-");
    return g_ascii_isdigit(*cell) && !timestamp_is_date(cell) &&
           (!*rest || cell_units_is_known(rest) || units_parse_time(cell, &(SimTime){ 0 }, NULL));
}

static guint count_cells(const GPtrArray *cells, bool (*counts)(const char *cell))
{
    guint count = 0;
    for (guint i = 0; i < MIN(cells->len, MOST_CELLS_LOOKED_AT); i++)
        count += counts(cells->pdata[i]);
    return count;
}

/* Leaves the next row that is not blank in `below`. */
static bool read_row_below(HeaderSearch *search, Csv *csv)
{
    while (*csv->at == '\r' || *csv->at == '\n')
        csv_skip_line(csv);
    return csv_read_row(csv, search->scratch, search->below, NULL) && search->below->len > 0;
}

/* The column that the row below shows to hold times, whatever its title; else the count of columns. */
static guint column_of_times(HeaderSearch *search, Csv below)
{
    const GPtrArray *titles = search->cells, *row = search->below;
    if (!read_row_below(search, &below))
        return titles->len;
    /* pandas writes its index first, and without a title unless it was given one. */
    if (title_of_column(search->scratch, titles->pdata[0]).role == COLUMN_UNTITLED &&
        g_ascii_isdigit(*(char *)row->pdata[0]) &&
        count_cells(row, timestamp_is_date) == timestamp_is_date(row->pdata[0]))
        return 0;
    for (guint i = 0; i < MIN(MIN(row->len, titles->len), MOST_CELLS_LOOKED_AT); i++)
        if (timestamp_is_date(row->pdata[i]))
            return (i == 0 && row->len > 1) || count_cells(row, is_number) > 0 ? i : titles->len;
    return titles->len;
}

/* The count of cells if they are no header. */
static guint find_time_column(HeaderSearch *search, Csv below)
{
    const GPtrArray *cells = search->cells;
    if (cells->len < 2 || count_cells(cells, timestamp_is_date) > 0)
        return cells->len;
    /* Even a very wide table has its time near the start, or at the end. */
    for (guint i = 0; i < cells->len; i++)
        if ((i < MOST_CELLS_LOOKED_AT || i + 1 == cells->len) &&
            title_of_column(search->scratch, cells->pdata[i]).role == COLUMN_TIME)
            return i;
    return is_number(cells->pdata[0]) ? cells->len : column_of_times(search, below);
}

/* An annotation's cells, for up to `count` columns. The first is its own name, so it is left empty. */
static Words read_annotation(Csv row, char separator, guint count, Arena *arena)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    row.separator = separator;
    if (!row.at || !csv_read_row(&row, arena, cells, NULL))
        return (Words){ NULL, 0 };
    cells->pdata[0] = "";
    count = MIN(MIN(count, cells->len), MOST_CELLS_LOOKED_AT);
    return (Words){ arena_copy(arena, cells->pdata, count, sizeof(char *)), count };
}

static bool has_title(const Header *header, const char *title)
{
    for (guint i = 0; i < header->count; i++)
        if (g_str_equal(header->columns[i].written, title))
            return true;
    return false;
}

static bool holds_number(const GPtrArray *row, guint column)
{
    return column < row->len && is_number(row->pdata[column]);
}

/* A column of numbers is of a data set, even if that is called tags or units. */
static void keep_columns_of_numbers(Header *header, const GPtrArray *first_row)
{
    for (guint i = 0; i < header->count; i++) {
        Title *column = &header->columns[i];
        if (column->role >= COLUMN_METRIC && column->role <= COLUMN_TAG_SET && holds_number(first_row, i))
            column->role = COLUMN_VALUES;
    }
}

static char *without_brackets(Arena *arena, const char *cell)
{
    return g_strstrip(g_strdelimit(arena_text(arena, cell), "()[]", ' '));
}

/* Spreadsheets may have the units in a row of their own, below the titles. */
static bool take_row_of_units(Header *header, const HeaderSearch *search, Arena *arena)
{
    const GPtrArray *row = search->below;
    if (row->len > header->count || count_cells(row, is_number) + count_cells(row, timestamp_is_date) > 0)
        return false;
    bool has_unit = false;
    for (guint i = 0; i < row->len; i++) {
        const char *unit = without_brackets(search->scratch, row->pdata[i]);
        g_autofree char *one = g_strconcat("1", unit, NULL);
        bool is_blank = !*unit || g_str_equal(unit, "-");
        bool is_unit = i == header->time ? units_parse_time(one, &(SimTime){ 0 }, NULL)
                                         : cell_units_is_known(unit) || g_str_equal(unit, "%");
        /* Under a title that has its unit, it is a second table's header or a mistake. */
        if (!is_blank && (!is_unit || header->columns[i].unit))
            return false;
        has_unit |= !is_blank;
    }
    for (guint i = 0; has_unit && i < row->len; i++) {
        const char *unit = without_brackets(arena, row->pdata[i]);
        if (*unit && !g_str_equal(unit, "-"))
            header->columns[i].unit = unit;
    }
    return has_unit;
}

/* In InfluxDB's CSV, `table` numbers the series, and a column of text is a tag. */
static void assign_influx_roles(Header *header, Words datatypes, const GPtrArray *first_row)
{
    if (!has_title(header, "_time"))
        return;
    bool has_result = has_title(header, "result"), has_value = has_title(header, "_value");
    for (guint i = 0; i < header->count; i++) {
        Title *column = &header->columns[i];
        const char *title = column->written;
        bool is_text = i < datatypes.count ? g_str_equal(datatypes.items[i], "string")
                                           : g_str_equal(title, "result") || (has_value && !holds_number(first_row, i));
        if (g_str_equal(title, "_start") || g_str_equal(title, "_stop") || (has_result && g_str_equal(title, "table")))
            column->role = COLUMN_BOOKKEEPING;
        else if (g_str_equal(title, "_value"))
            column->name = "value";
        else if (column->role == COLUMN_VALUES && is_text)
            column->role = COLUMN_TAG;
    }
}

static bool check_one_time(Header *header, GError **error)
{
    const char *first = header->columns[header->time].written;
    for (guint i = header->time + 1; i < header->count; i++) {
        Title *column = &header->columns[i];
        if (column->role != COLUMN_TIME)
            continue;
        if (header->clock < i || g_ascii_strcasecmp(first, "date") != 0 ||
            g_ascii_strcasecmp(column->name, "time") != 0)
            return source_location_fail((SourceLocation){ header->location.file, header->location.line, (int)i + 1 },
                                        error, "the columns \"%s\" and \"%s\" do the same job; keep one", first,
                                        column->written);
        column->role = COLUMN_CLOCK;
        header->clock = i;
    }
    return true;
}

static const Header *make_header(HeaderSearch *search, Csv line, Csv *below, guint time, Arena *arena, GError **error)
{
    guint count = search->cells->len;
    if (search->stray_row.line) {
        source_location_fail(search->stray_row, error,
                             "this row of values has no header above it; give its table one with a column called time");
        return NULL;
    }
    if (count > RECORDING_MAX_SERIES) {
        source_location_fail(line.next, error, "past the limit of %d columns", RECORDING_MAX_SERIES);
        return NULL;
    }
    Header *header = arena_alloc(arena, 1, sizeof *header);
    *header = (Header){ .location = line.next,
                        .columns = arena_alloc(arena, count, sizeof(Title)),
                        .count = count,
                        .time = time,
                        .clock = count,
                        .defaults = read_annotation(search->defaults, line.separator, count, arena),
                        .unread = search->unread };
    for (guint i = 0; i < count; i++)
        header->columns[i] = title_of_column(arena, arena_text(arena, search->cells->pdata[i]));
    header->columns[time].role = COLUMN_TIME;
    Csv past_row = *below;
    if (read_row_below(search, &past_row) && take_row_of_units(header, search, arena))
        *below = past_row;
    keep_columns_of_numbers(header, search->below);
    assign_influx_roles(header, read_annotation(search->datatypes, line.separator, count, search->scratch),
                        search->below);
    return check_one_time(header, error) ? header : NULL;
}

static bool take_annotation(HeaderSearch *search, Csv line)
{
    const char *name = line.at + (*line.at == '"');
    if (g_str_has_prefix(name, "#datatype"))
        search->datatypes = line;
    else if (g_str_has_prefix(name, "#default"))
        search->defaults = line;
    else
        return g_str_has_prefix(name, "#group");
    return true;
}

static void remember_numbers(HeaderSearch *search, SourceLocation location)
{
    guint numbers = count_cells(search->cells, is_number);
    if (numbers > 0 && !search->unread.line)
        search->unread = location;
    if (numbers > 0 && numbers + count_cells(search->cells, timestamp_is_date) > 1 && !search->stray_row.line)
        search->stray_row = location;
}

static bool is_lone_title(HeaderSearch *search, Csv line)
{
    return csv_read_row(&line, search->scratch, search->cells, NULL) &&
           (search->cells->len == 0 || (search->cells->len == 1 && !g_ascii_isdigit(*(char *)search->cells->pdata[0])));
}

const Header *header_find(Csv *csv, bool is_first, Arena *arena, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    GPtrArray *cells = arena_list(scratch);
    HeaderSearch search = { .scratch = scratch, .cells = cells, .below = arena_list(scratch) };
    for (Csv line = *csv; *line.at && line.next.line < csv->next.line + MOST_TITLE_LINES; csv_skip_line(&line)) {
        if (take_annotation(&search, line))
            continue;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            Csv start = { line.at, *separator, line.next }, after = start;
            if (!memchr(line.at, *separator, strcspn(line.at, "\r\n")) || !csv_read_row(&after, scratch, cells, NULL))
                continue;
            guint time = find_time_column(&search, after);
            if (time < cells->len) {
                *csv = after;
                return make_header(&search, start, csv, time, arena, error);
            }
        }
        for (const char *separator = SEPARATORS; *separator; separator++)
            if (csv_read_row(&(Csv){ line.at, *separator, line.next }, scratch, cells, NULL))
                remember_numbers(&search, line.next);
        if (!is_first && !is_lone_title(&search, line))
            return NULL;
    }
    if (is_first)
        source_location_fail(
            csv->next, error,
            "no header found; it needs a column called time, and commas, semicolons or tabs between titles");
    return NULL;
}
