/* _cat/shards, allocation, nodeattrs, nodes and indices. */

#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

/* An empty Lucene index and a small disk are larger, so a bare number below these is in another unit than bytes. */
enum { LEAST_SHARD_BYTES = 50, LEAST_DISK_BYTES = 16 << 20, FULL_ID_LENGTH = 22, MOST_NODE_ROWS = 500000 };

typedef struct {
    TableKind kind;
    RowTake *take;
    unsigned subject; /* a bit for each column that says what a row is about */
} CatTable;

typedef struct {
    Elastic *elastic;
    const CatTable *table;
    Listing *listing;
    GHashTable *rows;  /* subject -> all that the row says */
    double unit_bytes; /* as the request or --bytes gives it; 0: neither does */
    double documents, bare_bytes;
    unsigned filled; /* a bit for each column that has had a value */
} CatReading;

static double count_of(const char *cell)
{
    return cell ? g_ascii_strtod(cell, NULL) : NAN;
}

static bool is_bare(const char *cell)
{
    return cell && g_ascii_isdigit(cell[strlen(cell) - 1]);
}

/* Of a column's sizes that have none of their own; 0 if nothing says. */
static double unit_of(const CatReading *reading, const CatRow *row, size_t column)
{
    return row->unit_bytes[column] > 0 ? row->unit_bytes[column] : reading->unit_bytes;
}

static bool is_taken_for_bytes(const CatReading *reading, const CatRow *row, size_t column)
{
    return is_bare(row->cells[column]) && unit_of(reading, row, column) == 0;
}

static bool is_exact(const CatReading *reading, const CatRow *row, size_t column)
{
    return is_bare(row->cells[column]) && unit_of(reading, row, column) <= 1;
}

static double size_of(const CatReading *reading, const CatRow *row, size_t column)
{
    double bytes = NAN, unit = unit_of(reading, row, column);
    if (!row->cells[column] || !units_parse_bytes(row->cells[column], &bytes, NULL))
        return NAN;
    reading->elastic->has_bare_sizes |= is_taken_for_bytes(reading, row, column);
    return is_bare(row->cells[column]) && unit > 0 ? bytes * unit : bytes;
}

static bool check_unit(SourceLocation location, bool too_small, GError **error)
{
    return !too_small ||
           source_location_fail(location, error,
                                "the sizes have no unit, and are too small for bytes; name the unit, as in --bytes gb");
}

/* Some tables cut ids to four characters. */
static const char *full_id(const char *cell)
{
    return cell && strlen(cell) >= FULL_ID_LENGTH ? cell : NULL;
}

enum { S_INDEX, S_SHARD, S_PRIREP, S_STATE, S_DOCS, S_STORE, S_DATASET, S_IP, S_ID, S_NODE };
static const Column shard_columns[] = {
    { "index i idx", CELL_WORD, .is_key = true },
    { "shard s sh", CELL_COUNT, .is_key = true },
    { "prirep p pr primaryOrReplica", CELL_PRIREP, .is_key = true },
    { "state st", CELL_STATE, .is_key = false },
    { "docs d dc", CELL_COUNT, .may_be_blank = true },
    { "store sto store.size size", CELL_SIZE, .may_be_blank = true, .is_main_size = true },
    { "dataset", CELL_SIZE, .may_be_blank = true },
    { "ip", CELL_ADDRESS, .is_key = false },
    { "id", CELL_ID, .is_key = false },
    { "node n", CELL_TEXT, .may_be_blank = true, .is_key = true },
};

/* Whether the last row's node is only the start of a name. */
static bool is_cut_name(const Listing *listing, const char *name)
{
    bool starts_another = false;
    EACH_ITEM (listing->copies, const ListedCopy, copy) {
        const char *other = copy->node;
        if (g_strcmp0(other, name) == 0)
            return false;
        starts_another |= other && g_str_has_prefix(other, name);
    }
    return starts_another;
}

