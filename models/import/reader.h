/* Readers know a dump by its content. Those of one family gather into its state, in any order of files; the family then
 * draws the imported cluster. */
#pragma once

#include "models/import/imported_cluster.h"
#include "models/import/source/dump.h"
#include "models/import/table/table.h"

typedef bool DumpKnows(const Dump *dump);
/* The dump is gone afterwards: keep copies, or references to its JSON. */
typedef bool DumpRead(void *state, const Dump *dump, GError **error);

typedef struct {
    DumpKnows *knows;
    DumpRead *read;
    /* Counts in a small part of the time that reading takes; only the text's start is known to be UTF-8. Without it, a
     * dump may not be past SOURCE_MAX_FILE_BYTES. */
    bool (*check_size)(const Dump *dump, GError **error);
    bool streams; /* it is asked before any JSON is parsed, and parses for itself */
} DumpReader;

/* For a text in a syntax of its own, such as TOML, which is not split into replies. `find` gets a whole file, and may
 * narrow it to the part that is its own. */
typedef bool DocumentFind(Dump *file);
typedef struct {
    DocumentFind *find;
    DumpRead *read;
} DocumentReader;

typedef struct {
    const char *name;
    const DumpReader *readers; /* the first that knows a dump reads it */
    size_t reader_count;
    void *(*start)(ImportedCluster *imported, Arena *arena); /* which owns the state */
    bool (*finish)(void *state, GError **error);
    const DocumentReader *documents; /* NULL, or they end with an empty one */
} DumpFamily;

extern const DumpFamily elastic_family, pd_family;
/* The `_cat` tables, for paste_new. */
const TableKind *elastic_table_kind(size_t index);
