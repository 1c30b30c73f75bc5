/* --set KEY=VALUE edits the tree before it is read, so an override is checked like anything in the file. */
#include <string.h>

#include "models/scenario/schema/catalogue.h"
#include "models/scenario/schema/loader.h"
#include "sim/util/suggest.h"

/* What follows `head` in a dotted path: "" if nothing does, NULL if the path starts otherwise. */
static const char *path_after(const char *path, const char *head)
{
    size_t length = strlen(head);
    if (g_ascii_strncasecmp(path, head, length) != 0 || (path[length] && path[length] != '.'))
        return NULL;
    return path + length + (path[length] == '.');
}

const Tree *override_without_setting(Arena *arena, const Tree *map, const char *key)
{
    for (size_t i = map->kind == TREE_MAP ? map->count : 0; i-- > 0;) {
        const char *rest = catalogue_layer(map->keys[i]->text) ? key : path_after(key, map->keys[i]->text);
        if (!rest)
            continue;
        const Tree *item = *rest ? override_without_setting(arena, map->items[i], rest) : NULL;
        if (item == map->items[i])
            continue;
        map = tree_with_item(arena, map, i, item && item->count ? (Tree *)item : NULL);
    }
    return map;
}

Tree *override_setting(Input value, const Tree *settings, const char *key)
{
    const char *bare = path_after(key, "index");
    const char *other_spelling = bare ? bare : arena_printf(value.arena, INDEX_PREFIX "%s", key);
    settings =
        override_without_setting(value.arena, override_without_setting(value.arena, settings, key), other_spelling);
    return tree_with_key(value.arena, settings, key, (Tree *)value.tree);
}

/* A workload goes by its data. */
static const char *entry_name(const Tree *entry)
{
    const Tree *name = tree_get(entry, "name") ? tree_get(entry, "name") : tree_get(entry, "data");
    return name && name->kind == TREE_TEXT ? name->text : NULL;
}

static const char *path_after_entry(const char *path, const Tree *entry)
{
    const char *name = entry ? entry_name(entry) : NULL;
    return name && g_str_has_prefix(path, name) ? path_after(path, name) : NULL;
}

/* Takes an entry's name, which may hold dots, or else its position, off the front of the path. */
static bool choose_entry(Input value, const Tree *list, const char **path, size_t *index)
{
    const char *rest = NULL;
    bool ambiguous = false;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < list->count; i++) {
        const char *name = entry_name(list->items[i]), *after = path_after_entry(*path, list->items[i]);
        g_ptr_array_add(known, name ? (char *)name : arena_printf(value.arena, "%zu", i));
        if (after && (!rest || after >= rest)) {
            ambiguous = after == rest;
            rest = after;
            *index = i;
        }
    }
    if (ambiguous)
        return input_fail(value, "several entries are called \"%s\"; give a position, such as %zu, for the name",
                          entry_name(list->items[*index]), *index);
    if (!rest) {
        g_autofree char *head = g_strndup(*path, strcspn(*path, "."));
        guint64 position = 0;
        if (list->count > 0 && tree_get(list->items[0], head))
            return input_fail(value, "put an entry's name or position before the key, as in %.80s.%.80s",
                              (char *)known->pdata[0], *path);
        if (!g_ascii_string_to_unsigned(head, 10, 0, G_MAXUINT32, &position, NULL) || position >= list->count ||
            (head[0] == '0' && head[1]))
            return input_fail_unknown(value, "entry", head, known);
        rest = path_after(*path, head);
        *index = position;
    }
    *path = rest;
    return true;
}

/* `list` may be NULL. */
static Tree *with_last_item(Input value, const Tree *list)
{
    Tree *longer = tree_new(value.arena, TREE_LIST, NULL, list ? list->location : value.tree->location);
    longer->count = (list ? list->count : 0) + 1;
    longer->items = arena_alloc(value.arena, longer->count, sizeof *longer->items);
    for (uint32_t i = 0; i < longer->count; i++)
        longer->items[i] = list && i < list->count ? list->items[i] : (Tree *)value.tree;
    return longer;
}

