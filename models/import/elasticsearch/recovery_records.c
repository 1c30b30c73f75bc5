/* _recovery and _cat/recovery. */
#include <math.h>
#include <string.h>

#include "models/import/recoveries.h"
#include "models/import/table/table.h"
#include "sim/util/units.h"

#define MILLISECOND_S 1e-3
/* Past these, a figure without a unit is not in bytes or milliseconds. */
#define LEAST_FILE_BYTES 50
#define LEAST_COPYING_S 0.01
#define MOST_BYTES_S (8 * GIB)

enum { HEAD_BYTES = 1024 };

const RecoveryFormat elastic_recovery_format = { .name = "Elasticsearch or OpenSearch" };

enum {
    R_INDEX,
    R_SHARD,
    R_START,
    R_START_MILLIS,
    R_STOP,
    R_STOP_MILLIS,
    R_TIME,
    R_TYPE,
    R_STAGE,
    R_SOURCE,
    R_TARGET,
    R_FILES,
    R_RECOVERED,
    R_BYTES,
    R_OPERATIONS
};
static const Column columns[] = {
    { "index i idx", .kind = CELL_WORD },
    { "shard s sh", .kind = CELL_COUNT },
    { "start_time start", .kind = CELL_WORD },
    { "start_time_millis start_millis", .kind = CELL_WORD },
    { "stop_time stop", .kind = CELL_WORD },
    { "stop_time_millis stop_millis", .kind = CELL_WORD },
    { "time t ti", .kind = CELL_WORD },
    { "type ty", .kind = CELL_WORD },
    { "stage st", .kind = CELL_WORD },
    { "source_node snode", .kind = CELL_TEXT },
    { "target_node tnode", CELL_TEXT, .is_key = true },
    { "files_recovered fr", .kind = CELL_COUNT },
    { "bytes_recovered br", .kind = CELL_SIZE },
    { "bytes b", .kind = CELL_SIZE },
    { "translog_ops to translog_ops_recovered tor", .kind = CELL_NUMBER },
};

const TableKind elastic_recovery_table = { .name = "_cat/recovery",
                                           .columns = columns,
                                           .column_count = G_N_ELEMENTS(columns),
                                           .layouts = (const char *const[]){ NULL } };

typedef struct {
    Recoveries *recoveries;
    double unit_bytes, unit_s; /* 0: nothing says */
} TableReading;

static RecoveryOrigin origin_of(const char *type, const char *source)
{
    if (type && cell_is_one_of("snapshot remote_store", type))
        return FROM_REPOSITORY;
    return (type ? cell_is_one_of("peer replica relocation", type) : source != NULL) ? FROM_PEER : FROM_OWN_DISK;
}

/* The server cuts a figure with a unit off after one decimal, so the truth is up to a tenth of the unit more. */
static char *half_a_step(const char *cell)
{
    const char *unit = cell + strspn(cell, G_CSET_DIGITS ".");
    const char *point = strchr(cell, '.');
    return point && unit - point > 2 ? NULL : g_strconcat("0.05", unit, NULL);
}

static bool has_unit(const char *cell)
{
    return !g_ascii_isdigit(cell[strlen(cell) - 1]);
}

static double read_size(const TableReading *reading, const CatRow *row, size_t column)
{
    const char *cell = row->cells[column];
    double bytes = NAN, more = 0, unit = row->unit_bytes[column] > 0 ? row->unit_bytes[column] : reading->unit_bytes;
    units_parse_bytes(cell, &bytes, NULL);
    if (!has_unit(cell)) {
        reading->recoveries->assumes_bytes |= unit == 0;
        return unit > 1 && bytes > 0 ? (bytes + (bytes == floor(bytes) ? 0.5 : 0)) * unit : bytes;
    }
    g_autofree char *half = half_a_step(cell);
    return half && bytes >= KIB && units_parse_bytes(half, &more, NULL) ? bytes + more : bytes;
}

static bool read_time(const TableReading *reading, const char *cell, Recovery *recovery)
{
    if (!has_unit(cell)) {
        double unit_s = reading->unit_s > 0 ? reading->unit_s : MILLISECOND_S;
        recovery->rounding_s = unit_s / 2;
        bool is_number = units_parse_number(cell, &recovery->time_s, NULL);
        recovery->time_s = recovery->time_s * unit_s + recovery->rounding_s;
        return is_number;
    }
    g_autofree char *half = half_a_step(cell);
    if (!units_parse_seconds_in(UNITS_OF_SETTING, cell, &recovery->time_s, NULL))
        return false;
    if (half && units_parse_seconds_in(UNITS_OF_SETTING, half, &recovery->rounding_s, NULL))
        recovery->time_s += recovery->rounding_s;
    return true;
}

