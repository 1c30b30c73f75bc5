#include "models/scenario/timeseries/outages.h"

#include <math.h>
#include <string.h>

#include "models/scenario/timeseries/row_times.h"
#include "models/scenario/timeseries/timestamp.h"
#include "models/scenario/timeseries/titles.h"
#include "sim/util/units.h"

enum { MOST_TITLE_LINES = 50, MOST_TITLES_OF_A_JOB = 12, MOST_COLUMNS = 1000 };
#define NO_COLUMN G_MAXUINT

typedef enum { JOB_SUBJECT, JOB_START, JOB_END, JOB_DURATION, JOB_WIPE, JOBS } Job;

static const char *const titles_of_jobs[JOBS][MOST_TITLES_OF_A_JOB] = {
    [JOB_SUBJECT] = { "node", "node_name", "host", "hostname", "server", "store" },
    [JOB_START] = { "start", "start_time", "started", "time", "timestamp", "at", "failed", "failed_at", "down" },
    [JOB_END] = { "end", "end_time", "ended", "until", "repaired", "repaired_at", "up" },
    [JOB_DURATION] = { "duration", "for", "downtime" },
    [JOB_WIPE] = { "wipe", "wiped" },
};

typedef struct {
    Arena *arena;
    const OutageOptions *options;
    Csv csv;
    GPtrArray *titles, *cells;
    guint columns[JOBS];
    const char *units[JOBS];
    GArray *rows, *times; /* OutageRow; RowTime, for each row's start and then its end if it has one */
    GError **error;
} Table;

static Job job_of(const Table *table, const Title *title)
{
    const char *label = table->options->label;
    if (label && g_ascii_strcasecmp(title->name, label) == 0)
        return JOB_SUBJECT;
    g_autofree char *word = g_strdelimit(g_ascii_strdown(title->name, -1), " -", '_');
    Job job = label ? JOB_START : JOB_SUBJECT;
    while (job < JOBS && !g_strv_contains(titles_of_jobs[job], word))
        job++;
    return job;
}

/* Whether the titles are a header's. */
static bool assign_jobs(Table *table)
{
    for (Job job = 0; job < JOBS; job++)
        table->columns[job] = NO_COLUMN;
    for (guint i = MIN(table->titles->len, MOST_COLUMNS); i-- > 0;) {
        Title title = title_of_column(table->arena, table->titles->pdata[i]);
        Job job = job_of(table, &title);
        if (job < JOBS) {
            table->columns[job] = i;
            table->units[job] = title.unit;
        }
    }
    return table->columns[JOB_SUBJECT] != NO_COLUMN && table->columns[JOB_START] != NO_COLUMN;
}

static bool check_titles(const Table *table, SourceLocation location, GPtrArray *unread)
{
    char **titles = (char **)table->titles->pdata;
    for (guint i = 0; i < MIN(table->titles->len, MOST_COLUMNS); i++) {
        Title title = title_of_column(table->arena, titles[i]);
        Job job = job_of(table, &title);
        if (job < JOBS && table->columns[job] != i)
            return source_location_fail(location, table->error,
                                        "the columns \"%.80s\" and \"%.80s\" do the same job; keep one",
                                        titles[table->columns[job]], titles[i]);
        if (job == JOBS && *titles[i])
            g_ptr_array_add(unread, titles[i]);
    }
    return (table->columns[JOB_END] == NO_COLUMN) != (table->columns[JOB_DURATION] == NO_COLUMN) ||
           source_location_fail(location, table->error,
                                "give one column called end or duration; an empty cell there is a failure for good");
}

static bool find_header(Table *table, GPtrArray *unread)
{
    for (Csv line = table->csv; *line.at && line.next.line <= MOST_TITLE_LINES; csv_skip_line(&line)) {
        for (const char *separator = "\t;,"; *separator; separator++) {
            Csv after = { line.at, *separator, line.next };
            if (memchr(line.at, *separator, strcspn(line.at, "\r\n")) &&
                csv_read_row(&after, table->arena, table->titles, NULL) && assign_jobs(table)) {
                table->csv = after;
                return check_titles(table, line.next, unread);
            }
        }
    }
    return source_location_fail(table->csv.next, table->error,
                                "no header found; it needs columns called %s, start, and end or duration",
                                table->options->label ? table->options->label : "node");
}

/* NULL if it is empty, or says that it is. */
static const char *cell_of(const Table *table, Job job)
{
    static const char *const blanks[] = { "", "null", "nan", "nat", "n/a", "none", "never" };
    const char *cell = table->columns[job] < table->cells->len ? table->cells->pdata[table->columns[job]] : "";
    for (size_t i = 0; i < (job == JOB_SUBJECT ? 1 : G_N_ELEMENTS(blanks)); i++)
        if (g_ascii_strcasecmp(cell, blanks[i]) == 0)
            return NULL;
    return cell;
}

