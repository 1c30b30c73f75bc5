/* YAML text -> a Tree. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include <string.h>

#include "models/scenario/yaml/tree.h"
#include "models/scenario/yaml/yaml_fault.h"

/* libyaml compares each with all those before. */
enum { MOST_TAG_DIRECTIVES = 100 };

/* How much a value would come to with its aliases written out. */
typedef struct {
    size_t values, bytes;
    int depth;
} TreeExtent;

typedef struct {
    Tree *tree;
    TreeExtent extent;
} Anchor;

typedef struct {
    Arena *arena;
    const char *text;
    size_t length, fed, fed_at_event;
    size_t file_bytes; /* with the files before it */
    bool is_utf8;
    SourceLocation origin;
    GError **error;
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors;
    GHashTable *keys_seen; /* scratch, for one map at a time */
    GPtrArray *open_items; /* the items of all unfinished collections, outermost first */
    TreeExtent total;
    size_t bulk_bytes;
    bool in_bulk;
} YamlReader;

/* A key whose text is this very string is a merge key; a quoted "<<" is not. */
static const char merge_key[] = "<<";

static bool has_too_many_directives(const yaml_parser_t *parser)
{
    return parser->tag_directives.top - parser->tag_directives.start > MOST_TAG_DIRECTIVES;
}

/* libyaml gathers a value in a buffer that doubles, and we then copy it. */
static bool lacks_memory(const YamlReader *reader)
{
    return reader->file_bytes + arena_size_bytes(reader->arena) + 3 * (reader->fed - reader->fed_at_event) >
           TREE_MAX_MEMORY_BYTES;
}

/* Text pasted from a page has no-break spaces, which YAML takes for letters: it would lose the indentation. */
static int feed_parser(void *context, unsigned char *buffer, size_t size, size_t *filled)
{
    YamlReader *reader = context;
    const char *at = reader->text + reader->fed;
    size_t length = MIN(size, reader->length - reader->fed);
    const char *space = reader->is_utf8 ? memmem(at, MIN(length + 1, reader->length - reader->fed), "\u00a0", 2) : NULL;
    *filled = space ? (size_t)(space - at) + 1 : length;
    memcpy(buffer, at, *filled);
    if (space)
        buffer[*filled - 1] = ' ';
    reader->fed += *filled + (space != NULL);
    return !has_too_many_directives(&reader->parser) && !lacks_memory(reader);
}

static bool advance(YamlReader *reader)
{
    yaml_event_delete(&reader->event);
    reader->fed_at_event = reader->fed;
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (has_too_many_directives(&reader->parser))
        return source_location_fail(reader->origin, reader->error, "past the limit of %d %%TAG lines",
                                    MOST_TAG_DIRECTIVES);
    if (lacks_memory(reader))
        return source_location_fail(yaml_location(reader->origin, reader->parser.mark), reader->error,
                                    "the scenario is past the limit of %d MiB in memory%s", TREE_MAX_MEMORY_BYTES >> 20,
                                    reader->in_bulk ? "; a long table takes less as a list of several texts" : "");
    return yaml_fault_refuse(&reader->parser, reader->text, reader->length, reader->origin, reader->error);
}

static bool count_extent(YamlReader *reader, TreeExtent extent, SourceLocation location)
{
    reader->total.values += extent.values;
    reader->total.bytes += extent.bytes;
    reader->total.depth = MAX(reader->total.depth, extent.depth);
    if (extent.depth > TREE_MAX_DEPTH)
        return source_location_fail(location, reader->error, "nested deeper than the limit of %d levels",
                                    TREE_MAX_DEPTH);
    if (reader->total.values > TREE_MAX_VALUES || reader->total.bytes - reader->bulk_bytes > TREE_MAX_BYTES)
        return source_location_fail(location, reader->error,
                                    "past the limit of %d values or %d MiB, with aliases written out", TREE_MAX_VALUES,
                                    TREE_MAX_BYTES >> 20);
    return true;
}

static Tree *read_alias(YamlReader *reader, int depth, SourceLocation location)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Anchor *anchor = g_hash_table_lookup(reader->anchors, name);
    if (!anchor) {
        source_location_fail(location, reader->error,
                             "no anchor &%.80s ends before this alias; a glob that starts with * needs quotes", name);
        return NULL;
    }
    TreeExtent extent = anchor->extent;
    extent.depth += depth;
    return count_extent(reader, extent, location) ? anchor->tree : NULL;
}

