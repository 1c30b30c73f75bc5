#include "models/plugin/requests.h"

#include "models/cluster/actions.h"
#include "models/plugin/copying.h"

typedef struct {
    ShardId shard;
    NodeId from, to;
} Request;

static bool is_leaving(const Cluster *cluster, ShardId shard, NodeId node)
{
    EACH_COPY (cluster, shard, copy)
        if (copy->state == COPY_FILLING &&
            cluster_transfer(cluster, transfer_filling(cluster, copy))->plan.leaving == node)
            return true;
    return false;
}

static const char *check_add(const Cluster *cluster, Request request)
{
    const Shard *shard = cluster_shard(cluster, request.shard);
    const Copy *copy = copy_on(cluster, request.shard, request.to);
    if (!cluster_node(cluster, request.to)->spec->holds_data)
        return "the target is not a data node";
    if (copy && copy->state != COPY_IDLE)
        return "the target already has a copy of the shard";
    if (shard->leader == ID_NONE && (shard->has_data || shard->first_copy != ID_NONE))
        return "the shard has no serving copy to copy from";
    return NULL;
}

static const char *check_move(const Cluster *cluster, Request request)
{
    if (!copy_is(cluster, request.shard, request.from, COPY_SERVING))
        return "the source has no serving copy of the shard";
    return is_leaving(cluster, request.shard, request.from) ? "that copy is already moving"
                                                            : check_add(cluster, request);
}

static const char *check_drop(const Cluster *cluster, Request request)
{
    const Copy *copy = copy_on(cluster, request.shard, request.from);
    if (!copy)
        return "the node has no copy of the shard";
    if (copy->state == COPY_FILLING || is_leaving(cluster, request.shard, request.from))
        return "that copy is being filled or moved; cancel that instead";
    if (cluster_shard(cluster, request.shard)->serving == (copy->state == COPY_SERVING))
        return "no other copy serves, and the last copy cannot be dropped";
    return NULL;
}

static const char *check_cancel(const Cluster *cluster, Request request)
{
    return copy_is(cluster, request.shard, request.to, COPY_FILLING) ? NULL : "no copy is being filled there";
}

static const char *check_lead(const Cluster *cluster, Request request)
{
    return copy_is(cluster, request.shard, request.to, COPY_SERVING) ? NULL
                                                                     : "the target has no serving copy of the shard";
}

static void fill(PolicyPlugin *host, Request request, const char *reason)
{
    copying_begin(host, request.shard, request.from, request.to, reason);
}

static void lead(PolicyPlugin *host, Request request, const char *reason)
{
    Cluster *cluster = host->session.cluster;
    NodeId leader = cluster_shard(cluster, request.shard)->leader;
    if (leader == request.to)
        return;
    shard_set_leader(cluster, request.shard, request.to);
    recorder_leader_change(cluster, request.shard, leader, request.to, reason);
}

static void note(Cluster *cluster, ShardId id, const char *what, NodeId node, const char *reason)
{
    const Shard *shard = cluster_shard(cluster, id);
    log_add(cluster, LOG_NOTICE, "the copy of %s/%u on %s is %s: %s", cluster_data(cluster, shard->data)->name,
            shard->number, cluster_node(cluster, node)->name, what, reason);
}

static void drop(PolicyPlugin *host, Request request, const char *reason)
{
    Cluster *cluster = host->session.cluster;
    bool led = cluster_shard(cluster, request.shard)->leader == request.from;
    note(cluster, request.shard, "dropped", request.from, reason);
    copying_delete(host, request.shard, request.from);
    copying_review(host, request.shard);
    recorder_copy_dropped(cluster, request.shard);
    if (led)
        recorder_leader_change(cluster, request.shard, request.from, cluster_shard(cluster, request.shard)->leader,
                               reason);
}

static void cancel(PolicyPlugin *host, Request request, const char *reason)
{
    Cluster *cluster = host->session.cluster;
    note(cluster, request.shard, "cancelled", request.to, reason);
    transfer_cancel(cluster, transfer_filling(cluster, copy_on(cluster, request.shard, request.to)));
}

