#include "models/elasticsearch/master/monitor.h"

#include "models/cluster/actions.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/routing/mutable.h"

static const char *const level_names[] = { NULL, "low", "high", "flood-stage" };

typedef enum { RELEASE, KEEP, BLOCK } BlockAction;

/* Returns whether any block was set or lifted. */
static bool update_blocks(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    Cluster *cluster = allocation->cluster;
    g_autofree uint8_t *actions = g_new0(uint8_t, allocation->indices->len + 1);
    for (uint32_t i = 0; allocation->settings.disk_enabled && i < allocation->nodes->len; i++) {
        const RoutingNode *routing_node = routing_node_at(allocation, ids_at(allocation->nodes, i));
        const DiskUsage *disk = &routing_node->disk;
        if (disk->is_cache || (disk->known && watermark_margin(disk->high, disk, disk->free_bytes) >= 0))
            continue;
        uint8_t action = disk->known && monitor_level(allocation, disk) == OVER_FLOOD ? BLOCK : KEEP;
        for (uint32_t k = 0; k < routing_node->routings->len; k++) {
            DataId index = routing_at(allocation, ids_at(routing_node->routings, k))->index;
            actions[index] = MAX(actions[index], action);
        }
    }
    uint32_t changed[2] = { 0 };
    allocator->monitor.blocked_indices = 0;
    for (uint32_t i = 0; i < allocation->index_order->len; i++) {
        DataId index = ids_at(allocation->index_order, i);
        bool was_blocked = cluster_data(cluster, index)->write_blocked;
        bool blocked = actions[index] == KEEP ? was_blocked : actions[index] == BLOCK;
        changed[blocked] += blocked != was_blocked;
        allocator->monitor.blocked_indices += blocked;
        data_block_writes(cluster, index, blocked);
    }
    for (int blocked = 0; blocked <= 1; blocked++)
        if (changed[blocked] > 0)
            log_add(cluster, LOG_NOTICE, "the flood-stage block is %s %u ind%s", blocked ? "put on" : "lifted from",
                    changed[blocked], changed[blocked] == 1 ? "ex" : "ices");
    return changed[0] + changed[1] > 0;
}

static void tell_of_level(RoutingAllocation *allocation, NodeId node, Level level)
{
    RoutingNode *routing_node = routing_node_mut(allocation, node);
    if (level > routing_node->worst_mark)
        log_add(allocation->cluster, LOG_NOTICE, "%s is seen past the %s watermark", node_name(allocation, node),
                level_names[level]);
    routing_node->worst_mark = (uint8_t)(level == UNDER_ALL_MARKS ? level : MAX(level, routing_node->worst_mark));
}

void monitor_take_cluster_info(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    Monitor *monitor = &allocator->monitor;
    allocation->ops->refresh_cluster_info(allocation);
    monitor->due = false;
    monitor->tried &= monitor->disk_changes == allocation->cluster->disk_changes;
    monitor->disk_changes = allocation->cluster->disk_changes;
}

void monitor_refresh(Allocator *allocator)
{
    RoutingAllocation *allocation = &allocator->allocation;
    Monitor *monitor = &allocator->monitor;
    SimTime now_ns = cluster_now(allocation->cluster);
    monitor_take_cluster_info(allocator);
    /* The last action ended a moment after its refresh, so a whole number of intervals is just too few. */
    bool allowed = monitor->last_action_ns == SIM_NEVER ||
                   now_ns - monitor->last_action_ns > allocation->settings.reroute_interval_ns;
    uint32_t at_level[OVER_FLOOD + 1] = { 0 };
    bool wants_reroute = false;
    for (uint32_t i = 0; allocation->settings.disk_enabled && i < allocation->nodes->len; i++) {
        RoutingNode *routing_node = routing_node_mut(allocation, ids_at(allocation->nodes, i));
        if (!routing_node->disk.known)
            continue;
        Level level = monitor_level(allocation, &routing_node->disk);
        at_level[level]++;
        tell_of_level(allocation, ids_at(allocation->nodes, i), level);
        wants_reroute |= level == OVER_HIGH || (level == UNDER_ALL_MARKS && routing_node->over_a_mark);
        routing_node->over_a_mark = level != UNDER_ALL_MARKS || (routing_node->over_a_mark && !allowed);
    }
    bool blocks_changed = (at_level[OVER_FLOOD] > 0 || monitor->blocked_indices > 0) && update_blocks(allocator);
    bool acts = blocks_changed || (wants_reroute && allowed);
    if (acts) {
        monitor->last_action_ns = now_ns;
        monitor->tried = true;
        reroute_soon(allocator);
    }
    monitor->owes_reroute = wants_reroute && !acts;
    monitor->wants_reroute = wants_reroute;
    monitor->floods = at_level[OVER_FLOOD] > 0 || monitor->blocked_indices > 0;
    monitor->decisions = allocation->decisions;

    bool all_high = allocation->nodes->len > 0 && at_level[OVER_HIGH] + at_level[OVER_FLOOD] == allocation->nodes->len;
    if (allocation->profile->is_opensearch && (all_high || allocation->settings.release_create_block))
        monitor->blocks_creation = all_high;
}

bool monitor_will_act(const Allocator *allocator)
{
    const Monitor *monitor = &allocator->monitor;
    return monitor->disk_changes != allocator->allocation.cluster->disk_changes ||
           (monitor->owes_reroute && !monitor->tried);
}

static void tick(void *policy, G_GNUC_UNUSED uint32_t argument)
{
    Allocator *allocator = policy;
    allocator->monitor.last_tick_ns = cluster_now(allocator->allocation.cluster);
    monitor_refresh(allocator);
}

SimTime monitor_next_tick_ns(const Allocator *allocator)
{
    return MAX(sim_after(allocator->monitor.last_tick_ns, allocator->allocation.settings.info_interval_ns),
               cluster_now(allocator->allocation.cluster));
}

void monitor_look_ahead(void *policy, SimTime next_ns)
{
    Allocator *allocator = policy;
    if (monitor_next_tick_ns(allocator) <= next_ns)
        queue_schedule(allocator->allocation.cluster->queue,
                       allocator->allocation.ops->next_refresh_ns(allocator, next_ns), tick, allocator, 0);
}
