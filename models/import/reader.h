/* Readers know a dump by its content. Those of one family gather into its state, in any order of files; the family then
 * draws the picture. */
#pragma once

#include "models/import/dump.h"
#include "models/import/picture.h"

typedef struct {
    bool streams; /* it is asked before any JSON is parsed, and parses for itself */
    bool (*knows)(const Dump *dump);
    /* The dump is gone afterwards: keep copies, or references to its JSON. */
    bool (*read)(void *state, const Dump *dump, GError **error);
} DumpReader;

typedef struct {
    const char *name;
    const DumpReader *readers; /* the first that knows a dump reads it */
    size_t reader_count;
    void *(*start)(Picture *picture);
    bool (*finish)(void *state, GError **error);
    void (*free)(void *state);
} DumpFamily;

extern const DumpFamily elastic_family, pd_family;