static bool read_scalar(YamlReader *reader, Tree *tree)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    size_t length = reader->event.data.scalar.length;
    bool plain = reader->event.data.scalar.plain_implicit;
    if (strlen(text) != length)
        return source_location_fail(tree->location, reader->error, "text cannot hold a zero byte");
    tree->text = plain && g_str_equal(text, merge_key) ? merge_key : arena_trimmed(reader->arena, text, length);
    tree->kind = plain && tree_spells_null(tree->text) ? TREE_NULL : TREE_TEXT;
    yaml_scalar_style_t style = reader->event.data.scalar.style;
    tree->is_quoted = style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    tree->keeps_lines = style == YAML_LITERAL_SCALAR_STYLE;
    if (tree->keeps_lines && tree->location.line && *tree->text)
        tree->location = (SourceLocation){ tree->location.file, tree->location.line + 1 + (int)strspn(text, "\n"), 1 };
    reader->bulk_bytes += reader->in_bulk ? length : 0;
    return count_extent(reader, (TreeExtent){ .bytes = length }, tree->location);
}

/* In braces, "size: 1,5gb" is a size of 1 and then a key "5gb". */
static bool check_comma(const YamlReader *reader, const Tree *before, const Tree *key, const Tree *value)
{
    if (value->kind != TREE_NULL || *value->text || !tree_is_split_by_comma(before, key))
        return true;
    if (g_ascii_isdigit(*key->text))
        return source_location_fail(
            before->location, reader->error,
            "\"%.80s,%.80s\" is ambiguous: a comma may mark decimals or thousands; write 1.5 or 1500", before->text,
            key->text);
    return source_location_fail(before->location, reader->error,
                                "a comma ends a value within braces; write a list, [%.80s, %.80s]", before->text,
                                key->text);
}

static bool check_keys(YamlReader *reader, Tree *const *pairs, size_t length)
{
    g_hash_table_remove_all(reader->keys_seen);
    for (size_t i = 0; i < length; i += 2) {
        Tree *key = pairs[i];
        if (key->kind != TREE_TEXT)
            return source_location_fail(key->location, reader->error, "a key must be text");
        if (i > 0 && !check_comma(reader, pairs[i - 1], key, pairs[i + 1]))
            return false;
        const Tree *first = g_hash_table_lookup(reader->keys_seen, key->text);
        if (first)
            return source_location_fail(key->location, reader->error,
                                        "duplicate key \"%.80s\"; the first is on line %d", key->text,
                                        first->location.line);
        g_hash_table_insert(reader->keys_seen, (char *)key->text, key);
    }
    return true;
}

/* Appends the pairs whose keys are still missing. */
static bool merge(YamlReader *reader, Tree *value)
{
    Tree *const *maps = value->kind == TREE_LIST ? value->items : &value;
    for (size_t i = 0; i < (value->kind == TREE_LIST ? value->count : 1); i++) {
        if (maps[i]->kind != TREE_MAP)
            return source_location_fail(maps[i]->location, reader->error,
                                        "<< merges a map or a list of maps, as in <<: *name");
        for (size_t j = 0; j < maps[i]->count; j++) {
            if (g_hash_table_add(reader->keys_seen, (char *)maps[i]->keys[j]->text)) {
                g_ptr_array_add(reader->open_items, maps[i]->keys[j]);
                g_ptr_array_add(reader->open_items, maps[i]->items[j]);
            }
        }
    }
    return true;
}

static bool finish_map(YamlReader *reader, Tree *map, size_t first)
{
    GPtrArray *open = reader->open_items;
    if (open->len == first)
        return true;
    if (!check_keys(reader, (Tree **)open->pdata + first, open->len - first))
        return false;
    for (size_t i = first; i < open->len; i += 2) {
        if (((Tree *)open->pdata[i])->text != merge_key)
            continue;
        Tree *merged = open->pdata[i + 1];
        g_ptr_array_remove_range(open, (guint)i, 2);
        if (!merge(reader, merged))
            return false;
        break;
    }
    map->count = (uint32_t)(open->len - first) / 2;
    map->keys = arena_alloc(reader->arena, map->count, sizeof *map->keys);
    map->items = arena_alloc(reader->arena, map->count, sizeof *map->items);
    for (size_t i = 0; i < map->count; i++) {
        map->keys[i] = open->pdata[first + 2 * i];
        map->items[i] = open->pdata[first + 2 * i + 1];
    }
    return true;
}

/* YAML takes a wide space for a letter, so a key that is indented with one would go to an outer map. */
static bool check_indentation(const YamlReader *reader)
{
    const yaml_event_t *event = &reader->event;
    if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return true;
    gunichar first = g_utf8_get_char((const char *)event->data.scalar.value);
    return !g_unichar_isspace(first) ||
           source_location_fail(yaml_location(reader->origin, event->start_mark), reader->error,
                                "the indentation has the space U+%04X; use plain spaces", first);
}

static Tree *read_value(YamlReader *reader, int depth);

static bool is_bulk_key(const Tree *key)
{
    return key->kind == TREE_TEXT && g_ascii_strcasecmp(key->text, TREE_BULK_KEY) == 0;
}

