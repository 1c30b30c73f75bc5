/* The family: its readers, its state, and the checks that span files. */
#include "models/import/elasticsearch/elastic.h"

static void *start(ImportedCluster *imported, Arena *arena)
{
    Elastic *elastic = arena_alloc(arena, 1, sizeof *elastic);
    *elastic = (Elastic){
        .imported = imported,
        .arena = arena,
        .sightings = arena_array(arena, sizeof(Sighting)),
        .listings = arena_array(arena, sizeof(Listing)),
        .indices = arena_table(arena),
        .index_samples = arena_json(arena, json_array()),
        .node_samples = arena_json(arena, json_array()),
        .lifecycles = elastic_lifecycle_dumps_new(arena),
        .node_files = arena_array(arena, sizeof(Sighting)),
        .shared_settings = arena_json(arena, json_object()),
        .clues = arena_list(arena),
        .versions = arena_json(arena, json_object()),
        .nodes = arena_array(arena, sizeof(Sighting)),
        .drawn = arena_list(arena),
        .nodes_by_name = arena_table(arena),
    };
    for (int i = 0; i < TRAITS; i++)
        elastic->traits[i] = arena_json(arena, json_object());
    for (int i = 0; i < LAYERS; i++)
        elastic->layers[i] = arena_json(arena, json_object());
    for (int i = 0; i < MARK_KINDS; i++)
        elastic->marks[i] = arena_table(arena);
    return elastic;
}

Elastic *elastic_open(void *state, const Dump *dump)
{
    Elastic *elastic = state;
    elastic->file = imported_keep(elastic->imported, dump->name);
    const char *id = json_text_at(dump->json, "cluster_uuid");
    elastic_trait(elastic, TRAIT_CLUSTER_ID, g_strcmp0(id, "_na_") == 0 ? NULL : id);
    elastic_trait(elastic, TRAIT_CLUSTER_NAME, json_text_at(dump->json, "cluster_name"));
    elastic_mark_fields(elastic, dump->json);
    return elastic;
}

void elastic_trait(Elastic *elastic, Trait trait, const char *value)
{
    if (value)
        json_object_set_new(json_member(elastic->traits[trait], elastic->file, json_object), value, json_true());
}

Sighting elastic_bare_sighting(Elastic *elastic, const char *name)
{
    return (Sighting){ .name = name,
                       .attributes = arena_json(elastic->arena, json_object()),
                       .settings = arena_json(elastic->arena, json_object()),
                       .capacity_bytes = NAN,
                       .used_bytes = NAN,
                       .shard_bytes = NAN,
                       .copies = NAN };
}

Sighting *elastic_sight(Elastic *elastic, const char *name, const char *id, Rank rank)
{
    elastic_trait(elastic, TRAIT_NODE, name);
    elastic_trait(elastic, TRAIT_NODE_ID, id);
    Sighting sighting = elastic_bare_sighting(elastic, imported_keep(elastic->imported, name));
    sighting.file = elastic->file;
    sighting.rank = rank;
    sighting.id = imported_keep(elastic->imported, id);
    g_array_append_val(elastic->sightings, sighting);
    return &g_array_index(elastic->sightings, Sighting, elastic->sightings->len - 1);
}

Listing *elastic_start_listing(Elastic *elastic)
{
    Listing listing = { .file = elastic->file, .copies = arena_array(elastic->arena, sizeof(ListedCopy)) };
    g_array_append_val(elastic->listings, listing);
    return &g_array_index(elastic->listings, Listing, elastic->listings->len - 1);
}

static bool check_counts(const Elastic *elastic, GError **error)
{
    size_t nodes = MAX(json_object_size(json_object_get(elastic->traits[TRAIT_NODE], elastic->file)),
                       json_object_size(json_object_get(elastic->traits[TRAIT_NODE_ID], elastic->file)));
    return (nodes <= SCENARIO_MAX_NODES && g_hash_table_size(elastic->indices) <= SCENARIO_MAX_DATA_SETS) ||
           input_error(elastic->file, error, "past the limit of %d nodes, or of %d indices", SCENARIO_MAX_NODES,
                       SCENARIO_MAX_DATA_SETS);
}

bool elastic_list(Elastic *elastic, ListedCopy copy, GError **error)
{
    copy.index = elastic_index(elastic, copy.index)->name;
    copy.node = imported_keep(elastic->imported, copy.node);
    copy.node_id = imported_keep(elastic->imported, copy.node_id);
    copy.ip = imported_keep(elastic->imported, copy.ip);
    elastic_trait(elastic, TRAIT_NODE, copy.node);
    elastic_trait(elastic, TRAIT_NODE_ID, copy.node_id);
    g_array_append_val(g_array_index(elastic->listings, Listing, elastic->listings->len - 1).copies, copy);
    return check_counts(elastic, error);
}

bool elastic_parse_state(const char *text, ListedState *state)
{
    static const char *const names[] = { "STARTED", "RELOCATING", "INITIALIZING", "UNASSIGNED" };
    for (*state = 0; text && *state < COPY_STATES; ++*state)
        if (g_ascii_strcasecmp(text, names[*state]) == 0)
            return true;
    return false;
}

