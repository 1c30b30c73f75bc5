/* What the dumps of Elasticsearch and OpenSearch say. Each file's claims are kept apart until all have been read, so
 * that the most exact one can win. Texts are kept in the imported cluster. */
#pragma once

#include "models/import/groups.h"
#include "models/import/reader.h"
#include "models/import/table/table.h"

#define ALLOCATION_KEY "cluster.routing.allocation."
#define INDEX_ALLOCATION_KEY "index.routing.allocation."
#define ROLE_LETTERS "c, f, h, l or t"

/* More would not fit a scenario. */
enum { ELASTIC_MAX_COPIES = 60000000 };

/* Where files differ, the higher rank counts, and then the later file. */
typedef enum { RANK_MENTION, RANK_ROUNDED, RANK_EXACT } Rank;

/* One file's word on one node. NULL and NAN are unknown. */
typedef struct {
    const char *file;
    Rank rank;
    const char *name, *id, *ip, *host;
    const char *roles; /* with commas between */
    bool holds_data;   /* it is listed where only data nodes are */
    json_t *attributes, *settings;
    double capacity_bytes, used_bytes, shard_bytes, copies;
    double memory_bytes; /* or 0 */
    unsigned data_paths; /* 0: unknown */
    unsigned leaving;    /* of a merged one: its copies that are relocating */
} Sighting;

typedef enum { COPY_STARTED, COPY_RELOCATING, COPY_INITIALIZING, COPY_UNASSIGNED, COPY_STATES } ListedState;

typedef struct {
    const char *index;
    unsigned shard;
    bool is_primary, is_search;
    ListedState state;
    int line; /* 0 in JSON */
    const char *node, *node_id, *ip;
    double size_bytes;
} ListedCopy;

/* One file's list of copies. */
typedef struct {
    const char *file;
    bool is_rounded;
    bool is_partial; /* statistics leave out the copies that have not started */
    GArray *copies;
} Listing;

typedef struct {
    const char *name;
    double shards, replicas, primary_bytes, created_ms; /* NAN: unknown */
    double counted_bytes, counted_documents;            /* of the copies that give both, for the size of a document */
    bool lacks_copies;                                  /* its health is yellow or red */
    json_t *settings;
    ImportedData *data;
} ListedIndex;

/* The sets by which files of one cluster agree. */
typedef enum {
    TRAIT_CLUSTER_ID,
    TRAIT_CLUSTER_NAME,
    TRAIT_NODE,
    TRAIT_NODE_ID,
    TRAIT_INDEX,
    TRAIT_INDEX_ID,
    TRAITS
} Trait;

typedef enum { LAYER_DEFAULTS, LAYER_PERSISTENT, LAYER_TRANSIENT, LAYERS } Layer;

/* The kinds of name that only some products and versions have. */
typedef enum { MARK_COLUMN, MARK_FIELD, MARK_SETTING, MARK_ATTRIBUTE, MARK_ROLE, MARK_TITLE, MARK_KINDS } MarkKind;
typedef struct Clue Clue;
typedef struct LifecycleDumps LifecycleDumps;

typedef struct {
    ImportedCluster *imported;
    Arena *arena;
    const char *file; /* the one being read */
    GArray *sightings, *listings;
    GHashTable *indices;    /* name -> ListedIndex */
    json_t *traits[TRAITS]; /* file -> the set of its values */
    json_t *layers[LAYERS];
    json_t *index_samples, *node_samples; /* for each statistics dump, name -> counters */
    LifecycleDumps *lifecycles;
    GArray *node_files;            /* of Sighting: elasticsearch.yml, perhaps without a name */
    json_t *shared_settings;       /* on which those files agree */
    GPtrArray *clues;              /* to the product and version */
    GHashTable *marks[MARK_KINDS]; /* the names that were seen */
    json_t *versions;              /* file -> the set of its nodes' versions */
    unsigned newest_index[2];      /* the version that made it, of Elasticsearch and of OpenSearch */
    bool lists_data_nodes, has_bare_sizes, has_cluster_settings, has_index_settings;
    double unassigned; /* as _cat/allocation counts them */
    double in_transit; /* relocating and initialising, as _cluster/health counts them */

    /* Once all files are read. */
    GArray *nodes;             /* of Sighting, merged, in the imported cluster's order */
    GPtrArray *drawn;          /* of ListedIndex, in the imported cluster's order */
    GHashTable *nodes_by_name; /* name or id -> a GArray of indices */
    unsigned listed[COPY_STATES];
    bool is_placed;  /* by a listing whose nodes are known */
    bool is_copying; /* a copy is relocating or initialising */
    bool is_fitted;  /* the placement is made up, or part of it, to fit the nodes' counts of copies */
} Elastic;

