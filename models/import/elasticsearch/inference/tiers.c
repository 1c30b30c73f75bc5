/* Tiers that no dump names: groups of nodes that keep indices of their own, or far more copies than others. */
#include "models/import/elasticsearch/elastic.h"
#include "models/import/trial.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Disks of one model differ by their file systems' overhead, and counts at rest by the sizes of shards. */
#define DISK_STEP 1.2
#define COUNT_STEP 1.5
enum { MOST_TIERS = 5, EVEN_COPIES = 2 };
/* The balancer leaves a fuller node short of copies by itself. */
#define NEARLY_FULL 0.8

static const char *const tier_words[] = { "hot", "warm", "cold", "frozen", "content", NULL };

typedef struct {
    Elastic *elastic;
    const double *copies;
    const char **keys; /* by node, for a clue to fill in */
} TierSearch;

static const char *tier_word_in(const char *text)
{
    g_autofree char *words = g_strcanon(g_ascii_strdown(text, -1), G_CSET_a_2_z, ' ');
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    for (const char *const *word = tier_words; *word; word++)
        if (g_strv_contains((const char *const *)parts, *word))
            return *word;
    return NULL;
}

static void key_by_tier_word(TierSearch *search)
{
    for (unsigned node = 0; node < search->elastic->nodes->len; node++)
        search->keys[node] = tier_word_in(elastic_node(search->elastic, node)->name);
}

static void key_by_stem(TierSearch *search)
{
    for (unsigned node = 0; node < search->elastic->nodes->len; node++) {
        const char *name = elastic_node(search->elastic, node)->name;
        size_t length = strlen(name);
        while (length > 0 && g_ascii_isdigit(name[length - 1]))
            length--;
        g_autofree char *stem = g_strndup(name, length);
        search->keys[node] = imported_keep(search->elastic->imported, stem);
    }
}

static int compare_by_value(const void *a, const void *b, void *values)
{
    return ORDER_OF(((double *)values)[*(const unsigned *)a], ((double *)values)[*(const unsigned *)b]);
}

/* In the order of their values, nodes share a key until a value is `step` times the one before. */
static void key_by_steps(TierSearch *search, const double *values, double step)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(unsigned));
    for (unsigned node = 0; node < search->elastic->nodes->len; node++)
        if (values[node] > 0)
            g_array_append_val(order, node);
    g_array_sort_with_data(order, compare_by_value, (void *)values);
    const char *key = NULL;
    double last = 0;
    for (unsigned i = 0; i < order->len; i++) {
        unsigned node = g_array_index(order, unsigned, i);
        key = values[node] > step * last ? imported_node(search->elastic->imported, node)->name : key;
        search->keys[node] = key;
        last = values[node];
    }
}

static void key_by_disk(TierSearch *search)
{
    g_autofree double *capacities = g_new0(double, search->elastic->nodes->len);
    for (unsigned node = 0; node < search->elastic->nodes->len; node++)
        capacities[node] = search->copies[node] >= 0 ? elastic_node(search->elastic, node)->capacity_bytes : NAN;
    key_by_steps(search, capacities, DISK_STEP);
}

static void key_by_count(TierSearch *search)
{
    key_by_steps(search, search->copies, COUNT_STEP);
}

static unsigned find_root(unsigned *parents, unsigned node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* No one assigns the system's own indices to a tier. */
static void key_by_shared_indices(TierSearch *search)
{
    const Elastic *elastic = search->elastic;
    g_autofree unsigned *parents = g_new0(unsigned, elastic->nodes->len);
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        parents[node] = node;
    EACH_POINTER (elastic->drawn, const ListedIndex, index) {
        if (elastic_is_system_index(index))
            continue;
        int first = IMPORTED_NO_NODE;
        for (unsigned copy = 0; copy < index->data->placement->len; copy++) {
            int node = g_array_index(index->data->placement, int, copy);
            first = first == IMPORTED_NO_NODE ? node : first;
            if (node != IMPORTED_NO_NODE)
                parents[find_root(parents, (unsigned)node)] = find_root(parents, (unsigned)first);
        }
    }
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        search->keys[node] = imported_node(elastic->imported, find_root(parents, node))->name;
}

/* After the labels, the surest first. */
static const struct {
    const char *source;
    void (*fill_keys)(TierSearch *search);
    bool keys_are_names;
} clues[] = {
    { "the nodes' names", key_by_tier_word, true },
    { "the sizes of the disks", key_by_disk, false },
    { "the nodes' names", key_by_stem, false },
    { "which nodes share indices", key_by_shared_indices, false },
    { "the nodes' counts of copies", key_by_count, false },
};

bool elastic_are_named_as_tiers(const Groups *groups)
{
    for (unsigned group = 0; group < groups->count; group++)
        if (!tier_word_in(groups->keys[group]))
            return false;
    return true;
}

/* Whether all nodes of some group have clearly fewer copies than all of another, and each group is fairly even. */
static bool counts_differ(const TierSearch *search, const Groups *groups)
{
    double lowest_top = INFINITY, highest_bottom = 0, widest = 0;
    for (unsigned group = 0; group < groups->count; group++) {
        double bottom = INFINITY, top = 0;
        for (unsigned i = 0; i < search->elastic->nodes->len; i++) {
            const Sighting *node = elastic_node(search->elastic, i);
            if (groups->of[i] != (int)group || !(search->copies[i] > 0))
                continue;
            bottom = fmin(bottom, search->copies[i]);
            top = fmax(top, node->used_bytes > NEARLY_FULL * node->capacity_bytes ? INFINITY : search->copies[i]);
        }
        /* A node alone could have no replica. */
        if (groups->holders[group] < 2)
            return false;
        lowest_top = fmin(lowest_top, top);
        highest_bottom = fmax(highest_bottom, bottom);
        widest = fmax(widest, isinf(top) ? 0 : top - bottom);
    }
    return highest_bottom - lowest_top > fmax(fmax(EVEN_COPIES, widest), (DISK_STEP - 1) * lowest_top);
}

static bool would_move(ImportedCluster *imported)
{
    /* Unassigned copies would keep the balancer waiting. */
    Unrest unrest = trial_run(imported, ALLOCATION_KEY "allow_rebalance=always");
    return !unrest.ran || unrest.counts[UNREST_MOVES] > 0;
}

static bool are_tiers(const TierSearch *search, const Groups *groups, bool are_named)
{
    ImportedCluster *imported = search->elastic->imported;
    if (!groups || groups->count > MOST_TIERS)
        return false;
    if (!search->elastic->is_fitted)
        /* A young cluster's nodes pair up by themselves, and are then at rest without tiers. */
        return groups_confine_data(groups, imported, are_named) && (are_named || would_move(imported));
    return are_named || counts_differ(search, groups);
}

static Groups *label_nodes(ImportedCluster *imported, Groups *groups, bool keys_are_names, const char *source)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (unsigned group = 0; group < groups->count; group++) {
        g_autofree char *numbered = g_strdup_printf("tier-%u", group + 1);
        groups->keys[group] = imported_keep(imported, keys_are_names ? groups->keys[group] : numbered);
        g_string_append_printf(sizes, "%s%s: %.0f", group ? ", " : "", groups->keys[group], groups->holders[group]);
    }
    for (unsigned node = 0; node < imported->nodes->len; node++)
        if (groups->of[node] != NO_GROUP)
            json_object_set_new(imported_node(imported, node)->labels, TIER_LABEL,
                                json_string(groups->keys[groups->of[node]]));
    imported_assume(imported, "the nodes form tiers (%s), going by %s; the label " TIER_LABEL " names them", sizes->str,
                    source);
    return groups;
}

