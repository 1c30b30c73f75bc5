#include "models/elasticsearch/lifecycle/placement.h"

#include "models/elasticsearch/deciders/filter.h"
#include "models/elasticsearch/deciders/node_attributes.h"
#include "models/elasticsearch/info/cluster_info.h"
#include "models/elasticsearch/master/allocator.h"
#include "models/elasticsearch/routing/routing.h"
#include "sim/util/units.h"

static bool admits(const RoutingAllocation *allocation, DataId index, NodeId node, unsigned rules)
{
    /* The deciders' answer covers every rule, so only a refusal needs a closer look. */
    if (!allocation->attributes_stale && filter_admits(allocation, index, node))
        return true;
    return (!(rules & ARRIVAL_BY_FILTERS) ||
            (filter_cluster_admits(allocation, node, NULL) && filter_index_admits(allocation, index, node, NULL))) &&
           (!(rules & ARRIVAL_ON_TIER) || filter_tier_admits(allocation, index, node, NULL));
}

/* AllocationRoutedStep and DataTierMigrationRoutedStep. */
bool placement_is_complete(const RoutingAllocation *allocation, DataId id, unsigned rules)
{
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        EACH_ROUTING (allocation, shard, copy)
            if (copy->state != STARTED)
                return false;
    /* Last, as a refusal is slow. */
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        EACH_ROUTING (allocation, shard, copy)
            if (!admits(allocation, id, copy->node, rules))
                return false;
    return true;
}

bool placement_has_arrived(void *policy, DataId index, unsigned rules)
{
    return allocation_of(policy)->ops->has_arrived(allocation_of(policy), index, rules);
}

/* WaitForDataTierStep. */
bool placement_may_mount(const Cluster *cluster, SettingList settings)
{
    return filter_has_tier(cluster, settings_find(settings, TIER_PREFERENCE_KEY)->words);
}

static bool may_hold(const RoutingAllocation *allocation, DataId id, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    const IndexMetadata *index = index_at(allocation, id);
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        const ShardRouting *primary = primary_of(allocation, shard);
        if (primary->node != ID_NONE && routing_node_at(allocation, primary->node)->version > routing_node->version)
            return false;
    }
    return routing_node->shutdown != SHUTDOWN_REMOVE && routing_node->shutdown != SHUTDOWN_REPLACE &&
           admits(allocation, id, node, ARRIVAL_BY_FILTERS | ARRIVAL_ON_TIER);
}

/* SetSingleNodeAllocateStep draws a node, whatever its disk. */
static NodeId draw_node(const RoutingAllocation *allocation, DataId id, const GArray *nodes)
{
    const Cluster *cluster = allocation->cluster;
    uint64_t draw = random_hash(cluster->seed, cluster_data(cluster, id)->name, (uint64_t)cluster_now(cluster));
    return ids_at(nodes, (uint32_t)(draw % nodes->len));
}

/* AttemptMoveShardsStep takes the node with the least room, of those that stay under the high watermark with two more
 * sets of the index's primaries. */
static NodeId tightest_node(const RoutingAllocation *allocation, DataId id, const GArray *nodes, GString *refusal)
{
    const Cluster *cluster = allocation->cluster;
    const IndexMetadata *index = index_at(allocation, id);
    double bytes = 0, least_room = INFINITY;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        bytes += shard_disk_bytes(cluster, shard);
    NodeId best = ID_NONE;
    for (uint32_t i = 0; i < nodes->len; i++) {
        NodeId node = ids_at(nodes, i);
        double capacity = cluster_node(cluster, node)->spec->disk_capacity_bytes;
        ShareOrBytes high = cluster_info_watermark(allocation, 1, capacity);
        double room = disk_free(cluster, node) - 2 * bytes - (high.is_share ? (1 - high.value) * capacity : high.value);
        if (room > 0 && room < least_room) {
            best = node;
            least_room = room;
        }
    }
    if (best == ID_NONE)
        g_string_printf(refusal, "no node has room for twice its %s under the high watermark", units_bytes(bytes).text);
    return best;
}

NodeId placement_gathering_node(void *policy, DataId index, GString *refusal)
{
    RoutingAllocation *allocation = allocation_of(policy);
    node_attributes_refresh(allocation);
    g_autoptr(GArray) nodes = ids_new();
    for (uint32_t i = 0; i < allocation->nodes->len; i++)
        if (may_hold(allocation, index, ids_at(allocation->nodes, i)))
            ids_add(nodes, ids_at(allocation->nodes, i));
    if (nodes->len == 0) {
        g_string_assign(refusal, "no node may hold a copy of each shard");
        return ID_NONE;
    }
    return allocation->profile->is_opensearch ? tightest_node(allocation, index, nodes, refusal)
                                              : draw_node(allocation, index, nodes);
}
