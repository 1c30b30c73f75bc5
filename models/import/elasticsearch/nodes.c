/* Sightings -> the imported cluster's nodes. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

enum { SYNTHETIC_NODES = 3 };

static bool conflicts(const char *a, const char *b)
{
    return a && b && !g_str_equal(a, b);
}

/* Names need not be unique. Two addresses under one name are two nodes in one file, but across files may be one node
 * that has moved. */
static int find_node(const Elastic *elastic, const Sighting *wanted)
{
    const GArray *by_id = wanted->id ? g_hash_table_lookup(elastic->nodes_by_name, wanted->id) : NULL;
    if (by_id)
        return g_array_index(by_id, int, 0);
    const GArray *namesakes = wanted->name ? g_hash_table_lookup(elastic->nodes_by_name, wanted->name) : NULL;
    int moved = IMPORTED_NO_NODE;
    for (unsigned i = 0; namesakes && i < namesakes->len; i++) {
        int index = g_array_index(namesakes, int, i);
        const Sighting *node = elastic_node(elastic, (unsigned)index);
        if (!conflicts(node->id, wanted->id) && !conflicts(node->ip, wanted->ip))
            return index;
        if (moved == IMPORTED_NO_NODE && node->file != wanted->file)
            moved = index;
    }
    return moved;
}

int elastic_find_node(const Elastic *elastic, const char *name, const char *id, const char *ip)
{
    return find_node(elastic, &(Sighting){ .name = name, .id = id, .ip = ip });
}

static void enter_name(Elastic *elastic, const char *name, int index)
{
    if (!g_hash_table_contains(elastic->nodes_by_name, name))
        g_hash_table_insert(elastic->nodes_by_name, (char *)name, arena_array(elastic->arena, sizeof(int)));
    g_array_append_val(g_hash_table_lookup(elastic->nodes_by_name, name), index);
}

/* The best sighting comes first, so the others only fill gaps. */
static void merge(Elastic *elastic, const Sighting *seen)
{
    int index = find_node(elastic, seen);
    if (index == IMPORTED_NO_NODE) {
        index = (int)elastic->nodes->len;
        Sighting fresh = elastic_bare_sighting(elastic, seen->name ? seen->name : seen->id);
        g_array_append_val(elastic->nodes, fresh);
        enter_name(elastic, fresh.name, index);
    }
    Sighting *node = elastic_node(elastic, (unsigned)index);
    if (seen->id && !node->id)
        enter_name(elastic, node->id = seen->id, index);
    if (seen->ip && node->file != seen->file)
        node->ip = seen->ip;
    node->file = seen->file;
    node->host = node->host ? node->host : seen->host;
    node->roles = node->roles ? node->roles : seen->roles;
    node->holds_data |= seen->holds_data;
    node->memory_bytes = node->memory_bytes > 0 ? node->memory_bytes : seen->memory_bytes;
    node->data_paths = MAX(node->data_paths, seen->data_paths);
    json_object_update_missing(node->attributes, seen->attributes);
    if (seen->rank == RANK_EXACT || json_object_size(node->settings) == 0) /* a file may be newer than its node */
        json_object_update_missing(node->settings, seen->settings);
    if (seen->rank == RANK_MENTION)
        return;
    if (!(node->capacity_bytes > 0)) {
        node->capacity_bytes = seen->capacity_bytes;
        node->used_bytes = seen->used_bytes;
    }
    node->shard_bytes = isnan(node->shard_bytes) ? seen->shard_bytes : node->shard_bytes;
    node->copies = isnan(node->copies) ? seen->copies : node->copies;
}

static bool is_built_in(const char *attribute)
{
    static const char *const prefixes[] = { "ml.", "xpack.", "transform.", "shard_indexing_pressure_",
                                            "remote_store." };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(attribute, prefixes[i]))
            return true;
    return false;
}

static void draw_node(Elastic *elastic, Sighting *node, GHashTable *taken)
{
    ImportedCluster *imported = elastic->imported;
    g_autofree char *name = g_strdup(node->name);
    for (int twin = 2; g_hash_table_contains(taken, name); twin++) {
        g_free(name);
        name = g_strdup_printf("%s~%d", node->name, twin);
    }
    g_hash_table_add(taken, (char *)imported_keep(imported, name));
    ImportedNode *drawn = imported_add_node(imported, imported_alias(imported, "node", name));
    if (!g_str_equal(name, node->name))
        drawn->remark = "renamed: another node has its name";
    EACH_MEMBER (node->attributes, key, value) {
        if (is_built_in(key) || json_string_length(value) == 0)
            continue;
        json_t *text = json_string(imported_alias(imported, key, json_string_value(value)));
        json_object_set_new(drawn->labels, key, strchr(json_string_value(text), ',') ? json_pack("[o]", text) : text);
    }
}

