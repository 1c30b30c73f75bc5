/* The part of an answer that looks at the replayed cluster, and asks its policy. */
#include "analysis/explain/subject.h"
#include "models/cluster/cluster.h"
#include "models/cluster/policy.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

enum { MOST_SHARES = 5 };

static void tell_transfers(const ExplainSubject *subject, const Cluster *cluster, ShardId shard, NodeId node)
{
    bool any = false;
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const Transfer *transfer = cluster_transfer(cluster, id);
        const TransferPlan *plan = &transfer->plan;
        NodeId from = plan->purpose == PURPOSE_MOVE ? plan->leaving : plan->sender;
        if (plan->shard == ID_NONE || (plan->shard != shard && plan->to != node && from != node))
            continue;
        if (!any)
            explanation_section(subject->explanation, "Under way");
        any = true;
        const Shard *moving = cluster_shard(cluster, plan->shard);
        explanation_remark(subject->explanation, (Remark){ .time_s = sim_seconds(transfer->start_ns) },
                           "%s/%u from %s to %s: %s", cluster_data(cluster, moving->data)->name, moving->number,
                           cluster_node(cluster, from)->name, cluster_node(cluster, plan->to)->name, plan->reason);
    }
}

static void explain_shard(const ExplainSubject *subject, const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    explanation_section(subject->explanation, "%s/%u has %u of its %u copies serving",
                        cluster_data(cluster, shard->data)->name, shard->number, shard->serving, shard->wanted);
    tell_transfers(subject, cluster, id, ID_NONE);
    if (cluster->policy_type->explainer)
        cluster->policy_type->explainer->shard(cluster->policy, id, subject->explanation);
}

typedef struct {
    uint32_t id; /* of a data set or a shard */
    uint32_t copies;
    double amount;
} Share;

static int compare_shares(const void *left, const void *right)
{
    const Share *a = left;
    const Share *b = right;
    return a->amount != b->amount ? ORDER_OF(b->amount, a->amount) : ORDER_OF(a->id, b->id);
}

static void tell_space(const ExplainSubject *subject, const Cluster *cluster, const Node *node)
{
    g_autoptr(GArray) shares = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Share)), cluster->data->len);
    for (uint32_t i = 0; i < node->copies->len; i++) {
        const Copy *copy = cluster_copy(cluster, ids_at(node->copies, i));
        DataId data = cluster_shard(cluster, copy->shard)->data;
        if (data == ID_NONE)
            continue;
        Share *share = &g_array_index(shares, Share, data);
        share->id = data;
        share->copies++;
        share->amount += copy->state == COPY_SERVING ? shard_disk_bytes(cluster, copy->shard) : copy->held_bytes;
    }
    g_array_sort(shares, compare_shares);
    if (node->other_bytes > 0 || (shares->len > 0 && g_array_index(shares, Share, 0).amount > 0))
        explanation_section(subject->explanation, "What takes the most space");
    for (uint32_t i = 0; i < MIN(shares->len, MOST_SHARES) && g_array_index(shares, Share, i).amount > 0; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        explanation_say(subject->explanation, "%s: %s in %u cop%s", cluster_data(cluster, share->id)->name,
                        units_bytes(share->amount).text, share->copies, share->copies == 1 ? "y" : "ies");
    }
    if (node->other_bytes > 0)
        explanation_say(subject->explanation, "files that are not shards: %s", units_bytes(node->other_bytes).text);
}

static double served_bytes_s(const Cluster *cluster, const Copy *copy)
{
    const Shard *shard = cluster_shard(cluster, copy->shard);
    Load load = shard_load(shard);
    double read_share = cluster->policy_type->reads_at_leader ? shard->leader == copy->node : 1.0 / shard->serving;
    return load.write_bytes_s + load.read_bytes_s * read_share;
}

static void tell_load(const ExplainSubject *subject, const Cluster *cluster, const Node *node)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(Share));
    for (uint32_t i = 0; i < node->copies->len; i++) {
        const Copy *copy = cluster_copy(cluster, ids_at(node->copies, i));
        if (copy->state == COPY_SERVING && served_bytes_s(cluster, copy) > 0)
            g_array_append_vals(shares, &(Share){ copy->shard, 1, served_bytes_s(cluster, copy) }, 1);
    }
    g_array_sort(shares, compare_shares);
    if (shares->len > 0)
        explanation_section(subject->explanation, "The busiest of its copies with load, of %u", shares->len);
    for (uint32_t i = 0; i < MIN(shares->len, MOST_SHARES); i++) {
        const Share *share = &g_array_index(shares, Share, i);
        const Shard *shard = cluster_shard(cluster, share->id);
        explanation_say(subject->explanation, "%s/%u: %s", cluster_data(cluster, shard->data)->name, shard->number,
                        units_rate(share->amount).text);
    }
}

static void explain_node(const ExplainSubject *subject, const Cluster *cluster)
{
    const GArray *samples = cluster->record->samples;
    history_node_figures(subject, &g_array_index(samples, Sample, samples->len - 1));
    if (subject->node >= cluster->nodes->len)
        return;
    tell_space(subject, cluster, cluster_node(cluster, subject->node));
    tell_load(subject, cluster, cluster_node(cluster, subject->node));
    if (cluster->policy_type->explainer)
        cluster->policy_type->explainer->node(cluster->policy, subject->node, subject->explanation);
    tell_transfers(subject, cluster, ID_NONE, subject->node);
}

static ShardId find_shard(const ExplainSubject *subject, const Cluster *cluster)
{
    const DataSet *data = subject->data < cluster->data->len ? cluster_data(cluster, subject->data) : NULL;
    return data && !data->deleted && subject->shard < data->shards->len ? ids_at(data->shards, subject->shard)
                                                                        : ID_NONE;
}

static void explain_run(const ExplainSubject *subject, const Cluster *cluster)
{
    const Explainer *explainer = cluster->policy_type->explainer;
    if (!explainer)
        return;
    const Totals *totals = &subject->record->totals;
    if (totals->outcome == OUTCOME_CYCLING && subject->at_s == totals->end_s &&
        cluster_most_restless_shard(cluster) != ID_NONE)
        explainer->cycle(cluster->policy, cluster_most_restless_shard(cluster), subject->explanation);
    ShardId troubled = explainer->troubled_shard(cluster->policy);
    if (troubled != ID_NONE)
        explain_shard(subject, cluster, troubled);
}

void present_explain(const ExplainSubject *subject, Cluster *cluster)
{
    if (subject->node != RECORD_NONE)
        explain_node(subject, cluster);
    else if (subject->data == RECORD_NONE)
        explain_run(subject, cluster);
    else if (find_shard(subject, cluster) != ID_NONE)
        explain_shard(subject, cluster, find_shard(subject, cluster));
    else
        explanation_section(subject->explanation, "%s/%u does not exist at this moment",
                            subject_data_name(subject, subject->data), subject->shard);
}
