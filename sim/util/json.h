/* Jansson, with what it lacks. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "sim/util/arena.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* As Jansson's loops over an object and an array, but they declare `key` and `value`. The body cannot `break`. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_MEMBER(object, key, value)                                                                                \
    for (const char *key = json_object_iter_key(json_object_iter(object)); key;                                        \
         key = json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))                      \
        for (json_t *value = json_object_iter_value(json_object_key_to_iter(key)); value; value = NULL)
#define EACH_ELEMENT(array, value)                                                                                     \
    for (size_t value##_index = 0; value##_index < json_array_size(array); value##_index++)                            \
        for (json_t *value = json_array_get(array, value##_index); value; value = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* Null for NULL. A name may come from a file's name or a damaged file, and so hold any bytes. */
static inline json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static inline json_t *json_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_text(texts[i]));
    return array;
}

/* The object's member, which `make` adds if it is missing. */
static inline json_t *json_member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, make());
    return json_object_get(object, key);
}

static inline bool json_has_text(const json_t *array, const char *text)
{
    EACH_ELEMENT (array, value)
        if (json_is_string(value) && g_strcmp0(json_string_value(value), text) == 0)
            return true;
    return false;
}

/* Gives a reference to the arena, and returns it. */
static inline json_t *arena_json(Arena *arena, json_t *json)
{
    return arena_own(arena, json, (GDestroyNotify)json_decref);
}
