#include "models/pd/placement/rules.h"

#include "models/cluster/actions.h"
#include "models/pd/core/mutable.h"

static bool holds(const Constraint *constraint, const Node *node)
{
    const char *value = node_label(node, constraint->key);
    bool found = value && (constraint->op >= LABEL_EXISTS || words_find(constraint->values, value) >= 0);
    return found == (constraint->op == LABEL_IN || constraint->op == LABEL_EXISTS);
}

static bool is_constrained(const RuleSpec *spec, const char *key)
{
    for (size_t i = 0; i < spec->constraints.count; i++)
        if (g_str_equal(spec->constraints.items[i].key, key))
            return true;
    return false;
}

static bool matches(const RuleSpec *spec, const Node *node)
{
    for (uint32_t i = 0; i < node->labels->len; i++) {
        const char *key = g_array_index(node->labels, Label, i).key;
        bool exclusive = key[0] == '$' || g_str_equal(key, "engine") || g_str_equal(key, "exclusive");
        if (exclusive && !is_constrained(spec, key))
            return false;
    }
    for (size_t i = 0; i < spec->constraints.count; i++)
        if (!holds(&spec->constraints.items[i], node))
            return false;
    return true;
}

/* Values that differ only in letter case are one. A node without `host` is its own. */
static uint32_t place_number(GHashTable *numbers, const Node *node, const char *label)
{
    const char *value = node_value(node, label);
    if (!value)
        return 0;
    g_autofree char *folded = g_utf8_casefold(value, -1);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, folded));
    if (number == 0) {
        number = g_hash_table_size(numbers) + 1;
        g_hash_table_insert(numbers, g_steal_pointer(&folded), GUINT_TO_POINTER(number));
    }
    return number;
}

static Rule work_out(const PdCluster *pd, const RuleSpec *spec)
{
    uint32_t stores = pd->stores->len;
    uint32_t levels = (uint32_t)spec->location_labels.count;
    Rule rule = { .role = (Role)spec->role,
                  .count = (uint32_t)spec->count,
                  .levels = levels,
                  .isolated_levels = spec->isolation_level
                                         ? (uint32_t)(words_find(spec->location_labels, spec->isolation_level) + 1)
                                         : 0,
                  .matches = g_new(bool, stores + 1),
                  .places = g_new(uint32_t, (size_t)stores * levels + 1) };
    for (uint32_t level = 0; level < levels; level++)
        rule.weights[level] = pow(100, levels - 1 - level);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (NodeId store = 0; store < stores; store++) {
        const Node *node = cluster_node(pd->cluster, store);
        /* Without placement rules, PD does not let a TiFlash store join. */
        rule.matches[store] =
            pd->settings.placement_rules ? matches(spec, node) : !(store_at(pd, store)->flags & STORE_TIFLASH);
        for (uint32_t level = 0; level < levels; level++)
            rule.places[(size_t)store * levels + level] =
                place_number(numbers, node, spec->location_labels.items[level]);
    }
    return rule;
}

RuleSpec rules_default_spec(const PdCluster *pd, uint32_t voters)
{
    return (RuleSpec){ .count = (int)voters,
                       .location_labels = pd->settings.location_labels,
                       .isolation_level = pd->settings.isolation_level };
}

static const RuleSet *rule_set_for(PdCluster *pd, const RuleSpecs *specs, uint32_t voters)
{
    for (uint32_t i = 0; i < pd->rule_sets->len; i++) {
        const RuleSet *set = pd->rule_sets->pdata[i];
        if (set->specs == specs && (specs || set->copies == voters))
            return set;
    }
    RuleSpec plain = rules_default_spec(pd, voters);
    RuleSet *set = g_new0(RuleSet, 1);
    set->specs = specs;
    set->count = specs ? (uint32_t)specs->count : 1;
    for (uint32_t i = 0; i < set->count; i++) {
        set->rules[i] = work_out(pd, specs ? &specs->items[i] : &plain);
        set->copies += set->rules[i].count;
        set->voters += set->rules[i].role == ROLE_LEARNER ? 0 : set->rules[i].count;
    }
    g_ptr_array_add(pd->rule_sets, set);
    return set;
}

void rule_set_free(void *item)
{
    RuleSet *set = item;
    for (uint32_t i = 0; i < set->count; i++) {
        g_free(set->rules[i].matches);
        g_free(set->rules[i].places);
    }
    g_free(set);
}

bool rules_are_own(const PdCluster *pd, DataId table)
{
    return pd->settings.placement_rules &&
           (table_at(pd, table)->settings.rules || cluster_data(pd->cluster, table)->spec->copies > 0);
}

void rules_assign(PdCluster *pd, DataId id)
{
    const DataSet *data = cluster_data(pd->cluster, id);
    PdTable *table = table_mut(pd, id);
    table->rules = rules_are_own(pd, id) ? rule_set_for(pd, table->settings.rules, data->spec->copies)
                                         : rule_set_for(pd, NULL, (uint32_t)pd->settings.max_replicas);
    if (table->copies == table->rules->copies)
        return;
    table->copies = table->rules->copies;
    for (uint32_t number = 0; number < data->shards->len; number++)
        if (ids_at(data->shards, number) != ID_NONE)
            shard_set_wanted(pd->cluster, ids_at(data->shards, number), table->copies);
}

void rules_assign_all(PdCluster *pd)
{
    g_ptr_array_set_size(pd->rule_sets, 0);
    for (DataId table = 0; table < pd->tables->len; table++)
        if (!cluster_data(pd->cluster, table)->deleted)
            rules_assign(pd, table);
}

bool rule_is_spread_fully(const Rule *rule, const StoreSet *set)
{
    for (uint32_t i = 1; i < set->count; i++)
        if (!rule_sets_apart(rule, set->stores[i], set, i))
            return false;
    return true;
}

bool rule_breaks_isolation(const Rule *rule, NodeId store, const StoreSet *set)
{
    for (uint32_t i = 0; rule->isolated_levels > 0 && i < set->count; i++)
        if (memcmp(&rule->places[(size_t)store * rule->levels], &rule->places[(size_t)set->stores[i] * rule->levels],
                   rule->isolated_levels * sizeof *rule->places) == 0)
            return true;
    return false;
}

bool store_set_contains(const StoreSet *set, NodeId store)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (set->stores[i] == store)
            return true;
    return false;
}

void store_set_remove(StoreSet *set, NodeId store)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->count; i++)
        if (set->stores[i] != store)
            set->stores[kept++] = set->stores[i];
    set->count = kept;
}
