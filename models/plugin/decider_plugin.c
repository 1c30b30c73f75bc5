#include "models/plugin/decider_plugin.h"

#include "models/elasticsearch/hooks.h"

/* Far enough below the largest float that weights can be subtracted. */
#define MOST_WEIGHT 1e30

typedef struct {
    Session session;
    Hooks hooks;
    const Allocator *asking; /* the allocator, or its scratch copy; NULL before the first question */
    GArray *others;
} DeciderPlugin;

static bool is_draining(const Session *session, NodeId node)
{
    const Allocator *allocator = ((const DeciderPlugin *)session)->asking;
    return allocator && routing_node_at(allocator, node)->drained;
}

/* NULL once the run has failed. */
static DeciderPlugin *plugin_for(const Allocator *allocator)
{
    DeciderPlugin *decider = allocator->hooks->context;
    decider->asking = allocator;
    return allocator->cluster->failure ? NULL : decider;
}

static Decision decide(const Allocator *allocator, const ShardRouting *copy, NodeId node, bool remaining, GString *why)
{
    DeciderPlugin *decider = plugin_for(allocator);
    if (!decider)
        return YES;
    g_array_set_size(decider->others, 0);
    EACH_ROUTING (allocator, copy->shard, other)
        if (other != copy && other->node != ID_NONE && other->state != RELOCATING)
            ids_add(decider->others, other->node);
    ShardsimQuestion question = { .shard = copy->shard,
                                  .node = node,
                                  .from = copy->node,
                                  .other_count = decider->others->len,
                                  .others = (const NodeId *)decider->others->data,
                                  .primary = copy->primary };
    Session *session = &decider->session;
    const ShardsimPlugin *calls = &session->plugin->calls;
    const char *reason =
        (remaining ? calls->can_remain : calls->can_allocate)(&session->api, session->state, &question);
    if (!reason)
        return YES;
    g_autofree char *valid = why ? g_utf8_make_valid(reason, -1) : NULL;
    return SAY(NO, why, "%s: %s", calls->name, valid);
}

static Decision can_allocate(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return decide(allocator, copy, node, false, why);
}

static Decision can_remain(const Allocator *allocator, const ShardRouting *copy, NodeId node, GString *why)
{
    return decide(allocator, copy, node, true, why);
}

static float weigh(const Allocator *allocator, NodeWeight asked)
{
    DeciderPlugin *decider = plugin_for(allocator);
    if (!decider)
        return asked.weight;
    Session *session = &decider->session;
    ShardsimWeighing node_weight = { .stock_weight = asked.weight,
                                     .data_name = cluster_data(session->cluster, asked.index)->name,
                                     .node = asked.node,
                                     .data = asked.index,
                                     .copies = (uint32_t)asked.copies,
                                     .data_copies = (uint32_t)asked.index_copies };
    double weight = session->plugin->calls.weight(&session->api, session->state, &node_weight);
    if (fabs(weight) <= MOST_WEIGHT)
        return (float)weight;
    session_fail(session, "the weight of %s for %s is %g; it must be a number from %g to %g",
                 node_name(allocator, asked.node), node_weight.data_name, isnan(weight) ? NAN : weight, -MOST_WEIGHT,
                 MOST_WEIGHT);
    return asked.weight;
}

static void *create(Cluster *cluster)
{
    const ShardsimPlugin *calls = &attachment_of(cluster)->plugin->calls;
    DeciderPlugin *decider = g_new(DeciderPlugin, 1);
    *decider = (DeciderPlugin){ .hooks = { .can_allocate = calls->can_allocate ? can_allocate : NULL,
                                           .can_remain = calls->can_remain ? can_remain : NULL,
                                           .weigh = calls->weight ? weigh : NULL,
                                           .context = decider },
                                .others = ids_new() };
    session_open(&decider->session, cluster, is_draining);
    return allocator_new(cluster, &decider->hooks);
}

static void destroy(void *policy)
{
    const Allocator *allocator = policy;
    const PolicyType *stock = attachment_of(allocator->cluster)->stock->policy;
    DeciderPlugin *decider = allocator->hooks->context;
    decider->asking = NULL;
    session_close(&decider->session);
    stock->destroy(policy);
    g_array_unref(decider->others);
    g_free(decider);
}

PolicyType decider_plugin_policy(const PolicyType *stock)
{
    PolicyType type = *stock;
    type.create = create;
    type.destroy = destroy;
    return type;
}