static bool take_shard(void *context, const CatRow *row, GError **error)
{
    CatReading *reading = context;
    Elastic *elastic = reading->elastic;
    const char *const *cells = row->cells;
    if (!reading->listing)
        reading->listing = elastic_start_listing(elastic);
    if (count_of(cells[S_SHARD]) >= SCENARIO_MAX_SHARDS)
        return source_location_fail(row->location, error, "the shard's number is past the limit of %d",
                                    SCENARIO_MAX_SHARDS);
    g_autofree char *node = g_strdup(cells[S_NODE]);
    char *arrow = node ? strstr(node, " ->") : NULL;
    if (arrow)
        *arrow = 0;
    ListedCopy copy = { .index = cells[S_INDEX],
                        .line = row->location.line,
                        .shard = (unsigned)count_of(cells[S_SHARD]),
                        .is_primary = g_ascii_tolower(*cells[S_PRIREP]) == 'p',
                        .is_search = g_ascii_tolower(*cells[S_PRIREP]) == 's',
                        .size_bytes = size_of(context, row, S_STORE) };
    if (!elastic_parse_state(cells[S_STATE], &copy.state))
        copy.state = arrow ? COPY_RELOCATING : node || cells[S_ID] ? COPY_STARTED : COPY_UNASSIGNED;
    if (copy.state != COPY_UNASSIGNED) {
        copy.node = node;
        copy.node_id = full_id(cells[S_ID]);
        copy.ip = cells[S_IP];
        if (!node && !copy.node_id)
            return source_location_fail(row->location, error, "the copy has no node: the row is truncated");
        if (row->ends_abruptly && node && is_cut_name(reading->listing, node))
            return source_location_fail(
                row->location, error,
                "the file seems truncated inside the name \"%s\"; if it is whole, end it with a line break", node);
    }
    if (!row->has_header &&
        ((cells[S_DOCS] && !cells[S_STORE]) || (cells[S_STORE] && !cells[S_DOCS] && is_bare(cells[S_STORE]))))
        return source_location_fail(row->location, error,
                                    "the number may be docs or store; save the table with its header, by adding ?v");
    if (copy.is_search)
        elastic_mark(elastic, MARK_SETTING, "index.number_of_search_replicas");
    reading->listing->is_rounded |= cells[S_STORE] && !is_exact(reading, row, S_STORE);
    if (is_taken_for_bytes(reading, row, S_STORE) && cells[S_DOCS] &&
        !(size_of(context, row, S_DATASET) > copy.size_bytes)) {
        reading->bare_bytes += copy.size_bytes;
        reading->documents += count_of(cells[S_DOCS]);
    }
    elastic_count_documents(elastic_index(elastic, copy.index), count_of(cells[S_DOCS]), copy.size_bytes);
    return elastic_list(elastic, copy, error) &&
           check_unit(row->location,
                      is_taken_for_bytes(reading, row, S_STORE) && copy.size_bytes > 0 &&
                          copy.size_bytes < LEAST_SHARD_BYTES,
                      error);
}

static Sighting *sight(Elastic *elastic, const char *name, const char *id, const char *host, const char *ip)
{
    Sighting *node = elastic_sight(elastic, name, full_id(id), RANK_ROUNDED);
    node->host = imported_keep(elastic->imported, host);
    node->ip = imported_keep(elastic->imported, ip);
    return node;
}

