#include "models/elasticsearch/deciders/filter.h"

#include "models/cluster/cluster.h"

typedef enum { REQUIRE, INCLUDE, EXCLUDE } FilterKind;
static const char *const kind_names[] = { "require", "include", "exclude" };

/* Only `*` is special: a `?` in a value is a question mark. */
static bool wildcard_match(const char *pattern, const char *text)
{
    const char *star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (star) {
            pattern = star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool has_role(const Node *node, const char *role)
{
    for (size_t i = 0; i < node->spec->roles.count; i++)
        if (g_str_equal(node->spec->roles.items[i], role) || g_str_equal(node->spec->roles.items[i], "data"))
            return true;
    return node->spec->roles.count == 0 && node->spec->holds_data;
}

bool filter_has_tier(const Cluster *cluster, Words preference)
{
    for (size_t tier = 0; tier < preference.count; tier++)
        for (NodeId node = 0; node < cluster->nodes->len; node++)
            if (node_is_up(cluster, node) && has_role(cluster_node(cluster, node), preference.items[tier]))
                return true;
    return false;
}

bool filter_in_every_tier(const RoutingAllocation *allocation, NodeId node)
{
    return has_role(cluster_node(allocation->cluster, node), "data");
}

/* A node's id is its name. Its address is the label `ip`, or else its host. */
static bool value_matches(const Node *node, const char *key, const char *pattern)
{
    if (g_str_equal(key, "_tier"))
        return has_role(node, pattern);
    if (g_str_equal(key, "_id"))
        return g_str_equal(pattern, node->name);
    if (g_str_equal(key, "_name") || g_str_equal(key, "name"))
        return wildcard_match(pattern, node->name);
    const char *address = node_label(node, "ip");
    if (g_str_equal(key, "_host"))
        return wildcard_match(pattern, node_host(node)) || (address && wildcard_match(pattern, address));
    if (filter_is_address_key(key))
        return wildcard_match(pattern, address ? address : node_host(node));
    const char *value = node_label(node, key);
    return value && wildcard_match(pattern, value);
}

static bool key_matches(const Node *node, const SettingValue *filter, bool needs_all)
{
    size_t matches = 0;
    for (size_t i = 0; i < filter->words.count; i++)
        matches += value_matches(node, filter->affix, filter->words.items[i]);
    return needs_all && !filter_is_address_key(filter->affix) ? matches == filter->words.count : matches > 0;
}

/* The value that turns the node away, or NULL. Keys about tiers and all other keys are judged apart. */
static const SettingValue *refusing_value(const Node *node, SettingFamily family, FilterKind kind, bool tiers)
{
    const SettingValue *unmatched = NULL;
    for (size_t i = 0; i < family.count; i++) {
        const SettingValue *filter = family.items[i];
        if (tiers ? !g_str_equal(filter->affix, "_tier") : g_str_has_prefix(filter->affix, "_tier"))
            continue;
        bool matches = key_matches(node, filter, kind == REQUIRE);
        if (kind == INCLUDE && matches)
            return NULL;
        if (kind == INCLUDE)
            unmatched = filter;
        else if (matches == (kind == EXCLUDE))
            return filter;
    }
    return unmatched;
}

static bool passes(const Node *node, const Filters *filters, bool tiers, GString *why)
{
    const SettingFamily families[] = { filters->require, filters->include, filters->exclude };
    for (FilterKind kind = REQUIRE; kind <= EXCLUDE; kind++) {
        const SettingValue *filter = refusing_value(node, families[kind], kind, tiers);
        if (!filter)
            continue;
        if (why) {
            g_string_append_printf(why, "%s fails the %s filter %s:", node->name, kind_names[kind], filter->key);
            for (size_t i = 0; i < filter->words.count; i++)
                g_string_append_printf(why, "%s %s", i > 0 ? "," : "", filter->words.items[i]);
        }
        return false;
    }
    return true;
}

bool filter_cluster_tiers_admit(const RoutingAllocation *allocation, NodeId node, GString *why)
{
    return !allocation->profile->has_tier_filters ||
           passes(cluster_node(allocation->cluster, node), &allocation->settings.filters, true, why);
}

bool filter_cluster_admits(const RoutingAllocation *allocation, NodeId id, GString *why)
{
    const Node *node = cluster_node(allocation->cluster, id);
    if (routing_node_at(allocation, id)->drained && why)
        g_string_append_printf(why, "%s is being drained", node->name);
    return !routing_node_at(allocation, id)->drained && passes(node, &allocation->settings.filters, false, why) &&
           filter_cluster_tiers_admit(allocation, id, why);
}

bool filter_index_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why)
{
    return passes(cluster_node(allocation->cluster, node), &index_at(allocation, index)->settings.filters, false, why);
}

static Words tier_preference(const RoutingAllocation *allocation, DataId index)
{
    static const char *const defaults[] = { "data_content", "data_hot" };
    const IndexSettings *settings = &index_at(allocation, index)->settings;
    if (settings->tier_preference.items)
        return settings->tier_preference;
    static const char *const of_mounts[] = { "data_frozen", "data_cold", "data_warm", "data_hot" };
    IndexKind kind = index_at(allocation, index)->kind;
    if (kind.mounted)
        return kind.cached ? (Words){ of_mounts, 1 } : (Words){ of_mounts + 1, 3 };
    bool filtered = index_at(allocation, index)->made_with_filter;
    return (Words){ &defaults[cluster_data(allocation->cluster, index)->rolls_over], filtered ? 0 : 1 };
}

static bool keeps_tier_alive(const RoutingAllocation *allocation, NodeId node, const char *tier)
{
    return has_role(cluster_node(allocation->cluster, node), tier) &&
           !(allocation->profile->tiers_skip_removed && routing_node_at(allocation, node)->shutdown >= SHUTDOWN_REMOVE);
}

/* NULL if no tier of the preference has a node. */
static const char *chosen_tier(const RoutingAllocation *allocation, Words preference)
{
    for (size_t tier = 0; tier < preference.count; tier++)
        for (uint32_t i = 0; i < allocation->nodes->len; i++)
            if (keeps_tier_alive(allocation, ids_at(allocation->nodes, i), preference.items[tier]))
                return preference.items[tier];
    return NULL;
}

bool filter_is_frozen(IndexKind kind, Words tier_preference)
{
    return (kind.cached && !kind.remote_pool) ||
           (tier_preference.count > 0 && g_str_equal(tier_preference.items[0], "data_frozen"));
}

bool filter_has_frozen_cache(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why)
{
    IndexKind kind = index_at(allocation, index)->kind;
    if (!kind.cached || kind.remote_pool || routing_node_at(allocation, node)->kind.cache_bytes > 0)
        return true;
    if (why)
        g_string_append_printf(why, "%s has no cache for partially mounted indices: " FROZEN_CACHE_KEY " is 0",
                               node_name(allocation, node));
    return false;
}

bool filter_frozen_node_admits(const RoutingAllocation *allocation, DataId id, NodeId node, GString *why)
{
    const IndexMetadata *index = index_at(allocation, id);
    if (!routing_node_at(allocation, node)->kind.frozen_only ||
        filter_is_frozen(index->kind, index->settings.tier_preference))
        return true;
    if (why)
        g_string_append_printf(why, "%s holds only partially mounted indices", node_name(allocation, node));
    return false;
}

bool filter_pool_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why)
{
    NodeKind kind = routing_node_at(allocation, node)->kind;
    bool is_remote = index_at(allocation, index)->kind.remote_pool;
    if (is_remote ? kind.warm : !kind.warm_only)
        return true;
    if (why)
        g_string_append_printf(why, "%s %s searchable snapshots", node_name(allocation, node),
                               is_remote ? "lacks the role for" : "holds only");
    return false;
}