/* From the column of dates, or from that of milliseconds after it. A recovery under way stops in 1970. */
static bool read_moment(const CatRow *row, size_t column, double *moment_s, GError **error)
{
    const char *cell = row->cells[column + 1] ? row->cells[column + 1] : row->cells[column];
    double millis = 0;
    if (cell && !units_parse_number(cell, &millis, NULL)) {
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(cell, utc);
        if (!date)
            return source_location_fail(row->location, error, "\"%.80s\" is neither a date nor milliseconds since 1970",
                                        cell);
        millis = (double)g_date_time_to_unix(date) * 1e3 + round(g_date_time_get_microsecond(date) / 1e3);
    }
    *moment_s = millis > 0 ? millis * MILLISECOND_S : NAN;
    return true;
}

static bool check_units(const TableReading *reading, const CatRow *row, size_t size_column, bool uses_time,
                        const Recovery *recovery, GError **error)
{
    const char *const *cells = row->cells;
    if (!recovery->is_done || recovery->origin != FROM_PEER)
        return true;
    if (!has_unit(cells[size_column]) && reading->unit_bytes + row->unit_bytes[size_column] == 0 && cells[R_FILES] &&
        recovery->bytes < LEAST_FILE_BYTES * g_ascii_strtod(cells[R_FILES], NULL))
        return source_location_fail(row->location, error,
                                    "the sizes have no unit, and are too small for bytes; name it, as in --bytes mb");
    if (uses_time && !has_unit(cells[R_TIME]) && reading->unit_s == 0 && recovery->bytes >= MIB &&
        recovery->time_s < fmax(LEAST_COPYING_S, recovery->bytes / MOST_BYTES_S))
        return source_location_fail(
            row->location, error,
            "the times have no unit, and are too short for milliseconds; name it, as in --time s");
    return true;
}

static bool take_row(void *context, const CatRow *row, GError **error)
{
    const TableReading *reading = context;
    const char *const *cells = row->cells;
    const char *source = g_strcmp0(cells[R_SOURCE], "n/a") == 0 ? NULL : cells[R_SOURCE];
    size_t size_column = cells[R_RECOVERED] ? R_RECOVERED : R_BYTES;
    g_autofree char *shard = g_strjoin("/", cells[R_INDEX] ? cells[R_INDEX] : "", cells[R_SHARD], NULL);
    Recovery recovery = recovery_of(shard, source, cells[R_TARGET]);
    double stop_s = NAN;
    if (!read_moment(row, R_START, &recovery.start_s, error) || !read_moment(row, R_STOP, &stop_s, error))
        return false;
    recovery.time_s = stop_s - recovery.start_s;
    bool has_stop = cells[R_STOP] || cells[R_STOP_MILLIS], uses_time = isnan(recovery.time_s);
    if (has_stop && isnan(stop_s) && !cells[R_TIME])
        return true;
    recovery.origin = origin_of(cells[R_TYPE], source);
    bool needs_source = !cells[R_TYPE] || recovery.origin == FROM_PEER;
    const char *lacking = uses_time && !cells[R_TIME]        ? "time"
                          : !cells[size_column]              ? "bytes_recovered"
                          : !cells[R_SOURCE] && needs_source ? "source_node"
                          : !cells[R_INDEX]                  ? "index"
                          : !cells[R_SHARD]                  ? "shard"
                                                             : NULL;
    if (lacking)
        return source_location_fail(row->location, error, "the table has no %s; save GET _recovery, or GET %s", lacking,
                                    RECOVERY_REQUEST);
    if (uses_time && !read_time(reading, cells[R_TIME], &recovery))
        return source_location_fail(row->location, error, "\"%.80s\" cannot be the time in _cat/recovery",
                                    cells[R_TIME]);
    recovery.is_done = cells[R_STAGE] ? cell_is_one_of("done", cells[R_STAGE]) : !has_stop || !isnan(stop_s);
    recovery.bytes = read_size(reading, row, size_column);
    recovery.replay_s = cells[R_OPERATIONS] && g_ascii_strtod(cells[R_OPERATIONS], NULL) > 0 ? NAN : 0;
    return check_units(reading, row, size_column, uses_time, &recovery, error) &&
           recoveries_add(reading->recoveries, &elastic_recovery_format, recovery, row->location, error);
}