static const char *roles_of_letters(Elastic *elastic, const char *cell)
{
    static const char *const roles[] = { ['d'] = "data",        ['h'] = "data_hot",
                                         ['w'] = "data_warm",   ['c'] = "data_cold",
                                         ['f'] = "data_frozen", ['s'] = "data_content",
                                         ['m'] = "master",      ['i'] = "ingest",
                                         ['l'] = "ml",          ['r'] = "remote_cluster_client",
                                         ['t'] = "transform",   ['v'] = "voting_only" };
    if (!cell)
        return NULL;
    g_autofree char *letters = g_ascii_strdown(cell, -1);
    if (strpbrk(letters, "hcflt")) /* which OpenSearch does not print, but a person may have typed a word */
        elastic_mark(elastic, MARK_ROLE,
                     g_regex_match_simple("^c?d?f?h?i?l?m?r?s?t?v?w?$", letters, 0, 0) ? ROLE_LETTERS : "data_hot");
    g_autoptr(GString) names = g_string_new(NULL);
    /* In OpenSearch, two of the letters stand for other roles. */
    if (!strpbrk(letters, "hcflt"))
        g_string_printf(names, "%s%s", strchr(letters, 'w') ? "warm," : "", strchr(letters, 's') ? "search," : "");
    for (const unsigned char *letter = (const unsigned char *)letters; *letter; letter++)
        if (*letter < G_N_ELEMENTS(roles) && roles[*letter])
            g_string_append_printf(names, "%s,", roles[*letter]);
    return imported_keep(elastic->imported, names->str);
}

enum { A_SHARDS, A_INDICES, A_USED, A_AVAILABLE, A_TOTAL, A_HOST, A_IP, A_NODE, A_ROLE };
static const Column allocation_columns[] = {
    { "shards s", CELL_COUNT, .is_key = true },
    { "disk.indices di diskIndices", CELL_SIZE, .may_be_blank = true },
    { "disk.used du diskUsed", CELL_SIZE, .may_be_blank = true },
    { "disk.avail da diskAvail", CELL_SIZE, .may_be_blank = true },
    { "disk.total dt diskTotal", CELL_SIZE, .may_be_blank = true, .is_main_size = true },
    { "host h", CELL_WORD, .is_key = false },
    { "ip", CELL_ADDRESS, .is_key = false },
    { "node n", CELL_TEXT, .is_key = true },
    { "node.role r role nodeRole", CELL_WORD, .is_key = false },
    { "disk.percent dp diskPercent diskRatio", CELL_NUMBER, .may_be_blank = true },
    { "shards.undesired", CELL_NUMBER, .is_key = false },
    { "write_load.forecast wlf", CELL_NUMBER, .is_key = false },
    { "disk.indices.forecast dif", CELL_SIZE, .is_key = false },
};

static bool take_allocation(void *context, const CatRow *row, GError **error)
{
    Elastic *elastic = ((CatReading *)context)->elastic;
    const char *const *cells = row->cells;
    if (count_of(cells[A_SHARDS]) > ELASTIC_MAX_COPIES)
        return source_location_fail(row->location, error, "the count is past the limit of %d copies",
                                    ELASTIC_MAX_COPIES);
    if (g_ascii_strcasecmp(cells[A_NODE], "UNASSIGNED") == 0) {
        elastic->unassigned = count_of(cells[A_SHARDS]);
        return true;
    }
    Sighting *node = sight(elastic, cells[A_NODE], NULL, cells[A_HOST], cells[A_IP]);
    node->holds_data = elastic->lists_data_nodes = true;
    node->roles = roles_of_letters(elastic, cells[A_ROLE]);
    node->copies = count_of(cells[A_SHARDS]);
    node->shard_bytes = size_of(context, row, A_INDICES);
    double used = size_of(context, row, A_USED), available = size_of(context, row, A_AVAILABLE),
           total = size_of(context, row, A_TOTAL);
    /* Each figure is rounded down, so the larger total is the nearer. */
    node->capacity_bytes = fmax(total, used + available);
    node->used_bytes = isnan(used) ? total - available : used;
    if (is_exact(context, row, A_TOTAL))
        node->rank = RANK_EXACT;
    return check_unit(row->location, is_taken_for_bytes(context, row, A_TOTAL) && total > 0 && total < LEAST_DISK_BYTES,
                      error);
}

