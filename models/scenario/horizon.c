#include "models/scenario/horizon.h"

#define AFTER_LAST_EVENT_NS (30 * SIM_DAY)

static void peek(Input event, const char *key, Reader *read, void *target)
{
    Input value = input_get(event, key);
    if (value.tree)
        read(value, target);
}

/* An event that repeats without end counts with its first time. */
static SimTime last_time_ns(Input event)
{
    SimTime at_ns = 0, every_ns = 0;
    uint32_t times = 1;
    peek(event, "at", read_time, &at_ns);
    peek(event, "every", read_time, &every_ns);
    peek(event, "times", read_count, &times);
    return sim_after_seconds(at_ns, sim_seconds(every_ns) * (MAX(times, 1) - 1));
}

SimTime horizon_by_default(Input root)
{
    root.error = NULL;
    Input events = input_get(root, "events");
    SimTime last_ns = 0;
    for (size_t i = 0; events.tree && events.tree->kind == TREE_LIST && i < events.tree->count; i++) {
        SimTime event_ns = last_time_ns(input_item(events, i));
        last_ns = MAX(last_ns, event_ns);
    }
    return sim_after(MIN(last_ns, SIM_NEVER / 2), AFTER_LAST_EVENT_NS);
}
