/* Settings go to PD by pd-ctl, and to TiKV by TiDB's SET CONFIG. */
#include "models/pd/config/settings.h"
#include "models/pd/requests/acts.h"
#include "sim/util/each.h"
#include "sim/util/texts.h"

/* Going back is a change too, with the two values exchanged. */
typedef struct {
    const Console *console;
    const SettingValue *from, *to;
    Procedure *procedure;
    Part part;
} Change;

const char *command_setting_text(const Console *console, const SettingValue *value)
{
    static const ExactUnit sizes[] = { { "GiB", GIB }, { "MiB", MIB }, { "KiB", KIB }, { "B", 1 } };
    static const ExactUnit times[] = {
        { "h", SIM_HOUR }, { "m", SIM_MINUTE }, { "s", SIM_SECOND }, { "ms", 1e6 }, { "ns", 1 }
    };
    Arena *arena = console->arena;
    switch (value->row->kind) {
    case SETTING_BYTES:
    case SETTING_RATE:
        return arena_text(arena, units_exact(value->number, sizes).text);
    case SETTING_TIME:
        return arena_text(arena, units_exact((double)value->time_ns, times).text);
    case SETTING_CUSTOM: {
        const Priorities *priorities = value->custom;
        return arena_printf(arena, "%s,%s", dimension_names[priorities->first], dimension_names[priorities->second]);
    }
    default:
        return arena_own(arena, setting_plain_text(value), g_free);
    }
}

static const char *last_part(const char *key)
{
    return strrchr(key, '.') + 1;
}

static void check_by(const Change *change, const char *arguments, const char *claim)
{
    if (change->part == PART_ACTION)
        pd_ctl(procedure_add(change->procedure, PART_CHECK, "%s", claim), "%s", arguments);
}

static void check_value(const Change *change, const char *arguments, const char *text)
{
    check_by(change, arguments,
             arena_printf(change->console->arena, "This must give %s as %s, in PD's own spelling.",
                          last_part(change->to->key), *text ? text : "empty"));
}

static void set_config(const Change *change)
{
    const char *text = command_setting_text(change->console, change->to), *name = last_part(change->to->key);
    pd_ctl_change(procedure_add(change->procedure, change->part, "Set %s.", change->to->key), "config set %s %s", name,
                  pd_ctl_word(change->console, text));
    check_value(change, "config show all", text);
}

static void set_store_limit(const Change *change)
{
    command_limit_stores(change->console, change->to, change->procedure, change->part);
    check_by(change, "store limit", "This must give each store the add-peer and remove-peer that were sent.");
}

static void set_scheduler_config(const Change *change)
{
    Arena *arena = change->console->arena;
    const char *key = change->to->key, *start = key + strlen("schedulers."), *name = last_part(key);
    const char *command = arena_printf(arena, "scheduler config %.*s", (int)(name - 1 - start), start);
    const char *text = g_str_equal(name, "recovery-duration")
                           ? arena_printf(arena, "%.0f", sim_seconds(change->to->time_ns))
                           : command_setting_text(change->console, change->to);
    /* pd-ctl would send 0 and 1 as false and true. */
    pd_ctl_change(procedure_add(change->procedure, change->part, "Set %s.", key), "%s set %s %s%s", command, name, text,
                  g_str_equal(text, "0") || g_str_equal(text, "1") ? ".0" : "");
    check_value(change, command, text);
}

static unsigned running_schedulers(const SettingValue *value)
{
    return value->custom ? *(const unsigned *)value->custom : DEFAULT_SCHEDULERS;
}

static void set_schedulers(const Change *change)
{
    unsigned running = running_schedulers(change->to), switched = running ^ running_schedulers(change->from);
    for (SchedulerKind kind = 0; kind < SCHEDULER_KINDS; kind++) {
        if (!(switched >> kind & 1))
            continue;
        const char *name = arena_printf(change->console->arena, "%s%s-scheduler",
                                        kind == SCHEDULER_HOT_REGION ? "balance-" : "", scheduler_types[kind]);
        bool runs = running >> kind & 1;
        pd_ctl_change(procedure_add(change->procedure, change->part, "Turn %s %s.", name, runs ? "on" : "off"),
                      "scheduler %s %s", runs ? "add" : "remove", name);
        check_by(change, "scheduler show",
                 arena_printf(change->console->arena, "This must %slist %s.", runs ? "" : "not ", name));
    }
}

