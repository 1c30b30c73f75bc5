#include "models/cluster/events/shard_kinds.h"

#include "models/cluster/events/faults.h"
#include "sim/util/ids.h"

bool shard_kind_is_mortal(ShardKind kind)
{
    return kind & 1;
}

bool copy_is_whole(const Cluster *cluster, const Copy *copy)
{
    return copy->complete && !cluster_node(cluster, copy->node)->gone_for_good;
}

bool shard_can_be_lost(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    return shard->data != ID_NONE && shard->has_data && cluster_data(cluster, shard->data)->backing == BACKING_NONE;
}

/* `units` is as from faults_map_units. */
static ShardKind kind_of(const Scenario *scenario, const uint32_t *units, const NodeId *holders, uint32_t count)
{
    size_t faults = scenario->fault_count;
    uint64_t digest = count;
    for (size_t fault = 0; fault < faults; fault++) {
        uint64_t copies = 0, strikes = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t unit = units[holders[i] * faults + fault], first = 0;
            while (first < i && units[holders[first] * faults + fault] != unit)
                first++;
            copies += unit != ID_NONE;
            strikes += unit != ID_NONE && first == i;
        }
        digest = random_mix(random_mix(digest) ^ (copies << 32 | strikes));
    }
    bool is_mortal = true;
    for (uint32_t i = 0; i < count && is_mortal; i++) {
        is_mortal = false;
        for (size_t fault = 0; fault < faults; fault++)
            is_mortal |= scenario->faults[fault].wipe && faults_are_random(&scenario->faults[fault]) &&
                         units[holders[i] * faults + fault] != ID_NONE;
    }
    return (ShardKind)digest << 1 | is_mortal;
}

/* ID_NONE if they are in several. */
static uint32_t common_tier(const Cluster *cluster, const NodeId *holders, uint32_t count)
{
    uint32_t tier = cluster_node(cluster, holders[0])->tier;
    for (uint32_t i = 1; i < count; i++)
        if (cluster_node(cluster, holders[i])->tier != tier)
            return ID_NONE;
    return tier;
}

void shard_kinds_review(const Cluster *cluster, GArray *sorted, GArray *met)
{
    g_autofree uint32_t *units = faults_map_units(cluster);
    g_autofree NodeId *holders = g_new(NodeId, cluster->nodes->len);
    bool has_had_faults = faults_last_repair_ns(cluster) > 0;
    g_array_set_size(sorted, cluster->shards->len);
    for (ShardId id = 0; id < cluster->shards->len; id++) {
        if (!shard_can_be_lost(cluster, id))
            continue;
        const Shard *shard = cluster_shard(cluster, id);
        uint32_t count = 0;
        for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
            if (copy_is_whole(cluster, cluster_copy(cluster, at)))
                holders[count++] = cluster_copy(cluster, at)->node;
        SortedShard *entry = &g_array_index(sorted, SortedShard, id);
        if (count > 0 && count == shard->wanted) {
            uint32_t tier = common_tier(cluster, holders, count);
            bool has_changed_tier = tier != ID_NONE && entry->tier != ID_NONE && tier != entry->tier;
            if (!has_had_faults || entry->data != shard->data || entry->copies != count || has_changed_tier)
                *entry = (SortedShard){ kind_of(cluster->scenario, units, holders, count), shard->data, count, tier };
        }
        if (!ids_contain(met, entry->kind))
            ids_add(met, entry->kind);
    }
}
