#include "analysis/studies/tune/forecast.h"

#include "analysis/metrics/metrics.h"
#include "models/cluster/policy.h"
#include "models/cluster/transfer_model.h"

/* Covers the rounding of sizes and of figures. */
#define DISK_SLACK 1e-6

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_EVENT(scenario, event)                                                                                    \
    for (const EventSpec *event = (scenario)->events; event < (scenario)->events + (scenario)->event_count; event++)
// NOLINTEND(bugprone-macro-parentheses)

static bool has_event(const Scenario *scenario, EventKind kind)
{
    EACH_EVENT(scenario, event)
    if (event->kind == kind)
        return true;
    return false;
}

/* How often the event happens in every run. */
static uint32_t sure_times(const Scenario *scenario, const EventSpec *event)
{
    SimTime end_ns = scenario_end_ns(scenario);
    if (event->start != START_AT || event->at_ns >= end_ns)
        return 0;
    SimTime in_time = event->every_ns > 0 ? 1 + (end_ns - 1 - event->at_ns) / event->every_ns : 1;
    return (uint32_t)MIN(in_time, event->times > 0 ? event->times : SCENARIO_MAX_REPEATS);
}

static bool may_be_relabelled(const Scenario *scenario, const char *key)
{
    EACH_EVENT(scenario, event)
    for (size_t i = 0; event->kind == EVENT_RELABEL && i < event->relabel.count; i++)
        if (g_str_equal(event->relabel.items[i].key, key))
            return true;
    return false;
}

static const char *dealt_value(const NodeSpec *spec, uint32_t ordinal, const char *key)
{
    for (const LabelSpec *label = spec->labels.items; label < spec->labels.items + spec->labels.count; label++)
        if (g_str_equal(label->key, key) && label->values.count > 0)
            return label->values.items[ordinal % label->values.count];
    return NULL;
}

/* Whether the node passes the choice's names and labels; `if_unsure` where only a run can tell. */
static bool passes(const Scenario *scenario, const NodeChoice *choice, const NodeSpec *spec, uint32_t ordinal,
                   bool if_unsure)
{
    g_autofree char *name = naming_name(&spec->naming, ordinal);
    if (choice->names.count > 0 && !name_patterns_match(choice->names, name, spec->naming.name))
        return false;
    for (const LabelSpec *label = choice->labels.items; label < choice->labels.items + choice->labels.count; label++) {
        if (may_be_relabelled(scenario, label->key))
            return if_unsure;
        const char *value = dealt_value(spec, ordinal, label->key);
        if (!value)
            return if_unsure && g_str_equal(label->key, "host"); /* the node is then a host of its own */
        if (!name_patterns_match(label->values, value, value))
            return false;
    }
    return true;
}

static bool is_removal(const EventSpec *event)
{
    return event->kind == EVENT_DRAIN && event->drain.remove;
}

/* A removal that draws a known number of nodes is charged for them as a whole. */
static bool is_counted_removal(const EventSpec *event)
{
    return is_removal(event) && event->nodes.random > 0 && event->times > 0;
}

static double cost_of_kept_nodes(const Scenario *scenario, const NodeSpec *spec, uint32_t times)
{
    uint32_t kept = 0;
    for (uint32_t ordinal = 0; ordinal < spec->naming.count * times; ordinal++) {
        bool may_leave = false;
        EACH_EVENT(scenario, event)
        may_leave = may_leave || (is_removal(event) && !is_counted_removal(event) &&
                                  passes(scenario, &event->nodes, spec, ordinal, true));
        kept += !may_leave;
    }
    return kept * node_spec_monthly_cost(spec);
}

double forecast_least_cost(const Scenario *scenario, bool events_happen)
{
    double cost = 0, dearest = 0, drawn = 0;
    for (const NodeSpec *spec = scenario->nodes; spec < scenario->nodes + scenario->node_count; spec++) {
        cost += cost_of_kept_nodes(scenario, spec, 1);
        dearest = fmax(dearest, node_spec_monthly_cost(spec));
    }
    EACH_EVENT(scenario, event)
    {
        if (is_counted_removal(event))
            drawn += (double)event->nodes.random * event->times;
        uint32_t times = MAX(sure_times(scenario, event), events_happen ? 1U : 0U);
        if (event->kind == EVENT_ADD_NODES && times > 0) {
            cost += cost_of_kept_nodes(scenario, &event->add_nodes, times);
            dearest = fmax(dearest, node_spec_monthly_cost(&event->add_nodes));
        }
    }
    return metric_value_of(UNIT_MONEY, fmax(0, cost - drawn * dearest)).number;
}

static bool may_shed_data(const Scenario *scenario)
{
    EACH_EVENT(scenario, event)
    {
        if (event->kind == EVENT_DELETE_DATA || (event->kind == EVENT_SET && event->set.data.count > 0))
            return true;
        for (size_t i = 0; event->kind == EVENT_SET && i < event->set.cluster.count; i++)
            if (!event->set.cluster.items[i].row->is_pace)
                return true;
    }
    return false;
}

