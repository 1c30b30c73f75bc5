#include "models/elasticsearch/info/cluster_info.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/recovery.h"

static ShardSizes sizes_at_refresh(const RoutingAllocation *allocation, ShardId shard)
{
    const Shard *stored = cluster_shard(allocation->cluster, shard);
    const IndexKind *kind = &index_at(allocation, stored->data)->kind;
    double now_bytes = shard_disk_bytes(allocation->cluster, shard);
    double age_s = sim_seconds(cluster_now(allocation->cluster) - allocation->info.taken_ns);
    double bytes = kind->ignores_watermarks ? 0 : floor(now_bytes - shard_disk_growth(stored) * age_s);
    ShardSizes sizes = { .info_number = allocation->info.number };
    EACH_ROUTING (allocation, shard, copy)
        if (routing_is_active(copy) && routing_node_at(allocation, copy->node)->disk.known)
            *(copy->primary ? &sizes.primary_bytes : &sizes.replica_bytes) = bytes;
    /* ExpectedShardSizeEstimator: a shrunken index's primary is expected to be as large as its source shards. */
    if (!stored->has_data && cluster_data(allocation->cluster, stored->data)->has_source && !kind->mounted)
        sizes.primary_bytes = floor(now_bytes);
    return sizes;
}

ShardSizes cluster_info_peek_sizes(const RoutingAllocation *allocation, ShardId shard)
{
    const ClusterInfo *info = &allocation->info;
    if (g_array_index(info->sizes, ShardSizes, shard).info_number == info->number)
        return g_array_index(info->sizes, ShardSizes, shard);
    return sizes_at_refresh(allocation, shard);
}

void cluster_info_note_sizes(const RoutingAllocation *allocation, ShardId shard)
{
    const ClusterInfo *info = &allocation->info;
    if (g_array_index(info->sizes, ShardSizes, shard).info_number != info->number)
        g_array_index(info->sizes, ShardSizes, shard) = cluster_info_peek_sizes(allocation, shard);
}

double cluster_info_size(const RoutingAllocation *allocation, const ShardRouting *copy)
{
    /* The master asks the repository. */
    if (copy->mounted)
        return floor(shard_disk_bytes(allocation->cluster, copy->shard));
    const ShardSizes *sizes = cluster_info_sizes(allocation, copy->shard);
    bool falls_back = allocation->profile->replica_size_from_primary && sizes->replica_bytes == 0;
    return copy->primary || falls_back ? sizes->primary_bytes : sizes->replica_bytes;
}

ShareOrBytes cluster_info_watermark(const RoutingAllocation *allocation, int number, double total_bytes)
{
    const ClusterSettings *settings = &allocation->settings;
    ShareOrBytes mark = (const ShareOrBytes[]){ settings->low, settings->high, settings->flood }[number];
    if (!allocation->profile->caps_headroom || !mark.is_share)
        return mark;
    double headroom = cluster_settings_headroom(settings, number);
    return (ShareOrBytes){ false, fmin(total_bytes - ceil(total_bytes * (100 * mark.value) / 100), headroom) };
}

static void set_marks(const RoutingAllocation *allocation, DiskUsage *disk)
{
    disk->low = cluster_info_watermark(allocation, 0, disk->total_bytes);
    disk->high = cluster_info_watermark(allocation, 1, disk->total_bytes);
    disk->flood = cluster_info_watermark(allocation, 2, disk->total_bytes);
}

void cluster_info_follow_settings(RoutingAllocation *allocation, SettingList values)
{
    cluster_settings_note_marks(&allocation->settings, values);
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++)
        set_marks(allocation, &routing_node_mut(allocation, node)->disk);
    set_marks(allocation, &allocation->info.mean);
}

void cluster_info_look_at(const RoutingAllocation *allocation, NodeId node, DiskUsage *disk)
{
    const Cluster *cluster = allocation->cluster;
    double total_bytes = cluster_node(cluster, node)->spec->disk_capacity_bytes;
    if (disk->total_bytes != total_bytes) {
        disk->total_bytes = total_bytes;
        set_marks(allocation, disk);
    }
    disk->known = node_is_up(cluster, node);
    disk->free_bytes = rint(total_bytes - disk_used(cluster, node));
    disk->reserved_bytes = 0;
    const GArray *busy = routing_node_at(allocation, node)->busy;
    for (uint32_t i = 0; i < busy->len; i++)
        disk->reserved_bytes += rint(recovery_reserved_bytes(allocation, routing_at(allocation, ids_at(busy, i))));
}

void cluster_info_refresh_mean(RoutingAllocation *allocation)
{
    DiskUsage sum = { 0 };
    uint32_t answers = 0;
    for (NodeId node = 0; node < allocation->routing_nodes->len; node++) {
        const RoutingNode *routing_node = routing_node_at(allocation, node);
        if (!cluster_info_has_disk(allocation, routing_node))
            continue;
        answers++;
        sum.total_bytes += routing_node->disk.total_bytes;
        sum.free_bytes += routing_node->disk.free_bytes;
    }
    allocation->info.mean = (DiskUsage){ .known = answers > 0,
                                         .total_bytes = floor(sum.total_bytes / MAX(answers, 1)),
                                         .free_bytes = floor(sum.free_bytes / MAX(answers, 1)) };
    set_marks(allocation, &allocation->info.mean);
}

void cluster_info_refresh_nodes(RoutingAllocation *allocation, const GArray *nodes)
{
    allocation->info.number++;
    g_array_set_size(allocation->info.departures, 0);
    allocation->info.taken_ns = cluster_now(allocation->cluster);
    for (uint32_t i = 0; i < nodes->len; i++) {
        RoutingNode *routing_node = routing_node_mut(allocation, ids_at(nodes, i));
        cluster_info_look_at(allocation, ids_at(nodes, i), &routing_node->disk);
        for (uint32_t k = 0; k < routing_node->busy->len; k++) {
            ShardRouting *copy = routing_mut(allocation, ids_at(routing_node->busy, k));
            copy->reserved_in = copy->state == INITIALIZING ? allocation->info.number : 0;
        }
    }
}

void cluster_info_refresh(RoutingAllocation *allocation)
{
    cluster_info_refresh_nodes(allocation, allocation->nodes);
    cluster_info_refresh_mean(allocation);
}
