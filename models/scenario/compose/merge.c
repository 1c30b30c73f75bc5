/* How a file is laid over the scenario that it includes. */
#include <string.h>

#include "models/scenario/schema/catalogue.h"
#include "models/scenario/schema/loader.h"
#include "sim/util/texts.h"

/* Enough to remove every label, and give as many new ones. */
enum { MOST_KEYS = 2 * SCENARIO_MAX_LABELS };

/* `base` has the same kind as `own`. NULL on an error. */
typedef Tree *Merger(Input own, const Tree *base);

static Tree *list_of(Input own, const GPtrArray *items)
{
    Tree *list = tree_new(own.arena, TREE_LIST, NULL, own.tree->location);
    list->count = items->len;
    list->items = arena_copy(own.arena, items->pdata, items->len, sizeof *list->items);
    return list;
}

static void add_items(GPtrArray *items, const Tree *list)
{
    for (size_t i = 0; i < list->count; i++)
        g_ptr_array_add(items, list->items[i]);
}

static Tree *append_items(Input own, const Tree *base)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    add_items(items, base);
    add_items(items, own.tree);
    return list_of(own, items);
}

static char *figure_of_line(const Tree *line)
{
    const char *text = line->kind == TREE_TEXT ? line->text : "";
    return g_ascii_strdown(text, (gssize)strcspn(text, " <>=!"));
}

static Tree *merge_expectations(Input own, const Tree *base)
{
    g_autoptr(GHashTable) figures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < own.tree->count; i++)
        g_hash_table_add(figures, figure_of_line(own.tree->items[i]));
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t i = 0; i < base->count; i++) {
        g_autofree char *figure = figure_of_line(base->items[i]);
        if (!g_hash_table_contains(figures, figure))
            g_ptr_array_add(items, base->items[i]);
    }
    add_items(items, own.tree);
    return list_of(own, items);
}

static bool holds_settings(Input value, const char *key)
{
    if (value.tree->kind != TREE_MAP)
        return false;
    budget_spend(value.loader, CATALOGUE_STEPS);
    SettingMatch match = catalogue_find(value.loader->systems, NULL, key, false, value.arena);
    return !match.row || match.affix || catalogue_has_rows_below(value.loader->systems, match.key);
}

/* `key` is "" for a wrapper such as `persistent`. */
static bool put_settings(Input value, const char *key, GHashTable *seen, const Tree **merged)
{
    if (*key && !holds_settings(value, key)) {
        *merged = override_setting(value, *merged, key);
        bool has_prefix = text_starts_with(key, INDEX_PREFIX);
        char *plain = g_ascii_strdown(key + (has_prefix ? strlen(INDEX_PREFIX) : 0), -1);
        return (g_hash_table_add(seen, plain) || input_fail(value, "duplicate setting \"%s\"", key)) &&
               budget_check(value);
    }
    if (!input_is_map(value) || !budget_check(value))
        return false;
    for (size_t i = 0; i < value.tree->count; i++) {
        g_autofree char *longer = g_strconcat(key, *key ? "." : "", value.tree->keys[i]->text, NULL);
        if (!put_settings(input_item(value, i), longer, seen, merged))
            return false;
    }
    return true;
}

static Tree *merge_settings(Input own, const Tree *base)
{
    for (int layer = 0; layer < SETTING_LAYERS; layer++) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (size_t i = 0; i < own.tree->count; i++) {
            const char *key = own.tree->keys[i]->text;
            if (catalogue_layer(key) == layer && !put_settings(input_item(own, i), layer ? "" : key, seen, &base))
                return NULL;
        }
    }
    return (Tree *)base;
}

static Merger merge_entries, merge_maps;

typedef struct {
    const char *key;
    TreeKind kind;
    Merger *merge;
} MergeRule;

