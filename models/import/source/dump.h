/* One reply, as text. */
#pragma once

#include "models/import/table/json_values.h"
#include "sim/util/source_location.h"

typedef struct TableLayout TableLayout;

typedef struct {
    const char *name; /* the file's, with the reply's number if it is not the first */
    const char *text; /* UTF-8; it need not end with a NUL */
    size_t length;
    const char *file; /* with `line` and `column`, where the text starts */
    int line, column;
    const char *request; /* the last prompt or request above it, or NULL. It may hold a password */

    const char *json_start; /* NULL if the text is not JSON */
    json_t *json;           /* NULL then too, and for a reader that streams */

    bool is_yaml; /* a node's file of settings */

    const TableLayout *layout; /* NULL if the text is not a known table */
    const GArray *remarks;     /* of int: the numbers of its lines that are not rows */
} Dump;

/* The file and line of a byte of the text. */
SourceLocation dump_location(const Dump *dump, const char *at);
/* The name of a file's reply, which counts from 1. The caller frees it. */
char *dump_name(const char *file, unsigned number);
/* Whether `name` is that of an earlier reply in the dump's file. */
bool dump_is_beside(const Dump *dump, const char *name);
/* Where `part` next stands, from `at` on, or NULL. */
const char *dump_find(const Dump *dump, const char *at, const char *part);
/* How often it stands in the text, but no more than `most` + 1. */
size_t dump_count(const Dump *dump, const char *part, size_t most);
/* Moves to the next character that is not a space, and returns it; 0 at the end. */
int dump_peek(const Dump *dump, const char **at);
/* Parses the one value that starts at `*at`, and moves past it. The error tells a truncated file from a broken one. */
json_t *dump_parse_json(const Dump *dump, const char **at, GError **error);
bool dump_skip_value(const Dump *dump, const char **at, GError **error);

/* Walks the object at `*at` without holding it in memory. `read` must move `*at` past the member's value. */
typedef bool DumpMember(const Dump *dump, const char *key, const char **at, void *context, GError **error);
bool dump_each_member(const Dump *dump, const char **at, DumpMember *read, void *context, GError **error);
/* The same for a list. */
typedef bool DumpItem(const Dump *dump, const char **at, void *context, GError **error);
bool dump_each_item(const Dump *dump, const char **at, DumpItem *read, void *context, GError **error);
