/* Which product and version the dumps are of. Each clue leaves some versions possible, and all must leave one. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/unmodelled.h"
#include "models/systems.h"
#include "sim/util/each.h"

/* As the products number their versions. OpenSearch marks its own numbers with a bit. */
enum { MAJOR = 1000000, MINOR = 10000, PATCH = 100, NO_END = 100 * MAJOR, OPENSEARCH_BIT = 1 << 27 };
enum { FORK = 7 * MAJOR + 11 * MINOR, LAST_RELEASE_NUMBER = 8 * MAJOR + 11 * MINOR, FIRST_ELASTICSEARCH = 5 * MAJOR };

typedef enum { ELASTICSEARCH, OPENSEARCH, PRODUCTS } Product;

/* For each product, the versions from `first` up to but without `end`. */
typedef struct {
    struct {
        unsigned first, end;
    } of[PRODUCTS];
} Versions;

struct Clue {
    const char *file, *what;
    Versions versions;
    bool is_hint; /* other versions could have it too, so it contradicts nothing */
};

/* clang-format off */
#define ES(major, minor) { .of[ELASTICSEARCH] = { (major) * MAJOR + (minor) * MINOR, NO_END } }
#define OS(major, minor) { .of[OPENSEARCH] = { (major) * MAJOR + (minor) * MINOR, NO_END } }
#define NOT_SINCE_ES(major) { { { 0, (major) * MAJOR }, { 0, NO_END } } }

/* A name, or a pattern of names. Each has a version that is surely not later than its first. */
static const struct {
    MarkKind kind;
    const char *name;
    Versions versions;
    bool is_hint;
} marks[] = {
    { MARK_COLUMN, "dataset*", .versions = ES(8, 0) },
    { MARK_COLUMN, "shards.undesired", .versions = ES(8, 0) },
    { MARK_COLUMN, "*.forecast", .versions = ES(8, 0) },
    { MARK_COLUMN, "node.roles", .versions = OS(1, 0) },
    { MARK_COLUMN, "cluster_manager", .versions = OS(2, 0) },

    { MARK_FIELD, "unassigned_primary_shards", .versions = ES(8, 0) },
    { MARK_FIELD, "nodes_versions", .versions = ES(8, 0) },
    { MARK_FIELD, "bulk", .versions = ES(8, 0) },
    { MARK_FIELD, "store/total_data_set_size_in_bytes", .versions = ES(7, 0) },
    { MARK_FIELD, "discovered_master", .versions = OS(1, 0) },
    { MARK_FIELD, "discovered_cluster_manager", .versions = OS(2, 0) },
    { MARK_FIELD, "cluster_manager_node", .versions = OS(2, 0) },
    { MARK_FIELD, "search/point_in_time_total", .versions = OS(2, 0) },

    { MARK_SETTING, ALLOCATION_KEY "write_load_decider.*", .versions = ES(9, 0) },
    { MARK_SETTING, ALLOCATION_KEY "index_balance_decider.*", .versions = ES(9, 0) },
    { MARK_SETTING, ALLOCATION_KEY "estimated_heap.*", .versions = ES(9, 0) },
    { MARK_SETTING, ALLOCATION_KEY "cluster_concurrent_frozen_rebalance", .versions = ES(9, 3) },
    { MARK_SETTING, ALLOCATION_KEY "balance.write_load", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "balance.disk_usage", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "desired_balance.*", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "type=desired_balance", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "disk.watermark.low.max_headroom", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "disk.watermark.high.max_headroom", .versions = ES(8, 0) },
    { MARK_SETTING, ALLOCATION_KEY "disk.watermark.flood_stage.max_headroom", .versions = ES(8, 0) },
    { MARK_SETTING, "node.bandwidth.recovery.*", .versions = ES(7, 0) },
    { MARK_SETTING, "*.frozen", .versions = ES(7, 0) },
    { MARK_SETTING, "xpack.*", .versions = ES(5, 0) },
    { MARK_SETTING, "indices.lifecycle.*", .versions = ES(6, 0) },
    { MARK_SETTING, ALLOCATION_KEY "disk.watermark.enable_for_single_data_node", .versions = NOT_SINCE_ES(9) },
    { MARK_SETTING, ALLOCATION_KEY "disk.include_relocations", .versions = NOT_SINCE_ES(8) },
    { MARK_SETTING, "discovery.zen.*", .versions = NOT_SINCE_ES(8) },
    { MARK_SETTING, "node.data", .versions = NOT_SINCE_ES(8) },
    { MARK_SETTING, "node.master", .versions = NOT_SINCE_ES(8) },
    { MARK_SETTING, ALLOCATION_KEY "unassigned.node_left.delayed_timeout", .versions = OS(3, 8) },
    { MARK_SETTING, "*.routing.allocation.total_primary_shards_per_node", .versions = OS(3, 0) },
    { MARK_SETTING, "index.number_of_search_replicas", .versions = OS(3, 0) },
    { MARK_SETTING, ALLOCATION_KEY "balance.prefer_primary", .versions = OS(2, 0) },
    { MARK_SETTING, ALLOCATION_KEY "rebalance.primary.*", .versions = OS(2, 0) },
    { MARK_SETTING, ALLOCATION_KEY "shard_movement_strategy", .versions = OS(2, 0) },
    { MARK_SETTING, ALLOCATION_KEY "awareness.balance", .versions = OS(2, 0) },
    { MARK_SETTING, ALLOCATION_KEY "load_awareness.*", .versions = OS(1, 0) },
    { MARK_SETTING, "cluster.initial_cluster_manager_nodes", .versions = OS(2, 0) },
    { MARK_SETTING, "index.replication.type", .versions = OS(2, 0) },
    { MARK_SETTING, "index.plugins.*", .versions = OS(1, 0) },
    { MARK_SETTING, "plugins.*", .versions = OS(1, 0) },
    /* An index keeps these when its cluster changes to OpenSearch. */
    { MARK_SETTING, INDEX_ALLOCATION_KEY "include._tier_preference", ES(7, 10), .is_hint = true },
    { MARK_SETTING, "index.lifecycle.*", ES(6, 0), .is_hint = true },

    { MARK_ATTRIBUTE, "xpack.installed", .versions = ES(6, 0) },
    { MARK_ATTRIBUTE, "*.config_version", ES(8, 0), .is_hint = true },
    { MARK_ATTRIBUTE, "shard_indexing_pressure_enabled", .versions = OS(1, 0) },

    { MARK_ROLE, ROLE_LETTERS, .versions = ES(7, 0) },
    /* OpenSearch takes any word for a role. */
    { MARK_ROLE, "cluster_manager", .versions = OS(2, 0) },
    { MARK_ROLE, "search", .versions = OS(2, 0), .is_hint = true },
    { MARK_ROLE, "warm", OS(3, 0), .is_hint = true },
    { MARK_ROLE, "data_*", ES(7, 10), .is_hint = true },

    { MARK_TITLE, "*opensearch*", OS(1, 0), .is_hint = true },
    { MARK_TITLE, "*elasticsearch*", ES(5, 0), .is_hint = true },
};

