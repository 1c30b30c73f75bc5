#include "models/scenario/schema/input.h"

#include <string.h>

#include "sim/util/suggest.h"
#include "sim/util/texts.h"

enum { MOST_LISTED = 24, MOST_LETTER_PAIRS = 100000000 };

Input input_item(Input input, size_t index)
{
    if (input.tree->kind == TREE_MAP)
        input.key = input.tree->keys[index]->text;
    input.tree = input.tree->items[index];
    return input;
}

Input input_get(Input input, const char *key)
{
    input.tree = tree_get(input.tree, key);
    input.key = key;
    return input;
}

Input input_key(Input input, size_t index)
{
    input.tree = input.tree->keys[index];
    return input;
}

bool input_fail(Input input, const char *format, ...)
{
    g_autofree char *cause = TEXT_OF_ARGUMENTS(format);
    return source_location_fail(input.tree->location, input.error, "%s%s%s", input.key ? input.key : "",
                                input.key ? ": " : "", cause);
}

bool input_fail_form(Input input, const char *what)
{
    static const char *const forms[] = { [TREE_NULL] = "nothing", [TREE_LIST] = "a list", [TREE_MAP] = "a map" };
    if (input.tree->kind == TREE_TEXT)
        return input_fail(input, "expected %s, not \"%.80s\"", what, input.tree->text);
    return input_fail(input, "expected %s, but found %s", what, forms[input.tree->kind]);
}

bool input_fail_unknown(Input input, const char *noun, const char *typed, const GPtrArray *known)
{
    Suggestion suggestion = suggestion_start(typed);
    g_autoptr(GString) listed = g_string_new(NULL);
    /* Comparing two words takes time for each pair of letters. */
    size_t length = strlen(typed) + 1, most = MAX(MOST_LETTER_PAIRS / length / length, MOST_LISTED + 1);
    for (size_t i = 0; i < MIN(known->len, most); i++) {
        suggestion_offer(&suggestion, known->pdata[i]);
        if (i <= MOST_LISTED)
            g_string_append_printf(listed, "%s%s", i ? ", " : "", i < MOST_LISTED ? (char *)known->pdata[i] : "...");
    }
    if (suggestion.best)
        return input_fail(input, "unknown %s \"%.255s\"; did you mean \"%s\"?", noun, typed, suggestion.best);
    return input_fail(input, "unknown %s \"%.255s\" (known: %s)", noun, typed, known->len ? listed->str : "none");
}

bool input_is_list(Input input)
{
    return input.tree->kind == TREE_LIST || input.tree->kind == TREE_NULL ||
           input_fail_form(input, "a list, in [brackets] or with \"- \" before each item");
}

bool input_is_map(Input input)
{
    return input.tree->kind == TREE_MAP || input.tree->kind == TREE_NULL ||
           input_fail_form(input, "keys and values, as in {key: value}");
}

bool input_choose(Input input, const char *const *choices, int *index)
{
    const char *text = NULL;
    if (!read_text(input, &text))
        return false;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (*index = 0; choices[*index]; ++*index) {
        if (g_ascii_strcasecmp(text, choices[*index]) == 0)
            return true;
        g_ptr_array_add(known, (char *)choices[*index]);
    }
    return input_fail_unknown(input, "value", text, known);
}

bool read_list(Input input, Reader *read_item, size_t item_size, void **items)
{
    if (!input_is_list(input))
        return false;
    *items = arena_alloc(input.arena, input.tree->count, item_size);
    for (size_t i = 0; i < input.tree->count; i++)
        if (!read_item(input_item(input, i), (char *)*items + i * item_size) || !budget_check(input_item(input, i)))
            return false;
    return true;
}

static bool tables_have(const Field *const *tables, const char *key)
{
    for (; *tables; tables++)
        for (const Field *field = *tables; field->key; field++)
            if (g_ascii_strcasecmp(field->key, key) == 0)
                return true;
    return false;
}

static bool refuse_key(Input key, const Field *const *tables)
{
    if (strchr(key.tree->text, ':'))
        return input_fail(key, "unknown key \"%.80s\"; put a space after the colon", key.tree->text);
    if (g_str_has_suffix(key.tree->text, "replicas") && tables_have(tables, "copies"))
        return input_fail(key, "unknown key \"%.80s\"; write `copies`, which counts the primary too", key.tree->text);
    if (strchr(key.tree->text, '.') && tables_have(tables, "settings"))
        return input_fail(key, "unknown key \"%.80s\"; if it is a setting, indent it under `settings:`",
                          key.tree->text);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; *tables; tables++)
        for (const Field *field = *tables; field->key; field++)
            g_ptr_array_add(known, (char *)field->key);
    return input_fail_unknown(key, "key", key.tree->text, known);
}

bool input_check_key_once(Input map, size_t index)
{
    Input key = input_key(map, index);
    size_t first = tree_find(map.tree, key.tree->text);
    return first == index || input_fail(key, "duplicate key \"%.80s\"; the first is on line %d", key.tree->text,
                                        map.tree->keys[first]->location.line);
}

bool input_check_keys(Input input, const Field *const *tables)
{
    if (input.tree->kind == TREE_TEXT && tables[0]->required) {
        g_autofree char *form = g_strdup_printf("keys and values, as in {%s: ...}", tables[0]->key);
        return input_fail_form(input, form);
    }
    if (!input_is_map(input))
        return false;
    for (size_t i = 0; i < input.tree->count; i++) {
        Input key = input_key(input, i);
        if (!tables_have(tables, key.tree->text))
            return refuse_key(key, tables);
        if (!input_check_key_once(input, i))
            return false;
    }
    return true;
}

bool read_known_fields(Input input, const Field *fields, void *target)
{
    for (const Field *field = fields; field->key; field++) {
        Input value = input_get(input, field->key);
        value.range = field->range;
        value.dialect = field->dialect;
        if (!value.tree && field->required)
            return input_fail(input, "the key \"%s\" is missing", field->key);
        if (value.tree && field->read && !field->read(value, (char *)target + field->offset))
            return false;
    }
    return true;
}

bool read_fields(Input input, const Field *fields, void *target)
{
    return input_check_keys(input, (const Field *[]){ fields, NULL }) && read_known_fields(input, fields, target);
}
