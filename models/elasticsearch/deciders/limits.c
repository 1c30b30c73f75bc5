/* The deciders of deciders.h that cap a count of copies: per node, per index, per value of a label. */
#include "models/cluster/cluster.h"
#include "models/elasticsearch/deciders/deciders.h"

static bool over(int32_t count, int64_t limit)
{
    return limit > 0 && count > limit;
}

static int32_t index_primaries_on(const RoutingAllocation *allocation, const IndexMetadata *index, NodeId node)
{
    int32_t count = 0;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        EACH_ROUTING (allocation, shard, copy)
            count += copy->primary && copy->node == node && copy->state != RELOCATING;
    return count;
}

/* Where a warm node or a searchable snapshot is involved, these replace the limits below. */
static Decision remote_shards_limit(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                    int added, GString *why)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    const IndexMetadata *index = index_at(allocation, copy->index);
    if (copy->remote_pool != routing_node->kind.warm)
        return YES;
    if (over(routing_node->copies + added, allocation->settings.remote_shards_per_node))
        return SAY(NO, why, "%s has all the copies that " ALLOCATION "total_remote_capable_shards_per_node allows",
                   node_name(allocation, node));
    int limit = index->settings.remote_shards_per_node;
    if (limit > 0 && over(index_counts(allocation, copy->index)->routed[node] + added, limit))
        return SAY(NO, why,
                   "%s has all the copies that " INDEX_ALLOCATION "total_remote_capable_shards_per_node allows",
                   node_name(allocation, node));
    limit = copy->primary ? index->settings.remote_primaries_per_node : 0;
    if (limit > 0 && over(index_primaries_on(allocation, index, node) + added, limit))
        return SAY(NO, why, "%s has all that " INDEX_ALLOCATION "total_remote_capable_primary_shards_per_node allows",
                   node_name(allocation, node));
    return YES;
}

/* `added` is 1 to ask about one more copy, and 0 about those that are there. */
static Decision shards_limit(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, int added,
                             GString *why)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    const IndexMetadata *index = index_at(allocation, copy->index);
    if ((copy->remote_pool || routing_node->kind.warm) && allocation->profile->limits_by_pool)
        return remote_shards_limit(allocation, copy, node, added, why);
    if (over(routing_node->copies + added, allocation->settings.shards_per_node))
        return SAY(NO, why, "%s has %d copies, and " ALLOCATION "total_shards_per_node is %d",
                   node_name(allocation, node), routing_node->copies, allocation->settings.shards_per_node);
    int32_t of_index = index->settings.shards_per_node > 0 ? index_counts(allocation, copy->index)->routed[node] : 0;
    if (over(of_index + added, index->settings.shards_per_node))
        return SAY(NO, why, "%s has %d copies of the index, and " INDEX_ALLOCATION "total_shards_per_node is %d",
                   node_name(allocation, node), of_index, index->settings.shards_per_node);
    if (!copy->primary)
        return YES;
    if (over(routing_node->primaries + added, allocation->settings.primaries_per_node))
        return SAY(NO, why, "%s has %d primaries, and " ALLOCATION "total_primary_shards_per_node is %d",
                   node_name(allocation, node), routing_node->primaries, allocation->settings.primaries_per_node);
    if (index->settings.primaries_per_node > 0 &&
        over(index_primaries_on(allocation, index, node) + added, index->settings.primaries_per_node))
        return SAY(NO, why, "%s has all the primaries that " INDEX_ALLOCATION "total_primary_shards_per_node allows",
                   node_name(allocation, node));
    return YES;
}

Decision shards_limit_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return shards_limit(allocation, copy, node, 1, why);
}

Decision shards_limit_remain(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    return shards_limit(allocation, copy, node, 0, why);
}

bool shards_limit_is_over_limit(const RoutingAllocation *allocation, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocation, node);
    return over(routing_node->copies, allocation->settings.shards_per_node) ||
           over(routing_node->primaries, allocation->settings.primaries_per_node);
}

/* 0 when load awareness is off. */
static int64_t load_limit(const RoutingAllocation *allocation)
{
    const ClusterSettings *settings = &allocation->settings;
    if (settings->provisioned_nodes <= 0 || settings->skew_percent < 0)
        return 0;
    float even_share = (float)allocation->wanted_copies / (float)settings->provisioned_nodes;
    return settings->flat_skew + (int64_t)fmin(ceil(even_share * (1 + settings->skew_percent / 100)), INT32_MAX);
}

static Decision load_awareness(const RoutingAllocation *allocation, NodeId node, int added, GString *why)
{
    if (over(routing_node_at(allocation, node)->copies + added, load_limit(allocation)))
        return SAY(NO, why, "%s has %d copies, and its share of the provisioned capacity is %" G_GINT64_FORMAT,
                   node_name(allocation, node), routing_node_at(allocation, node)->copies, load_limit(allocation));
    return YES;
}

Decision load_awareness_allocate(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node,
                                 GString *why)
{
    bool exempt = copy->primary && copy->state == UNASSIGNED && allocation->settings.exempt_unassigned_primaries;
    return exempt ? YES : load_awareness(allocation, node, 1, why);
}

Decision load_awareness_remain(const RoutingAllocation *allocation, G_GNUC_UNUSED const ShardRouting *copy, NodeId node,
                               GString *why)
{
    return load_awareness(allocation, node, 0, why);
}

bool load_awareness_is_over_limit(const RoutingAllocation *allocation, NodeId node)
{
    return over(routing_node_at(allocation, node)->copies, load_limit(allocation));
}

/* The copy's own place does not count, and it is counted on `node` instead: so this serves both questions. */
Decision awareness_spread(const RoutingAllocation *allocation, const ShardRouting *copy, NodeId node, GString *why)
{
    const IndexMetadata *index = index_at(allocation, copy->index);
    /* Search replicas are spread among themselves, over the search nodes. */
    uint32_t copies = copy->search_only ? index->search_copies : index->copies - index->search_copies;
    if (allocation->awareness->len == 0 ||
        (allocation->profile->awareness_spares_expanded && index_is_everywhere(allocation, copy->index)))
        return YES;
    for (uint32_t i = 0; i < allocation->awareness->len; i++) {
        const Awareness *awareness = &g_array_index(allocation->awareness, Awareness, i);
        uint32_t value = awareness->value_of[node];
        if (value == ID_NONE)
            return SAY(NO, why, "%s has no label %s", node_name(allocation, node), awareness->label);
        uint32_t count = 1;
        EACH_ROUTING (allocation, copy->shard, sibling)
            count += sibling != copy && sibling->search_only == copy->search_only &&
                     (sibling->state == STARTED || sibling->state == INITIALIZING) &&
                     awareness->value_of[sibling->node] == value;
        /* The same as count > ceil(copies / values), without the division. */
        if ((count - 1) * awareness->values[copy->search_only] >= copies)
            return SAY(NO, why, "%s %s would hold %u of the shard's %u copies, and there are %u values to spread over",
                       awareness->label, node_label(cluster_node(allocation->cluster, node), awareness->label), count,
                       copies, awareness->values[copy->search_only]);
    }
    return YES;
}