static bool read_collection(YamlReader *reader, Tree *tree, int depth)
{
    GPtrArray *open = reader->open_items;
    size_t first = open->len;
    tree->kind = reader->event.type == YAML_MAPPING_START_EVENT ? TREE_MAP : TREE_LIST;
    bool is_indented = tree->kind == TREE_MAP && reader->event.data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
    while (true) {
        bool is_later_key = open->len > first && (open->len - first) % 2 == 0;
        if (!advance(reader) || (is_indented && is_later_key && !check_indentation(reader)))
            return false;
        if (reader->event.type == YAML_MAPPING_END_EVENT || reader->event.type == YAML_SEQUENCE_END_EVENT)
            break;
        if (tree->kind == TREE_MAP)
            reader->in_bulk = (open->len - first) % 2 == 1 && is_bulk_key(open->pdata[open->len - 1]);
        Tree *item = read_value(reader, depth + 1);
        if (!item)
            return false;
        g_ptr_array_add(open, item);
    }
    reader->in_bulk = false;
    if (tree->kind == TREE_MAP && !finish_map(reader, tree, first))
        return false;
    if (tree->kind == TREE_LIST && open->len > first) {
        tree->count = (uint32_t)(open->len - first);
        tree->items = arena_copy(reader->arena, open->pdata + first, tree->count, sizeof *tree->items);
    }
    g_ptr_array_set_size(open, (int)first);
    return true;
}

/* Reads the value that starts at the current event. */
static Tree *read_value(YamlReader *reader, int depth)
{
    const yaml_event_t *event = &reader->event;
    SourceLocation location = yaml_location(reader->origin, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, location);

    /* Scalars, lists and maps all start with their anchor and tag. */
    g_autofree char *name = g_strdup((const char *)event->data.scalar.anchor);
    const char *tag = (const char *)event->data.scalar.tag;
    if (tag && !g_str_has_prefix(tag, "tag:yaml.org,2002:")) {
        source_location_fail(location, reader->error, "YAML tags are not read; quote text that starts with !");
        return NULL;
    }

    if (name && g_hash_table_size(reader->anchors) >= TREE_MAX_ANCHORS) {
        source_location_fail(location, reader->error, "past the limit of %d anchors", TREE_MAX_ANCHORS);
        return NULL;
    }

    TreeExtent before = reader->total;
    reader->total.depth = depth;
    Tree *tree = tree_new(reader->arena, TREE_NULL, NULL, location);
    if (!count_extent(reader, (TreeExtent){ .values = 1, .depth = depth }, location) ||
        !(event->type == YAML_SCALAR_EVENT ? read_scalar(reader, tree) : read_collection(reader, tree, depth)))
        return NULL;
    if (name) {
        TreeExtent now = reader->total;
        Anchor anchor = { tree, { now.values - before.values, now.bytes - before.bytes, now.depth - depth } };
        g_hash_table_insert(reader->anchors, g_steal_pointer(&name), g_memdup2(&anchor, sizeof anchor));
    }
    reader->total.depth = MAX(reader->total.depth, before.depth);
    return tree;
}

/* A stray "---" makes an empty document, which does no harm. */
static Tree *read_stream(YamlReader *reader)
{
    Tree *root = tree_new(reader->arena, TREE_NULL, "", reader->origin);
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Tree *document = advance(reader) ? read_value(reader, 0) : NULL;
        if (!document)
            return NULL;
        if (root->kind == TREE_NULL) {
            root = document;
        } else if (document->kind != TREE_NULL) {
            source_location_fail(document->location, reader->error, "a second YAML document; keep one in each file");
            return NULL;
        }
    }
    return NULL;
}

Tree *tree_from_more_yaml(Arena *arena, const char *text, size_t length, SourceLocation origin, TreeTotal *total,
                          GError **error)
{
    if (length > TREE_MAX_FILE_BYTES) {
        input_error(origin.file, error, "larger than the limit of %d MiB", TREE_MAX_FILE_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) keys_seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) open_items = g_ptr_array_new();
    YamlReader reader = { .arena = arena,
                          .text = text,
                          .length = length,
                          .file_bytes = total->file_bytes + length,
                          .is_utf8 = g_utf8_validate_len(text, length, NULL),
                          .total = { total->values, total->bytes, 0 },
                          .bulk_bytes = total->bulk_bytes,
                          .origin = origin,
                          .error = error,
                          .anchors = anchors,
                          .keys_seen = keys_seen,
                          .open_items = open_items };
    if (!yaml_parser_initialize(&reader.parser))
        g_error("out of memory");
    yaml_parser_set_input(&reader.parser, feed_parser, &reader);
    Tree *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    *total = (TreeTotal){ reader.total.values, reader.total.bytes, reader.bulk_bytes, reader.file_bytes };
    return root;
}

Tree *tree_from_yaml(Arena *arena, const char *text, size_t length, SourceLocation origin, GError **error)
{
    return tree_from_more_yaml(arena, text, length, origin, &(TreeTotal){ 0 }, error);
}