static bool read_table(Recoveries *recoveries, const Dump *dump, GError **error)
{
    TableReading reading = { recoveries, recoveries->bare_size_bytes, recoveries->bare_time_s };
    g_autofree char *size_unit = table_parameter(&elastic_recovery_table, dump->request, "bytes");
    g_autofree char *time_unit = table_parameter(&elastic_recovery_table, dump->request, "time");
    g_autofree char *one_time = g_strconcat("1", time_unit, NULL);
    if (size_unit)
        reading.unit_bytes = table_unit_bytes(size_unit);
    if (time_unit)
        units_parse_seconds_in(UNITS_OF_SETTING, one_time, &reading.unit_s, NULL);
    return table_read(&elastic_recovery_table, dump, take_row, &reading, error);
}

static double seconds_at(const json_t *json, const char *path)
{
    return json_number_at(json, path) * MILLISECOND_S;
}

static bool read_entry(Recoveries *recoveries, const char *index, const json_t *entry, const Dump *dump, GError **error)
{
    g_autofree char *shard = g_strdup_printf("%s/%.0f", index, json_number_at(entry, "id"));
    Recovery recovery = recovery_of(shard, json_text_at(entry, "source/name"), json_text_at(entry, "target/name"));
    recovery.origin = json_number_at(entry, "index/size/recovered_from_snapshot_in_bytes") > 0
                          ? FROM_REPOSITORY
                          : origin_of(json_text_at(entry, "type"), recovery.source);
    recovery.is_done = json_is_word_at(entry, "stage", "done");
    recovery.start_s = seconds_at(entry, "start_time_in_millis");
    recovery.start_s = recovery.start_s > 0 ? recovery.start_s : NAN;
    recovery.time_s = seconds_at(entry, "total_time_in_millis");
    recovery.bytes = json_number_at(entry, "index/size/recovered_in_bytes");
    recovery.replay_s =
        json_number_at(entry, "translog/recovered") > 0 ? seconds_at(entry, "translog/total_time_in_millis") : 0;
    recovery.source_throttle_s = seconds_at(entry, "index/source_throttle_time_in_millis");
    recovery.target_throttle_s = seconds_at(entry, "index/target_throttle_time_in_millis");
    if (!recovery.target || isnan(recovery.time_s) || isnan(recovery.bytes))
        return input_error(dump->name, error,
                           "the recovery of %.80s lacks target.name, total_time_in_millis or "
                           "index.size.recovered_in_bytes; save GET _recovery whole",
                           shard);
    return recoveries_add(recoveries, &elastic_recovery_format, recovery, (SourceLocation){ .file = dump->name },
                          error);
}

static bool read_index(const Dump *dump, const char *name, const char **at, void *recoveries, GError **error)
{
    g_autoptr(json_t) index = dump_parse_json(dump, at, error);
    EACH_ELEMENT (json_object_get(index, "shards"), entry)
        if (!read_entry(recoveries, name, entry, dump, error))
            return false;
    return index;
}

/* By its start, so that a reply that was cut off is still known. */
static bool is_recovery_reply(const Dump *dump)
{
    if (!dump->json_start || *dump->json_start != '{')
        return false;
    size_t length = (size_t)(dump->text + dump->length - dump->json_start);
    g_autofree char *head = g_strndup(dump->json_start, MIN(length, HEAD_BYTES));
    return g_regex_match_simple("^\\{\\s*\"[^\"]*\"\\s*:\\s*\\{\\s*\"shards\"\\s*:\\s*\\[", head, G_REGEX_RAW, 0) &&
           dump_find(dump, dump->text, "_in_millis\"");
}

bool elastic_knows_recoveries(const Dump *dump)
{
    return is_recovery_reply(dump) || table_is(&elastic_recovery_table, dump);
}

bool elastic_read_recoveries(Recoveries *recoveries, const Dump *dump, GError **error)
{
    return is_recovery_reply(dump)
               ? dump_each_member(dump, &(const char *){ dump->json_start }, read_index, recoveries, error)
               : read_table(recoveries, dump, error);
}