static bool evicts(const SettingValue *stores, const Node *node)
{
    return stores->words.count > 0 && name_patterns_match(stores->words, node->name, node->spec->naming.name);
}

static void switch_evictions(const Change *change, bool is_evicted)
{
    const Cluster *cluster = change->console->cluster;
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        if (node->state == NODE_REMOVED || evicts(change->to, node) != is_evicted ||
            evicts(change->from, node) == is_evicted)
            continue;
        const char *store = pd_ctl_store(change->console, id, change->procedure, PART_FIRST);
        pd_ctl_change(procedure_add(change->procedure, change->part,
                                    is_evicted ? "Move all leaders off %s." : "Let %s lead again.", node->name),
                      is_evicted ? "scheduler add evict-leader-scheduler %s"
                                 : "scheduler remove evict-leader-scheduler-%s",
                      store);
        if (change->part != PART_ACTION)
            continue;
        if (is_evicted) {
            Instruction *result = procedure_add(change->procedure, PART_RESULT, "%s leads no region.", node->name);
            pd_ctl(result, "store %s", store);
            instruction_shows(result, "\"leader_count\": 0,");
        }
        check_by(change, "scheduler config evict-leader-scheduler",
                 arena_printf(change->console->arena,
                              is_evicted
                                  ? "This must list the id of %s."
                                  : "This must not list the id of %s. With its last store, the scheduler is gone.",
                              node->name));
    }
}

/* Stores are let go first, as the model has it: the scheduler goes with its last store, and a new one acts at once. */
static void set_evictions(const Change *change)
{
    switch_evictions(change, false);
    switch_evictions(change, true);
}

static GArray *rejecting_labels(const SettingValue *value)
{
    PdSettings settings = { 0 };
    settings_apply((SettingList){ value, 1 }, &settings);
    GArray *labels = settings_rejecting_labels(&settings);
    settings_clear(pd_setting_table, &settings);
    return labels;
}

static void send_labels_missing_from(const Change *change, const char *verb, const GArray *labels, const GArray *others)
{
    Arena *arena = change->console->arena;
    EACH_ITEM (labels, const StoreLabel, label) {
        bool is_shared = false;
        EACH_ITEM (others, const StoreLabel, other)
            is_shared |= g_str_equal(label->key, other->key) && g_str_equal(label->value, other->value);
        if (!is_shared)
            pd_ctl_change(procedure_add(change->procedure, change->part, "Change whether stores with %s=%s may lead.",
                                        label->key, label->value),
                          "config %s label-property -- reject-leader %s %s", verb, shell_word(arena, label->key),
                          shell_word(arena, label->value));
    }
}

static void set_rejecting_labels(const Change *change)
{
    g_autoptr(GArray) from = rejecting_labels(change->from);
    g_autoptr(GArray) to = rejecting_labels(change->to);
    send_labels_missing_from(change, "delete", from, to);
    send_labels_missing_from(change, "set", to, from);
    check_by(change, "config show label-property",
             "This must list the labels that were set, and none that was deleted.");
}

static void set_on_tikv(const Change *change)
{
    const SettingValue *value = change->to;
    if (value->is_reset && !value->row->fallback) {
        procedure_add(change->procedure, change->part,
                      "%s is TiKV's own setting, whose default TiKV derives. Give it the value that SHOW CONFIG gave "
                      "before it was first changed.",
                      value->key);
        return;
    }
    Instruction *statement = procedure_add(change->procedure, change->part,
                                           "%s is TiKV's own setting, so this goes to TiDB's SQL port. It reaches "
                                           "every store, even one with a value of its "
                                           "own. If it warns that the setting cannot change while TiKV runs, put it in "
                                           "TiKV's file and restart the stores.",
                                           value->key);
    /* TiKV has this rate as a plain number. */
    bool is_plain_rate = g_str_equal(value->key, "split.byte-threshold");
    const char *text = is_plain_rate ? arena_printf(change->console->arena, "%.0f", value->number)
                                     : command_setting_text(change->console, value);
    const char *quote = is_plain_rate || value->row->kind == SETTING_COUNT ? "" : "'";
    statement->language = "sql";
    instruction_add_line(statement, "SET CONFIG tikv `%s` = %s%s%s;", value->key, quote, text, quote);
    for (Part part = PART_FIRST; change->part == PART_ACTION && part <= PART_CHECK; part += PART_CHECK - PART_FIRST) {
        Instruction *query = part == PART_FIRST
                                 ? procedure_add(change->procedure, part, "Note the stores' present values.")
                                 : procedure_add(change->procedure, part, "This must give %s for every store.", text);
        query->language = "sql";
        instruction_add_line(query, "SHOW CONFIG WHERE type = 'tikv' AND name = '%s';", value->key);
    }
}

