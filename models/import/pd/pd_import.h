/* What the readers of PD's dumps gather, and the steps that make an imported cluster of it.  */
#pragma once

#include "models/import/reader.h"

#define PD_FORMULA_KEY "schedule.region-score-formula-version"
#define PD_REPLICAS_KEY "replication.max-replicas"
#define PD_LOCATIONS_KEY "replication.location-labels"
#define PD_ADD_CONFIG "add the output of pd-ctl config show all"
#define PD_ADD_RULES "add the output of pd-ctl config placement-rules rule-bundle load"
enum { PD_DEFAULT_REPLICAS = 3 };
/* More peers than this for each leader mean that the dump lacks the stores that lead. */
enum { PD_MOST_INFERRED_REPLICAS = 9 };
/* Of regions: so many may be in the middle of a move or an election. */
#define PD_ODD_SHARE 0.02

/* TiDB's keys are "t" and the table's id with its sign bit flipped, in groups of 8 bytes that each end with FF. */
#define TABLE_KEY_START "7480"
enum { TABLE_KEY_DIGITS = 20 };

/* A figure that the dump lacks is NAN. */
typedef struct {
    uint64_t id;
    json_t *json; /* {"store", "status"}; NULL if only regions name it */
    double capacity_bytes, available_bytes, used_bytes;
    double region_count, leader_count, region_mib;
    double voters, learners, down_peers; /* that the dump of regions has on it */
    bool has_leader, has_pending_peer;
    int node; /* in the imported cluster, or PICTURE_NO_NODE for a tombstone */
    bool is_tiflash;
    bool is_in_flux;                                /* offline, silent or just started */
    double placed_bytes, led_bytes, placed_leaders; /* of the imported cluster's regions, before compression */
} PdStore;

typedef struct {
    PdStore *store;
    bool is_learner;
} PdPeer;

typedef struct {
    uint64_t id;
    const char *start_key;           /* in upper-case hex, which sorts as the bytes do */
    uint32_t first_peer, peer_count; /* the leader first */
    double size_mib, read_bytes_s, write_bytes_s;
    bool stays_short; /* it lacks a voter, and the cluster adds none */
    bool is_synthetic;
    bool stands_apart; /* it shares a data set only with regions of as many peers */
} PdRegion;

typedef struct {
    json_t *json;
    const char *group, *id, *start_key, *end_key;
    double group_index, index;
    bool group_overrides;
} PdRule;

typedef struct {
    ImportedCluster *imported;
    Arena *arena;
    GTree *stores_by_id;
    GPtrArray *stores; /* in order of id, once all is read */
    GArray *regions, *peers, *rules;
    json_t *config; /* with flat keys; empty without a dump of it */
    json_t *store_limits;
    GStringChunk *keys;
    const char *store_file, *region_file; /* the first of each, or NULL */
    uint64_t leaderless;
    bool lacks_regions; /* the stores count more than are listed, if any are */
    int version;        /* 705 for 7.5; 0 if unknown */
    bool is_copying;    /* the dumps show peers on their way, or a store whose peers will be */
    double compression;
    struct {
        unsigned wide_tables, tiflash_tables, short_regions;
        bool locations; /* not yet among the assumptions, as a trial may refute them */
    } inferred;
} PdImport;

/* The readers, each in the file of its dump. */
DumpKnows pd_knows_stores, pd_knows_regions, pd_knows_config, pd_knows_limits, pd_knows_rules;
DumpRead pd_read_stores, pd_read_regions, pd_read_config, pd_read_limits, pd_read_rules;

/* stores.c */
/* Adds it if it is new. */
PdStore *pd_store(PdImport *import, uint64_t id);
/* Lower case; NULL if the store lacks it. The caller frees it. */
char *pd_store_label(const PdStore *store, const char *key);
/* PD ignores the letter case of a label's value, and knows those of `engine`. */
const char *pd_label_alias(ImportedCluster *imported, const char *key, const char *value);
void pd_draw_stores(PdImport *import);
/* Once the regions are drawn. */
void pd_draw_disks(PdImport *import);
/* Once the count of replicas is known. */
void pd_allow_offline_stores(PdImport *import);

/* regions.c */
bool pd_check_region_count(const Dump *dump, GError **error);
const char *pd_keep_key(PdImport *import, const char *key);
/* Keeps one of each id, and finds whether they are all. */
void pd_tally_regions(PdImport *import);
void pd_sort_regions(PdImport *import);

/* config.c */
void pd_draw_config(PdImport *import);
/* Of the imported cluster's settings. */
double pd_setting_number(const PdImport *import, const char *key, double fallback);
GStrv pd_location_labels(const PdImport *import);
bool pd_uses_rules(const PdImport *import);
void pd_append_to_setting(ImportedCluster *imported, const char *key, const char *word);

/* rules.c */
/* Puts the rules in order, and a plain default rule into the cluster's settings. */
void pd_draw_default_rule(PdImport *import);
/* The value of `placement-rules` for the region that starts at `key`, or NULL for the default rule. It holds for keys
 * before `*until`, which is "" for all that follow. */
json_t *pd_rules_at(PdImport *import, const char *key, const char **until);

/* synthesize.c: regions that add up, with those listed, to the stores' counts and sizes. */
bool pd_synthesize_regions(PdImport *import, GError **error);

/* tables.c */
void pd_draw_tables(PdImport *import);

/* infer.c */
unsigned pd_count_voters(const PdImport *import, const PdRegion *region);
unsigned pd_usual_voters(const PdImport *import, const PdRegion *regions, guint count);
void pd_infer_replication(PdImport *import);
/* Once the regions are drawn. */
void pd_infer_evictions(PdImport *import);

/* table_rules.c, in this order. */
void pd_mark_short_regions(PdImport *import);
/* The value of `placement-rules` for the regions of one data set, or NULL for the default rule. */
json_t *pd_infer_rules(PdImport *import, const PdRegion *regions, guint count);
void pd_finish_rules(PdImport *import);

/* rest.c: last of all. */
void pd_bring_to_rest(PdImport *import);

/* score.c */
void pd_compare_scores(PdImport *import);
