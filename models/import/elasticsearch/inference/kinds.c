/* Copies that are not ordinary ones: searchable snapshots, search replicas and those backed by a remote store. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/unmodelled.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

#define STORE_TYPE "index.store.type"
#define PARTIAL "index.store.snapshot.partial"
#define SEARCH_REPLICAS "index.number_of_search_replicas"
#define REMOTE_STORE "index.remote_store.enabled"
#define REPLICATION "index.replication.type"
#define CLUSTER_REPLICATION "cluster.indices.replication.strategy"
#define SEGMENT_REPOSITORY "remote_store.segment.repository"
#define FROZEN_CACHE "xpack.searchable.snapshot.shared_cache.size"
#define WARM_CACHE "node.search.cache.size"
#define RECOVERY_RATE "indices.recovery.max_bytes_per_sec"

enum { USUAL_REMOTE_DATA_RATIO = 5 };

static bool is_system(const Elastic *elastic, const char *prefix)
{
    return g_str_has_prefix(elastic->imported->system, prefix);
}

static bool has_role(const Sighting *node, const char *role)
{
    g_autofree char *words = g_strcanon(g_ascii_strdown(node->roles ? node->roles : "", -1), G_CSET_a_2_z "_", ' ');
    g_auto(GStrv) roles = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)roles, role);
}

SpecialRole elastic_special_role(const Elastic *elastic, unsigned index)
{
    const Sighting *node = elastic_node(elastic, index);
    if (!node->roles || has_role(node, "data"))
        return SPECIAL_NONE;
    if (is_system(elastic, "opensearch")) {
        if (has_role(node, "search"))
            return is_system(elastic, "opensearch-2") ? SPECIAL_WARM : SPECIAL_SEARCH;
        return has_role(node, "warm") ? SPECIAL_WARM : SPECIAL_NONE;
    }
    if (has_role(node, "data_content") || has_role(node, "data_hot") || has_role(node, "data_warm"))
        return SPECIAL_NONE;
    return has_role(node, "data_cold") ? SPECIAL_COLD : has_role(node, "data_frozen") ? SPECIAL_FROZEN : SPECIAL_NONE;
}

/* Rows of one shard follow each other. */
static void count_listed_search_replicas(Elastic *elastic, const Listing *listing)
{
    unsigned count = 0, unnamed = 0;
    const ListedCopy *last = NULL;
    EACH_ITEM (listing->copies, const ListedCopy, copy) {
        count = last && last->index == copy->index && last->shard == copy->shard ? count : 0;
        last = copy;
        int node = copy->node || copy->node_id ? elastic_find_node(elastic, copy->node, copy->node_id, copy->ip)
                                               : IMPORTED_NO_NODE;
        Sighting *holder = node == IMPORTED_NO_NODE ? NULL : elastic_node(elastic, (unsigned)node);
        if (copy->is_search && holder && !holder->roles) {
            holder->roles = "search";
            unnamed++;
        }
        /* Statistics do not tell search replicas from others. */
        count += copy->is_search || (listing->is_partial && holder && copy->state != COPY_INITIALIZING &&
                                     elastic_special_role(elastic, (unsigned)node) == SPECIAL_SEARCH);
        ImportedData *data = count > 0 ? elastic_index(elastic, copy->index)->data : NULL;
        if (data)
            data->search_copies = MAX(data->search_copies, MIN(count, data->copies - 1));
    }
    if (unnamed > 0)
        imported_fact(elastic->imported, "%u nodes have the role search, as they hold search replicas", unnamed);
}

