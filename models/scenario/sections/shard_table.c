/* `shard_table`: sizes and placement as lines of text. As YAML lists they take ten times the time and memory. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/texts.h"
#include "sim/util/units.h"

#define SPACES " \t,"
#define ROW_FORM "SIZE: NUMBER NUMBER ..., as in \"30gb: 1 2\""

enum { MOST_SIZE_BYTES = 64 };

typedef struct {
    Input part;
    const char *start, *end; /* the row, without its line break */
    int lines_above;         /* within the part */
} ShardRow;

typedef struct {
    size_t rows, copies;
    /* NULL while counting. */
    double *sizes_bytes;
    uint32_t *row_starts, *nodes;
} ShardTable;

typedef bool RowStep(const ShardRow *row, ShardTable *table);

static const Tree *find_table(const Tree *scenario)
{
    const Tree *data = tree_get(scenario, "data");
    for (size_t i = 0; data && i < data->count; i++) {
        const Tree *table = tree_get(data->items[i], TREE_BULK_KEY);
        if (table && table->kind != TREE_NULL)
            return table;
    }
    return NULL;
}

bool shard_tables_check_laid_over(Input file, const Tree *base)
{
    Input nodes = input_get(file, "table_nodes");
    const Tree *table = find_table(file.tree), *earlier = find_table(base);
    if (earlier && (table || nodes.tree))
        return source_location_fail((nodes.tree ? nodes.tree : table)->location, file.error,
                                    "%s has shard tables, whose numbers only that file can give; use `placement` here",
                                    earlier->location.file);
    return !table || (nodes.tree && nodes.tree->count > 0) ||
           source_location_fail(
               table->location, file.error,
               "shard_table: with included nodes its numbers are ambiguous; list them in this file's `table_nodes`");
}

bool read_table_nodes(Input input, G_GNUC_UNUSED void *target)
{
    if (!input_is_list(input))
        return false;
    if (input.tree->count == 0)
        return true;
    GPtrArray *members = input.loader->table_nodes = arena_list(input.loader->scratch);
    for (size_t i = 0; i < input.tree->count; i++) {
        const RosterMember *node = roster_find(&input.loader->nodes, input_item(input, i));
        if (!node)
            return false;
        g_ptr_array_add(members, (RosterMember *)node);
    }
    return true;
}

G_GNUC_PRINTF(3, 4) static bool refuse_row(const ShardRow *row, const ShardTable *table, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    SourceLocation location = row->part.tree->location;
    location.line += location.line && row->part.tree->keeps_lines ? row->lines_above : 0;
    return source_location_fail(location, row->part.error, "shard_table: shard %zu: %s", table->rows, cause);
}

static bool count_row(const ShardRow *row, ShardTable *table)
{
    const char *colon = memchr(row->start, ':', (size_t)(row->end - row->start));
    if (!colon || colon - row->start >= MOST_SIZE_BYTES)
        return refuse_row(row, table, "expected " ROW_FORM);
    if (memchr(colon + 1, ':', (size_t)(row->end - colon - 1)))
        return refuse_row(row, table, "give each shard a line of its own, below \"shard_table: |\"");
    size_t copies = 0;
    for (const char *at = colon + 1; (at += strspn(at, SPACES)) < row->end; at += strcspn(at, SPACES "\n"))
        copies++;
    if (copies == 0 || copies > SCENARIO_MAX_COPIES)
        return refuse_row(row, table, "a shard has 1 to %d copies, not %zu", SCENARIO_MAX_COPIES, copies);
    table->copies += copies;
    return row->part.loader->shard_count + table->rows < SCENARIO_MAX_SHARDS ||
           refuse_row(row, table, "past the limit of %d shards in all", SCENARIO_MAX_SHARDS);
}

