/* Labels that a setting needs and no dump gives, and the awareness that labels show and no dump sets. */
#include "models/import/elasticsearch/elastic.h"
#include "sim/util/each.h"

#define AWARENESS ALLOCATION_KEY "awareness.attributes"

enum { USUAL_ZONES = 3, MOST_INFERRED_ZONES = 4, EVEN_COPIES = 2 };
#define EVEN_SHARE 0.02

static bool some_node_has(const ImportedCluster *imported, const char *label)
{
    for (unsigned node = 0; node < imported->nodes->len; node++)
        if (json_object_get(imported_node(imported, node)->labels, label))
            return true;
    return false;
}

/* The label that a filter asks for by one plain value, or NULL. */
static const char *label_asked_for(const char *key, const json_t *value, const char *scope)
{
    const char *rest = g_str_has_prefix(key, scope) ? key + strlen(scope) : "";
    if (!g_str_has_prefix(rest, "require.") && !g_str_has_prefix(rest, "include."))
        return NULL;
    const char *label = strchr(rest, '.') + 1;
    bool is_plain = json_is_string(value) && !strchr(json_string_value(value), '*');
    return is_plain && label[0] != '_' && !g_str_equal(label, "name") ? label : NULL;
}

/* `votes` is label -> node -> value -> copies. */
static void vote(const ImportedCluster *imported, const ImportedData *data, json_t *settings, const char *scope,
                 json_t *votes)
{
    EACH_MEMBER (settings, key, value) {
        const char *label = label_asked_for(key, value, scope);
        if (!label || (!json_object_get(votes, label) && some_node_has(imported, label)))
            continue;
        for (unsigned copy = 0; copy < data->placement->len; copy++) {
            int node = g_array_index(data->placement, int, copy);
            if (node == IMPORTED_NO_NODE)
                continue;
            json_t *tally = json_member(json_member(votes, label, json_object),
                                        imported_node(imported, (unsigned)node)->name, json_object);
            json_int_t count = json_integer_value(json_object_get(tally, json_string_value(value)));
            json_object_set_new(tally, json_string_value(value), json_integer(count + 1));
        }
    }
}

static const char *most_voted(json_t *tally)
{
    const char *best = NULL;
    EACH_MEMBER (tally, value, count)
        if (!best || json_integer_value(count) > json_integer_value(json_object_get(tally, best)))
            best = value;
    return best;
}

/* Such an index would get no node at all. Returns how many filters it lost. */
static unsigned drop_unmet_filters(const ImportedCluster *imported, ImportedData *data)
{
    unsigned dropped = 0;
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (data->settings, next, key, value) {
        const char *label = label_asked_for(key, value, INDEX_ALLOCATION_KEY);
        if (label && !some_node_has(imported, label))
            dropped += json_object_del(data->settings, key) == 0;
    }
    return dropped;
}

void elastic_infer_filter_labels(Elastic *elastic)
{
    ImportedCluster *imported = elastic->imported;
    g_autoptr(json_t) votes = json_object();
    unsigned dropped = 0;
    EACH_POINTER (imported->data, ImportedData, data) {
        dropped += data->placement->len == 0 ? drop_unmet_filters(imported, data) : 0;
        vote(imported, data, data->settings, INDEX_ALLOCATION_KEY, votes);
        vote(imported, data, imported->settings, ALLOCATION_KEY, votes);
    }
    if (dropped > 0)
        imported_assume(imported, "%u filters of indices are left out, as no node has their label (add _cat/nodeattrs)",
                        dropped);
    EACH_MEMBER (votes, label, tallies) {
        EACH_POINTER (imported->nodes, ImportedNode, node) {
            const char *value = most_voted(json_object_get(tallies, node->name));
            if (value)
                json_object_set_new(node->labels, label, json_string(value));
        }
        imported_assume(imported,
                        "each node has the %s that the filters ask of most of its copies (add _cat/nodeattrs)", label);
    }
}