static int compare_nodes(const void *a, const void *b)
{
    const char *left = ((const Sighting *)a)->name, *right = ((const Sighting *)b)->name;
    size_t same = 0;
    while (left[same] && left[same] == right[same] && !g_ascii_isdigit(left[same]))
        same++;
    guint64 first = g_ascii_strtoull(left + same, NULL, 10), second = g_ascii_strtoull(right + same, NULL, 10);
    bool numbered = g_ascii_isdigit(left[same]) && g_ascii_isdigit(right[same]) && first != second;
    return numbered ? ORDER_OF(first, second) : strcmp(left, right);
}

static void merge_listed_nodes(Elastic *elastic, const Listing *listing)
{
    EACH_ITEM (listing->copies, const ListedCopy, copy)
        if (copy->node || copy->node_id)
            merge(elastic, &(Sighting){ .file = listing->file,
                                        .name = copy->node,
                                        .id = copy->node_id,
                                        .ip = copy->ip,
                                        .holds_data = true });
}

/* If just the indices with the most replicas lack copies, there are too few nodes for those. */
static void synthesize_nodes(Elastic *elastic)
{
    double most_copies = 0, most_whole = 1, least_lacking = INFINITY;
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, elastic->indices);
    for (void *item = NULL; g_hash_table_iter_next(&walk, NULL, &item);) {
        const ListedIndex *index = item;
        double copies = isnan(index->replicas) ? 0 : fmin(index->replicas + 1, SCENARIO_MAX_COPIES);
        most_copies = fmax(most_copies, copies);
        most_whole = fmax(most_whole, index->lacks_copies ? 0 : copies);
        least_lacking = fmin(least_lacking, index->lacks_copies ? copies : INFINITY);
    }
    bool are_too_few = isfinite(least_lacking) && least_lacking > most_whole;
    double count = are_too_few ? least_lacking - 1 : fmax(most_copies, SYNTHETIC_NODES);
    for (int i = 1; i <= (int)count; i++) {
        g_autofree char *name = g_strdup_printf("invented-%d", i);
        merge(elastic, &(Sighting){ .name = imported_keep(elastic->imported, name), .holds_data = true });
    }
    imported_assume(elastic->imported, "the nodes are invented, as no dump lists any%s",
                    are_too_few ? ", and are too few for the indices that are not green (add _cat/allocation)" : "");
}

/* Statistics know a node by its id alone, and most tables by its name alone. */
static bool can_match_nodes(const Elastic *elastic, const Listing *listing)
{
    for (unsigned i = 0; i < elastic->nodes->len; i++)
        if (elastic_node(elastic, i)->id)
            return true;
    bool has_ids = false;
    EACH_ITEM (listing->copies, const ListedCopy, copy) {
        if (copy->node)
            return true;
        has_ids |= copy->node_id != NULL;
    }
    return !has_ids || elastic->nodes->len == 0;
}

void elastic_draw_nodes(Elastic *elastic)
{
    for (int rank = RANK_EXACT; rank > RANK_MENTION; rank--)
        for (unsigned i = elastic->sightings->len; i-- > 0;)
            if (g_array_index(elastic->sightings, Sighting, i).rank == (Rank)rank)
                merge(elastic, &g_array_index(elastic->sightings, Sighting, i));
    unsigned described = elastic->nodes->len;
    const Listing *listing = elastic_best_listing(elastic);
    elastic->is_placed = listing && can_match_nodes(elastic, listing);
    if (elastic->is_placed)
        merge_listed_nodes(elastic, listing);
    else if (listing)
        imported_note(elastic->imported,
                      "the placement in %s is not used: no dump says which node has which id (add _nodes)",
                      listing->file);
    if (elastic->nodes->len == 0)
        synthesize_nodes(elastic);
    else if (described == 0)
        imported_assume(elastic->imported,
                        "there is no empty node, and no zone or rack (add _cat/allocation and _cat/nodeattrs)");
    else if (elastic->lists_data_nodes && elastic->nodes->len > described)
        imported_note(elastic->imported,
                      "%s holds shards, but no list of nodes has it: a file is truncated, or from another moment",
                      elastic_node(elastic, described)->name);

    g_array_sort(elastic->nodes, compare_nodes);
    g_hash_table_remove_all(elastic->nodes_by_name);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        Sighting *node = elastic_node(elastic, i);
        enter_name(elastic, node->name, (int)i);
        if (node->id)
            enter_name(elastic, node->id, (int)i);
        draw_node(elastic, node, taken);
    }
}

static bool is_foreign(const char *role, bool has_tiers)
{
    return has_tiers ? g_str_equal(role, "warm") || g_str_equal(role, "search") : g_str_has_prefix(role, "data_");
}