enum { T_NODE, T_ID, T_HOST, T_IP, T_ATTRIBUTE, T_VALUE };
static const Column attribute_columns[] = {
    { "node name", CELL_TEXT, .is_key = true },      { "id nodeId", CELL_ID, .is_key = false },
    { "host h", CELL_WORD, .is_key = false },        { "ip i", CELL_ADDRESS, .is_key = false },
    { "attr attr.name", CELL_WORD, .is_key = true }, { "value attr.value", CELL_TEXT, .is_key = true },
    { "pid p", CELL_COUNT, .may_be_blank = true },   { "port po", CELL_COUNT, .is_key = false },
};

static bool take_attribute(void *context, const CatRow *row, G_GNUC_UNUSED GError **error)
{
    const char *const *cells = row->cells;
    Sighting *node = sight(((CatReading *)context)->elastic, cells[T_NODE], cells[T_ID], cells[T_HOST], cells[T_IP]);
    json_object_set_new(node->attributes, cells[T_ATTRIBUTE], json_string(cells[T_VALUE]));
    elastic_mark_node(((CatReading *)context)->elastic, node);
    return true;
}

enum { N_NAME, N_ID, N_IP, N_LETTERS, N_ROLES, N_VERSION, N_TOTAL, N_USED, N_MEMORY };
static const Column node_columns[] = {
    { "name n", CELL_TEXT, .is_key = true },
    { "id nodeId", CELL_ID, .is_key = false },
    { "ip i", CELL_ADDRESS, .is_key = false },
    { "node.role r role nodeRole", CELL_WORD, .is_key = true },
    { "node.roles rs", CELL_WORD, .is_key = false },
    { "version v", CELL_WORD, .is_key = false },
    { "disk.total dt diskTotal", CELL_SIZE, .may_be_blank = true },
    { "disk.used du diskUsed", CELL_SIZE, .may_be_blank = true },
    { "ram.max rm ramMax", CELL_SIZE, .may_be_blank = true },
    { "master m", CELL_STAR, .is_key = false },
    { "cluster_manager", CELL_STAR, .is_key = false },
    { "heap.percent ram.percent cpu load_1m load_5m load_15m", CELL_NUMBER, .may_be_blank = true },
};

static bool take_node(void *context, const CatRow *row, GError **error)
{
    Elastic *elastic = ((CatReading *)context)->elastic;
    const char *const *cells = row->cells;
    Sighting *node = sight(elastic, cells[N_NAME], cells[N_ID], NULL, cells[N_IP]);
    node->roles =
        cells[N_ROLES] ? imported_keep(elastic->imported, cells[N_ROLES]) : roles_of_letters(elastic, cells[N_LETTERS]);
    node->capacity_bytes = size_of(context, row, N_TOTAL);
    node->used_bytes = size_of(context, row, N_USED);
    node->memory_bytes = size_of(context, row, N_MEMORY);
    elastic_mark_version(elastic, cells[N_VERSION]);
    elastic_mark_node(elastic, node);
    return check_unit(row->location,
                      is_taken_for_bytes(context, row, N_TOTAL) && node->capacity_bytes > 0 &&
                          node->capacity_bytes < LEAST_DISK_BYTES,
                      error);
}

enum { I_INDEX, I_ID, I_SHARDS, I_REPLICAS, I_PRIMARY_SIZE, I_HEALTH };
static const Column index_columns[] = {
    { "index i idx", CELL_WORD, .is_key = true },
    { "uuid id", CELL_ID, .is_key = false },
    { "pri p shards.primary", CELL_COUNT, .is_key = true },
    { "rep r shards.replica", CELL_COUNT, .is_key = true },
    { "pri.store.size", CELL_SIZE, .may_be_blank = true, .is_main_size = true },
    { "health h", CELL_HEALTH, .may_be_blank = true },
    { "status s", CELL_STATUS, .is_key = false },
    { "docs.count dc docs.deleted dd", CELL_COUNT, .may_be_blank = true },
    { "store.size ss", CELL_SIZE, .may_be_blank = true },
    { "dataset.size", CELL_SIZE, .may_be_blank = true },
};

