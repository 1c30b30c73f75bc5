#include "analysis/runbook/wording.h"

#include <string.h>

enum { MOST_NAMES_IN_TITLE = 4 };

static const struct {
    const char *verb;
    bool on_nodes;
} titles[OPERATOR_ACTS] = {
    [ACT_SET_DATA] = { "Change the settings of", false },
    [ACT_SET_NODES] = { "Change the settings of", true },
    [ACT_DRAIN] = { "Drain", true },
    [ACT_REMOVE] = { "Remove", true },
    [ACT_ADD_NODES] = { "Add", true },
    [ACT_STOP] = { "Stop", true },
    [ACT_START] = { "Start", true },
    [ACT_RELABEL] = { "Change the labels of", true },
    [ACT_CREATE_DATA] = { "Create", false },
    [ACT_DELETE_DATA] = { "Delete", false },
    [ACT_FORCE_MERGE] = { "Force a merge of", false },
};

static const struct {
    const char *words;
    bool on_nodes;
} circumstances[EVENT_KINDS] = {
    [EVENT_FAIL] = { "a failure of", true },     [EVENT_PARTITION] = { "a partition that cuts off", true },
    [EVENT_DEGRADE] = { "a slowdown of", true }, [EVENT_FILL_DISK] = { "other files on the disk of", true },
    [EVENT_HOT_KEYS] = { "hot keys in", false }, [EVENT_WORKLOAD] = { "a new load on", false },
};

static const char *few_names(const Console *console, const Act *act, bool of_nodes)
{
    Act few = *act;
    few.count = act->count > MOST_NAMES_IN_TITLE ? 1 : act->count;
    const char *names = of_nodes ? console_node_names(console, &few) : console_data_names(console, &few);
    return few.count == act->count ? names : arena_printf(console->arena, "%s and %u more", names, act->count - 1);
}

static const char *move_title(const Console *console, const Act *act)
{
    if (act->count > 1)
        return arena_printf(console->arena, "Move %u copies", act->count);
    const Cluster *cluster = console->cluster;
    const Shard *shard = cluster_shard(cluster, act->moves->shard);
    return arena_printf(console->arena, "Move a copy of %s from %s to %s", cluster_data(cluster, shard->data)->name,
                        cluster_node(cluster, act->moves->from)->name, cluster_node(cluster, act->moves->to)->name);
}

const char *wording_title(const Console *console, const Act *act)
{
    if (act->kind == ACT_MOVE)
        return move_title(console, act);
    if (act->kind == ACT_SET_CLUSTER)
        return act->settings.count == 1 ? arena_printf(console->arena, "Set %s", act->settings.items->key)
                                        : "Change the cluster's settings";
    return arena_printf(console->arena, "%s %s", titles[act->kind].verb,
                        few_names(console, act, titles[act->kind].on_nodes));
}

const char *wording_circumstance(const Console *console, const Act *act)
{
    const EventSpec *event = act->event;
    GString *text = arena_string(console->arena);
    g_string_printf(text, "%s %s", circumstances[event->kind].words,
                    act->count > 0 ? few_names(console, act, circumstances[event->kind].on_nodes) : "uplinks");
    if (event->for_ns != SIM_NEVER)
        g_string_append_printf(text, " for %s", units_time(sim_seconds(event->for_ns)).text);
    if (event->every_ns > 0)
        g_string_append_printf(text, ", and again every %s", units_time(sim_seconds(event->every_ns)).text);
    return text->str;
}

const char *wording_event(const Console *console, const EventSpec *event)
{
    const char *kind = event_kind_name(event->kind);
    if (event->kind == EVENT_MOVE)
        kind = arena_printf(console->arena, "move of %s/%u from %s to %s", console_join(console, event->data),
                            event->move.shard, event->move.from, event->move.to);
    return event->location.line > 0 ? arena_printf(console->arena, "the %s on line %d", kind, event->location.line)
                                    : arena_printf(console->arena, "the %s", kind);
}

const char *wording_keys(const Console *console, SettingList settings)
{
    GString *text = arena_string(console->arena);
    for (size_t i = 0; i < settings.count; i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                   ? ""
                               : i + 1 < settings.count ? ", "
                                                        : " and ",
                               settings.items[i].key);
    return text->str;
}
