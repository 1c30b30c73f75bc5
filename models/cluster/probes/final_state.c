#include "models/cluster/probes/final_state.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/shard.h"
#include "sim/util/each.h"
#include "sim/util/ids.h"
#include "sim/util/units.h"

#define GROWTH_WORTH_A_WORD_S (365 * 86400.0)

static void list_nodes(const Cluster *cluster)
{
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        const Node *node = cluster_node(cluster, id);
        RecordNode listed = { node->name, g_array_copy(node->labels), node->spec->holds_data,
                              node->spec->disk_capacity_bytes, node->tier };
        g_array_append_val(cluster->record->nodes, listed);
    }
}

/* A dead node is paid for until it is removed. */
static void count_costs(const Cluster *cluster)
{
    Totals *totals = &cluster->record->totals;
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        if (cluster_node(cluster, id)->state != NODE_REMOVED)
            totals->monthly_cost += node_spec_monthly_cost(cluster_node(cluster, id)->spec);
    const TrafficPrice *prices = cluster->scenario->traffic_prices;
    for (size_t i = 0; i < cluster->scenario->traffic_price_count; i++)
        EACH_ITEM (cluster->record->crossing_bytes, const Tally, crossing)
            if (g_str_equal(crossing->name, prices[i].label))
                totals->traffic_cost += crossing->amount / GIB * prices[i].price;
}

static void reserve_placement(const Cluster *cluster)
{
    uint32_t copies = 0;
    for (NodeId id = 0; id < cluster->nodes->len; id++)
        copies += cluster_node(cluster, id)->serving;
    array_reserve(cluster->record->placement, copies);
}

/* The placement has room for them. */
static void list_copies(const Cluster *cluster, const Shard *shard)
{
    GArray *placement = cluster->record->placement;
    uint32_t first = placement->len;
    for (CopyId id = shard->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
        const Copy *copy = cluster_copy(cluster, id);
        if (copy->state != COPY_SERVING)
            continue;
        RecordCopy listed = { shard->data, shard->number, copy->node, copy->node == shard->leader };
        RecordCopy *copies = &g_array_index(placement, RecordCopy, 0);
        uint32_t place = placement->len++;
        for (; place > first && copies[place - 1].node > copy->node; place--)
            copies[place] = copies[place - 1];
        copies[place] = listed;
    }
}

/* By shard: the missing copies that have a place, because they are being filled. */
static uint16_t *copies_under_way(const Cluster *cluster)
{
    uint16_t *counts = g_new0(uint16_t, cluster->shards->len + 1);
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        if (plan->shard != ID_NONE && plan->purpose != PURPOSE_MOVE)
            counts[plan->shard]++;
    }
    return counts;
}

static bool is_barred(const Cluster *cluster, ShardId id, uint32_t data_nodes)
{
    const Shard *shard = cluster_shard(cluster, id);
    const PolicyType *type = cluster->policy_type;
    return shard->serving > 0 && !shard->quorum_lost &&
           (shard->serving >= data_nodes || (type->is_barred && type->is_barred(cluster->policy, id)));
}

void final_state_take(const Cluster *cluster)
{
    Totals *totals = &cluster->record->totals;
    g_autofree uint16_t *under_way = copies_under_way(cluster);
    list_nodes(cluster);
    count_costs(cluster);
    totals->repairable_copies = (double)(cluster->missing_copies - cluster->lost_copies);
    totals->unavailable_shards = (double)cluster->unavailable_shards;
    totals->write_blocks = cluster->write_blocks;
    if (cluster->keeps_history)
        reserve_placement(cluster);
    uint32_t data_nodes = 0;
    for (NodeId node = 0; node < cluster->nodes->len; node++)
        data_nodes += node_is_up(cluster, node) && cluster_node(cluster, node)->spec->holds_data;
    for (DataId data_id = 0; data_id < cluster->data->len; data_id++) {
        const DataSet *data = cluster_data(cluster, data_id);
        g_ptr_array_add(cluster->record->data_names, (char *)data->name);
        for (uint32_t number = 0; number < data->shards->len; number++) {
            ShardId id = ids_at(data->shards, number);
            if (id == ID_NONE)
                continue;
            const Shard *shard = cluster_shard(cluster, id);
            totals->lost_shards += shard_is_lost(cluster, id);
            int unassigned = MAX(0, shard->wanted - shard->serving - under_way[id]);
            totals->unassigned_copies += (uint64_t)unassigned;
            totals->barred_copies += unassigned > 0 && is_barred(cluster, id, data_nodes) ? unassigned : 0;
            if (cluster->keeps_history)
                list_copies(cluster, shard);
        }
    }
}

/* Then its present rate of growth does not say when it will be full. */
static bool holds_rolling_writes(const Cluster *cluster, NodeId node)
{
    const GArray *copies = cluster_node(cluster, node)->copies;
    for (uint32_t i = 0; i < copies->len; i++) {
        const Shard *shard = cluster_shard(cluster, cluster_copy(cluster, ids_at(copies, i))->shard);
        const LifecycleSpec *lifecycle = cluster_data(cluster, shard->data)->origin->lifecycle;
        if (shard->writable && lifecycle && lifecycle->is_stream && lifecycle->policy->rollover)
            return true;
    }
    return false;
}

void final_state_note_growth(const Cluster *cluster)
{
    NodeId first = ID_NONE;
    double least_s = INFINITY;
    for (NodeId id = 0; id < cluster->nodes->len; id++) {
        double growth_bytes_s = cluster_node(cluster, id)->growth_bytes_s;
        if (growth_bytes_s > 0 && disk_free(cluster, id) / growth_bytes_s < least_s) {
            least_s = disk_free(cluster, id) / growth_bytes_s;
            first = id;
        }
    }
    if (least_s > GROWTH_WORTH_A_WORD_S)
        return;
    if (holds_rolling_writes(cluster, first))
        log_add(cluster, LOG_FINDING,
                "The data still grows and rolls over. Give the run a duration to see whether a disk fills.");
    else
        log_add(cluster, LOG_FINDING,
                "The data still grows, fast enough to fill the disk of %s in another %s. Give the run a duration "
                "to see what follows.",
                cluster_node(cluster, first)->name, units_time(least_s).text);
}
