/* What the readers of PD's dumps gather, and the steps that make an imported cluster of it.  */
#pragma once

#include "models/import/reader.h"

#define PD_FORMULA_KEY "schedule.region-score-formula-version"
#define PD_REPLICAS_KEY "replication.max-replicas"
#define PD_LOCATIONS_KEY "replication.location-labels"
#define PD_ADD_CONFIG "add the output of pd-ctl config show all"
#define PD_ADD_RULES "add the output of pd-ctl config placement-rules rule-bundle load --out=rules.json"
#define PD_EVICTED_KEY "schedulers.evict-leader-scheduler.stores"
#define PD_ADD_EVICTIONS "add the output of pd-ctl scheduler config evict-leader-scheduler"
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
    bool has_invented_id;
    bool is_in_flux;                                /* offline, silent or just started */
    double placed_bytes, led_bytes, placed_leaders; /* of the imported cluster's regions, before compression */
    json_t *config;                                 /* with flat keys: what the topology and tikv.toml set on it */
} PdStore;

typedef enum { PD_READS, PD_WRITES, PD_FLOWS } PdFlow;

typedef struct {
    PdStore *store;
    bool is_learner;
} PdPeer;

typedef struct {
    uint64_t id;
    const char *start_key;           /* in upper-case hex, which sorts as the bytes do */
    uint32_t first_peer, peer_count; /* the leader first */
    double size_mib;
    double flows[PD_FLOWS]; /* the bytes of one heartbeat; after pd_find_rates, of one second */
    uint64_t epoch;         /* rises with each split, merge and change of peers */
    const char *keyspace;   /* or NULL; equal names are one pointer */
    bool denies_merges;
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
    const char *start_key, *end_key;
    double index;
    bool sets_merge_option, denies_merges;
} PdLabelledRange;

/* What the files that deploy a cluster say. Settings have flat keys. */
typedef struct {
    const char *topology_file;                        /* or NULL */
    json_t *servers;                                  /* by address: {"config", "is_tiflash", "is_offline"} */
    json_t *pd_shared, *tikv_shared, *tiflash_shared; /* the topology's server_configs */
    json_t *pd_servers;                               /* a list of the own `config` of each */
    json_t *pd_file;
    json_t *tikv_files; /* a list of {"file", "config"} */
} PdDeployment;

typedef struct {
    ImportedCluster *imported;
    Arena *arena;
    GTree *stores_by_id;
    GPtrArray *stores; /* in order of id, once all is read */
    GArray *regions, *peers, *rules, *labelled_ranges;
    json_t *config; /* with flat keys; empty without a dump of it */
    json_t *store_limits;
    json_t *rule_groups;                         /* by id: {"index", "override"} */
    json_t *scheduler_names, *scheduler_configs; /* a list, empty without its dump; an object by name */
    json_t *paused_schedulers;                   /* a list of names */
    json_t *unwritten; /* the settings of the servers' files that have no effect, or are unknown */
    PdDeployment deployment;
    bool knows_evictions; /* a dump names all the evicted stores */
    json_t *store_reads;  /* bytes a second, by store id; NULL without a dump of them */
    double heartbeat_s, longest_up_s;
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
DumpKnows pd_knows_schedulers, pd_knows_rule_groups, pd_knows_region_labels, pd_knows_store_flows;
DumpRead pd_read_schedulers, pd_read_rule_groups, pd_read_region_labels, pd_read_store_flows;
DocumentFind pd_find_topology, pd_find_config_file, pd_find_store_status;
DumpRead pd_read_topology, pd_read_config_file, pd_read_store_status;

/* stores.c */
/* Adds it if it is new. */
PdStore *pd_store(PdImport *import, uint64_t id);
/* Lower case; NULL if the store lacks it. The caller frees it. */
char *pd_store_label(const PdStore *store, const char *key);
/* PD ignores the letter case of a label's value, and knows those of `engine`. */
const char *pd_label_alias(ImportedCluster *imported, const char *key, const char *value);
bool pd_is_tiflash(const PdStore *store);
/* 705 for "v7.5.1"; 0 for NULL. */
int pd_version_of(const char *text);
/* NULL if no node has that store id. */
ImportedNode *pd_node_with_id(const PdImport *import, const char *id);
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

/* flows.c */
/* `again` is the same region in a later dump. */
void pd_take_second_report(PdRegion *region, const PdRegion *again, bool has_same_leader);
/* Once the regions are sorted. */
void pd_find_rates(PdImport *import);

/* config.c */
/* Whether a flat key of PD's config is in a section that bears on scheduling. */
bool pd_is_scheduling_key(const char *key);
/* Whether a dump gives the settings that PD runs with. */
bool pd_has_running_config(const PdImport *import);
void pd_draw_config(PdImport *import);
/* Of the imported cluster's settings. */
double pd_setting_number(const PdImport *import, const char *key, double fallback);
GStrv pd_location_labels(const PdImport *import);
bool pd_uses_rules(const PdImport *import);
void pd_append_to_setting(ImportedCluster *imported, const char *key, const char *word);

/* rules.c */
/* By what `rule_groups` holds. */
void pd_order_rules(PdImport *import);
/* Puts a plain default rule into the cluster's settings. */
void pd_draw_default_rule(PdImport *import);
/* The value of `placement-rules` for the region that starts at `key`, or NULL for the default rule. It holds for keys
 * before `*until`, which is "" for all that follow. */
json_t *pd_rules_at(PdImport *import, const char *key, const char **until);

/* synthesize.c: regions that add up, with those listed, to the stores' counts and sizes. */
bool pd_synthesize_regions(PdImport *import, GError **error);

/* tables.c */
/* 0: no table. */
uint64_t pd_table_of(const char *key);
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

/* deployment/servers.c, in this order. */
/* An object of objects as one with dotted keys. */
json_t *pd_flatten(json_t *nested);
/* Adds what the topology sets on each PD server to `pd_shared`. */
bool pd_settle_pd_servers(PdImport *import, GError **error);
/* Matches the topology's servers with the stores, or makes stores of them. */
bool pd_find_servers(PdImport *import, GError **error);
bool pd_configure_stores(PdImport *import, GError **error);
/* Once the stores are drawn. */
void pd_draw_server_settings(PdImport *import);

/* scheduling/schedulers.c */
bool pd_draw_schedulers(PdImport *import, GError **error);

/* scheduling/rule_groups.c */
void pd_set_rule_group(PdImport *import, const char *id, double index, bool overrides);
/* Once the regions are tallied. */
bool pd_settle_rule_groups(PdImport *import, GError **error);

/* scheduling/key_bounds.c: once the regions are sorted. */
void pd_mark_keyspaces(PdImport *import);

/* scheduling/refusals.c */
#define PD_TIFLASH_ON_S3 "tiflash-on-s3"
/* Once all that the dumps give is drawn. */
void pd_check_settings(PdImport *import);

/* rest.c: last of all. */
void pd_bring_to_rest(PdImport *import);

/* score.c */
void pd_compare_scores(PdImport *import);
