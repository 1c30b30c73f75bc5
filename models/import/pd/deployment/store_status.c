/* information_schema.tikv_store_status as the mysql client prints it: in a box, with tabs, or a line for each value.
 * TiDB fills the table from PD's list of stores, so each row is turned back into an entry of that list. */
#include "models/import/pd/pd_import.h"

/* A chat or a web page may have made its spaces no-break ones, whose two bytes these are. */
#define GAP "[ \t\xc2\xa0]"
#define STATEMENT "(?:^[^\n]*tikv_store_status[^\n]*\n(?:" GAP "*->[^\n]*\n)*\\s*)?"
#define RULE_OR_ROW_START "(?:^" GAP "*(?:\\+-[-+]*|\\*+[^\n]*row[^\n]*\\*)[ \t\r]*\n\\s*)?"
#define HEADER "^[^\n]*(?:[|\t]" GAP "*\"?STORE_ID(?![A-Z_])|(?<![A-Z_])STORE_ID\"?" GAP "*[|\t])"
#define FIRST_VALUE "^" GAP "*\\*+" GAP "+1\\." GAP "+row" GAP "+\\*+[ \t\r]*\n(?:[^\n]*\n){0,20}?" GAP "*STORE_ID:"

static const struct {
    const char *column, *part, *key;
} columns[] = {
    { "STORE_ID", "store", "id" },
    { "ADDRESS", "store", "address" },
    { "STORE_STATE_NAME", "store", "state_name" },
    { "LABEL", "store", "labels" },
    { "VERSION", "store", "version" },
    { "CAPACITY", "status", "capacity" },
    { "AVAILABLE", "status", "available" },
    { "LEADER_COUNT", "status", "leader_count" },
    { "LEADER_WEIGHT", "status", "leader_weight" },
    { "REGION_COUNT", "status", "region_count" },
    { "REGION_WEIGHT", "status", "region_weight" },
    { "REGION_SCORE", "status", "region_score" },
    { "REGION_SIZE", "status", "region_size" },
    { "START_TS", "status", "start_ts" },
    { "LAST_HEARTBEAT_TS", "status", "last_heartbeat_ts" },
    { "UPTIME", "status", "uptime" },
};

