#include "models/scenario/junction.h"

#include <string.h>

#include "models/scenario/schema/loader.h"

enum { JUNCTIONS_AT_EACH_END = 64 };

static void digest_number(GChecksum *checksum, int64_t number)
{
    g_checksum_update(checksum, (const guchar *)&number, sizeof number);
}

/* `tree` may be NULL. */
static void digest_tree(GChecksum *checksum, const Tree *tree)
{
    size_t length = tree && tree->kind == TREE_TEXT ? strlen(tree->text) : 0;
    digest_number(checksum, tree ? (int64_t)(length + tree->count) * 8 + (int)tree->kind * 2 + tree->is_quoted : -1);
    if (length > 0)
        g_checksum_update(checksum, (const guchar *)tree->text, (gssize)length);
    for (uint32_t i = 0; tree && i < tree->count; i++) {
        if (tree->kind == TREE_MAP)
            digest_tree(checksum, tree->keys[i]);
        digest_tree(checksum, tree->items[i]);
    }
}

/* A key that is not listed counts, so one that is added later costs time at worst. `faults` counts, since a node
 * draws its first fault as it is made. */
static void digest_start(GChecksum *checksum, const Scenario *scenario, Arena *scratch)
{
    static const char *const later_keys[] = { "name",     "description", "duration", "horizon",
                                              "settings", "events",      "expect" };
    const Tree *start = scenario->tree, *settings = tree_get(start, "settings");
    for (size_t i = 0; i < G_N_ELEMENTS(later_keys); i++)
        start = tree_with_key(scratch, start, later_keys[i], NULL);
    for (size_t i = 0; settings && i < scenario->cluster_settings.count; i++) {
        const SettingValue *value = &scenario->cluster_settings.items[i];
        if (!value->row->is_pace)
            continue;
        settings = override_without_setting(scratch, settings, value->key);
        digest_number(checksum, value->is_reset); /* a default may depend on the node */
        digest_number(checksum, value->row->kind == SETTING_COUNT && value->count == 0);
    }
    digest_tree(checksum, start);
    digest_number(checksum, (int64_t)scenario->recorded_fault_count); /* `duration` cuts the trace short */
    digest_tree(checksum, settings);
}

static void digest_end(GChecksum *checksum, const Scenario *scenario)
{
    digest_number(checksum, scenario->duration_ns);
    digest_number(checksum, scenario->duration_ns == SIM_NEVER ? scenario->horizon_ns : 0);
}

static void add_junction(GArray *junctions, Arena *arena, uint32_t first_event, GChecksum *past)
{
    Junction junction = { first_event, arena_text(arena, g_checksum_get_string(past)) };
    g_array_append_val(junctions, junction);
}

/* Of the events that end the list and are all remedies, the first; or else the count of events. */
static size_t first_closing_remedy(const Scenario *scenario)
{
    size_t first = scenario->event_count;
    while (first > 0 && scenario->events[first - 1].is_remedy)
        first--;
    return first;
}

GArray *scenario_junctions(const Scenario *scenario, Arena *arena)
{
    GArray *junctions = arena_array(arena, sizeof(Junction));
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(GChecksum) past = g_checksum_new(G_CHECKSUM_SHA256);
    digest_start(past, scenario, scratch);
    if (scenario->system->plans_to_the_end)
        digest_end(past, scenario);
    g_autoptr(GChecksum) placement = g_checksum_copy(past);
    add_junction(junctions, arena, JUNCTION_OF_PLACEMENT, placement);

    digest_tree(past, tree_get(scenario->tree, "settings"));
    const EventSpec *events = scenario->events;
    SimTime *next_ns = arena_alloc(scratch, scenario->event_count + 1, sizeof *next_ns);
    next_ns[scenario->event_count] = SIM_NEVER;
    for (size_t i = scenario->event_count; i-- > 0;)
        next_ns[i] = MIN(next_ns[i + 1], events[i].start == START_AT ? events[i].at_ns : SIM_NEVER);
    SimTime end_ns = scenario_end_ns(scenario);
    size_t remedies_from = first_closing_remedy(scenario);
    for (uint32_t i = 0; i < scenario->event_count; i++) {
        /* A policy looks ahead to the next thing that is due, so that is part of its past. */
        g_autoptr(GChecksum) here = g_checksum_copy(past);
        digest_number(here, events[i].start);
        digest_number(here, next_ns[i]);
        /* The last event that is no remedy restarts some of the summary's times, so it knows that it is the last. */
        digest_number(here, i > 0 && i >= remedies_from);
        if (next_ns[i] > end_ns)
            digest_end(here, scenario);
        if (MIN(i, scenario->event_count - 1 - i) < JUNCTIONS_AT_EACH_END)
            add_junction(junctions, arena, i, here);
        digest_tree(past, tree_get(scenario->tree, "events")->items[i]);
        digest_number(past, events[i].location.line); /* findings quote it */
    }
    return junctions;
}

char *scenario_digest(const Scenario *scenario)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_tree(checksum, scenario->tree);
    return g_strdup(g_checksum_get_string(checksum));
}
