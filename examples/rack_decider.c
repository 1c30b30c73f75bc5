/* One more decider for the built-in allocator: a rack holds at most one copy of a shard. */
#include <shardsim/policy.h>
#include <string.h>

static const char *shares_rack(Shardsim *sim, void *state, const ShardsimQuestion *question)
{
    (void)state;
    const char *rack = sim->label(sim, question->node, "rack");
    for (uint32_t i = 0; rack && i < question->other_count; i++) {
        const char *other = sim->label(sim, question->others[i], "rack");
        if (other && strcmp(rack, other) == 0)
            return "the rack has another copy of the shard";
    }
    return NULL;
}

const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = "one-per-rack", .can_allocate = shares_rack,
                                         .can_remain = shares_rack };