/* By node, the nodes before it in the list that share a shard with it. */
static GPtrArray *find_partners(const ImportedCluster *imported)
{
    GPtrArray *partners = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (unsigned node = 0; node < imported->nodes->len; node++)
        g_ptr_array_add(partners, g_hash_table_new(NULL, NULL));
    EACH_POINTER (imported->data, const ImportedData, data) {
        const int *nodes = (const int *)data->placement->data;
        /* An index with more copies than zones says nothing of them. */
        for (unsigned copy = 0; data->copies <= USUAL_ZONES && copy < data->placement->len; copy++)
            for (unsigned other = copy - copy % data->copies; other < copy; other++)
                if (nodes[copy] != IMPORTED_NO_NODE && nodes[other] != IMPORTED_NO_NODE)
                    g_hash_table_add(partners->pdata[MAX(nodes[copy], nodes[other])],
                                     GINT_TO_POINTER(MIN(nodes[copy], nodes[other])));
    }
    return partners;
}

/* Each data node takes the emptiest of the zones that no partner has, or with `first_fit` the first. */
static bool deal_zones(const GPtrArray *partners, const double *copies, unsigned count, bool first_fit, unsigned *zones)
{
    unsigned sizes[MOST_GROUPS] = { 0 }, least = G_MAXUINT, most = 0;
    for (unsigned node = 0; node < partners->len; node++) {
        bool taken[MOST_GROUPS] = { false };
        GHashTableIter walk;
        g_hash_table_iter_init(&walk, partners->pdata[node]);
        for (void *partner = NULL; g_hash_table_iter_next(&walk, &partner, NULL);)
            taken[zones[GPOINTER_TO_INT(partner)]] = true;
        unsigned best = count;
        for (unsigned zone = 0; zone < count; zone++)
            if (!taken[zone] && (best == count || (!first_fit && sizes[zone] < sizes[best])))
                best = zone;
        if (best == count)
            return false;
        zones[node] = best;
        sizes[best] += copies[node] >= 0;
    }
    for (unsigned zone = 0; zone < count; zone++) {
        least = MIN(least, sizes[zone]);
        most = MAX(most, sizes[zone]);
    }
    return most <= 2 * least;
}

/* False, with no label left, if some shard would have to move. */
static bool label_zones(ImportedCluster *imported, const char *label, const double *copies, const unsigned *zones,
                        const json_t *names)
{
    for (unsigned node = 0; node < imported->nodes->len; node++) {
        json_t *name = json_array_get(names, zones[node]);
        if (copies[node] >= 0)
            json_object_set_new(imported_node(imported, node)->labels, label,
                                name ? json_incref(name) : json_sprintf("invented-%u", zones[node] + 1));
    }
    g_autoptr(Groups) groups = groups_by_label(imported, label, copies);
    bool fits = groups && groups_spread_surprise(groups, imported) >= 0;
    for (unsigned node = 0; !fits && node < imported->nodes->len; node++)
        json_object_del(imported_node(imported, node)->labels, label);
    return fits;
}

static bool synthesize_zones(ImportedCluster *imported, const char *label, const double *copies)
{
    static const unsigned usual_counts[] = { USUAL_ZONES, 2, MOST_INFERRED_ZONES };
    g_autofree char *forced_key = g_strconcat(ALLOCATION_KEY "awareness.force.", label, ".values", NULL);
    const json_t *forced = json_object_get(imported->settings, forced_key);
    g_autoptr(GPtrArray) partners = find_partners(imported);
    g_autofree unsigned *zones = g_new0(unsigned, imported->nodes->len);
    /* First fit finds the true zones where all nodes that may share a shard do. */
    for (unsigned attempt = 0; attempt < 2 * G_N_ELEMENTS(usual_counts); attempt++) {
        unsigned count = usual_counts[attempt % G_N_ELEMENTS(usual_counts)];
        count = forced ? (unsigned)CLAMP(json_array_size(forced), 2, MOST_GROUPS) : count;
        if (!deal_zones(partners, copies, count, attempt < G_N_ELEMENTS(usual_counts), zones) ||
            !label_zones(imported, label, copies, zones, forced))
            continue;
        imported_assume(imported,
                        "the nodes have %u values of %s, which awareness needs, chosen so that copies lie apart "
                        "(add _cat/nodeattrs)",
                        count, label);
        return true;
    }
    return false;
}

