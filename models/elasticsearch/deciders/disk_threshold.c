/* The disk decider of deciders.h. It sees the cluster info, never a live disk. */
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "sim/util/units.h"

static bool is_on(const RoutingAllocation *allocation)
{
    return allocation->settings.disk_enabled && allocation->info.mean.known &&
           (allocation->nodes->len > 1 || allocation->settings.disk_single_node ||
            allocation->profile->watermarks_on_single_node);
}

static bool binds(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    return is_on(allocation) &&
           !(allocation->has_other_kinds && index_at(allocation, copy->index)->kind.ignores_watermarks);
}

/* Before version 8, of the recoveries begun since the last refresh only relocations count: a rebuild is unseen until
 * the next. */
static double expected_free(const RoutingAllocation *allocation, NodeId node, bool credit_leaving)
{
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    if (!allocation->settings.disk_relocations && !allocation->profile->always_expects_relocations)
        return disk->free_bytes;
    const GArray *busy = routing_node_at(allocation, node)->busy;
    double free_bytes = disk->free_bytes - disk->reserved_bytes;
    for (uint32_t i = 0; i < busy->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(busy, i));
        bool counted = allocation->profile->expects_rebuilds ? copy->state == INITIALIZING && routing_brings_files(copy)
                                                             : routing_is_relocation_target(copy);
        if (counted && !cluster_info_saw(allocation, copy))
            free_bytes -= cluster_info_size(allocation, copy);
        else if (credit_leaving && copy->state == RELOCATING && cluster_info_saw(allocation, copy))
            free_bytes += cluster_info_size(allocation, copy);
    }
    return free_bytes;
}

static Quantity used_share(const DiskUsage *disk, double free_bytes)
{
    return units_percent(1 - free_bytes / disk->total_bytes);
}

static bool is_past_low(const DiskUsage *disk, double free_bytes)
{
    return free_bytes < 0 || watermark_margin(disk->low, disk, free_bytes) < 0;
}

bool disk_threshold_bars_moves(const RoutingAllocation *allocation, NodeId node)
{
    return is_on(allocation) && !allocation->has_other_kinds &&
           is_past_low(cluster_info_disk(allocation, node), expected_free(allocation, node, false));
}

Decision disk_threshold_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    if (!binds(allocation, copy))
        return YES;
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    double free_bytes = expected_free(allocation, node, false);
    if (is_past_low(disk, free_bytes)) {
        if (copy->empty_store && free_bytes >= 0 && watermark_margin(disk->high, disk, free_bytes) > 0)
            return YES;
        return SAY(NO, why, "%s is %s full, past the %s watermark", node_name(allocation, node),
                   used_share(disk, free_bytes).text, copy->empty_store ? "high" : "low");
    }
    double after_bytes = free_bytes - cluster_info_size(allocation, copy);
    if (watermark_margin(disk->high, disk, after_bytes) < 0)
        return SAY(NO, why, "the copy would make %s %s full, past the high watermark", node_name(allocation, node),
                   used_share(disk, after_bytes).text);
    return YES;
}

Decision disk_threshold_fits(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (binds(allocation, copy) && expected_free(allocation, node, false) < cluster_info_size(allocation, copy))
        return SAY(NO, why, "the copy does not fit on %s", node_name(allocation, node));
    return YES;
}

bool disk_threshold_is_over_limit(const RoutingAllocation *allocation, NodeId node)
{
    /* The copies that are leaving can only help, and most nodes need no help. */
    const DiskUsage *disk = cluster_info_disk(allocation, node);
    return is_on(allocation) && watermark_margin(disk->high, disk, expected_free(allocation, node, false)) < 0 &&
           watermark_margin(disk->high, disk, expected_free(allocation, node, true)) < 0;
}

Decision disk_threshold_remain(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    if (cluster_info_saw(allocation, copy) && disk_threshold_is_over_limit(allocation, node) && binds(allocation, copy))
        return SAY(NO, why, "%s is %s full, past the high watermark", node_name(allocation, node),
                   used_share(cluster_info_disk(allocation, node), expected_free(allocation, node, true)).text);
    return YES;
}
