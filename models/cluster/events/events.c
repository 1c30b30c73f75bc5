#include "models/cluster/events/events.h"

#include "models/cluster/observers.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/log.h"
#include "models/cluster/state/node.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

typedef enum { ON_NOTHING, ON_NODES, ON_DATA } TargetKind;

typedef struct {
    TargetKind subject;
    void (*begin)(Events *events, Occurrence *occurrence);
    void (*end)(Events *events, Occurrence *occurrence); /* when its `for` is over */
} EventType;

static const EventType event_types[EVENT_KINDS] = {
    [EVENT_FAIL] = { ON_NODES, event_fail, event_fail_end },
    [EVENT_PARTITION] = { ON_NODES, event_fail, event_fail_end },
    [EVENT_DEGRADE] = { ON_NODES, event_degrade, event_degrade_end },
    [EVENT_ROLLING_RESTART] = { ON_NODES, event_rolling_restart, NULL },
    [EVENT_ADD_NODES] = { ON_NOTHING, event_add_nodes, NULL },
    [EVENT_DRAIN] = { ON_NODES, event_drain, NULL },
    [EVENT_FILL_DISK] = { ON_NODES, event_fill_disk, event_fill_disk_end },
    [EVENT_HOT_KEYS] = { ON_DATA, event_hot_keys, event_hot_keys_end },
    [EVENT_WORKLOAD] = { ON_DATA, event_workload, NULL },
    [EVENT_CREATE_DATA] = { ON_NOTHING, event_create_data, NULL },
    [EVENT_DELETE_DATA] = { ON_DATA, event_delete_data, NULL },
    [EVENT_SET] = { ON_NOTHING, event_set, NULL },
    [EVENT_MOVE] = { ON_DATA, event_move, NULL },
    [EVENT_RELABEL] = { ON_NODES, event_relabel, NULL },
    [EVENT_FORCE_MERGE] = { ON_DATA, event_force_merge, NULL },
};

static void free_occurrence(void *item)
{
    Occurrence *occurrence = item;
    g_clear_pointer(&occurrence->targets, g_array_unref);
    g_clear_pointer(&occurrence->amounts, g_array_unref);
    g_free(occurrence);
}

Events *events_new(Cluster *cluster)
{
    Events *events = g_new(Events, 1);
    *events = (Events){ .cluster = cluster,
                        .occurrences = g_ptr_array_new_with_free_func(free_occurrence),
                        .slowdowns = g_ptr_array_new(),
                        .restarts = g_ptr_array_new() };
    events_renew(events, 0);
    return events;
}

void events_renew(Events *events, uint32_t first)
{
    size_t count = events->cluster->scenario->event_count;
    events->running = g_renew(uint32_t, events->running, count);
    events->newest = g_renew(DataId, events->newest, count);
    for (size_t i = first; i < count; i++) {
        events->running[i] = 0;
        events->newest[i] = ID_NONE;
    }
}

void events_free(Events *events)
{
    g_ptr_array_unref(events->occurrences);
    g_ptr_array_unref(events->slowdowns);
    g_ptr_array_unref(events->restarts);
    g_free(events->running);
    g_free(events->newest);
    g_free(events);
}

char *event_title(const EventSpec *spec)
{
    const char *kind = event_kind_name(spec->kind);
    return spec->location.line > 0 ? g_strdup_printf("%s (line %d)", kind, spec->location.line) : g_strdup(kind);
}

Random *occurrence_random(const Events *events, const Occurrence *occurrence)
{
    g_autofree char *stream = g_strdup_printf("event %u, repeat %u", occurrence->event, occurrence->repeat);
    return random_new(events->cluster->seed, stream);
}

void occurrence_end_after(Events *events, const Occurrence *occurrence, SimTime delay_ns, EventFn end)
{
    SimTime at_ns = sim_after(cluster_now(events->cluster), delay_ns);
    events->timers++;
    events->last_end_ns = MAX(events->last_end_ns, at_ns);
    queue_schedule(events->cluster->queue, at_ns, end, events, occurrence->id);
}

void occurrence_set_running(Events *events, const Occurrence *occurrence, bool running)
{
    uint32_t *count = &events->running[occurrence->event];
    *count = running ? *count + 1 : *count - 1;
}

static char *list_names(const Events *events, const GArray *ids, TargetKind subject)
{
    enum { NAMES_SHOWN = 4 };
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(ids->len, NAMES_SHOWN); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "",
                               subject == ON_NODES ? cluster_node(events->cluster, ids_at(ids, i))->name
                                                   : cluster_data(events->cluster, ids_at(ids, i))->name);
    if (ids->len > NAMES_SHOWN)
        g_string_append_printf(text, " and %u more", ids->len - NAMES_SHOWN);
    return g_string_free(text, FALSE);
}

char *occurrence_node_names(const Events *events, const Occurrence *occurrence)
{
    return list_names(events, occurrence->targets, ON_NODES);
}

void occurrence_tell(const Events *events, const Occurrence *occurrence, ActKind kind)
{
    witness_tell(events->cluster, act_on(kind, occurrence->spec, occurrence->targets));
}

void occurrence_refuse(Events *events, const Occurrence *occurrence, const char *why)
{
    witness_tell(events->cluster, (Act){ ACT_REFUSED, occurrence->spec, .refusal = why });
    g_autofree char *title = event_title(occurrence->spec);
    log_add(events->cluster, LOG_REFUSAL, "%s is refused: %s", title, why);
}