/* The likeliest first. */
static const struct {
    const char *name;
    Product product;
    unsigned first, end;
} lines[] = {
    { "opensearch-2", OPENSEARCH, 0, 3 * MAJOR },
    { "elasticsearch-8", ELASTICSEARCH, 8 * MAJOR, 9 * MAJOR },
    { "elasticsearch-7", ELASTICSEARCH, 0, 8 * MAJOR },
    { "opensearch-3", OPENSEARCH, 3 * MAJOR, NO_END },
    { "elasticsearch-9", ELASTICSEARCH, 9 * MAJOR, NO_END },
};
/* clang-format on */

static const Versions any_version = { { { 0, NO_END }, { 0, NO_END } } };

static void add_clue(Elastic *elastic, const char *what, Versions versions, bool is_hint)
{
    Clue *clue = arena_alloc(elastic->arena, 1, sizeof *clue);
    *clue = (Clue){ elastic->file, what, versions, is_hint };
    g_ptr_array_add(elastic->clues, clue);
}

void elastic_mark(Elastic *elastic, MarkKind kind, const char *name)
{
    static const char *const kinds[MARK_KINDS] = { "column", "field", "setting", "attribute", "role", "title" };
    if (g_hash_table_contains(elastic->marks[kind], name))
        return;
    g_hash_table_add(elastic->marks[kind], (char *)imported_keep(elastic->imported, name));
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i].kind == kind && g_pattern_match_simple(marks[i].name, name))
            add_clue(elastic, arena_printf(elastic->arena, "the %s %.100s", kinds[kind], name), marks[i].versions,
                     marks[i].is_hint);
}

void elastic_mark_fields(Elastic *elastic, const json_t *json)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (marks[i].kind == MARK_FIELD && json_at(json, marks[i].name))
            elastic_mark(elastic, MARK_FIELD, marks[i].name);
}

