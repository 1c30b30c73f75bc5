#include "models/scenario/yaml/tree.h"

size_t tree_find(const Tree *map, const char *key)
{
    for (size_t i = 0; map->kind == TREE_MAP && i < map->count; i++)
        if (g_ascii_strcasecmp(map->keys[i]->text, key) == 0)
            return i;
    return map->count;
}

const Tree *tree_get(const Tree *map, const char *key)
{
    size_t index = tree_find(map, key);
    return index < map->count ? map->items[index] : NULL;
}

bool tree_spells_null(const char *text)
{
    return !*text || g_str_equal(text, "~") || g_ascii_strcasecmp(text, "null") == 0;
}

bool tree_is_split_by_comma(const Tree *left, const Tree *right)
{
    return left->kind == TREE_TEXT && right->kind == TREE_TEXT && left->location.line == right->location.line &&
           right->location.column == left->location.column + g_utf8_strlen(left->text, -1) + 1;
}

Tree *tree_new(Arena *arena, TreeKind kind, const char *text, SourceLocation location)
{
    Tree *tree = arena_alloc(arena, 1, sizeof *tree);
    *tree = (Tree){ .kind = kind, .text = text, .location = location };
    return tree;
}

/* An index at the end appends. */
static Tree **spliced(Arena *arena, Tree *const *items, size_t count, size_t index, Tree *item)
{
    Tree **copy = arena_alloc(arena, count + 1, sizeof *copy);
    size_t length = 0;
    for (size_t i = 0; i < MAX(count, index + 1); i++)
        if (i != index || item)
            copy[length++] = i == index ? item : items[i];
    return copy;
}

Tree *tree_with_item(Arena *arena, const Tree *tree, size_t index, Tree *item)
{
    g_assert(index < tree->count);
    Tree *copy = arena_copy(arena, tree, 1, sizeof *tree);
    copy->items = spliced(arena, tree->items, tree->count, index, item);
    if (!item && tree->keys)
        copy->keys = spliced(arena, tree->keys, tree->count, index, NULL);
    copy->count -= !item;
    return copy;
}

Tree *tree_with_key(Arena *arena, const Tree *map, const char *key, Tree *value)
{
    g_assert(map->kind == TREE_MAP);
    size_t index = tree_find(map, key);
    if (index < map->count)
        return tree_with_item(arena, map, index, value);
    Tree *copy = arena_copy(arena, map, 1, sizeof *map);
    if (value) {
        Tree *name = tree_new(arena, TREE_TEXT, arena_text(arena, key), value->location);
        copy->keys = spliced(arena, map->keys, map->count, index, name);
        copy->items = spliced(arena, map->items, map->count, index, value);
        copy->count++;
    }
    return copy;
}

const char *tree_named_path(Arena *arena, const Tree *name)
{
    g_autofree char *folder = g_path_get_dirname(name->location.file);
    if (!name->location.line || g_path_is_absolute(name->text) || g_str_equal(folder, "."))
        return name->text;
    g_autofree char *path = g_build_filename(folder, name->text, NULL);
    return arena_text(arena, path);
}
