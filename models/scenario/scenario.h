/* A checked, immutable scenario. It owns all that it points to, and any number of runs may share it. */
#pragma once

#include "models/scenario/lifecycle_spec.h"
#include "models/scenario/settings.h"
#include "sim/kernel/lifetime.h"

/* The totals include what events add. */
enum {
    SCENARIO_MAX_NODES = 100000,
    SCENARIO_MAX_DATA_SETS = 1000000,
    SCENARIO_MAX_SHARDS = 20000000,
    SCENARIO_MAX_COPIES = 16,
    SCENARIO_MAX_EVENTS = 100000,
    SCENARIO_MAX_REPEATS = 1000000,
    SCENARIO_MAX_ROLLOVERS = 100000,
    SCENARIO_MAX_FAULT_KINDS = 100,
    SCENARIO_MAX_LABELS = 64,
    SCENARIO_MAX_NAME_BYTES = 255,
    SCENARIO_MAX_INCLUDES = 64,
    SCENARIO_MAX_INCLUDE_DEPTH = 8,
    SCENARIO_MAX_SETTING_NAMES = 100000,
    SCENARIO_MAX_WORDS = 1000000,
    SCENARIO_MAX_RECORDED_VALUES = 4000000,
    SCENARIO_MAX_GLOB_TRIES = 20000000,
};
/* Of a pattern with a node or data set, during the run. */
#define SCENARIO_MAX_COMPARISONS 1e11

/* Names or globs. One matches a node or data set by its own name, or by the name of the entry that made it. */
typedef Words NamePatterns;
bool name_patterns_match(NamePatterns patterns, const char *name, const char *entry_name);

/* How an entry names what it makes: NAME alone, or NAME-first_number and on. Numbers go on across an event's
 * repeats, and start after those of earlier entries of the same name. */
typedef struct {
    const char *name;
    uint32_t count; /* per repeat */
    bool numbered;
    uint32_t first_number;
} Naming;
/* `ordinal` counts from 0, across repeats. The caller frees the name. */
char *naming_name(const Naming *naming, uint32_t ordinal);

typedef struct {
    const char *key;
    Words values; /* dealt out in turn; in a choice of nodes, any of them matches */
} LabelSpec;

typedef struct {
    const LabelSpec *items;
    size_t count;
} LabelSpecs;

/* Elasticsearch's and OpenSearch's; ends with NULL. */
extern const char *const node_roles[];
bool node_role_holds_data(const char *role);

/* With `like` and the defaults filled in. */
typedef struct {
    SourceLocation location;
    Naming naming;
    LabelSpecs labels;
    Words roles;
    bool holds_data;
    double disk_capacity_bytes, disk_used_bytes, disk_read_bytes_s, disk_write_bytes_s, nic_bytes_s;
    double memory_bytes;      /* 0: not given */
    double price, disk_price; /* for a month: of the node, and of a GiB of its disk */
    SettingList settings;
    uint64_t store_id; /* in the real cluster; 0: not given */
} NodeSpec;

/* Of one node, with its disk. */
double node_spec_monthly_cost(const NodeSpec *node);

/* Of a GiB copied between nodes that differ in the label. */
typedef struct {
    const char *label;
    double price;
} TrafficPrice;

typedef struct {
    const char *label;
    double rate_bytes_s;
} UplinkSpec;
enum { SCENARIO_MAX_UPLINKS = 4 };

#define PLACEMENT_NULL UINT32_MAX

/* Rows of nodes, numbered in the order that the scenario's `nodes` make them. No row names a node twice. */
typedef struct {
    const uint32_t *row_starts; /* shards + 1 of them; NULL without a placement */
    const uint32_t *nodes;
    SourceLocation location;
} Placement;

typedef struct {
    const double *items; /* one for all shards, or one for each */
    size_t count;
} PerShard;

typedef struct WorkloadSpec WorkloadSpec;
typedef struct LifecycleSpec LifecycleSpec;

