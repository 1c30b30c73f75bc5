/* One file or reply, as text. */
#pragma once

#include "models/import/json_values.h"
#include "models/scenario/place.h"

typedef struct {
    const char *name;
    const char *text; /* UTF-8 without a byte-order mark; it need not end with a NUL */
    size_t length;
    const char *json_start; /* past any pasted lines; NULL if the text is not JSON */
    json_t *json;           /* the first document; NULL if there is none, and for a reader that streams */
} Dump;

/* The file and line of a byte of the text. */
Place dump_place(const Dump *dump, const char *at);
/* Where `part` next stands, from `at` on, or NULL. */
const char *dump_find(const Dump *dump, const char *at, const char *part);
/* How often it stands in the text, but no more than `most` + 1. */
size_t dump_count(const Dump *dump, const char *part, size_t most);
/* Moves to the next character that is not a space, and returns it; 0 at the end. */
int dump_peek(const Dump *dump, const char **at);
/* Parses the one value that starts at `*at`, and moves past it. The error tells a truncated file from a broken one. */
json_t *dump_parse_json(const Dump *dump, const char **at, GError **error);
bool dump_skip_value(const Dump *dump, const char **at, GError **error);

/* Where the JSON starts, below any pasted lines, or NULL. */
const char *dump_find_json(const Dump *dump);
/* Fails if more JSON follows `at`. */
bool dump_check_end(const Dump *dump, const char *at, GError **error);
/* Walks the object at `*at` without holding it in memory. `read` must move `*at` past the member's value. */
typedef bool DumpMember(const Dump *dump, const char *key, const char **at, void *context, GError **error);
bool dump_each_member(const Dump *dump, const char **at, DumpMember *read, void *context, GError **error);
/* The same for a list. */
typedef bool DumpItem(const Dump *dump, const char **at, void *context, GError **error);
bool dump_each_item(const Dump *dump, const char **at, DumpItem *read, void *context, GError **error);