static const struct {
    const char *name;
    bool has_from, has_to;
    const char *(*check)(const Cluster *cluster, Request request);
    void (*carry_out)(PolicyPlugin *host, Request request, const char *reason);
} actions[] = {
    [SHARDSIM_ADD] = { "ADD", false, true, check_add, fill },
    [SHARDSIM_MOVE] = { "MOVE", true, true, check_move, fill },
    [SHARDSIM_DROP] = { "DROP", true, false, check_drop, drop },
    [SHARDSIM_CANCEL] = { "CANCEL", false, true, check_cancel, cancel },
    [SHARDSIM_LEAD] = { "LEAD", false, true, check_lead, lead },
};

const char *requests_objection(Shardsim *sim, uint32_t action, ShardId shard, NodeId from, NodeId to)
{
    const Cluster *cluster = ((Session *)sim)->cluster;
    if (action >= G_N_ELEMENTS(actions))
        return "there is no such action";
    if (shard >= cluster->shards->len || cluster_shard(cluster, shard)->data == ID_NONE)
        return "there is no such shard";
    if (actions[action].has_from != (from != ID_NONE))
        return from == ID_NONE ? "`from` must be a node" : "`from` must be SHARDSIM_NONE";
    if (actions[action].has_to != (to != ID_NONE))
        return to == ID_NONE ? "`to` must be a node" : "`to` must be SHARDSIM_NONE";
    if ((from != ID_NONE && from >= cluster->nodes->len) || (to != ID_NONE && to >= cluster->nodes->len))
        return "there is no such node";
    if (from != ID_NONE && !node_is_up(cluster, from))
        return "the source is not up";
    if (to != ID_NONE && !node_is_up(cluster, to))
        return "the target is not up";
    const Quorum *quorum = ((PolicyPlugin *)sim)->quorum;
    if (!quorum_holds(quorum, shard))
        return "the shard has no quorum, as half or more of its copies are away";
    const char *objection = actions[action].check(cluster, (Request){ shard, from, to });
    if (!objection && action == SHARDSIM_DROP && !quorum_holds_without(quorum, copy_on(cluster, shard, from)))
        return "the shard would lose its quorum";
    return objection;
}

static void name_node(GString *text, const Cluster *cluster, const char *role, NodeId node)
{
    if (node < cluster->nodes->len)
        g_string_append_printf(text, " %s %s", role, cluster_node(cluster, node)->name);
    else if (node != ID_NONE)
        g_string_append_printf(text, " %s node %u", role, node);
}

static void refuse(Session *session, uint32_t action, Request request, const char *objection)
{
    const Cluster *cluster = session->cluster;
    g_autoptr(GString) text = g_string_new(NULL);
    if (action < G_N_ELEMENTS(actions))
        g_string_printf(text, "%s", actions[action].name);
    else
        g_string_printf(text, "action %u", action);
    const Shard *shard = request.shard < cluster->shards->len ? cluster_shard(cluster, request.shard) : NULL;
    if (shard && shard->data != ID_NONE)
        g_string_append_printf(text, " of %s/%u", cluster_data(cluster, shard->data)->name, shard->number);
    else
        g_string_append_printf(text, " of shard %u", request.shard);
    name_node(text, cluster, "from", request.from);
    name_node(text, cluster, "to", request.to);
    session_fail(session, "illegal request, %s: %s", text->str, objection);
}

bool requests_make(Shardsim *sim, uint32_t action, ShardId shard, NodeId from, NodeId to, const char *reason)
{
    PolicyPlugin *host = (PolicyPlugin *)sim;
    Cluster *cluster = host->session.cluster;
    Request request = { shard, from, to };
    const char *objection = requests_objection(sim, action, shard, from, to);
    if (objection || !reason || !*reason) {
        refuse(&host->session, action, request, objection ? objection : "it gives no reason");
        return false;
    }
    if (cluster->failure)
        return false;
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    actions[action].carry_out(host, request, log_reason(cluster, "%s", valid));
    return true;
}