typedef struct {
    SourceLocation location;
    Naming naming;
    uint32_t shards;
    uint32_t copies;     /* 0: the system's default */
    PerShard size_bytes; /* the median, if size_sigma > 0; 0 when not given */
    double size_sigma;
    PerShard compression;
    Placement placement;
    const uint64_t *region_ids; /* in the real cluster, one for each shard; or NULL */
    SettingList settings;
    const WorkloadSpec *workload;   /* its own, or NULL */
    const LifecycleSpec *lifecycle; /* or NULL */
} DataSpec;

/* A stream is a series of data sets, of which the newest takes the writes. */
struct LifecycleSpec {
    const LifecyclePolicy *policy;
    SimTime age_ns; /* how long it has been running at time 0 */
    bool is_stream, is_data_stream;
    uint32_t members; /* of a stream: entries that are its present data sets, so that it makes none at time 0 */
    bool has_writer;  /* among them */

    /* Of a present data set, which goes on from where it is. */
    bool is_present;
    const DataSpec *stream; /* or NULL */
    SimTime rolled_over_ns; /* how long ago; SIM_NEVER if it has not */
    SimTime phase_age_ns;
    uint32_t step;
    const DataSpec *successor; /* that its shrink or mount has made already, or NULL */
};

typedef enum { KEYS_UNIFORM, KEYS_SEQUENTIAL, KEYS_ZIPF } KeyPattern;

#define ALL_SHARDS UINT32_MAX

/* A recorded series. Each factor holds from its time until the next; before the first there is no load. */
typedef struct {
    const SimTime *times_ns;
    const double *factors;
    size_t count;
    uint32_t shard; /* the number of the one that takes it all, or ALL_SHARDS */
} LoadSteps;

struct WorkloadSpec {
    NamePatterns data; /* empty in a data set's own */
    double write_bytes_s, read_bytes_s, growth;
    KeyPattern keys;
    double zipf_exponent;
    double request_bytes;
    const double *hourly;   /* 24 factors with a mean of 1, or NULL */
    double trend_per_s;     /* the load is times exp(this x time) */
    const LoadSteps *steps; /* in place of those two, or NULL */
};

/* Whether it is one of the scenario's `workload` entries for that data set. */
bool workload_spec_matches(const WorkloadSpec *spec, const char *name, const char *entry_name);
/* When its rates next change after `time_ns`, or SIM_NEVER. */
SimTime workload_spec_next_step_ns(const WorkloadSpec *spec, SimTime time_ns);
/* What its rates are multiplied by in the step that holds `time_ns`, which may be before time 0. */
double workload_spec_factor(const WorkloadSpec *spec, SimTime time_ns);

/* Nodes that pass every part that is given; then `random` of those, or `random_share`, if either is above 0. */
typedef struct {
    NamePatterns names;
    LabelSpecs labels;
    uint32_t random;
    double random_share;
} NodeChoice;

static inline bool node_choice_is_random(const NodeChoice *choice)
{
    return choice->random > 0 || choice->random_share > 0;
}

/* How many it draws from that many. A share goes to the nearest whole number, and a half goes up. */
uint32_t node_choice_draws(const NodeChoice *choice, uint32_t candidates);

typedef enum { START_AT, START_AFTER_SETTLED, START_AFTER_RECOVERED } EventStart;

typedef enum {
    EVENT_FAIL,
    EVENT_PARTITION,
    EVENT_DEGRADE,
    EVENT_ROLLING_RESTART,
    EVENT_ADD_NODES,
    EVENT_DRAIN,
    EVENT_FILL_DISK,
    EVENT_HOT_KEYS,
    EVENT_WORKLOAD,
    EVENT_CREATE_DATA,
    EVENT_DELETE_DATA,
    EVENT_SET,
    EVENT_MOVE,
    EVENT_RELABEL,
    EVENT_FORCE_MERGE,
    EVENT_KINDS
} EventKind;

const char *event_kind_name(EventKind kind);

/* A speed in bytes a second, or a share of the healthy speed. A share of 1 where the event gives none. */
typedef ShareOrBytes Slowdown;

