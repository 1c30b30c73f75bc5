/* `include`: finds the files of a scenario, and lays each over those that it includes. */
#include <sys/stat.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/texts.h"

typedef struct {
    dev_t device;
    ino_t inode;
    bool is_open; /* its own includes are being read */
} SeenFile;

typedef struct {
    SeenFile files[SCENARIO_MAX_INCLUDES + 1];
    size_t file_count;
    const Tree *merged;
} Includer;

/* An included file's name and description are its own. */
static bool is_left_out(const char *key, bool is_included)
{
    return text_starts_with(key, SPARE_KEY_PREFIX) || g_ascii_strcasecmp(key, "include") == 0 ||
           (is_included && (g_ascii_strcasecmp(key, "name") == 0 || g_ascii_strcasecmp(key, "description") == 0));
}

static const Tree *own_keys(Arena *arena, const Tree *map, bool is_included)
{
    Tree *kept = tree_new(arena, TREE_MAP, NULL, map->location);
    kept->keys = arena_alloc(arena, map->count, sizeof *kept->keys);
    kept->items = arena_alloc(arena, map->count, sizeof *kept->items);
    for (size_t i = 0; i < map->count; i++) {
        if (!is_left_out(map->keys[i]->text, is_included)) {
            kept->keys[kept->count] = map->keys[i];
            kept->items[kept->count++] = map->items[i];
        }
    }
    return kept;
}

static const Tree *read_tree(Input name, const char *path)
{
    g_autoptr(GString) text = budget_read_file(name, path);
    return text ? tree_from_more_yaml(name.arena, text->str, text->len, (SourceLocation){ path, 1, 1 },
                                      &name.loader->total, name.error)
                : NULL;
}

static bool add_file(Includer *includer, Input file, int depth);

static bool include_one(Includer *includer, Input name, int depth)
{
    if (name.tree->kind != TREE_TEXT || !*name.tree->text)
        return input_fail_form(name, "a file's name, or a list of them");
    const char *path = tree_named_path(name.arena, name.tree);
    struct stat status = { 0 };
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return input_fail(name, "%s is not a plain file", path);
    for (const SeenFile *seen = includer->files; seen < includer->files + includer->file_count; seen++)
        if (seen->device == status.st_dev && seen->inode == status.st_ino)
            return !seen->is_open || input_fail(name, "%s leads back here, so the files include each other", path);
    if (depth > SCENARIO_MAX_INCLUDE_DEPTH || includer->file_count > SCENARIO_MAX_INCLUDES)
        return input_fail(name, "past the limit of %d included files, %d deep", SCENARIO_MAX_INCLUDES,
                          SCENARIO_MAX_INCLUDE_DEPTH);
    Input file = name;
    file.key = NULL;
    file.tree = read_tree(name, path);
    if (!file.tree)
        return false;
    SeenFile *seen = &includer->files[includer->file_count++];
    *seen = (SeenFile){ status.st_dev, status.st_ino, .is_open = true };
    bool added = add_file(includer, file, depth);
    seen->is_open = false;
    return added;
}

static bool add_file(Includer *includer, Input file, int depth)
{
    if (file.tree->kind != TREE_MAP)
        return input_fail_form(file, "a scenario, with keys such as nodes and data");
    Input names = input_get(file, "include");
    if (names.tree && tree_get(tree_with_key(file.arena, file.tree, "include", NULL), "include"))
        return input_fail(names, "given twice; write a list of files");
    bool is_list = names.tree && names.tree->kind == TREE_LIST;
    if (is_list && names.tree->count > SCENARIO_MAX_INCLUDES)
        return input_fail(names, "past the limit of %d included files", SCENARIO_MAX_INCLUDES);
    for (size_t i = 0; names.tree && i < (is_list ? names.tree->count : 1); i++)
        if (!include_one(includer, is_list ? input_item(names, i) : names, depth + 1))
            return false;
    file.tree = own_keys(file.arena, file.tree, depth > 0);
    if (!input_check_keys(file, scenario_shape.tables))
        return false;
    includer->merged = includer->merged ? merge_scenarios(file, includer->merged) : file.tree;
    return includer->merged;
}

const Tree *include_resolve(Input root)
{
    Includer includer = { 0 };
    struct stat status;
    if (stat(root.tree->location.file, &status) == 0)
        includer.files[includer.file_count++] = (SeenFile){ status.st_dev, status.st_ino, .is_open = true };
    return add_file(&includer, root, 0) ? includer.merged : NULL;
}
