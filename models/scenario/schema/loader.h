/* What the parts of the loader share. Nothing outside this folder includes it. */
#pragma once

#include "models/scenario/schema/shape.h"

/* The nodes, or the data sets, that the entries read so far make. */
typedef struct {
    const char *noun;
    uint32_t limit;
    GPtrArray *names;    /* in the order made */
    GPtrArray *members;  /* in the same order */
    GHashTable *globs;   /* those that are known to match */
    double pattern_uses; /* by the run, each of which goes through the whole roster */
    GHashTable *by_name; /* -> RosterMember */
    GHashTable *entries; /* an entry's name -> the first RosterMember that it made */
    GHashTable *numbers; /* an entry's name -> the last number that it used */
} Roster;

typedef struct {
    const void *spec; /* a NodeSpec or a DataSpec */
    const Naming *naming;
    uint32_t ordinal; /* within its entry */
    uint32_t index;   /* within the roster */
} RosterMember;

typedef struct {
    Input input;
    Reader *check;
    void *target;
} LaterCheck;

struct Loader {
    Scenario *scenario;
    const System *const *systems;
    Arena *scratch;
    Roster nodes, data;
    GPtrArray *table_nodes; /* of RosterMember; NULL without that key */
    GHashTable *labels;     /* key -> the set of its values */
    uint64_t shard_count, repeat_count;
    TreeTotal total;
    size_t table_bytes, recorded_values;
    uint64_t steps;         /* of searching by name */
    const EventSpec *event; /* the one being read, or NULL */
    uint32_t repeats;       /* the most times that it can happen; 1 outside events */
    GArray *later_checks;
    GHashTable *setting_matches[2]; /* by whether the settings are a data set's */
    GHashTable *noted;
    GPtrArray *notes;
};

/* Each is defined beside its reader. */
extern const Shape node_shape, labels_shape, node_choice_shape, data_shape, created_data_shape, lifecycle_shape;
extern const Shape workload_shape, own_workload_shape, top_workload_shape, recorded_shape, daily_shape, trend_shape;
extern const Shape event_shape, fault_shape, trace_shape;

