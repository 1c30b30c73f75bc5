/* Drains, and what an operator does to a node's process and its file of settings. */
#include <string.h>

#include "models/elasticsearch/requests/acts.h"
#include "models/elasticsearch/settings/settings.h"
#include "sim/util/each.h"

#define EXCLUSION_KEY ALLOCATION "exclude._name"

static const Node *target_of(const Console *console, const Act *act, uint32_t position)
{
    return cluster_node(console->cluster, act->targets[position]);
}

static const char *quoted(const Console *console, const char *text)
{
    return curl_json(console->arena, json_text(text));
}

static const char *settings_file(const Console *console)
{
    return console->cluster->scenario->system->profile & PROFILE_OS ? "opensearch.yml" : "elasticsearch.yml";
}

/* A filter has no escape for its comma and its star. */
static bool fits_a_filter(const char *name)
{
    return !strpbrk(name, ",*");
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

static bool is_target(const Act *act, NodeId node)
{
    for (uint32_t i = 0; act && i < act->count; i++)
        if (act->targets[i] == node)
            return true;
    return false;
}

json_t *request_exclusion(const Console *console, const Act *with, const Act *without)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const SettingValue *standing = console_find(console, EXCLUSION_KEY);
    for (size_t i = 0; standing && i < standing->words.count; i++)
        add_name(names, standing->words.items[i]);
    g_autoptr(GArray) nodes = g_array_copy(console->drained);
    if (with)
        g_array_append_vals(nodes, with->targets, with->count);
    EACH_ITEM (nodes, const NodeId, node)
        if (!is_target(without, *node) && fits_a_filter(cluster_node(console->cluster, *node)->name))
            add_name(names, cluster_node(console->cluster, *node)->name);
    const char *list = console_join(console, (Words){ (const char *const *)names->pdata, names->len });
    return json_pack("{s:o}", EXCLUSION_KEY, json_text(names->len > 0 ? list : NULL));
}

static void check_presence(const Console *console, const Act *act, bool present, Part part, Procedure *procedure)
{
    Instruction *check = procedure_add(procedure, part, "The cluster %s %s.", present ? "lists" : "no longer lists",
                                       console_node_names(console, act));
    curl_get(check, "_cat/nodes?format=json&h=name");
    for (uint32_t i = 0; i < act->count; i++)
        (present ? instruction_shows : instruction_lacks)(check, "{\"name\":%s}",
                                                          quoted(console, target_of(console, act, i)->name));
}

static void check_empty(const Console *console, const Act *act, Part part, Procedure *procedure)
{
    Instruction *check =
        procedure_add(procedure, part, "Wait until no copy is left on %s.", console_node_names(console, act));
    curl_get(check, "_cat/allocation?format=json&h=node,shards");
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = target_of(console, act, i);
        if (node->spec->holds_data && node->state != NODE_DOWN)
            instruction_shows(check, "{\"node\":%s,\"shards\":\"0\"}", quoted(console, node->name));
    }
}

static void send_exclusion(Procedure *procedure, const char *text, json_t *exclusion)
{
    request_put_cluster_settings(procedure_add(procedure, PART_ACTION, "%s", text), json_incref(exclusion));
    request_check_cluster_settings(procedure_add(procedure, PART_CHECK, "The list is in force."),
                                   arena_json(procedure->arena, exclusion));
}

void request_drain(Console *console, const Act *act, Procedure *procedure)
{
    json_t *earlier = request_exclusion(console, NULL, NULL);
    const char *names = json_string_value(json_object_get(earlier, EXCLUSION_KEY));
    curl_get(procedure_add(procedure, PART_FIRST,
                           "The request replaces the list of excluded names, which the plan takes to be %s. If this "
                           "shows other names, keep them in every list that follows.",
                           names ? names : "empty"),
             "_cluster/settings?filter_path=*." EXCLUSION_KEY);
    send_exclusion(procedure, "Exclude the nodes by name.", request_exclusion(console, act, NULL));
    /* A node that is to leave has this check in its own step. */
    if (!act->event->drain.remove)
        check_empty(console, act, PART_RESULT, procedure);
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = target_of(console, act, i);
        if (!fits_a_filter(node->name))
            procedure_add(procedure, PART_CAUTION,
                          "A filter would read the name %s as a list or a pattern, so the request leaves it out. "
                          "Exclude that node by its id, in " ALLOCATION "exclude._id.",
                          node->name);
    }
    request_put_cluster_settings(procedure_add(procedure, PART_UNDO, "Send the earlier list."), earlier);
}

void request_remove(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_node_names(console, act);
    check_empty(console, act, PART_FIRST, procedure);
    procedure_add(procedure, PART_ACTION,
                  "Stop %s for good. If it can be elected master, see first "
                  "that a majority of such nodes remains.",
                  names);
    check_presence(console, act, false, PART_ACTION, procedure);
    send_exclusion(procedure, "Only then take its name off the list of excluded names.",
                   request_exclusion(console, NULL, act));
    procedure_add(procedure, PART_UNDO, "Start %s again. It joins empty, and takes copies.", names);
}

