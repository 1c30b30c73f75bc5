#include "models/elasticsearch/master/monitor.h"

#include "models/cluster/probes/recorder.h"
#include "models/cluster/state/data.h"
#include "models/cluster/state/disk.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/reroute.h"

typedef enum { UNDER_ALL_MARKS, OVER_LOW, OVER_HIGH, OVER_FLOOD } Level;
static const char *const level_names[] = { NULL, "low", "high", "flood-stage" };

static Level level_of(const Allocator *allocator, const DiskUsage *disk)
{
    double unreserved = disk->free_bytes - disk->reserved_bytes;
    if (watermark_margin(disk->flood, disk, disk->free_bytes) < 0)
        return OVER_FLOOD;
    if (watermark_margin(disk->high, disk, unreserved) < 0)
        return OVER_HIGH;
    double free_bytes = allocator->profile->low_mark_on_raw_free ? disk->free_bytes : unreserved;
    return watermark_margin(disk->low, disk, free_bytes) < 0 ? OVER_LOW : UNDER_ALL_MARKS;
}

typedef enum { RELEASE, KEEP, BLOCK } BlockAction;

/* Returns whether any block was set or lifted. */
static bool update_blocks(Allocator *allocator)
{
    Cluster *cluster = allocator->cluster;
    g_autofree uint8_t *actions = g_new0(uint8_t, allocator->indices->len + 1);
    for (uint32_t i = 0; allocator->settings.disk_enabled && i < allocator->nodes->len; i++) {
        const RoutingNode *routing_node = routing_node_at(allocator, ids_at(allocator->nodes, i));
        const DiskUsage *disk = &routing_node->disk;
        if (disk->known && watermark_margin(disk->high, disk, disk->free_bytes) >= 0)
            continue;
        uint8_t action = disk->known && level_of(allocator, disk) == OVER_FLOOD ? BLOCK : KEEP;
        for (uint32_t k = 0; k < routing_node->routings->len; k++) {
            DataId index = routing_at(allocator, ids_at(routing_node->routings, k))->index;
            actions[index] = MAX(actions[index], action);
        }
    }
    uint32_t changed[2] = { 0 };
    allocator->monitor.blocked_indices = 0;
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        DataId index = ids_at(allocator->index_order, i);
        bool was_blocked = cluster_data(cluster, index)->write_blocked;
        bool blocked = actions[index] == KEEP ? was_blocked : actions[index] == BLOCK;
        changed[blocked] += blocked != was_blocked;
        allocator->monitor.blocked_indices += blocked;
        data_block_writes(cluster, index, blocked);
    }
    for (int blocked = 0; blocked <= 1; blocked++)
        if (changed[blocked] > 0)
            recorder_mark(cluster, MARK_NOTICE, "the flood-stage block is %s %u ind%s",
                          blocked ? "put on" : "lifted from", changed[blocked], changed[blocked] == 1 ? "ex" : "ices");
    return changed[0] + changed[1] > 0;
}

static void tell_of_level(Allocator *allocator, NodeId node, Level level)
{
    RoutingNode *routing_node = routing_node_at(allocator, node);
    if (level > routing_node->worst_mark)
        recorder_mark(allocator->cluster, MARK_NOTICE, "%s is seen past the %s watermark", node_name(allocator, node),
                      level_names[level]);
    routing_node->worst_mark = (uint8_t)(level == UNDER_ALL_MARKS ? level : MAX(level, routing_node->worst_mark));
}