/* Awareness turns away a node that lacks its label, so without any no copy would ever be rebuilt. */
static void supply_zones(ImportedCluster *imported, const double *copies)
{
    g_auto(GStrv) labels = imported_split_words(json_object_get(imported->settings, AWARENESS));
    g_autoptr(json_t) kept = json_array();
    bool drops = false;
    for (char **label = labels; *label; label++) {
        if (some_node_has(imported, *label) || synthesize_zones(imported, *label, copies)) {
            json_array_append_new(kept, json_string(*label));
            continue;
        }
        drops = true;
        imported_assume(imported, "%s is left out of " AWARENESS ", as no node has that label (add _cat/nodeattrs)",
                        *label);
    }
    if (drops)
        json_object_del(imported->settings, AWARENESS);
    if (drops && json_array_size(kept) > 0)
        json_object_set(imported->settings, AWARENESS, kept);
}

bool elastic_zones_hold_alike(const Groups *zones)
{
    double least = INFINITY, most = 0, least_mean = INFINITY, most_mean = 0;
    for (unsigned zone = 0; zone < zones->count; zone++) {
        least = fmin(least, zones->copies[zone]);
        most = fmax(most, zones->copies[zone]);
        least_mean = fmin(least_mean, zones->copies[zone] / zones->holders[zone]);
        most_mean = fmax(most_mean, zones->copies[zone] / zones->holders[zone]);
    }
    return zones->count <= USUAL_ZONES && most - least <= EVEN_SHARE * most && most_mean - least_mean > EVEN_COPIES;
}

static double awareness_surprise(const Elastic *elastic, const char *label, const double *copies)
{
    const ImportedCluster *imported = elastic->imported;
    g_autoptr(Groups) zones = groups_by_label(imported, label, copies);
    for (unsigned node = 0; zones && node < imported->nodes->len; node++)
        if (copies[node] >= 0 && zones->of[node] == NO_GROUP)
            return 0;
    if (!zones)
        return 0;
    double surprise = groups_spread_surprise(zones, imported);
    bool counts_tell =
        surprise >= 0 && elastic->is_fitted && !elastic_are_named_as_tiers(zones) && elastic_zones_hold_alike(zones);
    return counts_tell ? fmax(surprise, CONVINCING_SURPRISE) : surprise;
}

void elastic_infer_awareness(Elastic *elastic, const double *copies)
{
    ImportedCluster *imported = elastic->imported;
    if (json_object_get(imported->settings, AWARENESS)) {
        supply_zones(imported, copies);
        return;
    }
    /* `_cluster/settings` leaves out what elasticsearch.yml sets, unless it was asked for the defaults. */
    if (json_object_size(elastic->layers[LAYER_DEFAULTS]) > 0)
        return;
    json_t *labels = groups_candidate_labels(imported, copies);
    const char *best = NULL;
    double best_surprise = 0;
    EACH_MEMBER (labels, label, value) {
        double surprise = awareness_surprise(elastic, label, copies);
        if (surprise >= CONVINCING_SURPRISE && surprise > best_surprise) {
            best = label;
            best_surprise = surprise;
        }
    }
    if (!best)
        return;
    json_object_set_new(imported->settings, AWARENESS, json_string(best));
    imported_assume(imported, AWARENESS " is %s, as the copies lie (add _cluster/settings?include_defaults)", best);
}

Groups *elastic_aware_zones(const Elastic *elastic, const double *copies)
{
    g_auto(GStrv) labels = imported_split_words(json_object_get(elastic->imported->settings, AWARENESS));
    return *labels ? groups_by_label(elastic->imported, *labels, copies) : NULL;
}