void request_end_drains(Console *console, Procedure *procedure)
{
    Act drained = act_on(ACT_DRAIN, NULL, console->drained);
    request_put_cluster_settings(procedure_add(procedure, PART_ACTION,
                                               "The plan leaves %s excluded. Clear that once the nodes have left, or "
                                               "are to take copies again.",
                                               console_node_names(console, &drained)),
                                 request_exclusion(console, NULL, &drained));
}

/* JSON's texts are YAML too. */
static void add_file_line(const Console *console, Instruction *instruction, const char *key, json_t *value)
{
    bool is_plain = shell_word(console->arena, key) == key && !strpbrk(key, ",:");
    instruction->language = "yaml";
    instruction_add_line(instruction, "%s: %s", is_plain ? key : quoted(console, key),
                         curl_json(console->arena, value));
}

/* These labels stand for a node's address. */
static bool is_attribute(const char *label)
{
    return !g_str_equal(label, "ip") && !g_str_equal(label, "host");
}

static void add_attribute(const Console *console, Instruction *instruction, const char *label, const char *value)
{
    add_file_line(console, instruction, arena_printf(console->arena, "node.attr.%s", label), json_text(value));
}

static void describe_new_node(const Console *console, const Node *node, Procedure *procedure)
{
    const char *host = node_label(node, "host");
    Instruction *start =
        procedure_add(procedure, PART_ACTION,
                      "Start a node with a disk of %s%s%s, and with these lines in %s besides your cluster's own.",
                      units_bytes(node->spec->disk_capacity_bytes).text, host ? " on the host " : "", host ? host : "",
                      settings_file(console));
    add_file_line(console, start, "node.name", json_text(node->name));
    if (node->spec->roles.count > 0) {
        json_t *roles = json_array();
        for (size_t i = 0; i < node->spec->roles.count; i++)
            json_array_append_new(roles, json_text(node->spec->roles.items[i]));
        add_file_line(console, start, "node.roles", roles);
    }
    EACH_ITEM (node->labels, const Label, label)
        if (is_attribute(label->key))
            add_attribute(console, start, label->key, label->value);
    g_autoptr(json_t) own = request_settings_json(node->spec->settings);
    EACH_MEMBER (own, key, value)
        if (!json_is_null(value))
            add_file_line(console, start, key, json_incref(value));
}

void request_add_nodes(Console *console, const Act *act, Procedure *procedure)
{
    for (uint32_t i = 0; i < act->count; i++)
        describe_new_node(console, target_of(console, act, i), procedure);
    check_presence(console, act, true, PART_CHECK, procedure);
    request_put_cluster_settings(
        procedure_add(procedure, PART_UNDO, "Exclude the new nodes, and stop them once they are empty."),
        request_exclusion(console, act, NULL));
}

void request_stop(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_node_names(console, act);
    procedure_add(procedure, PART_ACTION, "Stop %s with your service manager. No request does that.", names);
    check_presence(console, act, false, PART_CHECK, procedure);
    procedure_add(procedure, PART_UNDO, "Start %s again.", names);
}

void request_start(Console *console, const Act *act, Procedure *procedure)
{
    const char *names = console_node_names(console, act);
    bool is_wiped = act->event->kind == EVENT_FAIL && act->event->fail.wipe;
    procedure_add(procedure, PART_ACTION, "Start %s%s.", names, is_wiped ? ", with an empty data folder" : "");
    check_presence(console, act, true, PART_CHECK, procedure);
    procedure_add(procedure, PART_UNDO, "Stop %s again.", names);
}

static void write_label(const Console *console, const Node *node, Label label, Part part, Procedure *procedure)
{
    if (label.value)
        add_attribute(console,
                      procedure_add(procedure, part, "Put this line in %s on %s.", settings_file(console), node->name),
                      label.key, label.value);
    else
        procedure_add(procedure, part, "Take node.attr.%s out of %s on %s.", label.key, settings_file(console),
                      node->name);
}

void request_relabel(Console *console, const Act *act, Procedure *procedure)
{
    procedure_add(procedure, PART_CAUTION,
                  "A node reads its attributes only when it starts. The run changes them at once, so its time leaves "
                  "the restarts out.");
    Instruction *check = procedure_add(procedure, PART_CHECK, "The nodes have their new attributes.");
    curl_get(check, "_cat/nodeattrs?format=json&h=node,attr,value");
    LabelSpecs labels = act->event->relabel;
    for (uint32_t i = 0; i < act->count; i++) {
        const Node *node = target_of(console, act, i);
        for (size_t k = 0; k < labels.count; k++) {
            Label label = { labels.items[k].key, console_new_label(&labels.items[k], i) };
            write_label(console, node, label, PART_ACTION, procedure);
            write_label(console, node, (Label){ label.key, node_label(node, label.key) }, PART_UNDO, procedure);
            const char *row = arena_printf(console->arena, "\"node\":%s,\"attr\":%s", quoted(console, node->name),
                                           quoted(console, label.key));
            if (label.value)
                instruction_shows(check, "%s,\"value\":%s", row, quoted(console, label.value));
            else
                instruction_lacks(check, "%s", row);
        }
    }
    const char *restart = "Restart those nodes one at a time, each once no copy is missing.";
    procedure_add(procedure, PART_ACTION, "%s", restart);
    procedure_add(procedure, PART_UNDO, "%s", restart);
}