/* `tree`, which stands under `parent_key` and may be NULL, with the value at `path`. Null removes what is there. */
static bool edit(Input value, const Tree *tree, const char *parent_key, const char *path, Tree **edited)
{
    if (!*path) {
        *edited = value.tree->kind == TREE_NULL ? NULL : (Tree *)value.tree;
        return true;
    }
    if (g_str_equal(path, "+") && (!tree || tree->kind == TREE_NULL || tree->kind == TREE_LIST)) {
        *edited = with_last_item(value, tree);
        return true;
    }
    Tree *item = NULL;
    if (tree && tree->kind == TREE_LIST) {
        size_t index = 0;
        if (!choose_entry(value, tree, &path, &index) || !edit(value, tree->items[index], "", path, &item))
            return false;
        *edited = tree_with_item(value.arena, tree, index, item);
        return true;
    }
    if (!tree || tree->kind != TREE_MAP)
        tree = tree_new(value.arena, TREE_MAP, NULL, value.tree->location);
    if (g_ascii_strcasecmp(parent_key, "settings") == 0) {
        *edited = override_setting(value, tree, path);
        return true;
    }
    bool key_has_dots = g_ascii_strcasecmp(parent_key, "labels") == 0;
    g_autofree char *key = g_strndup(path, key_has_dots ? strlen(path) : strcspn(path, "."));
    if (!edit(value, tree_get(tree, key), key, path_after(path, key), &item))
        return false;
    *edited = tree_with_key(value.arena, tree, key, item);
    return true;
}

/* nodes.NAME and data.NAME also reach an entry that only an event has. */
static const char *path_through_events(Input root, const char *path)
{
    static const struct {
        const char *list;
        EventKind adds;
    } sources[] = { { "nodes", EVENT_ADD_NODES }, { "data", EVENT_CREATE_DATA } };
    const Tree *events = tree_get(root.tree, "events");
    for (size_t source = 0; events && source < G_N_ELEMENTS(sources); source++) {
        const char *entry_path = path_after(path, sources[source].list);
        const char *action = event_kind_name(sources[source].adds);
        const Tree *list = tree_get(root.tree, sources[source].list);
        for (size_t i = 0; entry_path && list && i < list->count; i++)
            if (path_after_entry(entry_path, list->items[i]))
                return path;
        const char *found = NULL;
        for (size_t i = 0; entry_path && i < events->count; i++) {
            const char *rest = path_after_entry(entry_path, tree_get(events->items[i], action));
            if (rest && found)
                return path;
            if (rest)
                found = arena_printf(root.arena, "events.%zu.%s.%s", i, action, rest);
        }
        if (found)
            return found;
    }
    return path;
}

/* A key that does not start with one of the scenario's own is a setting's name. */
static const char *full_path(Input root, Input value, const char *key)
{
    g_autofree char *head = g_strndup(key, strcspn(key, "."));
    Suggestion suggestion = suggestion_start(head);
    for (const Field *field = scenario_shape.tables[0]; field->key; field++) {
        if (path_after(key, field->key))
            return path_through_events(root, key);
        suggestion_offer(&suggestion, field->key);
    }
    if (suggestion.best && !catalogue_find(root.loader->systems, NULL, key, false, root.arena).row) {
        input_fail(value, "unknown key \"%s\"; did you mean \"%s%s\"?", key, suggestion.best, key + strlen(head));
        return NULL;
    }
    return arena_printf(root.arena, "settings.%s", key);
}

/* Only brackets and quotes make it YAML, so that a glob or a # needs no second pair of quotes. */
static Tree *parse_value(Input root, const char *written, SourceLocation location)
{
    const char *text = arena_trimmed(root.arena, written, strlen(written));
    if (*text && strchr("[{\"'", *text))
        return tree_from_yaml(root.arena, text, strlen(text), location, root.error);
    return tree_new(root.arena, *text && tree_spells_null(text) ? TREE_NULL : TREE_TEXT, text, location);
}

const Tree *override_apply(Input root, const char *assignment)
{
    g_autofree char *shown = g_utf8_make_valid(assignment, -1);
    SourceLocation location = { .file = arena_printf(root.arena, "--set %s", shown) };
    const char *equals = strchr(shown, '=');
    const char *key = equals ? arena_trimmed(root.arena, shown, (size_t)(equals - shown)) : "";
    if (!*key || !g_str_equal(shown, assignment) || strlen(key) > SCENARIO_MAX_NAME_BYTES) {
        source_location_fail(location, root.error, "expected KEY=VALUE in UTF-8, as in nodes.data.count=12");
        return NULL;
    }
    Input value = root;
    value.tree = parse_value(root, equals + 1, location);
    const char *path = value.tree ? full_path(root, value, key) : NULL;
    Tree *edited = NULL;
    return path && edit(value, root.tree, "", path, &edited) ? edited : NULL;
}
