/* Labels: as nodes carry them, and as events choose nodes by them. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/texts.h"

/* A node without this label is its own host. */
#define HOST_LABEL "host"

static bool read_label(Input labels, size_t index, LabelSpec *label)
{
    Input values = input_item(labels, index);
    if (!read_name(input_key(labels, index), &label->key))
        return false;
    if (values.tree->kind == TREE_TEXT && strchr(values.tree->text, ','))
        return input_fail(values, "\"%.80s\" is ambiguous; write a list, [a, b], or [\"a,b\"] for one value",
                          values.tree->text);
    bool is_list = values.tree->kind == TREE_LIST;
    for (size_t i = 0; i < (is_list ? values.tree->count : 1); i++)
        if (!input_check_semicolons(is_list ? input_item(values, i) : values))
            return false;
    const Tree *only = is_list && values.tree->count == 1 ? values.tree->items[0] : NULL;
    if (only && only->kind == TREE_TEXT && !only->is_quoted && strchr(only->text, ' '))
        return input_fail(values, "[%.80s] is ambiguous; write [a, b] for several values, or [\"a b\"] for one",
                          only->text);
    /* An empty value is more often a slip, such as {zone:a}, than a wish to remove the label. */
    return (values.tree->kind == TREE_NULL && *values.tree->text) || read_names(values, &label->values);
}

const Shape labels_shape = { .others = SHAPE(.plain = read_names, .nullable = true) };

bool read_labels(Input input, void *target)
{
    if (!input_is_map(input))
        return false;
    if (input.tree->count > SCENARIO_MAX_LABELS)
        return input_fail(input, "more than the limit of %d labels", SCENARIO_MAX_LABELS);
    LabelSpec *items = arena_alloc(input.arena, input.tree->count, sizeof *items);
    *(LabelSpecs *)target = (LabelSpecs){ items, input.tree->count };
    for (size_t i = 0; i < input.tree->count; i++)
        if (!read_label(input, i, &items[i]))
            return false;
    return true;
}

void labels_enter(Loader *loader, LabelSpecs labels, size_t node_count)
{
    for (size_t i = 0; i < labels.count; i++) {
        const LabelSpec *label = &labels.items[i];
        GHashTable *values = g_hash_table_lookup(loader->labels, label->key);
        if (!values) {
            values = arena_table(loader->scratch);
            g_hash_table_insert(loader->labels, (char *)label->key, values);
        }
        for (size_t j = 0; j < MIN(label->values.count, node_count); j++)
            g_hash_table_add(values, (char *)label->values.items[j]);
    }
}

static GPtrArray *sorted_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_new();
    if (!table)
        return keys;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);)
        g_ptr_array_add(keys, key);
    g_ptr_array_sort(keys, texts_compare);
    return keys;
}

GPtrArray *labels_known_keys(const Loader *loader)
{
    return sorted_keys(loader->labels);
}

bool check_label_key(Input input, void *target G_GNUC_UNUSED)
{
    const char *key = input.tree->text;
    if (g_hash_table_contains(input.loader->labels, key) || g_str_equal(key, HOST_LABEL))
        return true;
    g_autoptr(GPtrArray) known = labels_known_keys(input.loader);
    return input_fail_unknown(input, "label", key, known);
}

bool check_label_value(Input input, void *target G_GNUC_UNUSED)
{
    const Loader *loader = input.loader;
    const char *value = input.tree->text;
    GHashTable *values = g_hash_table_lookup(loader->labels, input.key);
    bool is_host = g_str_equal(input.key, HOST_LABEL);
    if ((values && g_hash_table_contains(values, value)) ||
        (is_host && g_hash_table_contains(loader->nodes.by_name, value)))
        return true;
    g_autoptr(GPtrArray) known = sorted_keys(values);
    return input_fail_unknown(input, "value", value, is_host && !values ? loader->nodes.names : known);
}

bool read_label_choice(Input input, void *target)
{
    Words *values = target;
    if (!read_names(input, values))
        return false;
    roster_count_uses(&input.loader->nodes, input, values->count);
    for (size_t i = 0; i < values->count; i++)
        loader_check_later(input.tree->kind == TREE_LIST ? input_item(input, i) : input, check_label_value, NULL);
    return true;
}

uint32_t node_choice_draws(const NodeChoice *choice, uint32_t candidates)
{
    /* The product of a share and a count can fall just short of the half that it stands for. */
    return choice->random_share > 0 ? (uint32_t)floor(choice->random_share * candidates + 0.5 + 1e-9) : choice->random;
}

static bool check_random(Input input, void *target)
{
    guint nodes = input.loader->nodes.names->len;
    uint32_t drawn = node_choice_draws(target, nodes);
    if (drawn == 0)
        return input_fail(input, "%.80s of %u nodes rounds to no node; give a larger share, or a count",
                          input.tree->text, nodes);
    return drawn <= nodes || input_fail(input, "there are only %u nodes to choose from", nodes);
}

static bool read_random(Input input, void *target)
{
    NodeChoice *choice = target;
    loader_check_later(input, check_random, choice);
    if (input.tree->kind != TREE_TEXT || !strchr(input.tree->text, '%'))
        return read_count(input, &choice->random);
    ShareOrBytes share = { 0 };
    bool is_read = read_share_or_bytes(input, &share);
    choice->random_share = share.value;
    return is_read;
}

/* Every other key is a label. */
static const Field choice_fields[] = {
    { "name", read_node_patterns, .offset = offsetof(NodeChoice, names), .shape = LIKE(read_names),
      .help = "Names or globs." },
    { "random", read_random, .range = { .least = 1 }, .shape = LIKE(read_count),
      .help = "How many the seed draws from the rest of the choice: a count, or a share such as 1%." },
    { 0 },
};

const Shape node_choice_shape = { .plain = read_names, .tables = TABLES(choice_fields), .others = LIKE(read_names) };

static bool is_choice_field(const Tree *map, size_t index)
{
    for (const Field *field = choice_fields; field->key; field++)
        if (tree_find(map, field->key) == index)
            return true;
    return false;
}

bool read_node_choice(Input input, void *target)
{
    NodeChoice *choice = target;
    if (input.tree->kind != TREE_MAP)
        return read_node_patterns(input, &choice->names);
    if (input.tree->count == 0 || input.tree->count > SCENARIO_MAX_LABELS)
        return input_fail(input, "choose by 1 to %d labels, or write \"*\" for all nodes", SCENARIO_MAX_LABELS);
    LabelSpec *labels = arena_alloc(input.arena, input.tree->count, sizeof *labels);
    choice->labels.items = labels;
    for (size_t i = 0; i < input.tree->count; i++) {
        if (is_choice_field(input.tree, i))
            continue;
        LabelSpec *label = &labels[choice->labels.count++];
        label->key = input.tree->keys[i]->text;
        loader_check_later(input_key(input, i), check_label_key, NULL);
        if (!read_label_choice(input_item(input, i), &label->values))
            return false;
    }
    return read_known_fields(input, choice_fields, choice);
}
