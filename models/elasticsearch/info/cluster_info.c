#include "models/elasticsearch/info/cluster_info.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/routing/recovery.h"

static double size_in_snapshot(const Allocator *allocator, ShardId shard, bool primary)
{
    bool seen = false;
    EACH_ENTRY (allocator, shard, entry)
        seen |=
            entry->primary == primary && entry_is_active(entry) && routing_node_at(allocator, entry->node)->disk.known;
    if (!seen)
        return 0;
    double age_s = sim_seconds(cluster_now(allocator->cluster) - allocator->monitor.taken_ns);
    return floor(shard_disk_bytes(allocator->cluster, shard) -
                 shard_disk_growth(cluster_shard(allocator->cluster, shard)) * age_s);
}

void cluster_info_note_sizes(Allocator *allocator, ShardId shard)
{
    if (shard >= allocator->groups->len)
        return;
    ShardRoutingTable *group = group_at(allocator, shard);
    if (group->snapshot == allocator->monitor.number)
        return;
    group->snapshot = allocator->monitor.number;
    group->primary_bytes = size_in_snapshot(allocator, shard, true);
    group->replica_bytes = size_in_snapshot(allocator, shard, false);
}

double cluster_info_size(const Allocator *allocator, const ShardRouting *entry)
{
    /* Noting them changes no answer, and spares the next question the work. */
    cluster_info_note_sizes((Allocator *)allocator, entry->shard);
    const ShardRoutingTable *group = group_at(allocator, entry->shard);
    bool falls_back = allocator->profile->replica_size_from_primary && group->replica_bytes == 0;
    return entry->primary || falls_back ? group->primary_bytes : group->replica_bytes;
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
    for (NodeId node = 0; node < allocator->members->len; node++)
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
        disk->reserved_bytes += rint(recovery_reserved_bytes(allocator, entry_at(allocator, ids_at(busy, i))));
}

void cluster_info_refresh_mean(Allocator *allocator)
{
    /* Before time 0 every node answers, so none needs it. */
    if (allocator->placing && allocator->monitor.mean.known)
        return;
    DiskUsage sum = { 0 };
    uint32_t answers = 0;
    for (NodeId node = 0; node < allocator->members->len; node++) {
        const RoutingNode *member = routing_node_at(allocator, node);
        if (!cluster_info_has_disk(allocator, member))
            continue;
        answers++;
        sum.total_bytes += member->disk.total_bytes;
        sum.free_bytes += member->disk.free_bytes;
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
        RoutingNode *member = routing_node_at(allocator, ids_at(nodes, i));
        cluster_info_look_at(allocator, ids_at(nodes, i), &member->disk);
        member->answered = member->disk.known ? monitor->number + 1 : 0;
        for (uint32_t k = 0; k < member->busy->len; k++) {
            ShardRouting *entry = entry_at(allocator, ids_at(member->busy, k));
            entry->reserved_in = entry->state == INITIALIZING ? monitor->number + 1 : 0;
        }
    }
    monitor->number++;
    cluster_info_refresh_mean(allocator);
    monitor->taken_ns = cluster_now(allocator->cluster);
    monitor->due = false;
    monitor->tried &= monitor->disk_changes == allocator->cluster->disk_changes;
    monitor->disk_changes = allocator->cluster->disk_changes;
}