static GArray *choose_nodes(const Events *events, const Occurrence *occurrence)
{
    const NodeChoice *choice = &occurrence->spec->nodes;
    GArray *chosen = ids_new();
    for (NodeId id = 0; id < events->cluster->nodes->len; id++) {
        const Node *node = cluster_node(events->cluster, id);
        bool may_be_drawn = node->state == NODE_UP && (node->spec->holds_data || choice->names.count > 0);
        if (node_is_chosen(node, choice) && (!node_choice_is_random(choice) || may_be_drawn))
            ids_add(chosen, id);
    }
    uint32_t drawn = node_choice_draws(choice, chosen->len);
    if (node_choice_is_random(choice) && chosen->len > drawn) {
        if (drawn == 0) {
            g_autofree char *title = event_title(occurrence->spec);
            log_add(events->cluster, LOG_REFUSAL, "%s is refused: %g%% of %u nodes rounds to no node", title,
                    100 * choice->random_share, chosen->len);
        }
        g_autoptr(Random) random = occurrence_random(events, occurrence);
        random_shuffle(random, chosen->data, chosen->len, sizeof(NodeId));
        g_array_set_size(chosen, drawn);
        g_array_sort(chosen, ids_compare);
    }
    return chosen;
}

static bool is_on_uplinks(const EventSpec *spec)
{
    return spec->kind == EVENT_DEGRADE && spec->degrade.uplinks.key;
}

static void log_end(const Events *events, const Occurrence *occurrence)
{
    const EventSpec *spec = occurrence->spec;
    g_autofree char *names =
        is_on_uplinks(spec) ? NULL : list_names(events, occurrence->targets, event_types[spec->kind].subject);
    log_add(events->cluster, LOG_NOTICE, "end of %s: %s", event_kind_name(spec->kind), names ? names : "uplinks");
}

static void end_occurrence(void *context, uint32_t id)
{
    Events *events = context;
    Occurrence *occurrence = g_ptr_array_index(events->occurrences, id);
    events->timers--;
    occurrence_set_running(events, occurrence, false);
    CLUSTER_NOTIFY(spell_began, events->cluster);
    log_end(events, occurrence);
    event_types[occurrence->spec->kind].end(events, occurrence);
}

/* False if the event has nothing to act on. */
static bool choose_targets(Events *events, Occurrence *occurrence, TargetKind subject)
{
    const EventSpec *spec = occurrence->spec;
    if (subject == ON_NOTHING) {
        occurrence->targets = ids_new();
        return true;
    }
    NamePatterns data = spec->kind == EVENT_WORKLOAD ? spec->workload.data : spec->data;
    occurrence->targets = subject == ON_NODES ? choose_nodes(events, occurrence) : data_matching(events->cluster, data);
    if (occurrence->targets->len == 0) {
        g_autofree char *title = event_title(spec);
        log_add(events->cluster, LOG_FINDING, "At %s, %s found no %s to act on.",
                units_time(sim_seconds(cluster_now(events->cluster))).text, title,
                subject == ON_NODES ? "node" : "data");
        witness_tell(events->cluster, (Act){ ACT_REFUSED, spec, .refusal = "it found nothing to act on" });
        return false;
    }
    g_autofree char *names = list_names(events, occurrence->targets, subject);
    log_add(events->cluster, LOG_EVENT, "%s: %s", event_kind_name(spec->kind), names);
    return true;
}

static bool only_remedies_follow(const Scenario *scenario, size_t event)
{
    while (++event < scenario->event_count)
        if (!scenario->events[event].is_remedy)
            return false;
    return true;
}

/* It befalls the cluster, and no operator performs it. */
static bool is_circumstance(const EventSpec *spec)
{
    if (spec->kind == EVENT_FAIL)
        return !spec->fail.planned;
    return event_types[spec->kind].end || spec->kind == EVENT_WORKLOAD;
}

bool events_fire(Events *events, const EventSpec *spec, uint32_t event, uint32_t repeat)
{
    const EventType *type = &event_types[spec->kind];
    Occurrence *occurrence = g_new(Occurrence, 1);
    *occurrence = (Occurrence){ .spec = spec, .event = event, .id = events->occurrences->len, .repeat = repeat };
    g_ptr_array_add(events->occurrences, occurrence);
    if (spec->is_remedy)
        CLUSTER_NOTIFY(spell_began, events->cluster);
    else
        CLUSTER_NOTIFY(event_began, events->cluster);
    if (!spec->is_remedy && only_remedies_follow(events->cluster->scenario, event))
        CLUSTER_NOTIFY(last_listed_event_began, events->cluster);

    bool on_uplinks = is_on_uplinks(spec);
    bool on_nodes = spec->kind == EVENT_SET && spec->set.on_nodes;
    if (!choose_targets(events, occurrence, on_uplinks ? ON_NOTHING : on_nodes ? ON_NODES : type->subject))
        return false;
    if (is_circumstance(spec))
        occurrence_tell(events, occurrence, ACT_CIRCUMSTANCE);
    (on_nodes ? event_set_nodes : type->begin)(events, occurrence);
    if (type->end && spec->for_ns != SIM_NEVER) {
        occurrence_set_running(events, occurrence, true);
        occurrence_end_after(events, occurrence, spec->for_ns, end_occurrence);
    }
    return true;
}
