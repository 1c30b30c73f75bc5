#include "models/elasticsearch/info/cluster_info.h"

#include "models/cluster/state/disk.h"
#include "models/cluster/state/node.h"
#include "models/cluster/state/shard.h"
#include "models/elasticsearch/routing/recovery.h"

static double size_at_refresh(const Allocator *allocator, ShardId shard, bool primary)
{
    bool seen = false;
    EACH_ROUTING (allocator, shard, copy)
        seen |=
            copy->primary == primary && routing_is_active(copy) && routing_node_at(allocator, copy->node)->disk.known;
    if (!seen)
        return 0;
    double age_s = sim_seconds(cluster_now(allocator->cluster) - allocator->monitor.taken_ns);
    return floor(shard_disk_bytes(allocator->cluster, shard) -
                 shard_disk_growth(cluster_shard(allocator->cluster, shard)) * age_s);
}

void cluster_info_note_sizes(Allocator *allocator, ShardId shard)
{
    if (shard >= allocator->shard_tables->len)
        return;
    ShardRoutingTable *table = shard_table_at(allocator, shard);
    if (table->info_number == allocator->monitor.number)
        return;
    table->info_number = allocator->monitor.number;
    table->primary_bytes = size_at_refresh(allocator, shard, true);
    table->replica_bytes = size_at_refresh(allocator, shard, false);
}

double cluster_info_size(const Allocator *allocator, const ShardRouting *copy)
{
    /* Noting them changes no answer, and spares the next question the work. */
    cluster_info_note_sizes((Allocator *)allocator, copy->shard);
    const ShardRoutingTable *table = shard_table_at(allocator, copy->shard);
    bool falls_back = allocator->profile->replica_size_from_primary && table->replica_bytes == 0;
    return copy->primary || falls_back ? table->primary_bytes : table->replica_bytes;
}

ShareOrBytes cluster_info_watermark(const Allocator *allocator, int number, double total_bytes)
{
    const ClusterSettings *settings = &allocator->settings;
    ShareOrBytes mark = (const ShareOrBytes[]){ settings->low, settings->high, settings->flood }[number];
    if (!allocator->profile->caps_headroom || !mark.is_share)
        return mark;
    double headroom = cluster_settings_headroom(settings, number);
    return (ShareOrBytes){ false, fmin(total_bytes - ceil(total_bytes * (100 * mark.value) / 100), headroom) };
}

static void set_marks(const Allocator *allocator, DiskUsage *disk)
{
    disk->low = cluster_info_watermark(allocator, 0, disk->total_bytes);
    disk->high = cluster_info_watermark(allocator, 1, disk->total_bytes);
    disk->flood = cluster_info_watermark(allocator, 2, disk->total_bytes);
}

void cluster_info_follow_settings(Allocator *allocator, SettingList values)
{
    Monitor *monitor = &allocator->monitor;
    cluster_settings_note_marks(&allocator->settings, values);
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++)
        set_marks(allocator, &routing_node_at(allocator, node)->disk);
    set_marks(allocator, &monitor->mean);
}

void cluster_info_look_at(const Allocator *allocator, NodeId node, DiskUsage *disk)
{
    const Cluster *cluster = allocator->cluster;
    double total_bytes = cluster_node(cluster, node)->spec->disk_capacity_bytes;
    if (disk->total_bytes != total_bytes) {
        disk->total_bytes = total_bytes;
        set_marks(allocator, disk);
    }
    disk->known = node_is_up(cluster, node);
    disk->free_bytes = rint(total_bytes - disk_used(cluster, node));
    disk->reserved_bytes = 0;
    const GArray *busy = routing_node_at(allocator, node)->busy;
    for (uint32_t i = 0; i < busy->len; i++)
        disk->reserved_bytes += rint(recovery_reserved_bytes(allocator, routing_at(allocator, ids_at(busy, i))));
}

void cluster_info_refresh_mean(Allocator *allocator)
{
    /* Before time 0 every node answers, so none needs it. */
    if (allocator->placing && allocator->monitor.mean.known)
        return;
    DiskUsage sum = { 0 };
    uint32_t answers = 0;
    for (NodeId node = 0; node < allocator->routing_nodes->len; node++) {
        const RoutingNode *routing_node = routing_node_at(allocator, node);
        if (!cluster_info_has_disk(allocator, routing_node))
            continue;
        answers++;
        sum.total_bytes += routing_node->disk.total_bytes;
        sum.free_bytes += routing_node->disk.free_bytes;
    }
    allocator->monitor.mean = (DiskUsage){ .known = answers > 0,
                                           .total_bytes = floor(sum.total_bytes / MAX(answers, 1)),
                                           .free_bytes = floor(sum.free_bytes / MAX(answers, 1)) };
    set_marks(allocator, &allocator->monitor.mean);
}

void cluster_info_refresh(Allocator *allocator)
{
    Monitor *monitor = &allocator->monitor;
    const GArray *nodes = nodes_to_look_at(allocator);
    for (uint32_t i = 0; i < nodes->len; i++) {
        RoutingNode *routing_node = routing_node_at(allocator, ids_at(nodes, i));
        cluster_info_look_at(allocator, ids_at(nodes, i), &routing_node->disk);
        routing_node->answered = routing_node->disk.known ? monitor->number + 1 : 0;
        for (uint32_t k = 0; k < routing_node->busy->len; k++) {
            ShardRouting *copy = routing_at(allocator, ids_at(routing_node->busy, k));
            copy->reserved_in = copy->state == INITIALIZING ? monitor->number + 1 : 0;
        }
    }
    monitor->number++;
    cluster_info_refresh_mean(allocator);
    monitor->taken_ns = cluster_now(allocator->cluster);
    monitor->due = false;
    monitor->tried &= monitor->disk_changes == allocator->cluster->disk_changes;
    monitor->disk_changes = allocator->cluster->disk_changes;
}