void elastic_draw_search_replicas(Elastic *elastic)
{
    const Listing *listing = elastic_best_listing(elastic);
    if (listing && is_system(elastic, "opensearch"))
        count_listed_search_replicas(elastic, listing);
    EACH_POINTER (elastic->drawn, const ListedIndex, index) {
        ImportedData *data = index->data;
        if (data->search_copies > fmax(json_number_at(data->settings, SEARCH_REPLICAS), 0))
            json_object_set_new(data->settings, SEARCH_REPLICAS, json_integer(data->search_copies));
    }
    double unlisted = 0;
    for (unsigned i = 0; !elastic->is_placed && i < elastic->nodes->len; i++) {
        Sighting *node = elastic_node(elastic, i);
        if (node->copies > 0 && elastic_special_role(elastic, i) == SPECIAL_SEARCH) {
            unlisted += node->copies;
            node->copies = node->shard_bytes = NAN;
        }
    }
    if (unlisted > 0)
        unmodelled_add(elastic->imported, "unlisted-search-replicas",
                       "search nodes hold %.0f copies, and only _cat/shards can say of which shards", unlisted);
}

static bool says(const json_t *settings, const char *key, const char *value)
{
    const char *text = json_string_value(json_object_get(settings, key));
    return text && g_ascii_strcasecmp(text, value) == 0;
}

/* SPECIAL_NONE unless it has copies, and all are on nodes of one such role. */
static SpecialRole role_of_holders(const ImportedData *data, const SpecialRole *roles)
{
    int shared = -1;
    EACH_ITEM (data->placement, const int, node)
        if (*node != IMPORTED_NO_NODE)
            shared = shared < 0 || shared == (int)roles[*node] ? (int)roles[*node] : SPECIAL_NONE;
    return shared < 0 ? SPECIAL_NONE : (SpecialRole)shared;
}

/* Some nodes hold nothing else, and ILM gives its mounts these names. */
static bool infer_mount(const Elastic *elastic, const char *name, ImportedData *data, SpecialRole holders)
{
    bool goes_by_name = name && !elastic->has_index_settings && is_system(elastic, "elasticsearch");
    bool is_partial =
        holders == SPECIAL_FROZEN || (goes_by_name && g_str_has_prefix(name, "partial-") && data->copies == 1);
    if (json_object_get(data->settings, STORE_TYPE) ||
        !(is_partial || holders == SPECIAL_WARM ||
          (goes_by_name && holders == SPECIAL_COLD && g_str_has_prefix(name, "restored-"))))
        return false;
    json_object_set_new(data->settings, STORE_TYPE,
                        json_string(holders == SPECIAL_WARM ? "remote_snapshot" : "snapshot"));
    if (is_partial)
        json_object_set_new(data->settings, PARTIAL, json_true());
    return true;
}

static void draw_mounts(Elastic *elastic, const SpecialRole *roles)
{
    unsigned inferred = 0;
    EACH_POINTER (elastic->drawn, const ListedIndex, index)
        inferred += infer_mount(elastic, index->name, index->data, role_of_holders(index->data, roles));
    EACH_POINTER (elastic->imported->data, ImportedData, data) {
        inferred += infer_mount(elastic, NULL, data, role_of_holders(data, roles));
        data->is_cached = says(data->settings, STORE_TYPE, "remote_snapshot") ||
                          (says(data->settings, STORE_TYPE, "snapshot") && json_true_at(data->settings, PARTIAL));
    }
    if (inferred > 0)
        imported_assume(
            elastic->imported,
            "%u indices are searchable snapshots, going by their nodes' roles and their names (add _settings)",
            inferred);
}

/* By node: what its cached copies take in the repository, and at least 1 if it has any. */
static double *cached_bytes(const ImportedCluster *imported)
{
    double *bytes = g_new0(double, imported->nodes->len);
    EACH_POINTER (imported->data, const ImportedData, data) {
        for (unsigned copy = 0; data->is_cached && copy < data->placement->len; copy++) {
            int node = g_array_index(data->placement, int, copy);
            if (node != IMPORTED_NO_NODE)
                bytes[node] += fmax(g_array_index(data->sizes_bytes, double, copy / data->copies), 1);
        }
    }
    return bytes;
}

