#include "models/plugin/decider_plugin.h"

#include "models/elasticsearch/extension.h"

/* Far enough below the largest float that weights can be subtracted. */
#define MOST_WEIGHT 1e30

typedef struct {
    Session session;            /* first, so that it stands for the whole */
    const Allocator *allocator; /* NULL before time 0, when no node is drained */
} DeciderPlugin;

static bool is_draining(const Session *session, NodeId node)
{
    const Allocator *allocator = ((const DeciderPlugin *)session)->allocator;
    return allocator && extension_is_drained(allocator, node);
}

static bool decide(Session *session, const DeciderQuestion *asked, bool remaining, GString *why)
{
    if (session->cluster->failure)
        return true;
    ShardsimQuestion question = { .shard = asked->shard,
                                  .node = asked->node,
                                  .from = asked->from,
                                  .other_count = asked->others->len,
                                  .others = (const NodeId *)asked->others->data,
                                  .primary = asked->primary };
    const ShardsimPlugin *calls = &session->plugin->calls;
    const char *reason =
        (remaining ? calls->can_remain : calls->can_allocate)(&session->api, session->state, &question);
    if (reason && why) {
        g_autofree char *valid = g_utf8_make_valid(reason, -1);
        g_string_append_printf(why, "%s: %s", calls->name, valid);
    }
    return !reason;
}

static bool can_allocate(void *session, const DeciderQuestion *question, GString *why)
{
    return decide(session, question, false, why);
}

static bool can_remain(void *session, const DeciderQuestion *question, GString *why)
{
    return decide(session, question, true, why);
}

static float weigh(void *context, NodeWeight asked)
{
    Session *session = context;
    if (session->cluster->failure)
        return asked.weight;
    ShardsimWeighing weighing = { .stock_weight = asked.weight,
                                  .data_name = cluster_data(session->cluster, asked.index)->name,
                                  .node = asked.node,
                                  .data = asked.index,
                                  .copies = (uint32_t)asked.copies,
                                  .data_copies = (uint32_t)asked.index_copies };
    double weight = session->plugin->calls.weight(&session->api, session->state, &weighing);
    if (fabs(weight) <= MOST_WEIGHT)
        return (float)weight;
    session_fail(session, "the weight of %s for %s is %g; it must be a number from %g to %g",
                 cluster_node(session->cluster, asked.node)->name, weighing.data_name, isnan(weight) ? NAN : weight,
                 -MOST_WEIGHT, MOST_WEIGHT);
    return asked.weight;
}

static void *create(Cluster *cluster)
{
    const ShardsimPlugin *calls = &attachment_of(cluster)->plugin->calls;
    DeciderPlugin *decider = g_new0(DeciderPlugin, 1);
    session_open(&decider->session, cluster, is_draining);
    Allocator *allocator =
        allocator_new(cluster, (Extension){ .can_allocate = calls->can_allocate ? can_allocate : NULL,
                                            .can_remain = calls->can_remain ? can_remain : NULL,
                                            .weigh = calls->weight ? weigh : NULL,
                                            .context = decider });
    decider->allocator = allocator;
    return allocator;
}

static void destroy(void *policy)
{
    DeciderPlugin *decider = extension_context(policy);
    const PolicyType *stock = attachment_of(decider->session.cluster)->stock->policy;
    decider->allocator = NULL;
    session_close(&decider->session);
    stock->destroy(policy);
    g_free(decider);
}

static void conclude(void *policy)
{
    DeciderPlugin *decider = extension_context(policy);
    const PolicyType *stock = attachment_of(decider->session.cluster)->stock->policy;
    if (stock->conclude)
        stock->conclude(policy);
    session_conclude(&decider->session);
}

PolicyType decider_plugin_policy(const PolicyType *stock)
{
    PolicyType type = *stock;
    type.create = create;
    type.destroy = destroy;
    type.conclude = conclude;
    return type;
}