static bool is_filtered_on(const ImportedCluster *imported, const char *label)
{
    g_autofree char *require = g_strconcat(INDEX_ALLOCATION_KEY "require.", label, NULL);
    g_autofree char *include = g_strconcat(INDEX_ALLOCATION_KEY "include.", label, NULL);
    EACH_POINTER (imported->data, ImportedData, data) {
        const json_t *settings = data->settings;
        if (json_object_get(settings, require) || json_object_get(settings, include))
            return true;
    }
    return false;
}

static Groups *find_by_labels(const TierSearch *search)
{
    ImportedCluster *imported = search->elastic->imported;
    json_t *labels = groups_candidate_labels(imported, search->copies);
    EACH_MEMBER (labels, label, value) {
        bool is_tier = g_str_equal(label, TIER_LABEL), is_filtered = is_filtered_on(imported, label);
        if ((!is_tier && json_object_get(labels, TIER_LABEL)) || g_str_equal(label, "host") ||
            g_str_equal(label, "ip") || (search->elastic->has_index_settings && !is_filtered))
            continue;
        g_autoptr(Groups) groups = groups_by_label(imported, label, search->copies);
        if (!groups || !are_tiers(search, groups, is_tier || is_filtered || elastic_are_named_as_tiers(groups)))
            continue;
        g_autofree char *source = g_strconcat("the label ", label, NULL);
        return is_tier ? g_steal_pointer(&groups) : label_nodes(imported, g_steal_pointer(&groups), true, source);
    }
    return NULL;
}

Groups *elastic_find_tiers(Elastic *elastic, const double *copies)
{
    ImportedCluster *imported = elastic->imported;
    for (unsigned node = 0; node < elastic->nodes->len; node++)
        if (copies[node] > 0 && *elastic_tier_role(elastic, node))
            return NULL;
    g_autofree const char **keys = g_new0(const char *, elastic->nodes->len);
    TierSearch search = { elastic, copies, keys };
    Groups *labelled = find_by_labels(&search);
    if (labelled || elastic->has_index_settings ||
        json_object_get(groups_candidate_labels(imported, copies), TIER_LABEL))
        return labelled;
    for (size_t i = 0; i < G_N_ELEMENTS(clues); i++) {
        memset((void *)keys, 0, elastic->nodes->len * sizeof *keys);
        clues[i].fill_keys(&search);
        for (unsigned node = 0; node < elastic->nodes->len; node++)
            keys[node] = copies[node] >= 0 ? keys[node] : NULL;
        g_autoptr(Groups) groups = groups_by_key(imported, keys, copies);
        if (are_tiers(&search, groups, clues[i].keys_are_names))
            return label_nodes(imported, g_steal_pointer(&groups), clues[i].keys_are_names, clues[i].source);
    }
    return NULL;
}

void elastic_keep_in_tiers(Elastic *elastic, const Groups *tiers)
{
    ImportedCluster *imported = elastic->imported;
    if (!tiers || elastic->has_index_settings)
        return;
    unsigned kept = 0;
    EACH_POINTER (imported->data, ImportedData, data) {
        int home = groups_home_of(tiers, data);
        if (home != NO_GROUP)
            json_object_set_new(data->settings, INDEX_ALLOCATION_KEY "require." TIER_LABEL,
                                json_string(tiers->keys[home]));
        kept += home != NO_GROUP;
    }
    imported_assume(imported,
                    "%u indices require the " TIER_LABEL " that they are on (add %s_cat/nodeattrs and _settings)", kept,
                    elastic->is_fitted ? "_cat/shards, " : "");
}