static void write_change(const Change *change)
{
    static const struct {
        const char *prefix;
        void (*write)(const Change *change);
    } writers[] = {
        { STORE_LIMIT_KEY, set_store_limit },    { "schedule.schedulers", set_schedulers },
        { EVICTED_KEY, set_evictions },          { REJECT_LEADER_KEY, set_rejecting_labels },
        { "schedulers.", set_scheduler_config }, { "schedule.", set_config },
        { "replication.", set_config },          { "", set_on_tikv },
    };
    size_t row = 0;
    while (!g_str_has_prefix(change->to->key, writers[row].prefix))
        row++;
    writers[row].write(change);
}

/* The list of schedulers has two names, and the one that was set last counts. */
static SettingValue earlier_value(const Console *console, const SettingValue *value)
{
    SettingValue earlier = console_setting(console, OF_CLUSTER, value);
    if (!g_str_has_prefix(value->key, "schedule.schedulers"))
        return earlier;
    SettingList first = console->cluster->scenario->cluster_settings;
    for (size_t i = 0; i < first.count; i++)
        if (first.items[i].row->offset == value->row->offset)
            earlier.custom = first.items[i].custom;
    SimTime latest_ns = 0;
    EACH_POINTER (console->changes, const ChangedSetting, change)
        if (change->data == OF_CLUSTER && change->now.row->offset == value->row->offset &&
            change->changed_ns >= latest_ns) {
            earlier.custom = change->now.custom;
            latest_ns = change->changed_ns;
        }
    return earlier;
}

void command_set_cluster(Console *console, const Act *act, Procedure *procedure)
{
    for (size_t i = 0; i < act->settings.count; i++) {
        const SettingValue *value = &act->settings.items[i];
        SettingValue earlier = earlier_value(console, value);
        write_change(&(Change){ console, &earlier, value, procedure, PART_ACTION });
    }
    for (size_t i = act->settings.count; i-- > 0;) {
        const SettingValue *value = &act->settings.items[i];
        SettingValue earlier = earlier_value(console, value);
        write_change(&(Change){ console, value, &earlier, procedure, PART_UNDO });
    }
    if (procedure->parts[PART_ACTION]->len == 0)
        procedure_add(procedure, PART_ACTION, "Nothing: these values are in force already.");
}

static void change_rules(const Console *console, const Act *act, Procedure *procedure)
{
    pd_ctl(procedure_add(procedure, PART_FIRST, "Save the present rules."),
           "config placement-rules rule-bundle load --out=rules-before.json");
    pd_ctl(procedure_add(procedure, PART_ACTION,
                         "A rule is for a range of keys, which the scenario does not have. Copy that file to "
                         "rules-after.json, give the keys of %s the rules of the scenario's event, and send it. For a "
                         "table of TiDB, alter its placement policy instead.",
                         console_data_names(console, act)),
           "config placement-rules rule-bundle save --in=rules-after.json");
    pd_ctl(procedure_add(procedure, PART_CHECK, "This must list the new rules."), "config placement-rules show");
    pd_ctl(procedure_add(procedure, PART_UNDO, "Send the saved rules."),
           "config placement-rules rule-bundle save --in=rules-before.json");
}

void command_set_tables(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_data_names(console, act);
    if (settings_find(act->settings, "placement-rules"))
        change_rules(console, act, procedure);
    const SettingValue *option = settings_find(act->settings, "merge_option");
    if (option) {
        procedure_add(procedure, PART_ACTION, "In TiDB, give %s the attribute merge_option=%s, with ALTER TABLE.",
                      names, command_setting_text(console, option));
        Instruction *check = procedure_add(procedure, PART_CHECK, "This must list that attribute for each table.");
        check->language = "sql";
        instruction_add_line(check, "SELECT id, attributes FROM information_schema.attributes;");
        procedure_add(procedure, PART_UNDO, "Give the tables their earlier attributes.");
    }
    if (settings_find(act->settings, "keyspace"))
        procedure_add(procedure, PART_CAUTION, "The run puts %s in another keyspace. No command does that.", names);
}
