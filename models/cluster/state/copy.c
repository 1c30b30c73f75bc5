/* The copies of shard.h. */
#include "models/cluster/state/disk.h"
#include "models/cluster/state/loss.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

static bool was_vacated(const Cluster *cluster, ShardId shard, NodeId node)
{
    uint32_t at = cluster_shard(cluster, shard)->last_vacated;
    while (at != ID_NONE && g_array_index(cluster->vacated, Vacated, at).node != node)
        at = g_array_index(cluster->vacated, Vacated, at).earlier;
    return at != ID_NONE;
}

static void note_vacated(Cluster *cluster, ShardId id, NodeId node)
{
    if (was_vacated(cluster, id, node))
        return;
    Shard *shard = cluster_shard_mut(cluster, id);
    Vacated vacated = { node, shard->last_vacated };
    shard->last_vacated = g_array_append_val(cluster->vacated, vacated)->len - 1;
}

const Copy *copy_on(const Cluster *cluster, ShardId shard, NodeId node)
{
    for (CopyId id = cluster_shard(cluster, shard)->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next)
        if (cluster_copy(cluster, id)->node == node)
            return cluster_copy(cluster, id);
    return NULL;
}

Copy *copy_on_mut(Cluster *cluster, ShardId shard, NodeId node)
{
    return (Copy *)copy_on(cluster, shard, node);
}

void copy_mark(Cluster *cluster, ShardId shard, NodeId node, unsigned marks)
{
    copy_on_mut(cluster, shard, node)->marks = (uint8_t)marks;
}

Copy *copy_add(Cluster *cluster, ShardId shard, NodeId node)
{
    CopyId id = ids_take_slot(cluster->copies, cluster->free_copies);
    GArray *on_node = cluster_node(cluster, node)->copies;
    Copy *copy = cluster_copy_mut(cluster, id);
    *copy = (Copy){
        .shard = shard,
        .node = node,
        .next = cluster_shard(cluster, shard)->first_copy,
        .place = on_node->len,
        .clone_of = ID_NONE,
        .state = COPY_IDLE,
        .original = !cluster->begun || was_vacated(cluster, shard, node),
    };
    cluster_shard_mut(cluster, shard)->first_copy = id;
    ids_add(on_node, id);
    return copy;
}

void copy_serve(Cluster *cluster, ShardId shard_id, NodeId node)
{
    g_assert(cluster_node(cluster, node)->state == NODE_UP);
    Copy *copy = copy_on_mut(cluster, shard_id, node);
    if (!copy)
        copy = copy_add(cluster, shard_id, node);
    if (copy->state == COPY_SERVING)
        return;
    Shard *shard = cluster_shard_mut(cluster, shard_id);
    shard_begin_change(cluster, shard_id);
    disk_add_shard_bytes(cluster, node, shard_disk_bytes(cluster, shard_id) - copy->held_bytes);
    if (!copy->complete && shard->unborn > 0) {
        shard->unborn--;
        copy->original = true;
    }
    if (copy->written_mark != shard->written_bytes)
        copy->clone_of = ID_NONE;
    copy->state = COPY_SERVING;
    copy->complete = true;
    copy->held_bytes = 0;
    copy->written_mark = shard->written_bytes;
    copy->marks = 0;
    shard->serving++;
    shard->has_data = true;
    cluster_node_mut(cluster, node)->serving++;
    shard_end_change(cluster, shard_id);
}

void copy_retire(Cluster *cluster, ShardId shard_id, NodeId node)
{
    Copy *copy = copy_on_mut(cluster, shard_id, node);
    if (!copy || copy->state != COPY_SERVING)
        return;
    Shard *shard = cluster_shard_mut(cluster, shard_id);
    if (shard->leader == node)
        shard_set_leader(cluster, shard_id, ID_NONE);
    shard_begin_change(cluster, shard_id);
    if (copy->written_mark != shard->written_bytes)
        copy->clone_of = ID_NONE;
    copy->state = COPY_IDLE;
    copy->held_bytes = shard_disk_bytes(cluster, shard_id);
    copy->written_mark = shard->written_bytes;
    copy->idle_since_ns = cluster_now(cluster);
    shard->serving--;
    cluster_node_mut(cluster, node)->serving--;
    disk_add_shard_bytes(cluster, node, 0);
    shard_end_change(cluster, shard_id);
    shard_note_shortage(cluster, shard_id);
}

void copy_delete(Cluster *cluster, ShardId shard, NodeId node_id)
{
    copy_retire(cluster, shard, node_id);
    CopyId *link = &cluster_shard_mut(cluster, shard)->first_copy;
    while (*link != ID_NONE && cluster_copy(cluster, *link)->node != node_id)
        link = &cluster_copy_mut(cluster, *link)->next;
    if (*link == ID_NONE)
        return;
    Copy *copy = cluster_copy_mut(cluster, *link);
    g_assert(copy->state == COPY_IDLE);
    ids_add(cluster->free_copies, *link);
    *link = copy->next;

    Node *node = cluster_node_mut(cluster, node_id);
    cluster_copy_mut(cluster, ids_at(node->copies, node->copies->len - 1))->place = copy->place;
    g_array_remove_index_fast(node->copies, copy->place);
    /* The last copy takes the rounding errors of the sum with it. */
    disk_add_growth(cluster, node_id, 0);
    disk_add_shard_bytes(cluster, node_id, node->copies->len > 0 ? -copy->held_bytes : -node->shard_bytes);
    if (copy->original && cluster->begun && cluster_shard(cluster, shard)->wanted > 0)
        note_vacated(cluster, shard, node_id);
    if (cluster_shard(cluster, shard)->leader == ID_NONE)
        loss_suspect(cluster, shard);
    copy->shard = ID_NONE;
}

double copy_missed_bytes(const Cluster *cluster, const Copy *copy)
{
    return copy->state == COPY_SERVING ? 0 : shard_written_bytes(cluster, copy->shard) - copy->written_mark;
}
