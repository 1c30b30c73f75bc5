/* One file or reply, as text. */
#pragma once

#include <jansson.h>

#include "models/scenario/place.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    const char *name;
    const char *text; /* UTF-8 without a byte-order mark; it need not end with a NUL */
    size_t length;
    const char *json_start; /* past any pasted lines; NULL if the text is not JSON */
    json_t *json;           /* the first document; NULL if there is none, and for a reader that streams */
} Dump;

/* The file and line of a byte of the text. */
Place dump_place(const Dump *dump, const char *at);
/* Parses the one value that starts at `*at`, and moves past it. The error tells a truncated file from a broken one. */
json_t *dump_parse_json(const Dump *dump, const char **at, GError **error);

/* Where the JSON starts, below any pasted lines, or NULL. */
const char *dump_find_json(const Dump *dump);
/* Fails if more JSON follows `at`. */
bool dump_check_end(const Dump *dump, const char *at, GError **error);
/* Walks the object at `*at` without holding it in memory. `read` must move `*at` past the member's value. */
typedef bool DumpMember(const Dump *dump, const char *key, const char **at, void *context, GError **error);
bool dump_each_member(const Dump *dump, const char **at, DumpMember *read, void *context, GError **error);

/* The value at a path of keys such as "fs/total", or NULL. `json` may be NULL. */
json_t *json_at(const json_t *json, const char *path);
const char *json_text_at(const json_t *json, const char *path);
/* NAN unless there is a number. */
double json_number_at(const json_t *json, const char *path);
/* The first of `paths`, which end with NULL, that holds something other than a number or null; NULL if none does. */
const char *json_find_non_number(const json_t *json, const char *const *paths);
/* True, or the text "true": PD prints both. */
bool json_true_at(const json_t *json, const char *path);
