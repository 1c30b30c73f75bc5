/* Keeps what index.auto_expand_replicas can make of a scenario within the limits on copies. */
#include <inttypes.h>

#include "models/elasticsearch/settings/settings.h"

enum { MOST_EXPANDED_COPIES = 1000, MOST_EXPANDED_IN_ALL = SCENARIO_MAX_SHARDS };

static uint64_t repeats_of(const Scenario *scenario, const EventSpec *event)
{
    SimTime end_ns = scenario_end_ns(scenario);
    return event->times > 0 ? event->times : 1 + (uint64_t)(end_ns / event->every_ns);
}

typedef struct {
    uint64_t nodes;  /* that ever hold data */
    uint64_t copies; /* that auto-expansion may add past SCENARIO_MAX_COPIES, so far */
} Expansion;

/* Real clusters have a few small indices on every node, so those alone may pass the limit on a shard's copies. */
static bool check_expansion(const SettingValue *value, uint64_t shards, Expansion *expansion, GError **error)
{
    const AutoExpand *range = value ? value->custom : NULL;
    uint64_t copies = range ? MIN(expansion->nodes, 1 + (uint64_t)range->most) : 0;
    if (copies <= SCENARIO_MAX_COPIES)
        return true;
    expansion->copies += shards * (copies - SCENARIO_MAX_COPIES);
    return (copies <= MOST_EXPANDED_COPIES && expansion->copies <= MOST_EXPANDED_IN_ALL) ||
           source_location_fail(value->location, error,
                                "%s could give %" PRIu64 " shards %" PRIu64 " copies each; the limits are %d copies "
                                "of a shard, and %d extra copies in all; lower the range's upper end",
                                value->key, shards, copies, MOST_EXPANDED_COPIES, MOST_EXPANDED_IN_ALL);
}

static bool check_data_expansion(const Scenario *scenario, const DataSpec *spec, uint64_t repeats, Expansion *expansion,
                                 GError **error)
{
    uint64_t shards = repeats * spec->naming.count * spec->shards;
    if (!check_expansion(index_first_setting(scenario, spec, AUTO_EXPAND_KEY), shards, expansion, error) ||
        !check_expansion(index_first_setting(scenario, spec, AUTO_EXPAND_SEARCH_KEY), shards, expansion, error))
        return false;
    for (size_t i = 0; spec->lifecycle && i < spec->lifecycle->policy->step_count; i++)
        if (!check_expansion(settings_find(spec->lifecycle->policy->steps[i].settings, AUTO_EXPAND_KEY), shards,
                             expansion, error))
            return false;
    return true;
}

/* The shards at time 0 that a `set` event is about. */
static uint64_t shards_named(const Scenario *scenario, NamePatterns patterns)
{
    uint64_t shards = 0;
    for (const DataSpec *spec = scenario->data; spec < scenario->data + scenario->data_count; spec++)
        for (uint32_t ordinal = 0; ordinal < spec->naming.count; ordinal++) {
            g_autofree char *name = naming_name(&spec->naming, ordinal);
            if (patterns.count == 0 || name_patterns_match(patterns, name, spec->naming.name))
                shards += spec->shards;
        }
    return shards;
}

bool auto_expand_check(const Scenario *scenario, GError **error)
{
    Expansion expansion = { 0 };
    for (size_t i = 0; i < scenario->node_count; i++)
        expansion.nodes += scenario->nodes[i].holds_data ? scenario->nodes[i].naming.count : 0;
    for (size_t i = 0; i < scenario->event_count; i++)
        if (scenario->events[i].kind == EVENT_ADD_NODES && scenario->events[i].add_nodes.holds_data)
            expansion.nodes += scenario->events[i].add_nodes.naming.count * repeats_of(scenario, &scenario->events[i]);
    bool fits = true;
    for (size_t i = 0; fits && i < scenario->data_count; i++)
        fits = check_data_expansion(scenario, &scenario->data[i], 1, &expansion, error);
    for (size_t i = 0; fits && i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        const SettingValue *range = event->kind == EVENT_SET ? settings_find(event->set.data, AUTO_EXPAND_KEY) : NULL;
        if (range)
            fits = check_expansion(range, shards_named(scenario, event->data), &expansion, error);
        range = event->kind == EVENT_SET ? settings_find(event->set.data, AUTO_EXPAND_SEARCH_KEY) : NULL;
        if (range && fits)
            fits = check_expansion(range, shards_named(scenario, event->data), &expansion, error);
        if (event->kind == EVENT_CREATE_DATA)
            fits = check_data_expansion(scenario, &event->create_data.data, repeats_of(scenario, event), &expansion,
                                        error);
    }
    return fits;
}