static SourceLocation location_of(const Table *table, Job job, int line)
{
    return (SourceLocation){ table->csv.next.file, line, (int)table->columns[job] + 1 };
}

/* Between semicolons, a comma in a number marks its decimals. Three digits after it could be thousands too, and stay to
 * be refused. */
static const char *time_cell_of(const Table *table, Job job)
{
    const char *cell = cell_of(table, job), *comma = cell + strspn(cell, G_CSET_DIGITS);
    size_t decimals = *comma == ',' ? strspn(comma + 1, G_CSET_DIGITS) : 0;
    bool is_decimal = table->csv.separator == ';' && decimals > 0 && decimals != strlen("000");
    return is_decimal ? g_strdelimit(arena_text(table->arena, cell), ",", '.') : cell;
}

static void add_time(Table *table, Job job, int line)
{
    RowTime time = {
        0, time_cell_of(table, job), table->units[job], line, location_of(table, job, line).column, false
    };
    g_array_append_val(table->times, time);
}

static bool read_duration(const Table *table, int line, double *seconds)
{
    const char *text = time_cell_of(table, JOB_DURATION);
    Timestamp length = { 0 };
    bool is_read =
        timestamp_parse(text, table->units[JOB_DURATION], ORDER_UNKNOWN, (SourceLocation){ 0 }, &length, NULL);
    *seconds = length.seconds;
    return (is_read && length.kind == TIMESTAMP_RELATIVE && length.seconds >= 0) ||
           source_location_fail(location_of(table, JOB_DURATION, line), table->error,
                                "\"%.80s\" is not a duration; write 90s, 1h30m or 2.5h", text);
}

/* Until the times are read, `end_s` is the duration, or NAN if the row has a time for its end. */
static bool add_row(Table *table, int line)
{
    if (table->cells->len > table->titles->len)
        return source_location_fail((SourceLocation){ table->csv.next.file, line, (int)table->cells->len },
                                    table->error, "this row has more cells than the header has titles");
    for (Job job = JOB_SUBJECT; job <= JOB_START; job++)
        if (!cell_of(table, job))
            return source_location_fail(location_of(table, job, line), table->error, "this row has no \"%.80s\"",
                                        (char *)table->titles->pdata[table->columns[job]]);
    OutageRow row = { cell_of(table, JOB_SUBJECT), location_of(table, JOB_SUBJECT, line), 0,
                      cell_of(table, JOB_END) ? NAN : INFINITY, cell_of(table, JOB_WIPE) };
    if (cell_of(table, JOB_DURATION) && !read_duration(table, line, &row.end_s))
        return false;
    add_time(table, JOB_START, line);
    if (cell_of(table, JOB_END))
        add_time(table, JOB_END, line);
    g_array_append_val(table->rows, row);
    return true;
}

/* Files that were joined repeat their header. */
static bool repeats_header(const Table *table)
{
    guint same = 0;
    while (same < MIN(table->cells->len, table->titles->len) &&
           g_str_equal(table->cells->pdata[same], table->titles->pdata[same]))
        same++;
    return same == table->titles->len;
}

static bool read_times(Table *table)
{
    const OutageOptions *options = table->options;
    RowTime *time = (RowTime *)table->times->data;
    Timestamp first = { 0 };
    bool has_dates = timestamp_is_date(time->text) ||
                     (timestamp_parse(time->text, time->unit, ORDER_UNKNOWN, (SourceLocation){ 0 }, &first, NULL) &&
                      first.kind != TIMESTAMP_RELATIVE);
    const char *start = options->start || !has_dates ? options->start : options->date;
    if (!row_times_read(time, table->times->len, table->csv.next.file, start, options->start_location, table->error))
        return false;
    for (guint i = 0; i < table->rows->len; i++) {
        OutageRow *row = &g_array_index(table->rows, OutageRow, i);
        row->start_s = time++->time_s;
        row->end_s = isnan(row->end_s) ? time++->time_s : row->start_s + row->end_s;
        if (row->end_s < row->start_s)
            return source_location_fail(location_of(table, JOB_END, row->location.line), table->error,
                                        "this outage ends before it starts");
    }
    return true;
}

GArray *outages_parse(Arena *arena, Csv csv, const OutageOptions *options, GPtrArray *unread, GError **error)
{
    Table table = { arena,
                    options,
                    csv,
                    arena_list(arena),
                    arena_list(arena),
                    .rows = arena_array(arena, sizeof(OutageRow)),
                    .times = arena_array(arena, sizeof(RowTime)),
                    .error = error };
    if (!find_header(&table, unread))
        return NULL;
    while (*table.csv.at) {
        int line = table.csv.next.line;
        if (!csv_read_row(&table.csv, arena, table.cells, error) ||
            (table.cells->len > 0 && !repeats_header(&table) && !add_row(&table, line)))
            return NULL;
    }
    if (table.rows->len == 0)
        source_location_fail(csv.next, error, "there is no row below the header");
    return table.rows->len > 0 && read_times(&table) ? table.rows : NULL;
}