void elastic_mark_settings(Elastic *elastic, json_t *flat)
{
    EACH_MEMBER (flat, key, value)
        if (!json_is_null(value) && !g_str_has_prefix(key, "archived."))
            elastic_mark(elastic, MARK_SETTING, key);
    if (json_is_word_at(flat, ALLOCATION_KEY "type", "desired_balance"))
        elastic_mark(elastic, MARK_SETTING, ALLOCATION_KEY "type=desired_balance");
}

void elastic_mark_node(Elastic *elastic, const Sighting *node)
{
    g_auto(GStrv) roles = g_strsplit(node->roles ? node->roles : "", ",", -1);
    for (char **role = roles; *role; role++)
        elastic_mark(elastic, MARK_ROLE, *role);
    EACH_MEMBER (node->attributes, key, value)
        elastic_mark(elastic, MARK_ATTRIBUTE, key);
    elastic_mark_settings(elastic, node->settings);
}

void elastic_mark_product(Elastic *elastic, bool is_opensearch, const char *what)
{
    add_clue(elastic, what, is_opensearch ? (Versions)OS(1, 0) : (Versions)ES(5, 0), false);
}

static Product product_of(unsigned version)
{
    return version >= FIRST_ELASTICSEARCH ? ELASTICSEARCH : OPENSEARCH;
}

void elastic_mark_version(Elastic *elastic, const char *text)
{
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", ".-+", 4);
    unsigned version = 0;
    for (unsigned i = 0, unit = MAJOR; i < MIN(g_strv_length(parts), 3); i++, unit /= 100) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(parts[i], 10, 0, 99, &number, NULL))
            return;
        version += (unsigned)number * unit;
    }
    if (version < MAJOR)
        return;
    json_t *numbers = json_member(elastic->versions, elastic->file, json_object);
    char key[sizeof "99999999"];
    g_snprintf(key, sizeof key, "%u", version);
    json_object_set_new(numbers, key, json_integer(version));
}

void elastic_mark_index_version(Elastic *elastic, double id)
{
    if (!(id >= MAJOR && id < OPENSEARCH_BIT + NO_END))
        return;
    bool is_opensearch = (unsigned)id & OPENSEARCH_BIT;
    unsigned version = ((unsigned)id & ~(unsigned)OPENSEARCH_BIT) / PATCH * PATCH;
    if (version >= NO_END || version < MAJOR || is_opensearch != (product_of(version) == OPENSEARCH))
        return;
    /* Since 8.11, Elasticsearch's indices have numbers of their own, which tell only the major version. */
    if (version >= LAST_RELEASE_NUMBER)
        version = MAX(version / MAJOR * MAJOR, LAST_RELEASE_NUMBER);
    unsigned *newest = &elastic->newest_index[is_opensearch];
    if (version <= *newest)
        return;
    *newest = version;
    Versions versions = { .of[OPENSEARCH] = { 0, version < FORK ? NO_END : 0 } };
    versions.of[product_of(version)].first = version;
    versions.of[product_of(version)].end = NO_END;
    add_clue(elastic,
             arena_printf(elastic->arena, "an index made by version %u.%u", version / MAJOR, version / MINOR % 100),
             versions, false);
}

static Versions intersect(Versions a, Versions b)
{
    for (int i = 0; i < PRODUCTS; i++) {
        a.of[i].first = MAX(a.of[i].first, b.of[i].first);
        a.of[i].end = MIN(a.of[i].end, b.of[i].end);
    }
    return a;
}

static bool has(Versions versions, Product product, unsigned first, unsigned end)
{
    return MAX(versions.of[product].first, first) < MIN(versions.of[product].end, end);
}

static bool is_empty(Versions versions)
{
    return !has(versions, ELASTICSEARCH, 0, NO_END) && !has(versions, OPENSEARCH, 0, NO_END);
}

static const char *version_text(Elastic *elastic, unsigned version)
{
    return arena_printf(elastic->arena, "%u.%u.%u", version / MAJOR, version / MINOR % 100, version / PATCH % 100);
}