ListedIndex *elastic_index(Elastic *elastic, const char *name)
{
    elastic_trait(elastic, TRAIT_INDEX, name);
    ListedIndex *index = g_hash_table_lookup(elastic->indices, name);
    if (!index) {
        index = arena_alloc(elastic->arena, 1, sizeof *index);
        *index = (ListedIndex){ imported_keep(elastic->imported, name),
                                NAN,
                                NAN,
                                NAN,
                                NAN,
                                .settings = arena_json(elastic->arena, json_object()) };
        g_hash_table_insert(elastic->indices, (char *)index->name, index);
    }
    return index;
}

static bool is_count(double number, double least, double most)
{
    return isnan(number) || (number >= least && number <= most && number == floor(number));
}

bool elastic_check_index(const ListedIndex *index, SourceLocation location, GError **error)
{
    return (is_count(index->shards, 1, SCENARIO_MAX_SHARDS) && is_count(index->replicas, 0, G_MAXINT32)) ||
           source_location_fail(location, error,
                                "%s must have a whole number of replicas, and from 1 to the limit of %d shards",
                                index->name, SCENARIO_MAX_SHARDS);
}

/* Nodes and indices come and go between captures, but most of a file's are also in the file that has the most. */
static bool check_trait(json_t *files, const char *what, GError **error)
{
    const char *widest_file = NULL;
    json_t *widest = NULL;
    EACH_MEMBER (files, file, values) {
        if (json_object_size(values) > json_object_size(widest)) {
            widest = values;
            widest_file = file;
        }
    }
    EACH_MEMBER (files, file, values) {
        const char *stranger = NULL;
        size_t strangers = 0;
        EACH_MEMBER (values, value, mark)
            if (!json_object_get(widest, value) && strangers++ == 0)
                stranger = value;
        if (2 * strangers > json_object_size(values))
            return input_error(file, error,
                               "the files are from two different clusters: this has the %s \"%s\", and %s does not",
                               what, stranger, widest_file);
    }
    return true;
}

static void infer(Elastic *elastic)
{
    g_autofree double *copies = elastic_count_copies(elastic);
    elastic_infer_shard_limit(elastic);
    elastic_infer_filter_labels(elastic);
    elastic_infer_auto_expansion(elastic, copies);
    /* A placement that was made up fits its zones and tiers already. */
    if (elastic->drawn->len > 0 && !elastic->is_fitted) {
        elastic_infer_awareness(elastic, copies);
        g_autoptr(Groups) tiers = elastic_find_tiers(elastic, copies);
        elastic_keep_in_tiers(elastic, tiers);
    }
    if (elastic->is_copying)
        elastic_keep_moving(elastic, copies);
    else if (imported_count_placed(elastic->imported).copies > 0)
        elastic_bring_to_rest(elastic, copies);
}

static bool finish(void *state, GError **error)
{
    static const char *const trait_names[] = {
        "cluster UUID", "cluster name", "node", "node id", "index", "index UUID"
    };
    Elastic *elastic = state;
    for (int i = 0; i < TRAITS; i++)
        if (!check_trait(elastic->traits[i], trait_names[i], error))
            return false;
    if (!elastic_sight_node_files(elastic, error))
        return false;
    if (elastic->sightings->len == 0 && elastic->node_files->len == 0 && g_hash_table_size(elastic->indices) == 0)
        return input_error(elastic->file, error, "no dump lists a node or an index; add the output of _cat/shards?v");
    if (g_strcmp0(elastic->imported->system, "pd") == 0)
        return input_error(elastic->file, error, "this is a dump of Elasticsearch or OpenSearch, but --system says pd");
    if (!check_counts(elastic, error) || !elastic_choose_system(elastic, error))
        return false;
    elastic->is_copying = elastic->in_transit > 0;
    elastic_draw_nodes(elastic);
    if (!elastic_draw_indices(elastic, error))
        return false;
    elastic_draw_settings(elastic);
    elastic->imported->has_cluster_settings = elastic->has_cluster_settings;
    elastic_draw_search_replicas(elastic);
    if (!elastic_draw_shutdowns(elastic, error) || !elastic_fit_counts(elastic, error))
        return false;
    elastic_draw_other_kinds(elastic);
    elastic_draw_roles_and_disks(elastic);
    elastic_draw_tier_preferences(elastic);
    infer(elastic);
    elastic_draw_load(elastic);
    elastic_draw_lifecycles(elastic);
    elastic_check_features(elastic);
    if (elastic->has_bare_sizes && elastic->imported->bare_size_bytes == 0)
        imported_assume(elastic->imported, "a table's sizes without a unit are bytes (--bytes)");
    return true;
}

static const DumpReader readers[] = {
    { elastic_knows_statistics, elastic_read_statistics, .streams = true },
    { elastic_knows_json_table, elastic_read_table, .check_size = elastic_check_table_size, .streams = true },
    { elastic_knows_node_file, .read = elastic_read_node_file },
    { elastic_knows_text_table, elastic_read_table, .check_size = elastic_check_table_size },
    { elastic_knows_version, .read = elastic_read_version },
    { elastic_knows_health, .read = elastic_read_health },
    { elastic_knows_state, .read = elastic_read_state },
    { elastic_knows_nodes, .read = elastic_read_nodes },
    { elastic_knows_cluster_settings, .read = elastic_read_cluster_settings },
    { elastic_knows_index_settings, .read = elastic_read_index_settings },
    { elastic_knows_alias_table, .read = elastic_read_alias_table },
    { elastic_knows_lifecycles, .read = elastic_read_lifecycles },
};

const DumpFamily elastic_family = { "Elasticsearch or OpenSearch", readers, G_N_ELEMENTS(readers), start,
                                    .finish = finish };