void monitor_refresh(Allocator *allocator)
{
    Monitor *monitor = &allocator->monitor;
    SimTime now_ns = cluster_now(allocator->cluster);
    cluster_info_refresh(allocator);
    /* The last action ended a moment after its refresh, so a whole number of intervals is just too few. */
    bool allowed = monitor->last_action_ns == SIM_NEVER ||
                   now_ns - monitor->last_action_ns > allocator->settings.reroute_interval_ns;
    uint32_t at_level[OVER_FLOOD + 1] = { 0 };
    bool wants_reroute = false;
    for (uint32_t i = 0; allocator->settings.disk_enabled && i < allocator->nodes->len; i++) {
        RoutingNode *routing_node = routing_node_at(allocator, ids_at(allocator->nodes, i));
        if (!routing_node->disk.known)
            continue;
        Level level = level_of(allocator, &routing_node->disk);
        at_level[level]++;
        tell_of_level(allocator, ids_at(allocator->nodes, i), level);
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
    monitor->decisions = allocator->decisions;

    bool all_high = allocator->nodes->len > 0 && at_level[OVER_HIGH] + at_level[OVER_FLOOD] == allocator->nodes->len;
    if (allocator->profile->is_opensearch && (all_high || allocator->settings.release_create_block))
        monitor->blocks_creation = all_high;
}

bool monitor_will_act(const Allocator *allocator)
{
    const Monitor *monitor = &allocator->monitor;
    return monitor->disk_changes != allocator->cluster->disk_changes || (monitor->owes_reroute && !monitor->tried);
}

void monitor_tick(void *policy, G_GNUC_UNUSED uint32_t argument)
{
    Allocator *allocator = policy;
    allocator->monitor.last_tick_ns = cluster_now(allocator->cluster);
    monitor_refresh(allocator);
}

/* How long until growth takes some node past a mark that it is under. Arriving copies are reserved already. */
static double seconds_until_a_mark(const Allocator *allocator)
{
    double least_s = INFINITY;
    for (uint32_t i = 0; allocator->settings.disk_enabled && i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        const RoutingNode *routing_node = routing_node_at(allocator, node);
        if (cluster_node(allocator->cluster, node)->growth_bytes_s <= 0 && routing_node->busy->len == 0 &&
            allocator->cluster->merging_nodes == 0)
            continue;
        DiskUsage disk = routing_node->disk;
        cluster_info_look_at(allocator, node, &disk);
        ShareOrBytes mark = routing_node->worst_mark == UNDER_ALL_MARKS ? disk.low : disk.high;
        double required_bytes = mark.is_share ? disk.total_bytes * (1 - mark.value) : mark.value;
        double room_bytes = disk.free_bytes - disk.reserved_bytes - required_bytes;
        double rate = disk_fill_rate(allocator->cluster, node);
        least_s = room_bytes <= 1 ? 0 : rate > 0 ? fmin(least_s, room_bytes / rate) : least_s;
    }
    return least_s;
}

/* Whether a tick could find anything new, other than on a disk that is still filling or whose contents changed at a
 * stroke. A disk may have passed a mark since the last refresh, and then stopped growing. */
static bool may_see_a_change(const Allocator *allocator)
{
    for (uint32_t i = 0; allocator->settings.disk_enabled && i < allocator->nodes->len; i++) {
        NodeId node = ids_at(allocator->nodes, i);
        const DiskUsage *seen = &routing_node_at(allocator, node)->disk;
        DiskUsage disk = *seen;
        cluster_info_look_at(allocator, node, &disk);
        Level level = level_of(allocator, &disk);
        bool may_sink = level != UNDER_ALL_MARKS && cluster_node(allocator->cluster, node)->growth_bytes_s < 0;
        if (disk.known != seen->known || level != level_of(allocator, seen) || may_sink)
            return true;
    }
    return allocator->monitor.floods && allocator->monitor.decisions != allocator->decisions;
}

SimTime monitor_next_tick_ns(const Allocator *allocator)
{
    return MAX(sim_after(allocator->monitor.last_tick_ns, allocator->settings.info_interval_ns),
               cluster_now(allocator->cluster));
}

void monitor_look_ahead(void *policy, SimTime next_ns)
{
    Allocator *allocator = policy;
    SimTime first_ns = monitor_next_tick_ns(allocator);
    SimTime interval_ns = allocator->settings.info_interval_ns;
    if (first_ns > next_ns)
        return;
    SimTime skipped = 0;
    if (!allocator->monitor.wants_reroute && !monitor_will_act(allocator) && next_ns - first_ns >= interval_ns &&
        !may_see_a_change(allocator)) {
        SimTime mark_ns = sim_after_seconds(cluster_now(allocator->cluster), seconds_until_a_mark(allocator));
        skipped = MAX(0, MIN(next_ns, mark_ns) - first_ns) / interval_ns;
    }
    queue_schedule(allocator->cluster->queue, first_ns + skipped * interval_ns, monitor_tick, allocator, 0);
}
