#include "models/cluster/probes/bounds.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/shard.h"
#include "models/cluster/state/transfer.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"

/* Copies that went missing at one instant, and that only sending the whole shard can restore. */
typedef struct {
    ShardId shard;
    uint32_t copies;
    double bytes; /* of each */
    SimTime since_ns;
} Debt;

struct Bounds {
    GPtrArray *first_shards; /* by node: the ShardIds that it served at time 0 */
    GArray *short_shards;    /* of this instant */
    /* Of the recovery under way: */
    GArray *debts;
    GArray *rates; /* by node: the highest copy rate that it was allowed; 0 if it could take no part */
    double least_recovery_s;
};

Bounds *bounds_new(void)
{
    Bounds *bounds = g_new(Bounds, 1);
    *bounds = (Bounds){ .first_shards = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                        .short_shards = ids_new(),
                        .debts = g_array_new(FALSE, FALSE, sizeof(Debt)),
                        .rates = g_array_new(FALSE, TRUE, sizeof(double)) };
    return bounds;
}

void bounds_free(Bounds *bounds)
{
    g_ptr_array_unref(bounds->first_shards);
    g_array_unref(bounds->short_shards);
    g_array_unref(bounds->debts);
    g_array_unref(bounds->rates);
    g_free(bounds);
}

static void note_shortage(const Cluster *cluster, ShardId id)
{
    ids_add(cluster->bounds->short_shards, id);
}

static void bounds_start(const Cluster *cluster)
{
    GPtrArray *first = cluster->bounds->first_shards;
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        g_ptr_array_add(first, g_array_sized_new(FALSE, FALSE, sizeof(ShardId), cluster_node(cluster, id)->serving));
    EACH_ITEM (cluster->copies, const Copy, copy)
        if (copy->state == COPY_SERVING)
            ids_add_reserved(first->pdata[copy->node], copy->shard);
}

static void note_rates(const Cluster *cluster)
{
    if (cluster->bounds->debts->len == 0)
        return;
    GArray *rates = cluster->bounds->rates;
    /* A node that has joined since the last look may have done its part and gone. */
    uint32_t known = rates->len > 0 ? rates->len : cluster->nodes->len;
    g_array_set_size(rates, cluster->nodes->len);
    for (NodeId id = 0; id < rates->len; id++) {
        const Node *node = cluster_node(cluster, id);
        double *rate = &g_array_index(rates, double, id);
        bool is_gone = node->gone_for_good || node->state == NODE_REMOVED;
        if (node->spec->holds_data && (!is_gone || id >= known || *rate > 0))
            *rate = fmax(*rate, cluster->policy_type->copy_rate(cluster->policy, id));
    }
}

/* A copy that may come back, or that was on its way already, is taken to cost nothing. */
static bool has_head_start(const Cluster *cluster, const Copy *copy)
{
    const Node *node = cluster_node(cluster, copy->node);
    if (copy->complete)
        return !node->gone_for_good;
    for (uint32_t i = 0; i < node->incoming->len; i++) {
        const Transfer *transfer = cluster_transfer(cluster, ids_at(node->incoming, i));
        if (transfer->plan.shard == copy->shard)
            return transfer->start_ns < cluster_now(cluster);
    }
    return false;
}

static double least_copy_bytes(const Cluster *cluster, ShardId id)
{
    return shard_live_bytes(cluster, id) * cluster_shard(cluster, id)->compression;
}

static void add_debt(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    int copies = shard->wanted - shard->serving - shard->unborn;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next)
        copies -=
            cluster_copy(cluster, at)->state != COPY_SERVING && has_head_start(cluster, cluster_copy(cluster, at));
    /* The bound counts on a sender for every byte. */
    if (copies <= 0 || !shard->has_data || cluster_data(cluster, shard->data)->backing != BACKING_NONE)
        return;
    const PolicyType *type = cluster->policy_type;
    double share = type->limited_share ? type->limited_share(cluster->policy, id) : 1;
    Debt debt = { id, (uint32_t)copies, share * least_copy_bytes(cluster, id), cluster_now(cluster) };
    g_array_append_val(cluster->bounds->debts, debt);
}

typedef struct {
    double all_bytes_s, one_bytes_s; /* for all copies together, and for any one */
} Pace;

