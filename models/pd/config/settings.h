/* The settings of PD and TiKV that the model reads. Those named `model.` are our own parameters. */
#pragma once

#include "models/scenario/scenario.h"

enum { PROFILE_PD = 1 << 8, KEYS_PER_MIB = 10000 };
enum { DEFAULT_STORE_LIMIT = 15, DEFAULT_TIFLASH_STORE_LIMIT = 30 };

/* Keeps a scenario of vast shards, or of endless writes, from taking all memory. */
enum { MOST_REGIONS = SCENARIO_MAX_SHARDS };

#define STORE_LIMIT_KEY "schedule.store-limit"
#define REMOVE_LIMIT_KEY "remove-peer-limit"
#define LEADER_WEIGHT_KEY "leader-weight"
#define REGION_WEIGHT_KEY "region-weight"
#define HALT_KEY "schedule.halt-scheduling"
#define STRICT_LABELS_KEY "replication.strictly-match-label"
#define REJECT_LEADER_KEY "label-property.reject-leader"
#define HOT "schedulers.balance-hot-region-scheduler."
#define EVICTED_KEY "schedulers.evict-leader-scheduler.stores"
#define SNAPSHOT_RATE_KEY "server.snap-io-max-bytes-per-sec"
#define OLD_SNAPSHOT_RATE_KEY "server.snap-max-write-bytes-per-sec"
#define LOG_REPLAY_RATE_KEY "model.raft.replay-rate"

typedef enum { DIM_BYTE, DIM_KEY, DIM_QUERY, DIM_CPU, DIMS } Dimension;
extern const char *const dimension_names[DIMS];
enum { FORMULA_V1, FORMULA_V2 };
enum { LEADERS_BY_COUNT, LEADERS_BY_SIZE };
enum { MERGE_ALLOW, MERGE_DENY };
enum { FORBID_NONE, FORBID_READ, FORBID_WRITE };

typedef enum {
    SCHEDULER_BALANCE_REGION,
    SCHEDULER_BALANCE_LEADER,
    SCHEDULER_HOT_REGION,
    SCHEDULER_EVICT_SLOW,
    SCHEDULER_EVICT_STOPPING,
    SCHEDULER_LABEL,
    SCHEDULER_KINDS
} SchedulerKind;
/* PD's names for them. */
extern const char *const scheduler_types[SCHEDULER_KINDS];
/* The kinds before SCHEDULER_LABEL run by default. */
enum { DEFAULT_SCHEDULERS = (1 << SCHEDULER_LABEL) - 1 };

typedef struct {
    const char *key, *value;
} StoreLabel;

typedef struct {
    const StoreLabel *items;
    size_t count;
} StoreLabels;

typedef struct {
    Dimension first, second;
} Priorities;

typedef struct {
    int hits_threshold, zombie_rounds, most_peers, forbidden;
    double source_tolerance, target_tolerance, great_ratio;
    double least_rates[DIMS];
    const Priorities *read_priorities, *write_leader_priorities, *write_peer_priorities;
    SimTime history_ns, history_step_ns;
    bool for_tiflash;
} HotSettings;

/* What a node's own `settings` may replace. */
typedef struct {
    double limit_per_minute, remove_limit_per_minute, leader_weight, region_weight;
    double snapshot_bytes_s, old_snapshot_bytes_s, replay_bytes_s, apply_bytes_s, reserve_bytes;
    int send_slots, receive_slots, build_slots;
    int least_election_ticks, most_election_ticks;
} StoreSettings;

typedef struct {
    int max_replicas;
    Words location_labels;
    const char *isolation_level;
    bool placement_rules, joint_consensus, strict_labels, halted, allows_splits;
    const unsigned *schedulers; /* a bit for each SchedulerKind that runs; NULL: the default ones */
    SimTime store_down_ns, patrol_ns;
    int leader_limit, region_limit, replica_limit, merge_limit, hot_limit, most_waiting, most_snapshots, most_pending;
    bool remove_down, replace_offline, make_up, remove_extra, replace_location;
    int merge_size_mib, merge_keys;
    SimTime merge_delay_ns;
    bool one_way_merge, cross_table_merge;
    int formula, leader_policy;
    double low_space_ratio, high_space_ratio, tolerant_ratio;
    int leader_batch, evict_batch;
    Words evicted_stores;
    SettingFamily reject_leader;
    const StoreLabels *reject_leader_list; /* or NULL; the same in PD's own form */
    SimTime slow_recovery_ns, graceful_stop_ns;
    HotSettings hot;

    SimTime store_heartbeat_ns, region_heartbeat_ns, peer_down_ns, raft_tick_ns, stale_check_ns, split_check_ns;
    int election_ticks;
    int log_entries, most_cuts, split_keys, max_keys, split_queries, split_detect_s;
    bool hibernate;
    double log_bytes, check_diff_bytes, split_bytes, max_bytes, split_read_bytes_s;
    StoreSettings store;

    SimTime step_ns, snapshot_overhead_ns, query_cpu_ns;
    double slow_disk_share, compaction_amplification;
} PdSettings;

typedef enum { ROLE_VOTER, ROLE_LEADER, ROLE_FOLLOWER, ROLE_LEARNER } Role;
enum { LABEL_IN, LABEL_NOT_IN, LABEL_EXISTS, LABEL_NOT_EXISTS };
enum { MOST_RULES = 8, MOST_COPIES = 16, MOST_LEVELS = 8 };

typedef struct {
    const char *key;
    int op;
    Words values;
} Constraint;

typedef struct {
    const Constraint *items;
    size_t count;
} Constraints;

typedef struct {
    int role; /* Role */
    int count;
    Constraints constraints;
    Words location_labels;
    const char *isolation_level;
    bool overrides, is_witness;
} RuleSpec;

typedef struct {
    const RuleSpec *items;
    size_t count;
} RuleSpecs;

typedef struct {
    const RuleSpecs *rules;
    const char *keyspace;
    int merge_option;
} TableSettings;

extern const SettingTable pd_setting_table, table_setting_table, other_pd_settings;

/* For the rows of pd_setting_table. */
bool parse_schedulers(const Tree *value, Arena *arena, const void **parsed, GError **error);
bool parse_store_labels(const Tree *value, Arena *arena, const void **parsed, GError **error);
const Tree *simplify_store_limits(const Tree *map);

static inline bool settings_run_scheduler(const PdSettings *settings, SchedulerKind kind)
{
    return (settings->schedulers ? *settings->schedulers : DEFAULT_SCHEDULERS) >> kind & 1;
}

/* The StoreLabels that reject leaders, in whichever form they were written. The caller frees the list. */
GArray *settings_rejecting_labels(const PdSettings *settings);
/* A follower campaigns after a random number of ticks from the first up to the second. */
int settings_least_election_ticks(const PdSettings *settings, const StoreSettings *store);
int settings_most_election_ticks(const PdSettings *settings, const StoreSettings *store);

/* TiKV derives some defaults from the split size. Each of these gives the setting if it is set. */
double settings_max_region_bytes(const PdSettings *settings);
double settings_split_keys(const PdSettings *settings);
double settings_max_keys(const PdSettings *settings);
double settings_check_diff_bytes(const PdSettings *settings);
double settings_log_bytes(const PdSettings *settings);

/* Why PD would refuse to apply `values` over `settings`, or NULL. Sets *key to a setting that is at fault. */
const char *pd_settings_conflict(const PdSettings *settings, SettingList values, const char **key);
/* For System.check. */
bool pd_check_scenario(const Scenario *scenario, GError **error);
/* The place of the word, in any letter case; or -1. */
int words_find(Words words, const char *word);
