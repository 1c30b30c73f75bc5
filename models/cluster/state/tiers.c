#include "models/cluster/state/tiers.h"

#include <string.h>

#include "models/cluster/actions.h"
#include "models/cluster/node_spec.h"

#define ROLE_PREFIX "data_"

/* Of several, the first names the tier: hot nodes usually hold content too. */
static const char *const tier_roles[] = { "data_hot", "data_warm", "data_cold", "data_frozen", "data_content", NULL };
static const char *const tier_labels[] = { "tier", "engine", NULL };

static const char *tier_by_role(const NodeSpec *spec)
{
    for (const char *const *role = tier_roles; *role; role++)
        for (size_t i = 0; i < spec->roles.count; i++)
            if (g_str_equal(spec->roles.items[i], *role))
                return *role + strlen(ROLE_PREFIX);
    /* OpenSearch's warm and search nodes, unless they hold ordinary data too. */
    const char *name = NULL;
    for (size_t i = 0; i < spec->roles.count; i++) {
        if (g_str_equal(spec->roles.items[i], "data"))
            return NULL;
        name = node_role_holds_data(spec->roles.items[i]) ? spec->roles.items[i] : name;
    }
    return name;
}

const char *node_spec_label(const NodeSpec *spec, uint32_t ordinal, const char *key)
{
    for (const LabelSpec *label = spec->labels.items; label && label < spec->labels.items + spec->labels.count; label++)
        if (label->values.count > 0 && g_str_equal(label->key, key))
            return label->values.items[ordinal % label->values.count];
    return NULL;
}

const char *tier_name_at_start(const NodeSpec *spec, uint32_t ordinal)
{
    const char *name = tier_by_role(spec);
    for (const char *const *key = tier_labels; !name && *key; key++)
        name = node_spec_label(spec, ordinal, *key);
    return name ? name : TIER_DEFAULT;
}

void tiers_enrol(Cluster *cluster, Node *node)
{
    node->tier = RECORD_NONE;
    if (!node->spec->holds_data)
        return;
    const char *name = tier_by_role(node->spec);
    for (const char *const *key = tier_labels; !name && *key; key++)
        name = node_label(node, *key);
    RecordTier tier = { .name = g_string_chunk_insert_const(cluster->record->texts, name ? name : TIER_DEFAULT) };
    GArray *tiers = cluster->record->tiers;
    node->tier = 0;
    while (node->tier < tiers->len && g_array_index(tiers, RecordTier, node->tier).name != tier.name)
        node->tier++;
    if (node->tier == tiers->len)
        g_array_append_val(tiers, tier);
}

/* The label's value on a node of the default tier, if that is a tier's usual name; else NULL. */
static const char *hidden_tier(const Cluster *cluster, const Node *node, const char *key)
{
    const char *value = node_label(node, key);
    if (!value || node->tier == RECORD_NONE || !g_str_equal(tier_of(cluster, node)->name, TIER_DEFAULT))
        return NULL;
    for (const char *const *role = tier_roles; *role; role++)
        if (g_ascii_strcasecmp(value, *role + strlen(ROLE_PREFIX)) == 0)
            return value;
    return NULL;
}

void tiers_review_labels(const Cluster *cluster)
{
    const Words *keys = &cluster->scenario->label_keys;
    for (size_t i = 0; i < keys->count; i++) {
        const char *first = NULL;
        for (NodeId id = 0; id < cluster->nodes->len; id++) {
            const char *value = hidden_tier(cluster, cluster_node(cluster, id), keys->items[i]);
            first = first ? first : value;
            if (!value || value == first)
                continue;
            log_add(cluster, LOG_FINDING,
                    "The label %s sets %s nodes apart from %s ones, but the skews compare them all with each other. "
                    "To measure each tier by itself, give the nodes the label `tier` too.",
                    keys->items[i], first, value);
            return;
        }
    }
}

RecordTier *tier_of(const Cluster *cluster, const Node *node)
{
    return node->tier == RECORD_NONE ? NULL : &g_array_index(cluster->record->tiers, RecordTier, node->tier);
}

/* Returns whether the labels put a node in a tier. */
static bool add_labelled(GPtrArray *names, LabelSpecs labels)
{
    guint before = names->len;
    for (size_t i = 0; i < labels.count; i++)
        for (size_t k = 0; g_strv_contains(tier_labels, labels.items[i].key) && k < labels.items[i].values.count; k++)
            g_ptr_array_add(names, (char *)labels.items[i].values.items[k]);
    return names->len > before;
}

static void add_tiers_of(GPtrArray *names, const NodeSpec *spec)
{
    if (tier_by_role(spec))
        g_ptr_array_add(names, (char *)tier_by_role(spec));
    else if (spec->holds_data && !add_labelled(names, spec->labels))
        g_ptr_array_add(names, TIER_DEFAULT);
}

GPtrArray *tiers_possible(const Scenario *scenario)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < scenario->node_count; i++)
        add_tiers_of(names, &scenario->nodes[i]);
    for (const EventSpec *event = scenario->events; event < scenario->events + scenario->event_count; event++) {
        if (event->kind == EVENT_ADD_NODES)
            add_tiers_of(names, &event->add_nodes);
        else if (event->kind == EVENT_RELABEL && !add_labelled(names, event->relabel))
            g_ptr_array_add(names, TIER_DEFAULT);
    }
    g_ptr_array_add(names, NULL);
    return names;
}