static Pace best_pace(const Cluster *cluster)
{
    const GArray *rates = cluster->bounds->rates;
    double sending = 0, receiving = 0, both = 0, fastest = 0;
    for (NodeId id = 0; id < rates->len; id++) {
        const NodeSpec *spec = cluster_node(cluster, id)->spec;
        double rate = g_array_index(rates, double, id);
        double out = fmin(rate, fmin(spec->disk_read_bytes_s, spec->nic_bytes_s));
        double in = fmin(rate, fmin(spec->disk_write_bytes_s, spec->nic_bytes_s));
        sending += out;
        receiving += in;
        both += fmin(rate, out + in);
        fastest = fmax(fastest, in);
    }
    return (Pace){ fmin(fmin(sending, receiving), both / 2), fastest };
}

static void settle_debts(const Cluster *cluster)
{
    Bounds *bounds = cluster->bounds;
    note_rates(cluster);
    Pace pace = best_pace(cluster);
    double batch_bytes = 0;
    for (uint32_t i = 0; i < bounds->debts->len; i++) {
        const Debt *debt = &g_array_index(bounds->debts, Debt, i);
        if (i > 0 && debt[-1].since_ns != debt->since_ns)
            batch_bytes = 0;
        if (cluster_shard(cluster, debt->shard)->thinned)
            continue;
        double bytes = fmin(debt->bytes, least_copy_bytes(cluster, debt->shard));
        batch_bytes += bytes * debt->copies;
        bounds->least_recovery_s =
            fmax(bounds->least_recovery_s, fmax(batch_bytes / pace.all_bytes_s, bytes / pace.one_bytes_s));
    }
    g_array_set_size(bounds->debts, 0);
    g_array_set_size(bounds->rates, 0);
}

static void end_instant(const Cluster *cluster)
{
    Bounds *bounds = cluster->bounds;
    GArray *shards = bounds->short_shards;
    /* One instant can end more than once, so its earlier debts are worked out again with these. */
    while (shards->len > 0 && bounds->debts->len > 0) {
        const Debt *last = &g_array_index(bounds->debts, Debt, bounds->debts->len - 1);
        if (last->since_ns != cluster_now(cluster))
            break;
        ids_add(shards, last->shard);
        g_array_set_size(bounds->debts, bounds->debts->len - 1);
    }
    if (shards->len > 0) {
        g_array_sort(shards, ids_compare);
        for (uint32_t i = 0; i < shards->len; i++)
            if (i == 0 || ids_at(shards, i) != ids_at(shards, i - 1))
                add_debt(cluster, ids_at(shards, i));
        g_array_set_size(shards, 0);
        if (bounds->debts->len == 0)
            g_array_set_size(bounds->rates, 0);
        else if (bounds->rates->len == 0)
            note_rates(cluster);
    }
    if (cluster->missing_copies == 0 && bounds->debts->len > 0)
        settle_debts(cluster);
}

/* By shard: whether only a move could take its copies away. It is read at random, so it is kept small. */
static bool *find_anchored(const Cluster *cluster)
{
    bool *anchored = g_new(bool, cluster->shards->len + 1);
    for (ShardId id = 0; id < cluster->shards->len; id++)
        anchored[id] = !cluster_shard(cluster, id)->thinned && !cluster_shard(cluster, id)->was_short;
    return anchored;
}

/* Among the node's copies of time 0. */
static uint32_t anchored_copies(const Cluster *cluster, const bool *anchored, NodeId id)
{
    const GPtrArray *first = cluster->bounds->first_shards;
    const GArray *shards = id < first->len ? first->pdata[id] : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; shards && i < shards->len; i++)
        count += anchored[ids_at(shards, i)];
    return count;
}

/* Pairing the fullest at the start with the fullest at the end leaves the least surplus. */
static double least_moves(const Cluster *cluster)
{
    g_autoptr(GArray) before = ids_new();
    g_autoptr(GArray) after = ids_new();
    g_autofree bool *anchored = find_anchored(cluster);
    double moves = 0;
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        if (node->state == NODE_REMOVED) {
            moves += anchored_copies(cluster, anchored, id);
        } else if (node->state == NODE_UP) {
            ids_add(before, anchored_copies(cluster, anchored, id));
            ids_add(after, node->serving);
        }
    }
    g_array_sort(before, ids_compare);
    g_array_sort(after, ids_compare);
    for (uint32_t i = 0; i < before->len; i++)
        moves += ids_at(before, i) - MIN(ids_at(before, i), ids_at(after, i));
    return moves;
}

void bounds_close(const Cluster *cluster)
{
    Totals *totals = &cluster->record->totals;
    totals->least_moves = least_moves(cluster);
    totals->least_recovery_s = isnan(totals->recovery_s) ? NAN : cluster->bounds->least_recovery_s;
}

const ClusterObserver bounds_probe = {
    .started = bounds_start,
    .settings_changing = note_rates,
    .shard_short = note_shortage,
    .instant_ended = end_instant,
};
