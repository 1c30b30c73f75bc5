/* Another weight for the built-in allocator: each terabyte of a node's disk earns it four more copies. */
#include <shardsim/policy.h>

#define TERABYTE 1099511627776.0

static double favour_large_disks(Shardsim *sim, void *state, const ShardsimWeighing *weighing)
{
    (void)state;
    return weighing->stock_weight - 4 * shardsim_node(sim, weighing->node).capacity_bytes / TERABYTE;
}

const ShardsimPlugin shardsim_plugin = { SHARDSIM_PLUGIN_HEAD, .name = "large-disks", .weight = favour_large_disks };