static double per_shard(PerShard values, uint32_t shard, double fallback)
{
    return values.count == 0 ? fallback : values.items[values.count == 1 ? 0 : shard];
}

/* A lifecycle may shrink or delete its data, and drawn sizes may be as small as they like. */
static double lasting_bytes(const Scenario *scenario, const DataSpec *spec)
{
    if (spec->lifecycle || spec->size_sigma > 0)
        return 0;
    double bytes = 0;
    for (uint32_t shard = 0; shard < spec->shards; shard++)
        bytes += per_shard(spec->size_bytes, shard, 0) * per_shard(spec->compression, shard, 1);
    return bytes * spec->naming.count * scenario->system->transfer_model->least_stored_copies(scenario, spec);
}

static bool dies_for_good(const Scenario *scenario, const NodeSpec *spec, uint32_t ordinal)
{
    EACH_EVENT(scenario, event)
    if (event->kind == EVENT_FAIL && event->for_ns == SIM_NEVER && !node_choice_is_random(&event->nodes) &&
        sure_times(scenario, event) > 0 && passes(scenario, &event->nodes, spec, ordinal, false))
        return true;
    return false;
}

double forecast_least_disk(const Scenario *scenario)
{
    const PolicyType *policy = scenario->system->policy;
    if (!scenario->system->transfer_model || policy->plugin_name || may_shed_data(scenario))
        return 0;
    double used_bytes = 0, capacity_bytes = 0;
    for (size_t i = 0; i < scenario->data_count; i++)
        used_bytes += lasting_bytes(scenario, &scenario->data[i]);
    bool keeps_other_files = !has_event(scenario, EVENT_FILL_DISK);
    for (const NodeSpec *spec = scenario->nodes; spec < scenario->nodes + scenario->node_count; spec++) {
        for (uint32_t ordinal = 0; spec->holds_data && ordinal < spec->naming.count; ordinal++) {
            if (dies_for_good(scenario, spec, ordinal))
                continue;
            capacity_bytes += spec->disk_capacity_bytes;
            used_bytes += keeps_other_files ? spec->disk_used_bytes : 0;
        }
    }
    EACH_EVENT(scenario, event)
    if (event->kind == EVENT_ADD_NODES && event->add_nodes.holds_data)
        capacity_bytes += event->add_nodes.disk_capacity_bytes * event->add_nodes.naming.count *
                          (event->times > 0 ? (double)event->times : INFINITY);
    return capacity_bytes > 0 ? used_bytes / capacity_bytes : 0;
}

/* The most that the lines let a figure be; INFINITY if they set no bound. A bound that must not be reached is the
 * number just below it. */
static double ceiling_of(const Scenario *scenario, const char *key)
{
    double ceiling = INFINITY;
    for (const Expectation *line = scenario->expectations; line < scenario->expectations + scenario->expectation_count;
         line++) {
        MetricValue bound = { 0 };
        if (!g_str_equal(line->key, key) || !metric_value_parse(metric_find(key)->unit, line->value, &bound, NULL))
            continue;
        if (line->comparison == COMPARE_LT)
            ceiling = fmin(ceiling, nextafter(bound.number, -INFINITY));
        else if (line->comparison == COMPARE_LE || line->comparison == COMPARE_EQ)
            ceiling = fmin(ceiling, bound.number);
    }
    return ceiling;
}

/* Where a `duration` or `horizon` cuts the run short, a copy that is still being made has a place but takes no room
 * yet. */
static bool needs_every_copy(const Scenario *scenario)
{
    for (const Expectation *line = scenario->expectations; line < scenario->expectations + scenario->expectation_count;
         line++)
        if (g_str_equal(line->key, "outcome") && line->comparison == COMPARE_EQ &&
            g_ascii_strcasecmp(line->value, outcome_names[OUTCOME_SETTLED]) == 0)
            return true;
    bool runs_to_rest = scenario->duration_ns == SIM_NEVER && !tree_get(scenario->tree, "horizon");
    return isfinite(ceiling_of(scenario, "recovery_time")) || isfinite(ceiling_of(scenario, "finish_time")) ||
           (runs_to_rest && ceiling_of(scenario, "unassigned_copies") < 1);
}

static bool needs_every_event(const Scenario *scenario)
{
    for (size_t i = 0; i < scenario->expectation_count; i++)
        if (g_str_equal(scenario->expectations[i].key, "skipped_events"))
            return ceiling_of(scenario, "skipped_events") < 1;
    return scenario->expectation_count > 0;
}

Forecast forecast_of(const Scenario *scenario)
{
    Forecast forecast = { FORECAST_MAY_SERVE, forecast_least_cost(scenario, needs_every_event(scenario)) };
    if (forecast.least_cost > ceiling_of(scenario, "monthly_cost"))
        forecast.prospect = FORECAST_TOO_DEAR;
    else if (needs_every_copy(scenario) &&
             forecast_least_disk(scenario) > fmin(1, ceiling_of(scenario, "peak_disk")) + DISK_SLACK)
        forecast.prospect = FORECAST_TOO_SMALL;
    return forecast;
}
