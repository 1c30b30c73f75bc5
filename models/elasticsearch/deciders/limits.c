/* The deciders of deciders.h that cap a count of copies: per node, per index, per value of a label. */
#include "models/cluster/state/node.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/routing/counts.h"

static bool over(int32_t count, int64_t limit)
{
    return limit > 0 && count > limit;
}

static int32_t index_primaries_on(const Allocator *allocator, const IndexMetadata *index, NodeId node)
{
    int32_t count = 0;
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++)
        EACH_ROUTING (allocator, shard, copy)
            count += copy->primary && copy->node == node && copy->state != RELOCATING;
    return count;
}

/* `added` is 1 to ask about one more copy, and 0 about those that are there. */
static Decision shards_limit(const Allocator *allocator, const ShardRouting *copy, NodeId node, int added, GString *why)
{
    const RoutingNode *routing_node = routing_node_at(allocator, node);
    const IndexMetadata *index = index_at(allocator, copy->index);
    if (over(routing_node->copies + added, allocator->settings.shards_per_node))
        return SAY(NO, why, "%s has %d copies, and " ALLOCATION "total_shards_per_node is %d",
                   node_name(allocator, node), routing_node->copies, allocator->settings.shards_per_node);
    int32_t of_index = index->settings.shards_per_node > 0 ? counts_of(allocator, copy->index)->routed[node] : 0;
    if (over(of_index + added, index->settings.shards_per_node))
        return SAY(NO, why, "%s has %d copies of the index, and " INDEX_ALLOCATION "total_shards_per_node is %d",
                   node_name(allocator, node), of_index, index->settings.shards_per_node);
    if (!copy->primary)
        return YES;
    if (over(routing_node->primaries + added, allocator->settings.primaries_per_node))
        return SAY(NO, why, "%s has %d primaries, and " ALLOCATION "total_primary_shards_per_node is %d",
                   node_name(allocator, node), routing_node->primaries, allocator->settings.primaries_per_node);
    if (index->settings.primaries_per_node > 0 &&
        over(index_primaries_on(allocator, index, node) + added, index->settings.primaries_per_node))
        return SAY(NO, why, "%s has all the primaries that " INDEX_ALLOCATION "total_primary_shards_per_node allows",
                   node_name(allocator, node));
    return YES;
}

Decision shards_limit_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return shards_limit(allocator, copy, node, 1, why);
}

Decision shards_limit_remain(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return shards_limit(allocator, copy, node, 0, why);
}

bool shards_limit_is_over_limit(const Allocator *allocator, NodeId node)
{
    const RoutingNode *routing_node = routing_node_at(allocator, node);
    return over(routing_node->copies, allocator->settings.shards_per_node) ||
           over(routing_node->primaries, allocator->settings.primaries_per_node);
}

/* 0 when load awareness is off. */
static int64_t load_limit(const Allocator *allocator)
{
    const ClusterSettings *settings = &allocator->settings;
    if (settings->provisioned_nodes <= 0 || settings->skew_percent < 0)
        return 0;
    float even_share = (float)allocator->wanted_copies / (float)settings->provisioned_nodes;
    return settings->flat_skew + (int64_t)fmin(ceil(even_share * (1 + settings->skew_percent / 100)), INT32_MAX);
}

static Decision load_awareness(const Allocator *allocator, NodeId node, int added, GString *why)
{
    if (over(routing_node_at(allocator, node)->copies + added, load_limit(allocator)))
        return SAY(NO, why, "%s has %d copies, and its share of the provisioned capacity is %" G_GINT64_FORMAT,
                   node_name(allocator, node), routing_node_at(allocator, node)->copies, load_limit(allocator));
    return YES;
}

Decision load_awareness_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    bool exempt = copy->primary && copy->state == UNASSIGNED && allocator->settings.exempt_unassigned_primaries;
    return exempt ? YES : load_awareness(allocator, node, 1, why);
}

Decision load_awareness_remain(const Allocator *allocator, G_GNUC_UNUSED const ShardRouting *copy, NodeId node,
                               GString *why)
{
    return load_awareness(allocator, node, 0, why);
}

bool load_awareness_is_over_limit(const Allocator *allocator, NodeId node)
{
    return over(routing_node_at(allocator, node)->copies, load_limit(allocator));
}

/* The copy's own place does not count, and it is counted on `node` instead: so this serves both questions. */
Decision awareness_spread(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    uint32_t copies = index_at(allocator, copy->index)->copies;
    for (uint32_t i = 0; i < allocator->awareness->len && !index_is_everywhere(allocator, copy->index); i++) {
        const Awareness *awareness = &g_array_index(allocator->awareness, Awareness, i);
        uint32_t value = awareness->value_of[node];
        if (value == ID_NONE)
            return SAY(NO, why, "%s has no label %s", node_name(allocator, node), awareness->label);
        uint32_t count = 1;
        EACH_ROUTING (allocator, copy->shard, sibling)
            count += sibling != copy && (sibling->state == STARTED || sibling->state == INITIALIZING) &&
                     awareness->value_of[sibling->node] == value;
        /* The same as count > ceil(copies / values), without the division. */
        if ((count - 1) * awareness->values >= copies)
            return SAY(NO, why, "%s %s would hold %u of the shard's %u copies, and there are %u values to spread over",
                       awareness->label, node_label(cluster_node(allocator->cluster, node), awareness->label), count,
                       copies, awareness->values);
    }
    return YES;
}
