/* An entry of `events`: when it happens, and which action it names. */
#include "models/scenario/schema/loader.h"
#include "sim/util/units.h"

#define EVENT(member) .offset = offsetof(EventSpec, member)

const char *event_kind_name(EventKind kind)
{
    return event_actions[kind].name;
}

static const char *const states[] = { "settled", "recovered", NULL };

static bool read_after(Input input, void *target)
{
    int state = 0;
    bool chosen = input_choose(input, states, &state);
    *(EventStart *)target = state == 0 ? START_AFTER_SETTLED : START_AFTER_RECOVERED;
    return chosen;
}

static const Field timing_fields[] = {
    { "at", read_time, EVENT(at_ns), .help = "The time since the start." },
    { "after", read_after, EVENT(start), .shape = SHAPE(.choices = states),
      .help = "When the cluster is next in this state, after the event before." },
    { "every", read_time, EVENT(every_ns), .range = { .above_least = true }, .help = "The time between repeats." },
    { "times", read_count, EVENT(times), .range = { .least = 1, .most = SCENARIO_MAX_REPEATS },
      .help = "How often it happens in all." },
    { "for", read_time, EVENT(for_ns), .range = { .above_least = true }, .help = "How long until it is undone." },
    { "remedy", read_flag, EVENT(is_remedy), .help = "If true, settle_time and finish_time do not count from it." },
    { 0 },
};

const Shape event_shape = { .tables = TABLES(timing_fields), .extra = EXTRA_ACTIONS };

Field event_action_field(EventKind kind)
{
    const Action *action = &event_actions[kind];
    return (Field){ .key = action->name, .shape = action->shape, .help = action->help };
}

static bool find_kind(Input input, EventKind *kind)
{
    Field names[EVENT_KINDS + 1] = { 0 };
    for (EventKind each = 0; each < EVENT_KINDS; each++)
        names[each] = event_action_field(each);
    if (!input_check_keys(input, (const Field *[]){ timing_fields, names, NULL }))
        return false;
    *kind = EVENT_KINDS;
    for (EventKind other = 0; other < EVENT_KINDS; other++) {
        if (!tree_get(input.tree, names[other].key))
            continue;
        if (*kind != EVENT_KINDS)
            return input_fail(input, "one event has both %s and %s; make two events", names[*kind].key,
                              names[other].key);
        *kind = other;
    }
    return *kind != EVENT_KINDS || input_fail(input, "the event does nothing; add an action, as in fail: {nodes: a}");
}

static bool can_last(const Action *action)
{
    for (const Field *field = action->fields; field && field->key; field++)
        if (g_str_equal(field->key, "for"))
            return true;
    return false;
}

static bool check_timing(Input input, const Action *action, EventSpec *event)
{
    if (!tree_get(input.tree, "at") == !tree_get(input.tree, "after"))
        return input_fail(input, "an event needs either `at: TIME`, or `after: settled` or `after: recovered`");
    if (event->times > 1 && event->every_ns == 0)
        return input_fail(input_get(input, "times"), "add `every`, the time between repeats");
    if (event->every_ns == 0)
        event->times = 1;
    Input lasting = input_get(input, "for");
    if (lasting.tree && !can_last(action))
        return input_fail(lasting, "%s is not undone after a time; add a second event", action->name);
    if (lasting.tree && tree_get(tree_get(input.tree, action->name), "for"))
        return input_fail(lasting, "given twice; keep this one or the one in %s", action->name);
    return true;
}

static bool count_repeats(Input input, const EventSpec *event)
{
    Loader *loader = input.loader;
    bool has_duration = loader->scenario->duration_ns != SIM_NEVER;
    SimTime end_ns = loader_end_ns(loader);
    if (event->at_ns > end_ns)
        loader_note(input, NULL, "%s at %s never happens: the %s is %s", event_kind_name(event->kind),
                    units_time(sim_seconds(event->at_ns)).text, has_duration ? "duration" : "horizon",
                    units_time(sim_seconds(end_ns)).text);
    uint64_t repeats = event->times ? event->times : (uint64_t)(MAX(end_ns - event->at_ns, 0) / event->every_ns) + 1;
    loader->repeat_count += repeats;
    loader->repeats = (uint32_t)repeats;
    return loader->repeat_count <= SCENARIO_MAX_REPEATS ||
           input_fail(input, "events happen %" G_GUINT64_FORMAT " times in all; the limit is %d", loader->repeat_count,
                      SCENARIO_MAX_REPEATS);
}

bool read_event(Input input, void *target)
{
    EventKind kind = EVENT_KINDS;
    if (!find_kind(input, &kind))
        return false;
    const Action *action = &event_actions[kind];
    EventSpec *event = target;
    *event = action->defaults;
    event->kind = kind;
    event->location = input.tree->location;
    event->for_ns = SIM_NEVER;
    input.loader->event = event;
    Input arguments = input_get(input, action->name);
    bool read = read_known_fields(input, timing_fields, event) && check_timing(input, action, event) &&
                count_repeats(input, event) && (!action->fields || read_fields(arguments, action->fields, event)) &&
                (!action->finish || action->finish(arguments, event));
    input.loader->event = NULL;
    input.loader->repeats = 1;
    return read;
}
