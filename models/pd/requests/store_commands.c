/* pd-ctl store, and what an operator does to a store's process. */
#include "models/pd/config/settings.h"
#include "models/pd/requests/acts.h"
#include "sim/util/each.h"

static const Node *store_of(const Console *console, const Act *act, uint32_t position)
{
    return cluster_node(console->cluster, act->targets[position]);
}

/* `is` false: any state but that one. */
static void check_state(const Console *console, NodeId node, bool is, const char *state, Procedure *procedure,
                        Part part)
{
    const char *store = pd_ctl_store(console, node, procedure, PART_FIRST);
    Instruction *check = procedure_add(procedure, part, "PD %s %s as %s.", is ? "lists" : "no longer lists",
                                       cluster_node(console->cluster, node)->name, state);
    pd_ctl(check, "store %s", store);
    (is ? instruction_shows : instruction_lacks)(check, "\"state_name\": \"%s\"", state);
}

void command_drain(Console *console, const Act *act, Procedure *procedure)
{
    if (!act->event->drain.remove)
        procedure_add(procedure, PART_CAUTION,
                      "PD makes a tombstone of a deleted store once it is empty, and never takes it back, though the "
                      "run keeps the store.");
    Instruction *action =
        procedure_add(procedure, PART_ACTION, "Have PD move all peers off %s.", console_node_names(console, act));
    Instruction *undo = procedure_add(procedure, PART_UNDO, "Until a store is a tombstone, this brings it back.");
    for (uint32_t i = 0; i < act->count; i++) {
        const char *store = pd_ctl_store(console, act->targets[i], procedure, PART_FIRST);
        pd_ctl_change(action, "store delete %s", store);
        pd_ctl_change(undo, "store cancel-delete %s", store);
        check_state(console, act->targets[i], false, "Up", procedure, PART_CHECK);
        if (!act->event->drain.remove)
            check_state(console, act->targets[i], true, "Tombstone", procedure, PART_RESULT);
    }
}

void command_remove(Console *console, const Act *act, Procedure *procedure)
{
    check_state(console, act->targets[0], true, "Tombstone", procedure, PART_FIRST);
    procedure_add(procedure, PART_ACTION,
                  "Stop %s for good. If TiUP manages the cluster, take the store out there too.",
                  console_node_names(console, act));
    /* Any sooner, PD might forget a store that a later step looks at. */
    if (console->drained->len == 1) {
        pd_ctl_change(procedure_add(procedure, PART_ACTION, "Have PD forget its tombstones."),
                      "store remove-tombstone");
        pd_ctl(procedure_add(procedure, PART_CHECK, "This must list no store."), "store check tombstone");
    }
    procedure_add(procedure, PART_UNDO, "A tombstone cannot return. Start a new store with an empty data folder.");
}

static double weight_in(SettingList settings, const char *key)
{
    const SettingValue *weight = settings_find(settings, key);
    return weight ? weight->number : 1;
}

static void give_weights(Procedure *procedure, Part part, const Node *node, const char *store, SettingList settings)
{
    pd_ctl_change(procedure_add(procedure, part, "Give %s its weights for leaders and regions.", node->name),
                  "store weight %s %s %s", store, units_number("%.15g", weight_in(settings, LEADER_WEIGHT_KEY)).text,
                  units_number("%.15g", weight_in(settings, REGION_WEIGHT_KEY)).text);
}

void command_set_stores(Console *console, const Act *act, Procedure *procedure)
{
    SettingList values = act->event->set.node;
    bool weighs = settings_find(values, LEADER_WEIGHT_KEY) || settings_find(values, REGION_WEIGHT_KEY);
    bool limits = settings_find(values, STORE_LIMIT_KEY) || settings_find(values, REMOVE_LIMIT_KEY);
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = store_of(console, act, i);
        const char *store = pd_ctl_store(console, act->targets[i], procedure, PART_FIRST);
        SettingList after = settings_joined(console->arena, node->settings, values);
        if (weighs) {
            give_weights(procedure, PART_ACTION, node, store, after);
            pd_ctl(procedure_add(procedure, PART_CHECK,
                                 "This must give the leader_weight and region_weight that were sent."),
                   "store %s", store);
            give_weights(procedure, PART_UNDO, node, store, node->settings);
        }
        if (limits) {
            command_limit_store(console, act->targets[i], after, procedure, PART_ACTION);
            command_limit_store(console, act->targets[i], node->settings, procedure, PART_UNDO);
        }
    }
    if (limits)
        pd_ctl(procedure_add(procedure, PART_CHECK, "This must give those stores the limits that were sent."),
               "store limit");
}