/* Turns each file's versions into a clue. Returns the oldest of all, or 0. */
static unsigned weigh_versions(Elastic *elastic, bool *is_mixed)
{
    unsigned oldest = 0;
    EACH_MEMBER (elastic->versions, file, numbers) {
        Versions versions = { { { NO_END, 0 }, { NO_END, 0 } } };
        g_autoptr(GString) texts = g_string_new(NULL);
        EACH_MEMBER (numbers, key, number) {
            unsigned version = (unsigned)json_integer_value(number);
            Product product = product_of(version);
            versions.of[product].first = MIN(versions.of[product].first, version);
            versions.of[product].end = MAX(versions.of[product].end, version + PATCH);
            oldest = oldest ? MIN(oldest, version) : version;
            g_string_append_printf(texts, "%s%s", texts->len ? " and " : "", version_text(elastic, version));
        }
        /* NodeVersionAllocationDecider keeps a copy from moving to an older node. */
        if (json_object_size(numbers) > 1) {
            unmodelled_add(elastic->imported, "mixed-versions", "%s has nodes of %.80s", file, texts->str);
            *is_mixed = true;
        }
        elastic->file = file;
        add_clue(elastic, arena_printf(elastic->arena, "version %.80s", texts->str), versions, false);
    }
    return oldest;
}

static bool refuse_clue(const Elastic *elastic, const Clue *clue, GError **error)
{
    Versions left = clue->versions;
    const Clue *other = clue;
    for (unsigned i = 0; !is_empty(left) && i < elastic->clues->len; i++) {
        other = elastic->clues->pdata[i];
        left = other->is_hint ? left : intersect(left, other->versions);
    }
    return input_error(clue->file, error,
                       "the dumps contradict each other: no product and version has both %s, as here, and %s, as in "
                       "%s; leave one out, or give --system",
                       clue->what, other->what, other->file);
}

/* Where the dumps are of several versions, their clues may well differ. */
static bool narrow(const Elastic *elastic, bool by_hints, bool may_differ, Versions *possible, GError **error)
{
    EACH_POINTER (elastic->clues, const Clue, clue) {
        Versions left = intersect(*possible, clue->versions);
        if (clue->is_hint == by_hints && !is_empty(left))
            *possible = left;
        else if (clue->is_hint == by_hints && !may_differ)
            return refuse_clue(elastic, clue, error);
    }
    return true;
}

static const char *line_of(unsigned version)
{
    size_t i = 0;
    while (lines[i].product != product_of(version) || version < lines[i].first || version >= lines[i].end)
        i++;
    return lines[i].name;
}

/* Returns how many systems have one of the versions. */
static unsigned find_lines(Versions versions, const char **likeliest)
{
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (has(versions, lines[i].product, lines[i].first, lines[i].end) && count++ == 0)
            *likeliest = lines[i].name;
    return count;
}

/* False if the version is not of the system's major line. */
static bool set_version(Elastic *elastic, unsigned version)
{
    ImportedCluster *imported = elastic->imported;
    const char *text = version_text(elastic, version);
    if (system_at_version(system_named(systems, imported->system), text))
        imported->version = imported_keep(imported, text);
    return imported->version;
}

/* A cluster that makes indices has one of its present version. */
static void guess_system(Elastic *elastic, Versions certain, Versions likely)
{
    ImportedCluster *imported = elastic->imported;
    unsigned newest =
        elastic->newest_index[OPENSEARCH] ? elastic->newest_index[OPENSEARCH] : elastic->newest_index[ELASTICSEARCH];
    bool is_current = newest && has(likely, product_of(newest), newest, newest + PATCH);
    if (!imported->system) {
        bool is_certain = find_lines(certain, &imported->system) == 1;
        find_lines(likely, &imported->system);
        imported->system = is_current ? line_of(newest) : imported->system;
        if (!is_certain)
            imported_assume(imported, "the system is %s, as no dump gives a version (--system)", imported->system);
    }
    if (is_current && newest < LAST_RELEASE_NUMBER && set_version(elastic, newest))
        imported_assume(imported, "the version is %s, the newest that made an index (add / or _nodes)",
                        imported->version);
    else if (system_named(systems, imported->system)->older)
        imported_assume(imported, "the version is the newest of %s that is modelled (add / or _nodes)",
                        imported->system);
}

bool elastic_choose_system(Elastic *elastic, GError **error)
{
    ImportedCluster *imported = elastic->imported;
    const char *last_file = elastic->file;
    bool is_mixed = false;
    unsigned version = weigh_versions(elastic, &is_mixed);
    elastic->file = last_file;
    Versions certain = any_version;
    if (!narrow(elastic, false, is_mixed || imported->system, &certain, error))
        return false;
    Versions likely = certain;
    narrow(elastic, true, true, &likely, NULL);
    if (version == 0) {
        guess_system(elastic, certain, likely);
        return true;
    }
    bool is_given = imported->system;
    imported->system = is_given ? imported->system : line_of(version);
    if (!set_version(elastic, version) && !is_given)
        imported_assume(imported, "version %u behaves as %s, the nearest that is modelled", version / MAJOR,
                        imported->system);
    return true;
}