static inline Sighting *elastic_node(const Elastic *elastic, unsigned index)
{
    return &g_array_index(elastic->nodes, Sighting, index);
}

static inline void elastic_count_documents(ListedIndex *index, double documents, double bytes)
{
    index->counted_documents += documents > 0 && bytes > 0 ? documents : 0;
    index->counted_bytes += documents > 0 && bytes > 0 ? bytes : 0;
}

/* The backing indices of a data stream start with a dot too. */
static inline bool elastic_is_system_index(const ListedIndex *index)
{
    return index->name[0] == '.' && !g_str_has_prefix(index->name, ".ds-");
}

/* elastic.c: gathering. */
Elastic *elastic_open(void *state, const Dump *dump);
void elastic_trait(Elastic *elastic, Trait trait, const char *value);
Sighting elastic_bare_sighting(Elastic *elastic, const char *name);
/* The result is good until the next call. */
Sighting *elastic_sight(Elastic *elastic, const char *name, const char *id, Rank rank);
Listing *elastic_start_listing(Elastic *elastic);
/* Adds to the last listing. */
bool elastic_list(Elastic *elastic, ListedCopy copy, GError **error);
bool elastic_parse_state(const char *text, ListedState *state);
ListedIndex *elastic_index(Elastic *elastic, const char *name);
/* Of its numbers of shards and replicas. */
bool elastic_check_index(const ListedIndex *index, SourceLocation location, GError **error);

/* tables.c and replies.c: the readers. */
DumpKnows elastic_knows_json_table, elastic_knows_text_table, elastic_knows_version, elastic_knows_nodes,
    elastic_knows_state, elastic_knows_statistics, elastic_knows_cluster_settings, elastic_knows_index_settings,
    elastic_knows_health;
bool elastic_check_table_size(const Dump *dump, GError **error);
DumpRead elastic_read_table, elastic_read_version, elastic_read_nodes, elastic_read_state, elastic_read_statistics,
    elastic_read_cluster_settings, elastic_read_index_settings, elastic_read_health;

/* Nested and flat keys both become flat, and secrets are hidden. */
void elastic_flatten(json_t *flat, json_t *nested);

/* node_file.c: elasticsearch.yml and opensearch.yml. They become sightings once all files are read. */
DumpKnows elastic_knows_node_file;
DumpRead elastic_read_node_file;
bool elastic_sight_node_files(Elastic *elastic, GError **error);

/* product.c: what the present file shows of the product and its version. */
void elastic_mark(Elastic *elastic, MarkKind kind, const char *name);
void elastic_mark_fields(Elastic *elastic, const json_t *json);
void elastic_mark_settings(Elastic *elastic, json_t *flat);
void elastic_mark_node(Elastic *elastic, const Sighting *node);
void elastic_mark_product(Elastic *elastic, bool is_opensearch, const char *what);
void elastic_mark_version(Elastic *elastic, const char *text); /* of a node; it may be NULL */
void elastic_mark_index_version(Elastic *elastic, double id);  /* index.version.created, or NAN */
bool elastic_choose_system(Elastic *elastic, GError **error);