static bool matches(const char *pattern, const char *line)
{
    return g_regex_match_simple(pattern, line, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The table ends at the client's count of rows, or where a prompt or another dump starts. */
bool pd_find_store_status(Dump *file)
{
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_NEWLINE_LF;
    if (!dump_has_line(file, "(?i)(?<![A-Z_])STORE_ID(?![A-Z_])") ||
        !dump_has_line(file, "(?i)(REGION_COUNT|CAPACITY|STORE_STATE_NAME)\"?" GAP "*([|\t:]|\r?$)"))
        return false;
    g_autoptr(GRegex) opening =
        g_regex_new(STATEMENT "(?:" FIRST_VALUE "|" RULE_OR_ROW_START HEADER ")", flags, 0, NULL);
    g_autoptr(GRegex) closing =
        g_regex_new("^" GAP "*\\d+" GAP "+rows?" GAP "+in" GAP "+set[^\n]*|^(?=" GAP "*([{[$#`]|\xc2\xbb|[^\n|\t:]*>))",
                    flags, 0, NULL);
    g_autoptr(GMatchInfo) first = NULL;
    g_autoptr(GMatchInfo) last = NULL;
    int start = 0, body = 0, end = (int)file->length;
    if (!g_regex_match_full(opening, file->text, end, 0, 0, &first, NULL))
        return false;
    g_match_info_fetch_pos(first, 0, &start, &body);
    if (g_regex_match_full(closing, file->text, end, body, 0, &last, NULL))
        g_match_info_fetch_pos(last, 0, NULL, &end);
    file->line = dump_location(file, file->text + start).line;
    file->text += start;
    file->length = (size_t)(end - start);
    return true;
}

typedef struct {
    json_t *stores;
    GStrv titles; /* of a table in a box or with tabs */
    bool is_boxed, is_vertical;
    SourceLocation location;
} StatusTable;

static void start_row(StatusTable *table)
{
    json_array_append_new(table->stores, json_pack("{s{} s{}}", "store", "status"));
}

static bool set_cell(StatusTable *table, const char *column, const char *text, GError **error)
{
    json_t *row = json_array_get(table->stores, json_array_size(table->stores) - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (g_ascii_strcasecmp(column, columns[i].column) != 0)
            continue;
        if (matches("(_ID|_COUNT|_SIZE)$", column) && !matches("^(\\d+(\\.0)?|NULL)$", text))
            return source_location_fail(table->location, error,
                                        "%s must be a whole number in plain digits, not \"%.40s\"", column, text);
        /* The times are all in one zone, and only their differences count. */
        json_t *value = !*text || g_ascii_strcasecmp(text, "NULL") == 0 ? json_null()
                        : g_str_equal(columns[i].key, "labels")         ? json_loads(text, 0, NULL)
                        : g_str_has_suffix(columns[i].key, "_ts")       ? json_sprintf("%sZ", text)
                                                                        : json_string(text);
        if (!value)
            return source_location_fail(table->location, error, "%s is not a whole list of keys and values in JSON",
                                        column);
        if (json_object_get(json_at(row, columns[i].part), columns[i].key)) {
            json_decref(value);
            return source_location_fail(table->location, error, "this row has %s twice", column);
        }
        json_object_set_new(json_at(row, columns[i].part), columns[i].key, value);
    }
    return true;
}

static GStrv cut(const StatusTable *table, const char *line)
{
    GStrv cells = g_strsplit(line, table->is_boxed ? "|" : "\t", 0);
    for (char **cell = cells; *cell; cell++) {
        size_t length = strlen(g_strstrip(*cell));
        if (length < 2 || **cell != '"' || (*cell)[length - 1] != '"')
            continue;
        /* As a spreadsheet saves it. */
        GString *inside = g_string_new_len(*cell + 1, (gssize)length - 2);
        g_string_replace(inside, "\"\"", "\"", 0);
        g_free(*cell);
        *cell = g_string_free(inside, FALSE);
    }
    return cells;
}

static bool read_row(StatusTable *table, const char *line, GError **error)
{
    g_auto(GStrv) cells = cut(table, line);
    if (g_strv_equal((const char *const *)cells, (const char *const *)table->titles))
        return true;
    guint count = g_strv_length(cells), wanted = g_strv_length(table->titles);
    while (count > wanted && !*cells[count - 1])
        count--;
    if (count != wanted)
        return source_location_fail(
            table->location, error,
            "this row has other columns than its header; save the table whole, with each row on one line");
    start_row(table);
    for (guint i = 0; i < count; i++)
        if (!set_cell(table, table->titles[i], cells[i], error))
            return false;
    return true;
}

static bool read_line(StatusTable *table, char *line, GError **error)
{
    if (matches("^\\s*(\\+[-+]*|\\|[-:| ]*|\\d+ rows? in set.*)?\\s*$", line))
        return true;
    if (matches("^\\s*\\*+ \\d+\\. row \\*+\\s*$", line)) {
        table->is_vertical = true;
        start_row(table);
        return true;
    }
    if (table->is_vertical) {
        g_auto(GStrv) parts = g_strsplit(line, ":", 2);
        return parts[1] ? set_cell(table, g_strstrip(parts[0]), g_strstrip(parts[1]), error)
                        : source_location_fail(table->location, error, "expected a column's name, a colon and a value");
    }
    if (table->titles)
        return read_row(table, line, error);
    if (matches(HEADER, line)) {
        table->is_boxed = strchr(line, '|') != NULL;
        table->titles = cut(table, g_strchomp(line));
    }
    return true;
}

/* A table that was cut off would make a smaller cluster, or emptier stores. */
static bool check_whole(const Dump *dump, const StatusTable *table, GError **error)
{
    const json_t *first = json_array_get(table->stores, 0);
    if (!first)
        return input_error(dump->name, error, "tikv_store_status has no rows");
    EACH_ELEMENT (table->stores, row)
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            if (!json_at(json_at(row, columns[i].part), columns[i].key) !=
                !json_at(json_at(first, columns[i].part), columns[i].key))
                return input_error(dump->name, error,
                                   "only some rows of tikv_store_status have %s; save the table whole",
                                   columns[i].column);
    if (json_at(first, "status/capacity") && !json_at(first, "status/available"))
        return input_error(dump->name, error,
                           "tikv_store_status has CAPACITY without AVAILABLE; select all its columns");
    return json_at(first, "store/labels") ||
           input_error(dump->name, error,
                       "tikv_store_status lacks LABEL, which tells TiKV from TiFlash; select all its columns");
}

bool pd_read_store_status(void *state, const Dump *dump, GError **error)
{
    g_autoptr(json_t) list = json_pack("{s[]}", "stores");
    g_autoptr(GString) text = g_string_new_len(dump->text, (gssize)dump->length);
    g_string_replace(text, "\u00a0", " ", 0);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", 0);
    StatusTable table = { json_at(list, "stores"), .location = { dump->name, dump->line, 1 } };
    bool read = true;
    for (char **line = lines; read && *line; line++, table.location.line++)
        read = read_line(&table, *line, error);
    g_strfreev(table.titles);
    return read && check_whole(dump, &table, error) &&
           pd_read_stores(state, &(Dump){ .name = dump->name, .json = list }, error);
}
