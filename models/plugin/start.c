#include "models/plugin/start.h"

#include "models/cluster/actions.h"
#include "models/cluster/wiring.h"
#include "sim/util/ids.h"

G_STATIC_ASSERT(PLACEMENT_NULL == ID_NONE);

/* PD cuts pieces off oversized regions before it places them, region by region. */
static void split_like(Cluster *cluster, const Cluster *stock)
{
    for (ShardId shard = 0; cluster->shards->len < stock->shards->len;) {
        double bytes = shard_live_bytes(cluster, shard), piece_bytes = shard_live_bytes(stock, cluster->shards->len);
        if (bytes - shard_live_bytes(stock, shard) > piece_bytes / 2)
            shard_split(cluster, shard, piece_bytes / bytes);
        else
            shard++;
        g_assert(shard < cluster->shards->len);
    }
}

/* The new cluster refers to `scenario`, which is filled in. */
static Cluster *start_stock(Cluster *cluster, Scenario *scenario)
{
    *scenario = *cluster->scenario;
    scenario->system = attachment_of(cluster)->stock;
    Cluster *stock = cluster_new(scenario, cluster->seed, false, cluster->watch);
    if (!cluster->failure)
        cluster->failure = g_steal_pointer(&stock->failure);
    return stock;
}

void start_like_stock(Cluster *cluster)
{
    Scenario scenario;
    g_autoptr(Cluster) stock = start_stock(cluster, &scenario);
    split_like(cluster, stock);
    for (ShardId shard = 0; shard < cluster->shards->len; shard++) {
        shard_set_wanted(cluster, shard, cluster_shard(stock, shard)->wanted);
        EACH_COPY (stock, shard, copy)
            if (copy->state == COPY_SERVING)
                copy_serve(cluster, shard, copy->node);
        shard_set_leader(cluster, shard, cluster_shard(stock, shard)->leader);
    }
}

/* The first node that is there leads. */
static void serve_row(Cluster *cluster, ShardId shard, const NodeId *nodes, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i] == ID_NONE)
            continue;
        copy_serve(cluster, shard, nodes[i]);
        if (cluster_shard(cluster, shard)->leader == ID_NONE)
            shard_set_leader(cluster, shard, nodes[i]);
    }
}

void start_as_given(Cluster *cluster)
{
    const Scenario *scenario = cluster->scenario;
    const TransferModel *model = scenario->system->transfer_model;
    Scenario of_stock;
    g_autoptr(Cluster) stock = NULL;
    for (DataId id = 0; id < cluster->data->len; id++) {
        const DataSet *data = cluster_data(cluster, id);
        uint32_t copies = model->first_copies(scenario, scenario->cluster_settings, data->spec);
        /* The system's own start is slow, so it is made only where rules or a lifecycle may decide the number. */
        bool asks_stock = data->spec->lifecycle || model->least_stored_copies(scenario, data->spec) != copies;
        if (asks_stock && !stock)
            stock = start_stock(cluster, &of_stock);
        for (uint32_t number = 0; number < data->shards->len; number++) {
            ShardId shard = ids_at(data->shards, number);
            const NodeId *nodes = NULL;
            uint32_t count = data_placement_row(cluster, shard, &nodes);
            shard_set_wanted(cluster, shard, asks_stock ? cluster_shard(stock, shard)->wanted : copies);
            serve_row(cluster, shard, nodes, count);
        }
    }
}

/* The caller frees it. NULL if there is none. */
static char *row_fault(const Cluster *cluster, const NodeId *nodes, uint32_t count)
{
    if (nodes[0] == ID_NONE)
        return g_strdup("it names no leader");
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i] == ID_NONE)
            continue;
        if (nodes[i] >= cluster->nodes->len)
            return g_strdup_printf("there is no node %u", nodes[i]);
        const Node *node = cluster_node(cluster, nodes[i]);
        if (!node->spec->holds_data || !node_is_up(cluster, nodes[i]))
            return g_strdup_printf("%s is not a live data node", node->name);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (nodes[earlier] == nodes[i])
                return g_strdup_printf("%s is named twice", node->name);
    }
    return NULL;
}

void start_as_placed(Session *session)
{
    Cluster *cluster = session->cluster;
    g_autoptr(GArray) row = ids_new();
    for (ShardId id = 0; id < cluster->shards->len && !cluster->failure; id++) {
        const Shard *shard = cluster_shard(cluster, id);
        if (shard->data == ID_NONE || shard->wanted == 0 ||
            cluster_data(cluster, shard->data)->spec->placement.row_starts)
            continue;
        NodeId *nodes = (NodeId *)g_array_set_size(row, shard->wanted)->data;
        for (uint32_t i = 0; i < row->len; i++)
            nodes[i] = ID_NONE;
        session->plugin->calls.place(&session->api, session->state, id, nodes, row->len);
        g_autofree char *fault = row_fault(cluster, nodes, row->len);
        if (fault)
            session_fail(session, "illegal placement of %s/%u: %s", cluster_data(cluster, shard->data)->name,
                         shard->number, fault);
        else
            serve_row(cluster, id, nodes, row->len);
    }
}
