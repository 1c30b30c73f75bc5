/* A YAML document as a tree whose every value knows its place. Scalars stay text until a reader gives them a type. */
#pragma once

#include "models/scenario/place.h"

typedef enum { TREE_NULL, TREE_TEXT, TREE_LIST, TREE_MAP } TreeKind;

typedef struct Tree Tree;
struct Tree {
    TreeKind kind;
    Place place;
    const char *text;
    size_t count;
    Tree **items; /* a list's items, or a map's values */
    Tree **keys;  /* a map's keys */
};

/* NULL if the map has no such key. */
const Tree *tree_get(const Tree *map, const char *key);