/* A warm node of OpenSearch 3 reports no disk of its own, but the space that its cache may stand for. */
static void draw_caches(Elastic *elastic, const SpecialRole *roles)
{
    ImportedCluster *imported = elastic->imported;
    g_autofree double *bytes = cached_bytes(imported);
    double ratio = json_number_at(imported->settings, "cluster.filecache.remote_data_ratio");
    unsigned assumed = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        json_t *settings = imported_node(imported, i)->settings;
        if (is_system(elastic, "opensearch-3") && has_role(node, "warm")) {
            double space = node->capacity_bytes > 0 ? node->capacity_bytes : fmax(2 * bytes[i], TIB);
            json_object_set_new(settings, WARM_CACHE,
                                json_sprintf("%.0fb", ceil(space / (ratio >= 1 ? ratio : USUAL_REMOTE_DATA_RATIO))));
        } else if (is_system(elastic, "elasticsearch") && bytes[i] > 0 && roles[i] != SPECIAL_FROZEN &&
                   !json_object_get(settings, FROZEN_CACHE)) {
            json_object_set_new(settings, FROZEN_CACHE, json_string("10%"));
            assumed++;
        }
    }
    if (assumed > 0)
        imported_assume(imported, "%u nodes have a cache for the partially mounted indices that they hold (add _nodes)",
                        assumed);
}

static void draw_memory(Elastic *elastic, const SpecialRole *roles)
{
    ImportedCluster *imported = elastic->imported;
    unsigned unknown = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        if (roles[i] != SPECIAL_COLD && roles[i] != SPECIAL_FROZEN)
            continue;
        const Sighting *node = elastic_node(elastic, i);
        ImportedNode *drawn = imported_node(imported, i);
        drawn->memory_bytes =
            node->memory_bytes > 0 ? node->memory_bytes : json_number_at(node->attributes, "ml.machine_memory");
        unknown += !(drawn->memory_bytes >= 1) && !json_object_get(drawn->settings, RECOVERY_RATE);
    }
    if (unknown > 0 && !json_object_get(imported->settings, RECOVERY_RATE))
        imported_assume(imported,
                        "%u cold or frozen nodes recover at 40mb, as with the least memory (add _nodes/stats/os)",
                        unknown);
}

static void refuse_segments(ImportedCluster *imported, json_t *settings, const char *key, const char *owner)
{
    if (!says(settings, key, "segment"))
        return;
    unmodelled_add(imported, key, "%.200s has \"SEGMENT\" without a remote store", owner);
    json_object_del(settings, key);
}

/* The nodes' attributes turn it on for every index that is made. */
static void draw_remote_store(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    unsigned remote_nodes = 0;
    for (unsigned i = 0; i < elastic->nodes->len; i++) {
        const Sighting *node = elastic_node(elastic, i);
        remote_nodes += json_object_get(node->attributes, SEGMENT_REPOSITORY) ||
                        json_object_get(node->settings, "node.attr." SEGMENT_REPOSITORY);
    }
    json_object_del(imported->settings, "node.attr." SEGMENT_REPOSITORY);
    bool is_everywhere = remote_nodes == elastic->nodes->len ||
                         (remote_nodes > 0 && !json_object_get(imported->settings, "cluster.migration.direction"));
    if (is_everywhere) {
        json_object_set_new(imported->settings, REMOTE_STORE, json_true());
        json_object_del(imported->settings, "cluster.migration.direction");
        return;
    }
    bool all_remote = true;
    EACH_POINTER (elastic->drawn, const ListedIndex, index) {
        json_t *settings = index->data->settings;
        if (index->data->is_cached || json_true_at(settings, REMOTE_STORE) ||
            json_number_at(settings, SEARCH_REPLICAS) > 0)
            continue;
        all_remote = false;
        refuse_segments(imported, settings, REPLICATION, index->name);
    }
    if (!all_remote || elastic->drawn->len == 0)
        refuse_segments(imported, imported->settings, CLUSTER_REPLICATION, "the cluster");
}

void elastic_draw_other_kinds(Elastic *elastic)
{
    g_autofree SpecialRole *roles = g_new0(SpecialRole, elastic->nodes->len);
    for (unsigned i = 0; i < elastic->nodes->len; i++)
        roles[i] = elastic_special_role(elastic, i);
    draw_mounts(elastic, roles);
    draw_caches(elastic, roles);
    draw_memory(elastic, roles);
    if (is_system(elastic, "opensearch"))
        draw_remote_store(elastic);
}