typedef struct {
    EventKind kind;
    SourceLocation location;
    EventStart start;
    SimTime at_ns;
    SimTime every_ns; /* 0: once */
    uint32_t times;   /* 1 without `every`; 0: until the run ends */
    SimTime for_ns;   /* SIM_NEVER: for good */
    bool is_remedy;   /* no time of the summary counts from it */
    NodeChoice nodes;
    NamePatterns data;
    union {
        struct {
            bool wipe;
            bool planned; /* an operator stops the nodes */
        } fail;
        struct {
            Slowdown disk_read, disk_write, nic, uplink;
            LabelSpec uplinks; /* key NULL: the event is about nodes. No values: every uplink of that label */
        } degrade;
        struct {
            SimTime down_ns;
            EventStart wait; /* START_AT: the next goes down `pause_ns` after this one is back */
            SimTime pause_ns;
        } rolling_restart;
        NodeSpec add_nodes;
        struct {
            bool remove;
        } drain;
        struct {
            bool is_target; /* `to`, not `by` */
            ShareOrBytes amount;
        } fill_disk;
        struct {
            uint32_t shard_count;          /* default 1 */
            const uint32_t *shard_numbers; /* NULL: the seed draws them */
            double read_bytes_s, write_bytes_s;
            double growth; /* default 0: the same keys are written again */
        } hot_keys;
        WorkloadSpec workload;
        struct {
            DataSpec data;
            const WorkloadSpec *workload; /* the same as data.workload */
            SimTime keep_ns;              /* SIM_NEVER: for good */
        } create_data;
        struct {
            SettingList cluster;
            SettingList data; /* for `data`, or for all data if the event names none */
            SettingList node; /* for `nodes`, in place of both */
            bool on_nodes;
        } set;
        struct {
            uint32_t shard;
            const char *from, *to;
        } move;
        LabelSpecs relabel; /* a label without values is removed */
    };
} EventSpec;

typedef struct {
    const char *name; /* names its random streams */
    NodeChoice nodes;
    const char *per; /* the label whose nodes fail together; NULL: each node alone */
    Lifetime up, down;
    bool wipe;
} FaultSpec;

/* A row of a recorded trace of faults. */
typedef struct {
    const char *name;      /* of its entry */
    const char *per;       /* a label, or NULL */
    const char *value;     /* of that label, or a node's name */
    SimTime at_ns, for_ns; /* the second is SIM_NEVER if it is for good */
    bool wipe;
} RecordedFault;

typedef enum { COMPARE_LT, COMPARE_LE, COMPARE_EQ, COMPARE_NE, COMPARE_GE, COMPARE_GT } Comparison;

/* The key and the value are still text: analysis/metrics knows the figures and their units. */
typedef struct {
    SourceLocation location;
    const char *line;
    const char *key;
    Comparison comparison;
    const char *value;
} Expectation;

/* What the keys of risk lines are, or start with. */
#define LOSS_CHANCE_KEY "loss_chance"
#define RECOVERY_TAIL_KEY "recovery_tail"

typedef struct Scenario Scenario;

/* What loading needs to know of a system. */
typedef struct System {
    const char *name;
    unsigned profile; /* one bit, for Setting.profiles */
    const SettingTable *cluster_settings;
    const SettingTable *data_settings;
    /* The rules that span several values; may be NULL. */
    bool (*check)(const Scenario *scenario, GError **error);
    const void *policy; /* a PolicyType, which this block does not know */
    /* For plug-ins: one that is a whole policy needs the first, and one that adds a decider or a weight the second. */
    const struct TransferModel *transfer_model;
    bool accepts_deciders;
    const struct RequestWriter *requests; /* for runbooks */
    const LifecycleManager *lifecycle;    /* NULL: it has none, and a lifecycle does just what its short form says */
    /* It stands for the versions from major.since_minor on, and `older`, of the same name, for those before. A major of
     * 0 takes no `version`. */
    unsigned major, since_minor;
    const struct System *older;
    bool plans_to_the_end; /* its policy reads how long the run is, so runs of different lengths share no past */
} System;