static bool take_index(void *context, const CatRow *row, GError **error)
{
    Elastic *elastic = ((CatReading *)context)->elastic;
    ListedIndex *index = elastic_index(elastic, row->cells[I_INDEX]);
    elastic_trait(elastic, TRAIT_INDEX_ID, row->cells[I_ID]);
    index->shards = count_of(row->cells[I_SHARDS]);
    index->replicas = count_of(row->cells[I_REPLICAS]);
    index->lacks_copies = row->cells[I_HEALTH] && g_ascii_strcasecmp(row->cells[I_HEALTH], "green") != 0;
    if (isnan(index->primary_bytes))
        index->primary_bytes = size_of(context, row, I_PRIMARY_SIZE);
    return elastic_check_index(index, row->location, error);
}

#define COLUMNS(columns) columns, G_N_ELEMENTS(columns)
#define LAYOUTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define DISKS "disk.indices disk.used disk.avail disk.total disk.percent host ip node"
#define LOADS "ip heap.percent ram.percent cpu load_1m load_5m load_15m node.role "

/* Without a header, the loosest layout must be tried last. */
static const CatTable tables[] = {
    { { "_cat/shards", COLUMNS(shard_columns), LAYOUTS("index shard prirep state docs store dataset ip node"),
        ELASTIC_MAX_COPIES, .lists_unassigned = true },
      take_shard,
      0 },
    { { "_cat/allocation", COLUMNS(allocation_columns),
        LAYOUTS("shards shards.undesired write_load.forecast disk.indices.forecast " DISKS " node.role",
                "shards " DISKS),
        MOST_NODE_ROWS, .lists_unassigned = true },
      take_allocation,
      1 << A_NODE | 1 << A_HOST | 1 << A_IP },
    { { "_cat/nodes", COLUMNS(node_columns), LAYOUTS(LOADS "master name", LOADS "node.roles master name"),
        .most_rows = MOST_NODE_ROWS },
      take_node,
      1 << N_NAME | 1 << N_ID | 1 << N_IP },
    { { "_cat/indices", COLUMNS(index_columns),
        LAYOUTS("health status index uuid pri rep docs.count docs.deleted store.size pri.store.size dataset.size"),
        .most_rows = SCENARIO_MAX_DATA_SETS },
      take_index,
      1 << I_INDEX },
    { { "_cat/nodeattrs", COLUMNS(attribute_columns), LAYOUTS("node host ip attr value"), MOST_NODE_ROWS,
        .resembles_prose = true },
      take_attribute,
      1 << T_NODE | 1 << T_ID | 1 << T_HOST | 1 << T_IP | 1 << T_ATTRIBUTE },
};

const TableKind *elastic_table_kind(size_t index)
{
    static const TableKind *const others[] = { &elastic_alias_table, &elastic_recovery_table, NULL };
    return index < G_N_ELEMENTS(tables) ? &tables[index].kind : others[index - G_N_ELEMENTS(tables)];
}

static const CatTable *find_table(const Dump *dump)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (table_is(&tables[i].kind, dump))
            return &tables[i];
    return NULL;
}

/* The API prints a size without a unit as a whole number. */
static bool check_points(const CatReading *reading, const CatRow *row, GError **error)
{
    const TableKind *kind = &reading->table->kind;
    for (size_t i = 0; i < kind->column_count; i++) {
        const char *cell = row->cells[i];
        if (kind->columns[i].kind == CELL_SIZE && is_exact(reading, row, i) && strchr(cell, '.') &&
            !strpbrk(cell, "eE") && !g_str_has_suffix(cell, ".0"))
            return source_location_fail(
                row->location, error,
                "\"%.40s\" is ambiguous: its point may mark thousands of bytes, or decimals of another unit; "
                "remove it, or name the unit, as in --bytes gb",
                cell);
    }
    return true;
}

