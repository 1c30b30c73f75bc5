/* A YAML document as a tree whose every value knows its location. Scalars stay text until a reader gives them a type.
 */
#pragma once

#include <stdint.h>

#include "sim/util/arena.h"
#include "sim/util/source_location.h"

typedef enum __attribute__((packed)) { TREE_NULL, TREE_TEXT, TREE_LIST, TREE_MAP } TreeKind;

typedef struct Tree Tree;
struct Tree {
    TreeKind kind;
    bool keeps_lines; /* a text below a |: its lines are the file's, from `location` on */
    bool is_quoted;   /* so it is one value, whatever marks it holds */
    uint32_t count;
    SourceLocation location;
    const char *text;
    Tree **items; /* a list's items, or a map's values */
    Tree **keys;  /* a map's keys */
};

/* NULL if the map has no such key. Letter case is ignored. */
const Tree *tree_get(const Tree *map, const char *key);
/* The index of that key, or the map's count. */
size_t tree_find(const Tree *map, const char *key);

/* Whether YAML reads this text, unquoted, as null. */
bool tree_spells_null(const char *text);
/* Whether two scalars were written with only a comma between them, as in [1,5gb]. */
bool tree_is_split_by_comma(const Tree *left, const Tree *right);

/* The path that a text value names: from the folder of the file it is written in, or the working one for --set. */
const char *tree_named_path(Arena *arena, const Tree *name);

/* A tree may stand in several places, so an edit returns a changed copy. */
Tree *tree_new(Arena *arena, TreeKind kind, const char *text, SourceLocation location);
/* A NULL `item` removes the one at `index`. */
Tree *tree_with_item(Arena *arena, const Tree *tree, size_t index, Tree *item);
/* A new key goes last, and takes the value's location. A NULL `value` removes the key. */
Tree *tree_with_key(Arena *arena, const Tree *map, const char *key, Tree *value);

/* The first two hold with every alias written out. */
enum { TREE_MAX_BYTES = 128 * 1024 * 1024, TREE_MAX_VALUES = 8000000, TREE_MAX_DEPTH = 32 };
enum { TREE_MAX_FILE_BYTES = 400 * 1024 * 1024, TREE_MAX_ANCHORS = 1000000 };
/* Text under this key is quick to read, so it does not count towards TREE_MAX_BYTES. */
#define TREE_BULK_KEY "shard_table"
/* For the files' text and all that is made of it. */
enum { TREE_MAX_MEMORY_BYTES = 768 * 1024 * 1024 };

/* What the files of one scenario come to. The limits hold for them together, since the results keep them as one. */
typedef struct {
    size_t values, bytes; /* with aliases written out */
    size_t bulk_bytes;    /* a part of those */
    size_t file_bytes;
} TreeTotal;

/* Resolves aliases and merge keys, and trims scalars. With an `origin` of line 0, every value has that location. */
Tree *tree_from_yaml(Arena *arena, const char *text, size_t length, SourceLocation origin, GError **error);
/* The same for one of several files: adds to `total`. */
Tree *tree_from_more_yaml(Arena *arena, const char *text, size_t length, SourceLocation origin, TreeTotal *total,
                          GError **error);
char *tree_to_yaml(const Tree *tree);
