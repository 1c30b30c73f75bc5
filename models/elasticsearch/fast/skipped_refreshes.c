/* Skips: the periodic refreshes of the cluster info that come before the last one ahead of the next event.
 * Safe because: the monitor would not act on them, and a later one replaces them before anything else reads them.
 * Invalidated by: a disk that reaches a watermark, changes at a stroke or stops answering; a reroute that the monitor
 * wants; and, at the flood stage, a change to the routing table.
 */
#include "models/cluster/cluster.h"
#include "models/elasticsearch/fast/caches.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/monitor.h"

/* How long until growth takes some node past a mark that it is under. Arriving copies are reserved already. */
static double seconds_until_a_mark(const RoutingAllocation *allocation)
{
    double least_s = INFINITY;
    for (uint32_t i = 0; allocation->settings.disk_enabled && i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        const RoutingNode *routing_node = routing_node_at(allocation, node);
        if (cluster_node(allocation->cluster, node)->growth_bytes_s <= 0 && routing_node->busy->len == 0 &&
            allocation->cluster->merging_nodes == 0)
            continue;
        DiskUsage disk = routing_node->disk;
        cluster_info_look_at(allocation, node, &disk);
        ShareOrBytes mark = routing_node->worst_mark == UNDER_ALL_MARKS ? disk.low : disk.high;
        double required_bytes = mark.is_share ? disk.total_bytes * (1 - mark.value) : mark.value;
        double room_bytes = disk.free_bytes - disk.reserved_bytes - required_bytes;
        double rate = disk_fill_rate(allocation->cluster, node);
        least_s = room_bytes <= 1 ? 0 : rate > 0 ? fmin(least_s, room_bytes / rate) : least_s;
    }
    return least_s;
}

/* Whether a new look at the node's disk would equal the last. */
static bool looks_the_same(const RoutingAllocation *allocation, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    const DiskUsage *seen = &routing_node->disk;
    return routing_node->busy->len == 0 && seen->reserved_bytes == 0 &&
           seen->known == node_is_up(allocation->cluster, node) &&
           seen->total_bytes == cluster_node(allocation->cluster, node)->spec->disk_capacity_bytes &&
           seen->free_bytes == rint(disk_free(allocation->cluster, node));
}

/* Whether a tick could find anything new, other than on a disk that is still filling or whose contents changed at a
 * stroke. A disk may have passed a mark since the last refresh, and then stopped growing. */
static bool may_see_a_change(const Allocator *allocator)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    for (uint32_t i = 0; allocation->settings.disk_enabled && i < allocation->nodes->len; i++) {
        NodeId node = ids_at(allocation->nodes, i);
        if (cluster_node(allocation->cluster, node)->growth_bytes_s == 0 && looks_the_same(allocation, node))
            continue;
        const DiskUsage *seen = &routing_node_at(allocation, node)->disk;
        DiskUsage disk = *seen;
        cluster_info_look_at(allocation, node, &disk);
        Level level = monitor_level(allocation, &disk);
        bool may_sink = level != UNDER_ALL_MARKS && cluster_node(allocation->cluster, node)->growth_bytes_s < 0;
        if (disk.known != seen->known || level != monitor_level(allocation, seen) || may_sink)
            return true;
    }
    return allocator->monitor.floods && allocator->monitor.decisions != allocation->decisions;
}

SimTime skipped_refreshes_next_ns(const Allocator *allocator, SimTime next_event_ns)
{
    const RoutingAllocation *allocation = &allocator->allocation;
    SimTime first_ns = monitor_next_tick_ns(allocator);
    SimTime interval_ns = allocation->settings.info_interval_ns;
    if (allocator->monitor.wants_reroute || monitor_will_act(allocator) || next_event_ns - first_ns < interval_ns ||
        may_see_a_change(allocator))
        return first_ns;
    SimTime mark_ns = sim_after_seconds(cluster_now(allocation->cluster), seconds_until_a_mark(allocation));
    return first_ns + MAX(0, MIN(next_event_ns, mark_ns) - first_ns) / interval_ns * interval_ns;
}
