/* A cluster as the dumps show it, ready to be written as a scenario. The imported cluster owns all that it points to.
 */
#pragma once

#include "models/import/recoveries.h"
#include "models/scenario/scenario.h"
#include "sim/util/json.h"

typedef struct {
    const char *name;
    const char *remark;                /* a comment beside the entry, such as "invented" */
    double capacity_bytes, used_bytes; /* NAN: unknown. `used_bytes` are those that are not shards */
    double memory_bytes;               /* 0 or NAN: unknown, or without effect */
    uint64_t store_id;                 /* 0: unknown */
    json_t *labels, *settings;         /* objects */
    json_t *roles;                     /* an array; empty for the default */

    double read_bytes_s, write_bytes_s, nic_bytes_s; /* 0: unknown */
} ImportedNode;

enum { IMPORTED_NO_NODE = -1 };

typedef struct {
    const char *name;
    const char *remark;
    unsigned copies;
    unsigned search_copies; /* among `copies` */
    bool is_cached;         /* its copies take no disk */
    bool rules_give_copies; /* `copies` is only the width of the placement's rows, whose gaps come last */
    GArray *sizes_bytes;    /* of double, one for each shard */
    GArray *region_ids;     /* of uint64_t, one for each shard. Empty: unknown */
    GArray *compression;    /* of double: none, one for all, or one for each shard */
    GArray *placement;      /* of int, `copies` for each shard: indices of nodes, the leader first. Empty: unknown */
    json_t *settings, *workload, *lifecycle; /* objects */
    const char *policy;                      /* of its lifecycle: one of the imported cluster's, or NULL */
    bool is_stream;                          /* it stands for the data sets that rollovers will make */
} ImportedData;

typedef struct {
    const char *system, *version; /* the version may be NULL */
    GPtrArray *nodes, *data;
    json_t *settings;       /* an object with flat keys. Those without effect on the system are written as comments */
    json_t *policies;       /* by name, which is fit for an anchor */
    const char *start_date; /* NULL: no dump tells when it was taken */
    json_t *events;         /* an array, as in a scenario */

    GPtrArray *facts, *assumptions; /* for the scenario's first comment, and for the user */
    GPtrArray *notes;               /* for the user alone, so they may name files */
    json_t *unmodelled;             /* a feature's name -> where it was found; see unmodelled.h */

    GStrv ignored; /* borrowed patterns of such names, or NULL */
    bool anonymise;
    double bare_size_bytes; /* the unit of a table's sizes that have none; 0: not given */
    double interval_s;      /* between two statistics dumps; 0: not given */
    GHashTable *aliases, *fates;
    GStringChunk *texts;
    Arena *arena;

    Recoveries *recoveries;
    bool has_broken_records;
    bool has_cluster_settings; /* so a setting that no dump states has its default */
} ImportedCluster;

ImportedCluster *imported_new(void);
void imported_free(ImportedCluster *imported);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportedCluster, imported_free)

static inline ImportedNode *imported_node(const ImportedCluster *imported, unsigned index)
{
    return imported->nodes->pdata[index];
}

/* As it is in the imported cluster's version. */
const System *imported_system(const ImportedCluster *imported);

/* Names are copied and written as they are, so pass them through imported_alias. */
ImportedNode *imported_add_node(ImportedCluster *imported, const char *name);
ImportedData *imported_add_data(ImportedCluster *imported, const char *name, unsigned copies);
/* Streams come before the other data. */
ImportedData *imported_add_stream(ImportedCluster *imported, const char *name);
/* Returns its name in `policies`, which is like `name`. */
const char *imported_add_policy(ImportedCluster *imported, const char *name, json_t *policy);
/* A copy that lasts as long as the imported cluster. */
const char *imported_keep(ImportedCluster *imported, const char *text);

/* `name`, or when anonymising KIND-N, the same each time. Every name, address and label value of the user's must pass
 * through here on its way to a node, a data set, a setting, an event, a fact or an assumption. */
const char *imported_alias(ImportedCluster *imported, const char *kind, const char *name);

/* The words of a setting's value: a text with commas, a list of those, or NULL. None is blank. */
GStrv imported_split_words(const json_t *value);

#define imported_fact(imported, ...) g_ptr_array_add((imported)->facts, arena_printf((imported)->arena, __VA_ARGS__))
#define imported_assume(imported, ...)                                                                                 \
    g_ptr_array_add((imported)->assumptions, arena_printf((imported)->arena, __VA_ARGS__))
#define imported_note(imported, ...) g_ptr_array_add((imported)->notes, arena_printf((imported)->arena, __VA_ARGS__))

typedef struct {
    double data_sets, shards, copies;
} PlacedCounts;

PlacedCounts imported_count_placed(const ImportedCluster *imported);
/* By node. The caller frees them. */
double *imported_placed_bytes(const ImportedCluster *imported);
bool imported_can_place(PlacedCounts counts);
bool imported_check_placed(PlacedCounts counts, const char *file, GError **error);

/* The scenario. It adds the counts of nodes, shards and copies, and the assumptions about hardware. */
char *imported_to_yaml(ImportedCluster *imported, const System *const *systems);
/* Without the first comment, and leaving the imported cluster's remarks as they are. */
char *imported_to_bare_yaml(ImportedCluster *imported, const System *const *systems);