/* Any other value replaces the included one. */
static const MergeRule rules[] = {
    { "nodes", TREE_LIST, merge_entries },      { "data", TREE_LIST, merge_entries },
    { "workload", TREE_LIST, append_items },    { "events", TREE_LIST, append_items },
    { "faults", TREE_LIST, append_items },      { "expect", TREE_LIST, merge_expectations },
    { "settings", TREE_MAP, merge_settings },   { "network", TREE_MAP, merge_maps },
    { "traffic_prices", TREE_MAP, merge_maps }, { "disk", TREE_MAP, merge_maps },
    { "labels", TREE_MAP, merge_maps },         { "workload", TREE_MAP, merge_maps },
};

static Tree *merge_value(Input own, const Tree *base)
{
    for (const MergeRule *rule = rules; base && rule < rules + G_N_ELEMENTS(rules); rule++)
        if (g_ascii_strcasecmp(rule->key, own.key) == 0 && own.tree->kind == rule->kind && base->kind == rule->kind)
            return rule->merge(own, base);
    return (Tree *)own.tree;
}

static Tree *merge_maps(Input own, const Tree *base)
{
    if (own.tree->count > MOST_KEYS) {
        input_fail(own, "more than the limit of %d keys", MOST_KEYS);
        return NULL;
    }
    for (size_t i = 0; i < own.tree->count; i++) {
        Input value = input_item(own, i);
        if (!budget_check(value) || !input_check_key_once(own, i))
            return NULL;
        Tree *merged = merge_value(value, tree_get(base, value.key));
        if (!merged)
            return NULL;
        base = tree_with_key(own.arena, base, value.key, merged->kind == TREE_NULL ? NULL : merged);
    }
    return (Tree *)base;
}

static const char *name_of_entry(const Tree *entry)
{
    const Tree *name = tree_get(entry, "name");
    return name && name->kind == TREE_TEXT ? name->text : "";
}

static bool change_entry(Input change, GPtrArray *items, size_t index)
{
    change.tree = tree_with_key(change.arena, change.tree, "name", NULL);
    if (!budget_count_tree(change, change.tree))
        return false;
    items->pdata[index] = merge_maps(change, items->pdata[index]);
    return items->pdata[index];
}

static bool change_matching(Input change, const Tree *base, GPtrArray *items)
{
    const char *glob = name_of_entry(change.tree);
    bool matched = false;
    for (size_t i = 0; i < base->count && budget_spend(change.loader, base->items[i]->count + 1); i++) {
        if (base->items[i]->kind != TREE_MAP ||
            !budget_matches(change.loader, (NamePatterns){ &glob, 1 }, name_of_entry(base->items[i]), NULL))
            continue;
        matched = true;
        if (!change_entry(change, items, i))
            return false;
    }
    return budget_check(change) && (matched || input_fail(change, "\"%s\" matches no included entry", glob));
}

static Tree *merge_entries(Input own, const Tree *base)
{
    static const char several;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) slots = g_hash_table_new(g_str_hash, g_str_equal);
    add_items(items, base);
    for (size_t i = 0; i < base->count; i++) {
        char *name = (char *)name_of_entry(base->items[i]);
        g_hash_table_insert(slots, name, g_hash_table_contains(slots, name) ? (void *)&several : &base->items[i]);
    }
    for (size_t i = 0; i < own.tree->count; i++) {
        Input entry = input_item(own, i);
        const char *name = name_of_entry(entry.tree);
        const void *slot = *name ? g_hash_table_lookup(slots, name) : NULL;
        bool merged = true;
        if (slot == &several)
            merged = input_fail(entry, "several included entries are called \"%s\", so it cannot change one", name);
        else if (slot)
            merged = change_entry(entry, items, (size_t)((Tree *const *)slot - base->items));
        else if (name_is_glob(name))
            merged = change_matching(entry, base, items);
        else
            g_ptr_array_add(items, (Tree *)entry.tree);
        if (!merged)
            return NULL;
    }
    return list_of(own, items);
}

const Tree *merge_scenarios(Input own, const Tree *base)
{
    Tree *merged = shard_tables_check_laid_over(own, base) ? merge_maps(own, base) : NULL;
    if (!merged)
        return NULL;
    merged = arena_copy(own.arena, merged, 1, sizeof *merged);
    merged->location = own.tree->location;
    return merged;
}
