/* When a run without a duration gives up, unless the scenario says. */
#include "models/scenario/schema/loader.h"

#define AFTER_LAST_EVENT_NS (30 * SIM_DAY)
/* As in create_data.lifecycle.NAME.policy.states[].transitions[].conditions.min_index_age. */
enum { DEEPEST_WAIT = 10 };
/* Keys are looked up one by one, and a map with a wait in it has few. */
enum { MOST_KEYS = 32 };

static void peek(Input event, const char *key, Reader *read, void *target)
{
    Input value = input_get(event, key);
    if (value.tree)
        read(value, target);
}

/* The longest wait that an entry, or anything in it, sets off. */
static SimTime longest_wait_ns(Input entry, int depth)
{
    static const char *const waits[] = { "for", "keep", "min_age", "min_index_age", "min_state_age", NULL };
    SimTime longest_ns = 0;
    bool is_map = entry.tree->kind == TREE_MAP;
    /* A run does not wait for the lifecycle of a stream or of a present data set. */
    if (is_map && (tree_get(entry.tree, "data_stream") || tree_get(entry.tree, "phase")))
        return 0;
    for (size_t i = 0; depth > 0 && i < MIN(entry.tree->count, MOST_KEYS); i++) {
        const char *key = is_map ? entry.tree->keys[i]->text : "";
        if (g_str_equal(key, "placement"))
            continue;
        SimTime wait_ns = longest_wait_ns(input_item(entry, i), depth - 1);
        if (g_strv_contains(waits, key))
            peek(entry, key, read_time, &wait_ns);
        longest_ns = MAX(longest_ns, wait_ns);
    }
    return longest_ns;
}

/* When all that an event or a data set does is over. One that repeats without end counts with its first time. */
static SimTime last_time_ns(Input entry)
{
    SimTime at_ns = 0, every_ns = 0;
    uint32_t times = 0;
    peek(entry, "at", read_time, &at_ns);
    peek(entry, "every", read_time, &every_ns);
    peek(entry, "times", read_count, &times);
    if (every_ns > 0 && times == 0)
        return at_ns;
    at_ns = sim_after_seconds(at_ns, sim_seconds(every_ns) * (MAX(times, 1) - 1));
    return sim_after(at_ns, longest_wait_ns(entry, DEEPEST_WAIT));
}

static SimTime last_time_of_list_ns(Input list)
{
    SimTime last_ns = 0;
    for (size_t i = 0; list.tree && list.tree->kind == TREE_LIST && i < list.tree->count; i++) {
        SimTime entry_ns = last_time_ns(input_item(list, i));
        last_ns = MAX(last_ns, entry_ns);
    }
    return last_ns;
}

SimTime horizon_by_default(Input root)
{
    root.error = NULL;
    SimTime events_ns = last_time_of_list_ns(input_get(root, "events"));
    SimTime data_ns = last_time_of_list_ns(input_get(root, "data"));
    return sim_after(MIN(MAX(events_ns, data_ns), SIM_NEVER / 2), AFTER_LAST_EVENT_NS);
}