static void describe_new_store(const Console *console, const Node *node, Procedure *procedure)
{
    GString *text = arena_string(console->arena);
    g_string_printf(text, "Start a new store for %s, with a disk of %s", node->name,
                    units_bytes(node->spec->disk_capacity_bytes).text);
    EACH_ITEM (node->labels, const Label, label)
        g_string_append_printf(text, ", the label %s=%s", label->key, label->value);
    SettingList own = node->spec->settings;
    for (const SettingValue *value = own.items; value && value < own.items + own.count; value++)
        if (!value->is_reset && g_regex_match_simple("^(server|raftstore|storage)\\.", value->key, 0, 0))
            g_string_append_printf(text, ", %s = %s", value->key, command_setting_text(console, value));
    procedure_add(procedure, PART_ACTION, "%s. With TiUP, that is a scale-out.", text->str);
}

void command_add_stores(Console *console, const Act *act, Procedure *procedure)
{
    for (uint32_t i = 0; i < act->count; i++)
        describe_new_store(console, store_of(console, act, i), procedure);
    Instruction *undo =
        procedure_add(procedure, PART_UNDO, "Delete the new stores, and stop them once they are tombstones.");
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = store_of(console, act, i);
        const char *store = pd_ctl_store(console, act->targets[i], procedure, PART_ACTION);
        command_limit_new_store(console, act->targets[i], procedure);
        if (weight_in(node->settings, LEADER_WEIGHT_KEY) != 1 || weight_in(node->settings, REGION_WEIGHT_KEY) != 1)
            give_weights(procedure, PART_ACTION, node, store, node->settings);
        Instruction *check = procedure_add(procedure, PART_CHECK, "PD lists %s as Up.", node->name);
        pd_ctl(check, "store %s", store);
        instruction_shows(check, "\"state_name\": \"Up\"");
        pd_ctl_change(undo, "store delete %s", store);
    }
}

/* PD calls a store Disconnected only after 20 s of silence, which a short restart may not reach. */
void command_stop(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_node_names(console, act);
    procedure_add(procedure, PART_ACTION, "Stop %s with your service manager or TiUP. PD has no command for that.",
                  names);
    for (uint32_t i = 0; i < act->count; i++)
        pd_ctl(procedure_add(procedure, PART_CHECK, "The last_heartbeat_ts of %s must no longer advance.",
                             store_of(console, act, i)->name),
               "store %s", pd_ctl_store(console, act->targets[i], procedure, PART_FIRST));
    procedure_add(procedure, PART_UNDO, "Start %s again.", names);
}

void command_start(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_node_names(console, act);
    if (act->event->kind == EVENT_FAIL && act->event->fail.wipe)
        procedure_add(procedure, PART_CAUTION,
                      "The run brings the store back empty. A real one then needs a new id, and PD lets it join at the "
                      "same address only once the old store is deleted.");
    procedure_add(procedure, PART_ACTION, "Start %s.", names);
    for (uint32_t i = 0; i < act->count; i++)
        check_state(console, act->targets[i], true, "Up", procedure, PART_CHECK);
    procedure_add(procedure, PART_UNDO, "Stop %s again.", names);
}

static void label_store(const Console *console, Instruction *instruction, const char *store, Label label)
{
    if (label.value)
        pd_ctl_change(instruction, "store label %s %s", store,
                      pd_ctl_word(console, arena_printf(console->arena, "%s=%s", label.key, label.value)));
    else
        pd_ctl_change(instruction, "store label %s --delete %s", store, pd_ctl_word(console, label.key));
}

void command_relabel(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_CAUTION,
                  "A store sends the labels of its own file again when it starts, so change server.labels there too.");
    Instruction *action = procedure_add(procedure, PART_ACTION, "Send the new labels.");
    Instruction *undo = procedure_add(procedure, PART_UNDO, "Send the earlier labels.");
    LabelSpecs labels = act->event->relabel;
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = store_of(console, act, i);
        const char *store = pd_ctl_store(console, act->targets[i], procedure, PART_FIRST);
        for (size_t k = 0; k < labels.count; k++) {
            Label new = { labels.items[k].key, console_new_label(&labels.items[k], i) };
            Label old = { new.key, node_label(node, new.key) };
            if (g_strcmp0(new.value, old.value) == 0)
                continue;
            label_store(console, action, store, new);
            label_store(console, undo, store, old);
        }
        pd_ctl(procedure_add(procedure, PART_CHECK, "This must list the new labels of %s.", node->name), "store %s",
               store);
    }
}