/* A row may come again, but not with other values. Loads change by the second, and are not used. */
static bool check_repeat(CatReading *reading, const CatRow *row, GError **error)
{
    const CatTable *table = reading->table;
    if (!table->subject)
        return true;
    GString *subject = g_string_new(NULL), *rest = g_string_new(NULL);
    for (size_t i = 0; i < table->kind.column_count; i++) {
        CellKind kind = table->kind.columns[i].kind;
        if (row->cells[i] && kind != CELL_NUMBER && kind != CELL_STAR) {
            GString *part = table->subject & 1U << i ? subject : rest;
            g_string_append_printf(part, "%s%s", part->len ? " " : "", row->cells[i]);
        }
    }
    const char *earlier = g_hash_table_lookup(reading->rows, subject->str);
    bool agrees =
        !earlier || g_str_equal(earlier, rest->str) ||
        source_location_fail(
            row->location, error,
            "an earlier row gives other values for \"%.200s\"; remove one, or rename it if they are two", subject->str);
    g_hash_table_insert(reading->rows, g_string_free(subject, FALSE), g_string_free(rest, FALSE));
    return agrees;
}

static void mark_columns(CatReading *reading, const CatRow *row)
{
    const TableKind *kind = &reading->table->kind;
    for (size_t i = 0; i < kind->column_count; i++) {
        if (!row->cells[i] || reading->filled & 1U << i)
            continue;
        reading->filled |= 1U << i;
        g_autofree char *name = g_strndup(kind->columns[i].names, strcspn(kind->columns[i].names, " "));
        elastic_mark(reading->elastic, MARK_COLUMN, name);
    }
}

static bool take_row(void *context, const CatRow *row, GError **error)
{
    CatReading *reading = context;
    mark_columns(reading, row);
    return check_points(reading, row, error) && check_repeat(reading, row, error) &&
           reading->table->take(reading, row, error);
}

/* Rows of _cat/shards in an order that only a header could tell. */
static bool has_loose_shards(const Dump *dump)
{
    g_autofree char *start = g_utf8_make_valid(dump->text, (gssize)MIN(dump->length, 1024));
    g_strdelimit(start, ",;|\"", ' ');
    return !dump->json_start &&
           g_regex_match_simple("^(?=(.*\\s)?[pr](\\s|$))(.*\\s)?(STARTED|UNASSIGNED)\\b", start, G_REGEX_MULTILINE, 0);
}

bool elastic_check_table_size(const Dump *dump, GError **error)
{
    const CatTable *table = find_table(dump);
    size_t rows = 0;
    return !table || (table_count_rows(&table->kind, dump, &rows, error) &&
                      (table != &tables[0] ||
                       imported_check_placed(elastic_row_count(dump, &table->kind, rows), dump->name, error)));
}

bool elastic_knows_json_table(const Dump *dump)
{
    return dump->json_start && find_table(dump);
}

bool elastic_knows_text_table(const Dump *dump)
{
    return !dump->json_start && (find_table(dump) || has_loose_shards(dump));
}

bool elastic_read_table(void *state, const Dump *dump, GError **error)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    CatReading reading = { elastic_open(state, dump), find_table(dump), .rows = rows };
    SourceLocation location = dump_location(dump, dump->text);
    if (!reading.table || (reading.table != &tables[0] && has_loose_shards(dump)))
        return source_location_fail(
            location, error,
            "these are not the default columns of _cat/shards, between spaces; ask for its header (?v), and for index, "
            "shard, prirep and node");
    const TableKind *kind = &reading.table->kind;
    g_autofree char *unit = table_parameter(kind, dump->request, "bytes");
    reading.unit_bytes =
        unit && table_unit_bytes(unit) > 0 ? table_unit_bytes(unit) : reading.elastic->imported->bare_size_bytes;
    if (!table_read(kind, dump, take_row, &reading, error))
        return false;
    if (reading.listing)
        elastic_join_parts(reading.elastic, dump);
    return check_unit(location, reading.bare_bytes < reading.documents, error);
}