/* Returns whether the node holds data. */
static bool draw_roles(const Elastic *elastic, const Sighting *node, ImportedNode *drawn, bool holds_by_default)
{
    bool has_tiers = g_str_has_prefix(elastic->imported->system, "elasticsearch"), holds_data = false;
    g_autofree char *listed = g_ascii_strdown(node->roles ? node->roles : "", -1);
    g_auto(GStrv) roles = g_strsplit(listed, ",", -1);
    for (char **role = roles; *role; role++) {
        if (!g_strv_contains(node_roles, g_strstrip(*role)) || is_foreign(*role, has_tiers))
            continue;
        json_array_append_new(drawn->roles, json_string(*role));
        holds_data |= node_role_holds_data(*role);
    }
    if (!holds_data && (node->holds_data || (!node->roles && holds_by_default))) {
        if (json_array_size(drawn->roles) > 0)
            json_array_append_new(drawn->roles, json_string("data"));
        return true;
    }
    if (json_array_size(drawn->roles) == 0) {
        json_array_append_new(drawn->roles, json_string("remote_cluster_client"));
        drawn->remark = node->roles || elastic->lists_data_nodes
                            ? "holds no data"
                            : "assumed to hold no data: it has no shard, and no dump gives its roles";
    }
    return holds_data;
}

static double unplaced_bytes_of(const ImportedCluster *imported)
{
    double bytes = 0;
    EACH_POINTER (imported->data, const ImportedData, data)
        for (unsigned copy = 0;
             data->placement->len == 0 && !data->is_cached && copy < data->sizes_bytes->len * data->copies; copy++)
            bytes += g_array_index(data->sizes_bytes, double, copy / data->copies);
    return bytes;
}

static void draw_disk(ImportedCluster *imported, const Sighting *node, ImportedNode *drawn, double shard_bytes)
{
    drawn->capacity_bytes = node->capacity_bytes;
    drawn->used_bytes = MIN(node->used_bytes, node->capacity_bytes) - shard_bytes;
    if (isnan(node->used_bytes) || isnan(shard_bytes)) {
        drawn->used_bytes = 0;
        drawn->remark = "assumed to hold nothing but shards";
    }
    if (shard_bytes > node->capacity_bytes) {
        imported_assume(imported, "the disk of %s is as large as its shards, which exceed its %s", drawn->name,
                        units_bytes(node->capacity_bytes).text);
        drawn->capacity_bytes = ceil(shard_bytes);
    }
}

void elastic_draw_roles_and_disks(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    g_autofree double *held_bytes = imported_placed_bytes(imported);
    g_autofree double *held_copies = groups_count_placed(imported);
    double unplaced_bytes = unplaced_bytes_of(imported), fullest_bytes = 0, uncounted = 0;
    bool any_holds_data = false;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        fullest_bytes = fmax(fullest_bytes, held_bytes[i] + unplaced_bytes / elastic->nodes->len);
        uncounted += fmax(elastic_node(elastic, i)->copies - held_copies[i], 0);
        any_holds_data |= elastic_node(elastic, i)->holds_data;
    }
    if (uncounted > 0 && elastic->is_placed)
        imported_note(imported,
                      "the nodes count %.0f more copies than have started in %s: they are initialising, or the file is "
                      "truncated or from another moment",
                      uncounted, elastic_best_listing(elastic)->file);

    double roomy_tib = fmax(1, ceil(2 * fullest_bytes / TIB));
    unsigned without_disk = 0, without_roles = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        Sighting *node = elastic_node(elastic, i);
        ImportedNode *drawn = imported->nodes->pdata[i];
        without_roles += !node->roles;
        node->holds_data = draw_roles(elastic, node, drawn, !any_holds_data);
        SpecialRole role = elastic_special_role(elastic, i);
        if (!node->holds_data) {
            drawn->capacity_bytes = node->capacity_bytes;
        } else if (node->capacity_bytes > 0 && (role == SPECIAL_FROZEN || role == SPECIAL_WARM)) {
            drawn->capacity_bytes = node->capacity_bytes;
            drawn->remark = "its cache is meant to be full, and does not count as used";
        } else if (node->capacity_bytes > 0) {
            draw_disk(imported, node, drawn, unplaced_bytes > 0 ? node->shard_bytes : held_bytes[i]);
        } else {
            drawn->capacity_bytes = roomy_tib * TIB;
            without_disk++;
        }
    }
    if (without_disk > 0)
        imported_assume(imported, "%u data nodes have disks of %.0ftb with nothing but shards (add _cat/allocation)",
                        without_disk, roomy_tib);
    if (without_roles > 0)
        imported_assume(imported, "%u nodes have the role data, or none if others hold the shards (add _cat/nodes)",
                        without_roles);
}

double *elastic_count_copies(const Elastic *elastic)
{
    double *copies = groups_count_placed(elastic->imported);
    for (unsigned i = 0; i < elastic->nodes->len; i++)
        if ((copies[i] == 0 && !elastic_node(elastic, i)->holds_data) ||
            elastic_special_role(elastic, i) >= SPECIAL_WARM)
            copies[i] = NAN;
    return copies;
}