#define PARAMETERS_KEY "policy"

/* How data without a placement lies at time 0. */
typedef enum { START_AGED, START_FRESH } Start;

struct Scenario {
    const char *name, *description;
    const System *system; /* as of `version` */
    const char *version;  /* NULL: the newest that is modelled */
    SimTime duration_ns;  /* SIM_NEVER: until settled */
    SimTime horizon_ns;
    SimTime overtime_ns; /* the most by which a run that is not at rest passes either; may be 0 */
    uint64_t seed;
    Start start;
    double start_date_s; /* of time 0, since 1970 in UTC; NAN: not given */

    const NodeSpec *nodes;
    size_t node_count;
    const UplinkSpec *uplinks;
    size_t uplink_count;
    const TrafficPrice *traffic_prices;
    size_t traffic_price_count;
    const DataSpec *data;
    size_t data_count;
    const WorkloadSpec *workloads;
    size_t workload_count;
    const EventSpec *events;
    size_t event_count;
    const FaultSpec *faults;
    size_t fault_count;
    const RecordedFault *recorded_faults; /* in the order of their times */
    size_t recorded_fault_count;
    const Expectation *expectations; /* the lines on one run */
    size_t expectation_count;
    const Expectation *risk_lines; /* those on a share or a tail of many runs */
    size_t risk_line_count;

    /* Every row's fallback, then what the scenario's `settings` say. Data settings there apply to all data. */
    SettingList cluster_settings, data_settings;

    const Tree *parameters; /* for a plug-in, as given: a map of texts, or NULL. Attaching one checks them */

    Words node_names, label_keys; /* with those that events add */
    Words notes;                  /* for the user: settings without effect, events past the end */
    const Tree *tree;
    Arena *arena;
};

/* Its duration, or else its horizon. Overtime comes after that. */
static inline SimTime scenario_end_ns(const Scenario *scenario)
{
    return scenario->duration_ns == SIM_NEVER ? scenario->horizon_ns : scenario->duration_ns;
}

typedef struct {
    const System *const *systems; /* ends with NULL; the first is the default */
    const char *const *overrides; /* "KEY=VALUE" as given to --set; ends with NULL, or is NULL */
} ScenarioOptions;

/* Errors are INPUT_ERRORs. Files that the text names are found from the folder of `path`. */
Scenario *scenario_load(const char *path, const ScenarioOptions *options, GError **error);
Scenario *scenario_parse(const char *text, size_t length, const char *path, const ScenarioOptions *options,
                         GError **error);
void scenario_free(Scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

/* YAML that stands alone and loads as the same scenario: includes, recorded loads and overrides are in it, and name,
 * system and seed are written out. */
char *scenario_to_yaml(const Scenario *scenario, uint64_t seed);
/* A JSON Schema of scenarios, for editors. The caller frees it. */
char *scenario_json_schema(const System *const *systems);

/* How a scenario will read the units of a value for a KEY of --set or --vary. A study needs the same numbers. */
typedef struct {
    UnitsDialect dialect;
    bool is_rate; /* for certain, though 80Mb or 10G alone could be a size */
} KeyUnits;

KeyUnits key_units(const char *key);

/* Ends with NULL, as `systems` does. */
const char *const *system_names(const System *const *systems, Arena *arena);
/* One of them has that name. */
const System *system_named(const System *const *systems, const char *name);
/* How the system behaves in a version such as 9.3.0. NULL if that is not of its major line. */
const System *system_at_version(const System *newest, const char *version);
/* The rows (Setting) of the cluster's settings, or of a data set's, with those that have no effect. */
GPtrArray *system_settings(const System *system, bool of_data);
/* The row by which a setting has an effect on the system, or NULL. `is_data` may be NULL. */
const Setting *system_modelled_setting(const System *system, const char *key, bool *is_data);
/* With or without effect. */
bool system_knows_setting(const System *system, const char *key);
