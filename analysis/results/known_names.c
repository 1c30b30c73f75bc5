#include "analysis/results/known_names.h"

#include <string.h>

#include "models/cluster/policy.h"

enum { MOST_NODES_OFFERED = 1000 };

static bool offer(Suggestion *name, const char *known)
{
    suggestion_offer(name, known);
    return strcmp(name->typed, known) == 0;
}

bool known_word(const char *const *words, Suggestion *name)
{
    for (; *words; words++)
        if (offer(name, *words))
            return true;
    return false;
}

static bool in_settings(const SettingTable *table, Suggestion *name)
{
    for (size_t i = 0; table && i < table->count; i++)
        if (offer(name, table->rows[i].key) || g_pattern_match_simple(table->rows[i].key, name->typed))
            return true;
    return false;
}

bool known_setting(const Scenario *scenario, Suggestion *name)
{
    return in_settings(scenario->system->cluster_settings, name) || in_settings(scenario->system->data_settings, name);
}

const char *const *known_watermarks(const Scenario *scenario)
{
    static const char *const none[] = { NULL };
    const PolicyType *policy = scenario->system->policy;
    return policy && policy->watermark_names ? policy->watermark_names : none;
}

static bool in_labels(LabelSpecs labels, Suggestion *name)
{
    for (size_t i = 0; i < labels.count; i++)
        if (offer(name, labels.items[i].key))
            return true;
    return false;
}

bool known_label(const Scenario *scenario, Suggestion *name)
{
    for (size_t i = 0; i < scenario->node_count; i++)
        if (in_labels(scenario->nodes[i].labels, name))
            return true;
    for (size_t i = 0; i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        if ((event->kind == EVENT_ADD_NODES && in_labels(event->add_nodes.labels, name)) ||
            (event->kind == EVENT_RELABEL && in_labels(event->relabel, name)))
            return true;
    }
    return false;
}

/* `times` 0: the entry repeats without end. */
static bool made_by(const Naming *naming, uint32_t times, Suggestion *name, GStringChunk *texts)
{
    uint64_t count = times ? (uint64_t)naming->count * times : UINT32_MAX;
    const char *dash = strrchr(name->typed, '-');
    uint64_t ordinal = dash ? g_ascii_strtoull(dash + 1, NULL, 10) - naming->first_number : 0;
    if (ordinal < count) {
        g_autofree char *made = naming_name(naming, (uint32_t)ordinal);
        if (strcmp(made, name->typed) == 0)
            return true;
    }
    for (uint32_t i = 0; i < MIN(count, MOST_NODES_OFFERED); i++) {
        g_autofree char *made = naming_name(naming, i);
        bool same = offer(name, made);
        if (name->best == made)
            name->best = g_string_chunk_insert(texts, made);
        if (same)
            return true;
    }
    return false;
}

bool known_node(const Scenario *scenario, Suggestion *name, GStringChunk *texts)
{
    for (size_t i = 0; i < scenario->node_count; i++)
        if (made_by(&scenario->nodes[i].naming, 1, name, texts))
            return true;
    for (size_t i = 0; i < scenario->event_count; i++) {
        const EventSpec *event = &scenario->events[i];
        if (event->kind == EVENT_ADD_NODES && made_by(&event->add_nodes.naming, event->times, name, texts))
            return true;
    }
    return false;
}