/* lifecycle/dumps.c: the readers of policies, data streams, aliases, templates and shutdown markers. */
LifecycleDumps *elastic_lifecycle_dumps_new(Arena *arena);
extern const TableKind elastic_alias_table;
DumpKnows elastic_knows_lifecycles, elastic_knows_alias_table;
DumpRead elastic_read_lifecycles, elastic_read_alias_table;
/* What other replies have of these. */
bool elastic_read_lifecycles_of_state(Elastic *elastic, const Dump *dump, GError **error);
void elastic_keep_aliases(Elastic *elastic, const char *index, const json_t *metadata);
void elastic_keep_clock(Elastic *elastic, double time_ms);

/* listing_parts.c: adds the last listing to the one before, if they are parts of one. */
void elastic_join_parts(Elastic *elastic, const Dump *dump);

/* row_count.c: at least so many shards and indices are in that many rows of _cat/shards. */
PlacedCounts elastic_row_count(const Dump *dump, const TableKind *kind, size_t rows);

/* Drawing the imported cluster, in this order. */
const Listing *elastic_best_listing(const Elastic *elastic); /* or NULL */
void elastic_draw_nodes(Elastic *elastic);
bool elastic_draw_indices(Elastic *elastic, GError **error);
void elastic_draw_settings(Elastic *elastic);
void elastic_draw_search_replicas(Elastic *elastic);
/* Of an index that is yet to be made: into `target`, with the names in them made to fit the imported cluster. */
void elastic_fit_index_settings(Elastic *elastic, json_t *settings, json_t *target);
bool elastic_draw_shutdowns(Elastic *elastic, GError **error);
/* Where the listed copies fall short of those that the nodes count. */
bool elastic_fit_counts(Elastic *elastic, GError **error);
/* Searchable snapshots, the nodes' caches and memory, and a remote store. */
void elastic_draw_other_kinds(Elastic *elastic);
void elastic_draw_roles_and_disks(Elastic *elastic);
void elastic_draw_tier_preferences(Elastic *elastic);
void elastic_draw_load(Elastic *elastic);
void elastic_draw_lifecycles(Elastic *elastic);
/* Names the settings that are left over and would change a result. One that the import models in another way must be
 * out of the imported cluster's settings by then. */
void elastic_check_features(Elastic *elastic);

/* What the dumps show without saying it. `copies` is by node, and NAN for one that holds no ordinary data. */
double *elastic_count_copies(const Elastic *elastic); /* as placed */
void elastic_infer_filter_labels(Elastic *elastic);
void elastic_infer_awareness(Elastic *elastic, const double *copies);
/* By the first label of awareness; or NULL. */
Groups *elastic_aware_zones(const Elastic *elastic, const double *copies);
/* Whether they have as many copies each on unlike numbers of nodes, as when every shard has one in each. */
bool elastic_zones_hold_alike(const Groups *zones);
/* Gives the nodes their TIER_LABEL. NULL if there are no tiers, or if roles make them. */
Groups *elastic_find_tiers(Elastic *elastic, const double *copies);
bool elastic_are_named_as_tiers(const Groups *groups);
void elastic_keep_in_tiers(Elastic *elastic, const Groups *tiers);
/* Of a node that has no ordinary data role. */
typedef enum { SPECIAL_NONE, SPECIAL_COLD, SPECIAL_FROZEN, SPECIAL_WARM, SPECIAL_SEARCH } SpecialRole;
SpecialRole elastic_special_role(const Elastic *elastic, unsigned index);
/* Its first role of a single tier, or "". */
const char *elastic_tier_role(const Elastic *elastic, unsigned node);
void elastic_infer_auto_expansion(Elastic *elastic, const double *copies);
void elastic_infer_shard_limit(Elastic *elastic);
void elastic_keep_moving(Elastic *elastic, const double *copies);
void elastic_bring_to_rest(Elastic *elastic, const double *copies);

/* The node's index in the imported cluster, or PICTURE_NO_NODE. Any argument may be NULL. */
int elastic_find_node(const Elastic *elastic, const char *name, const char *id, const char *ip);