static bool tier_admits(const RoutingAllocation *allocation, DataId index, NodeId id, const char *tier, GString *why)
{
    const Node *node = cluster_node(allocation->cluster, id);
    Words preference = tier_preference(allocation, index);
    if (preference.count == 0 || (tier && has_role(node, tier)))
        return !allocation->profile->has_tier_filters ||
               passes(node, &index_at(allocation, index)->settings.filters, true, why);
    if (why && tier)
        g_string_append_printf(why, "%s lacks the role %s, which the index prefers", node->name, tier);
    else if (why)
        g_string_append_printf(
            why, "no node%s has the role %s or another in " INDEX_ALLOCATION "include._tier_preference",
            allocation->has_shutdowns && allocation->profile->tiers_skip_removed ? " that stays" : "",
            preference.items[0]);
    return false;
}

bool filter_tier_admits(const RoutingAllocation *allocation, DataId index, NodeId node, GString *why)
{
    return allocation->profile->is_opensearch ||
           tier_admits(allocation, index, node, chosen_tier(allocation, tier_preference(allocation, index)), why);
}

/* Each has its length before it, so no text can be taken for a separator. */
static void describe_words(GString *text, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        g_string_append_printf(text, "%zu:%s", strlen(words.items[i]), words.items[i]);
    g_string_append_c(text, ';');
}

char *filter_describe_index(const RoutingAllocation *allocation, DataId id)
{
    const IndexMetadata *index = index_at(allocation, id);
    const Filters *filters = &index->settings.filters;
    const SettingFamily families[] = { filters->require, filters->include, filters->exclude };
    const bool traits[] = { index->kind.cached, index->kind.remote_pool,
                            filter_is_frozen(index->kind, index->settings.tier_preference) };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        g_string_append_c(text, traits[i] ? 'y' : 'n');
    describe_words(text, tier_preference(allocation, id));
    for (FilterKind kind = REQUIRE; kind <= EXCLUDE; kind++) {
        for (size_t i = 0; i < families[kind].count; i++) {
            g_string_append(text, kind_names[kind]);
            describe_words(text, (Words){ &families[kind].items[i]->affix, 1 });
            describe_words(text, families[kind].items[i]->words);
        }
    }
    return g_string_free(text, FALSE);
}

bool *filter_admitted_nodes(const RoutingAllocation *allocation, DataId index)
{
    bool has_tiers = !allocation->profile->is_opensearch;
    bool may_lose_tier =
        allocation->has_tiered_nodes || (allocation->has_shutdowns && allocation->profile->tiers_skip_removed);
    if (!(has_tiers && may_lose_tier) && !allocation->has_other_kinds &&
        !filters_are_set(&index_at(allocation, index)->settings.filters))
        return NULL;
    const char *tier = has_tiers ? chosen_tier(allocation, tier_preference(allocation, index)) : NULL;
    g_autofree bool *admits = g_new0(bool, allocation->node_room);
    bool all = true;
    for (uint32_t i = 0; i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        admits[node] = filter_index_admits(allocation, index, node, NULL) &&
                       filter_pool_admits(allocation, index, node, NULL) &&
                       filter_has_frozen_cache(allocation, index, node, NULL) &&
                       filter_frozen_node_admits(allocation, index, node, NULL) &&
                       (!has_tiers || tier_admits(allocation, index, node, tier, NULL));
        all &= admits[node];
    }
    return all ? NULL : g_steal_pointer(&admits);
}
