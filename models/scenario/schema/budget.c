/* The limits on memory and searching while a scenario loads. They count, so that they are the same on any machine. */
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/files.h"

enum {
    STEPS_PER_NAME = 2,
    STEPS_PER_GLOB = 20,
    LETTERS_PER_STEP = 16,
    LETTER_PAIRS_PER_STEP = 16,
    BYTES_PER_TABLE_ENTRY = 64
};
#define MOST_STEPS ((uint64_t)SCENARIO_MAX_GLOB_TRIES * STEPS_PER_GLOB)

static void add_size(TreeTotal *total, const Tree *tree)
{
    total->values++;
    total->bytes += tree->kind == TREE_TEXT ? strlen(tree->text) : 0;
    for (size_t i = 0; i < tree->count; i++) {
        if (tree->kind == TREE_MAP)
            add_size(total, tree->keys[i]);
        add_size(total, tree->items[i]);
    }
}

bool budget_count_tree(Input input, const Tree *tree)
{
    TreeTotal *total = &input.loader->total;
    add_size(total, tree);
    return (total->values <= TREE_MAX_VALUES && total->bytes - total->bulk_bytes <= TREE_MAX_BYTES) ||
           input_fail(input, "together the files are past the limit of %d values or %d MiB", TREE_MAX_VALUES,
                      TREE_MAX_BYTES >> 20);
}

GString *budget_read_file(Input name, const char *path)
{
    size_t room_bytes = TREE_MAX_FILE_BYTES - name.loader->total.file_bytes;
    g_autoptr(GString) text = file_read(path, room_bytes, name.tree->location, name.error);
    if (!text || text->len <= room_bytes)
        return g_steal_pointer(&text);
    input_fail(name, "together the files are past the limit of %d MiB", TREE_MAX_FILE_BYTES >> 20);
    return NULL;
}

bool budget_spend(Loader *loader, uint64_t steps)
{
    loader->steps += steps;
    return loader->steps <= MOST_STEPS;
}

static bool matches(Loader *loader, const char *pattern, const char *name)
{
    if (!name_is_glob(pattern))
        return budget_spend(loader, STEPS_PER_NAME) && g_str_equal(pattern, name);
    if (!budget_spend(loader, MAX(STEPS_PER_NAME, (strlen(pattern) + strlen(name)) / LETTERS_PER_STEP)) ||
        !glob_may_match(pattern, name))
        return false;
    size_t steps = MAX(STEPS_PER_GLOB, strlen(pattern) * strlen(name) / LETTER_PAIRS_PER_STEP);
    return budget_spend(loader, steps + STEPS_PER_NAME) && g_pattern_match_simple(pattern, name);
}

bool budget_matches(Loader *loader, NamePatterns patterns, const char *name, const char *entry_name)
{
    for (size_t i = 0; i < patterns.count && loader->steps <= MOST_STEPS; i++) {
        if (matches(loader, patterns.items[i], name) || (entry_name && matches(loader, patterns.items[i], entry_name)))
            return true;
    }
    return false;
}

static size_t memory_bytes(const Loader *loader)
{
    size_t entries = loader->nodes.names->len + loader->data.names->len;
    /* The tables take the place of the files' text, which is gone when they are read. */
    size_t text_bytes = loader->total.file_bytes - MIN(loader->total.file_bytes, loader->table_bytes);
    /* An array that grows may be half empty. */
    return arena_size_bytes(loader->scenario->arena) + text_bytes + entries * BYTES_PER_TABLE_ENTRY +
           2 * sizeof(LaterCheck) * loader->later_checks->len;
}

bool budget_has_memory(const Loader *loader)
{
    return memory_bytes(loader) <= TREE_MAX_MEMORY_BYTES;
}

static bool refuse_memory(Input input)
{
    return input_fail(input,
                      "the scenario is past the limit of %d MiB in memory; use `count` for entries that are alike",
                      TREE_MAX_MEMORY_BYTES >> 20);
}

bool budget_count_table(Input input, size_t bytes)
{
    input.loader->table_bytes += bytes;
    return memory_bytes(input.loader) + bytes <= TREE_MAX_MEMORY_BYTES || refuse_memory(input);
}

bool budget_check(Input input)
{
    if (input.loader && !budget_has_memory(input.loader))
        return refuse_memory(input);
    return !input.loader || input.loader->steps <= MOST_STEPS ||
           input_fail(input, "past the limit of %d comparisons of names; use fewer globs, rollovers or names",
                      SCENARIO_MAX_GLOB_TRIES);
}