/* loader.c */
/* What it needs only while loading goes into `scratch`. */
Loader loader_start(Scenario *scenario, const System *const *systems, Arena *scratch);
/* Only the first note on a `topic` is kept; NULL is a topic of its own. */
void loader_note(Input input, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Runs `check` once everything is read, so that a name may be used above the event that adds it. */
void loader_check_later(Input input, Reader *check, void *target);
bool loader_run_checks(Loader *loader);
/* The latest that the run can end. */
SimTime loader_end_ns(const Loader *loader);
/* Fails unless the scenario has a duration, which `what` needs as it never ends. */
bool loader_need_duration(Input input, const char *what);

/* budget.c: the limits on what loading may cost, which counts that are each within their own limit could pass. */
/* Adds a tree that no YAML file holds to the total of the files. */
bool budget_count_tree(Input input, const Tree *tree);
/* The text of a file that `name` names, if the files so far leave room for it. NULL on an error. */
GString *budget_read_file(Input name, const char *path);
/* Before that much is allocated for a shard_table. */
bool budget_count_table(Input input, size_t bytes);
/* A step is about one comparison of two short texts. Both are false once the budget is spent: call budget_check. */
bool budget_spend(Loader *loader, uint64_t steps);
bool budget_matches(Loader *loader, NamePatterns patterns, const char *name, const char *entry_name);
bool budget_has_memory(const Loader *loader);

/* horizon.c: looks ahead at `events` and `data`, since the limits on what is read depend on it. Reports no error. */
SimTime horizon_by_default(Input root);

/* names.c */
Roster roster_start(Arena *arena, const char *noun, uint32_t limit);
/* Completes `naming`, whose count is 0 if the entry gave none, and enters all that the entry makes. */
bool roster_add(Roster *roster, Input entry, Naming *naming, const void *spec);
/* By its own name. NULL, with an error, if there is none. */
const RosterMember *roster_find(const Roster *roster, Input name);
/* The run will try that many patterns on the whole roster, on each repeat of the event being read. */
void roster_count_uses(Roster *roster, Input input, size_t patterns);
bool name_is_glob(const char *pattern);
/* False if the name lacks the glob's longest run of plain letters, which is far quicker to tell than a match. */
bool glob_may_match(const char *glob, const char *name);
Reader read_node_name, read_data_name;         /* const char * */
Reader read_node_patterns, read_data_patterns; /* NamePatterns */

/* labels.c */
Reader read_labels;       /* LabelSpecs; null gives a label without values */
Reader read_label_choice; /* a LabelSpec's values; `input.key` is the label, and both must exist */
Reader read_node_choice;  /* NodeChoice */
Reader check_label_value; /* no target; `input.key` is the label */
Reader check_label_key;   /* no target */
/* Makes known the values that `node_count` nodes are dealt. */
void labels_enter(Loader *loader, LabelSpecs labels, size_t node_count);
/* Sorted. */
GPtrArray *labels_known_keys(const Loader *loader);

/* nodes.c */
Reader read_node;                         /* NodeSpec */
Reader read_network, read_traffic_prices; /* Scenario */

/* data.c */
Reader read_data;         /* DataSpec */
Reader read_created_data; /* EventSpec */
/* Fails unless that data set has a shard of this number. */
bool data_check_shard(Input input, uint32_t shard, const char *name, const RosterMember *member);
bool placement_check_owner(Input input);
/* Why the node cannot take `slot` of a row that is filled up to there, or NULL. */
const char *placement_fault(const RosterMember *node, const uint32_t *row, const uint32_t *slot);

/* shard_table.c */
Reader read_shard_table; /* DataSpec */
Reader read_table_nodes; /* no target */
/* Fails if merging the two would give a table's numbers to other nodes. */
bool shard_tables_check_laid_over(Input file, const Tree *base);

/* workload.c */
Reader read_workload;          /* WorkloadSpec */
Reader read_own_workload;      /* const WorkloadSpec * */
Reader read_recorded_workload; /* WorkloadSpec: the keys that stand beside `recorded` */

/* recorded_load.c: appends WorkloadSpecs. Returns the entry with its file's text in it, or NULL. */
Tree *read_recorded_load(Input entry, GArray *specs);

/* load_curve.c */
Reader read_daily, read_trend; /* WorkloadSpec */

/* lifecycle/entry.c */
Reader read_lifecycle; /* DataSpec, whose other keys have been read */

/* faults.c */
Reader read_faults; /* Scenario */

/* recorded_faults.c: appends RecordedFaults. Returns the entry with its file's text in it, or NULL. */
Tree *read_recorded_faults(Input entry, const FaultSpec *common, GArray *faults);

/* events.c */
Reader read_event; /* EventSpec */

/* actions.c: what each kind of event takes. */
typedef struct {
    const char *name;
    const Field *fields; /* offsets are within an EventSpec; NULL if `finish` reads it all */
    Reader *finish;      /* the rules that span several fields; may be NULL */
    EventSpec defaults;
    const Shape *shape;
    const char *help;
} Action;
extern const Action event_actions[EVENT_KINDS];

/* expect.c */
Reader read_expectation; /* Expectation */
/* Gives the scenario its lines on one run, and those on many. */
void expectations_sort_out(Input list, const Expectation *lines, Scenario *scenario);

/* settings_read.c */
Reader read_node_settings, read_data_settings; /* SettingList */
Reader read_live_data_settings;                /* SettingList */
Reader read_live_settings;                     /* EventSpec */
/* Fills in the fallbacks too, so it is called with a NULL tree if the scenario has no settings. */
Reader read_scenario_settings; /* Scenario */

/* overrides.c: the tree with one KEY=VALUE applied, or NULL. */
const Tree *override_apply(Input root, const char *assignment);
/* A map of settings without that key, however it is nested or wrapped. */
const Tree *override_without_setting(Arena *arena, const Tree *map, const char *key);
/* `settings` with `value` for that key, however they spelled it. */
Tree *override_setting(Input value, const Tree *settings, const char *key);

/* include.c: the tree laid over those of the files that it includes, or NULL. */
const Tree *include_resolve(Input root);

/* merge.c: NULL on an error. */
const Tree *merge_scenarios(Input own, const Tree *base);