static bool read_size(const ShardRow *row, size_t length, ShardTable *table)
{
    char text[MOST_SIZE_BYTES] = "";
    memcpy(text, row->start, length);
    double *bytes = &table->sizes_bytes[table->rows];
    g_autoptr(GError) cause = NULL;
    if (!units_parse_bytes(text, bytes, &cause))
        return refuse_row(row, table, "%s", cause->message);
    return (*bytes >= 0 && *bytes <= INPUT_LARGEST) ||
           refuse_row(row, table, "%s is not a size from 0 to %s", text, units_bytes(INPUT_LARGEST).text);
}

static bool read_copy(const ShardRow *row, const char *word, size_t length, ShardTable *table)
{
    const Loader *loader = row->part.loader;
    const GPtrArray *members = loader->table_nodes ? loader->table_nodes : loader->nodes.members;
    uint32_t *slot = &table->nodes[table->copies++];
    *slot = PLACEMENT_NULL;
    if (length == 1 && *word == '-')
        return true;
    size_t number = 0, digits = 0;
    while (g_ascii_isdigit(word[digits]) && number <= members->len)
        number = 10 * number + (size_t)(word[digits++] - '0');
    /* A leading zero suggests a node's name. */
    if (digits < length || *word == '0' || number > members->len) {
        g_autofree char *shown = g_utf8_make_valid(word, (gssize)MIN(length, 80));
        return refuse_row(row, table, "expected a node's number from 1 to %u, or -, not \"%s\"", members->len, shown);
    }
    const RosterMember *node = members->pdata[number - 1];
    const char *fault = placement_fault(node, table->nodes + table->row_starts[table->rows], slot);
    *slot = node->index;
    return !fault || refuse_row(row, table, "\"%s\" %s", (char *)loader->nodes.names->pdata[node->index], fault);
}

static bool read_row(const ShardRow *row, ShardTable *table)
{
    size_t length = strcspn(row->start, ":");
    if (!read_size(row, length, table))
        return false;
    for (const char *at = row->start + length + 1; (at += strspn(at, SPACES)) < row->end; at += length) {
        length = strcspn(at, SPACES "\n");
        if (!read_copy(row, at, length, table))
            return false;
    }
    table->row_starts[table->rows + 1] = (uint32_t)table->copies;
    return true;
}

static bool each_row(Input input, RowStep *step, ShardTable *table)
{
    bool is_list = input.tree->kind == TREE_LIST;
    for (size_t i = 0; i < (is_list ? input.tree->count : 1); i++) {
        ShardRow row = { .part = is_list ? input_item(input, i) : input };
        if (row.part.tree->kind != TREE_TEXT)
            return input_fail_form(row.part, "a | and then lines of " ROW_FORM);
        for (const char *at = row.part.tree->text; *at; at = row.end + (*row.end == '\n'), row.lines_above++) {
            row.start = at + strspn(at, " \t");
            row.end = row.start + strcspn(row.start, "\n");
            if (row.start == row.end)
                continue;
            if (!step(&row, table))
                return false;
            table->rows++;
        }
    }
    return true;
}

bool read_shard_table(Input input, void *target)
{
    DataSpec *data = target;
    ShardTable size = { 0 };
    if (!placement_check_owner(input) || !each_row(input, count_row, &size))
        return false;
    if (size.rows == 0)
        return input_fail(input, "the table has no rows");
    if (data->shards > 0 && data->shards != size.rows)
        return input_fail(input, "the table has %zu rows, but there are %u shards; give one row for each", size.rows,
                          data->shards);
    if (!budget_count_table(input, size.rows * (sizeof(double) + sizeof(uint32_t)) + size.copies * sizeof(uint32_t)))
        return false;
    ShardTable table = { .sizes_bytes = arena_alloc(input.arena, size.rows, sizeof(double)),
                         .row_starts = arena_alloc(input.arena, size.rows + 1, sizeof(uint32_t)),
                         .nodes = arena_alloc(input.arena, size.copies, sizeof(uint32_t)) };
    data->shards = (uint32_t)size.rows;
    data->size_bytes = (PerShard){ table.sizes_bytes, size.rows };
    data->placement = (Placement){ table.row_starts, table.nodes, input.tree->location };
    return each_row(input, read_row, &table);
}
