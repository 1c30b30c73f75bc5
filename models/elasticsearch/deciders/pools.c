/* The deciders of deciders.h that keep mounted snapshots and search replicas to the nodes that are meant for them. */
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "sim/util/units.h"

Decision target_pool(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return filter_pool_admits(allocation, copy->index, node, why) ? YES : NO;
}

Decision search_replica_allocation(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                   GString *why)
{
    if (copy->search_only == routing_node_at(allocation, node)->kind.search)
        return YES;
    return SAY(NO, why, "%s %s", node_name(allocation, node),
               copy->search_only ? "lacks the role search" : "holds only search replicas");
}

/* So that a rolling restart does not have the restarting node's snapshots downloaded elsewhere. */
Decision searchable_snapshots_enable(const RoutingAllocation *allocation, const ShardRouting *copy,
                                     G_GNUC_UNUSED NodeId node, GString *why)
{
    if (copy->mounted && !copy->remote_pool && allocation->settings.allocation_enable == ALLOCATE_PRIMARIES &&
        !allocation->settings.mounts_on_restart)
        return SAY(NO, why, ALLOCATION "enable is primaries, which holds back searchable snapshots too");
    return YES;
}

/* What the node's primaries take in the repository. */
static double addressed_bytes(const RoutingAllocation *allocation, NodeId node, bool credit_leaving)
{
    const GArray *routings = routing_node_at(allocation, node)->routings;
    double bytes = 0;
    for (uint32_t i = 0; i < routings->len; i++) {
        const ShardRouting *copy = routing_at(allocation, ids_at(routings, i));
        if (copy->remote_pool && copy->primary && !(credit_leaving && copy->state == RELOCATING))
            bytes += rint(shard_live_bytes(allocation->cluster, copy->shard));
    }
    return bytes;
}

/* A warm node may stand for so many times its cache. Version 3 applies the watermarks to that space. */
static Decision warm_disk_threshold(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                    bool remaining, GString *why)
{
    const ClusterSettings *settings = &allocation->settings;
    DiskUsage space = { .total_bytes =
                            settings->remote_data_ratio * routing_node_at(allocation, node)->kind.cache_bytes };
    bool has_marks = allocation->profile->watermarks_on_warm_nodes;
    if (!copy->remote_pool || space.total_bytes <= 0 || (has_marks ? !settings->warm_disk_enabled : remaining))
        return YES;
    double bytes = addressed_bytes(allocation, node, remaining) +
                   (remaining ? 0 : shard_live_bytes(allocation->cluster, copy->shard));
    ShareOrBytes mark = !has_marks ? (ShareOrBytes){ true, 1 } : remaining ? settings->high : settings->low;
    if (watermark_margin(mark, &space, space.total_bytes - bytes) >= 0)
        return YES;
    return SAY(NO, why, "%s %s %s of the %s that its cache may stand for%s", node_name(allocation, node),
               remaining ? "holds" : "would hold", units_bytes(bytes).text, units_bytes(space.total_bytes).text,
               !has_marks  ? ""
               : remaining ? ", past the high watermark"
                           : ", past the low watermark");
}

Decision warm_disk_threshold_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                      GString *why)
{
    return warm_disk_threshold(allocation, copy, node, false, why);
}

Decision warm_disk_threshold_remain(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                    GString *why)
{
    return warm_disk_threshold(allocation, copy, node, true, why);
}
