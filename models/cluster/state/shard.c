#include "models/cluster/state/shard.h"

#include "models/cluster/observers.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/channels.h"
#include "models/cluster/state/disk.h"

/* Rates are multiples of this, so that taking a shard's load off a node undoes adding it, exactly. */
#define RATE_STEP (1.0 / 65536)

static double stepped(double bytes_s)
{
    return rint(bytes_s / RATE_STEP) * RATE_STEP;
}

static double seconds_since_change(const Cluster *cluster, const Shard *shard)
{
    return sim_seconds(cluster_now(cluster) - shard->since_ns);
}

Load shard_load(const Shard *shard)
{
    return (Load){ .read_bytes_s = shard->leader != ID_NONE ? shard->offered.read_bytes_s : 0,
                   .write_bytes_s = shard->writable ? shard->offered.write_bytes_s : 0,
                   .growth_bytes_s = shard->writable ? shard->offered.growth_bytes_s : 0 };
}

double shard_disk_growth(const Shard *shard)
{
    return (shard_load(shard).growth_bytes_s + shard->waste_bytes_s) * shard->compression;
}

double shard_live_bytes(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    return shard->live_bytes + shard_load(shard).growth_bytes_s * seconds_since_change(cluster, shard);
}

double shard_disk_bytes(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    double bytes = (shard->live_bytes + shard->waste_bytes) * shard->compression;
    return shard->writable ? bytes + shard_disk_growth(shard) * seconds_since_change(cluster, shard) : bytes;
}

double shard_written_bytes(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    return shard->written_bytes + shard_load(shard).write_bytes_s * seconds_since_change(cluster, shard);
}

static inline void charge_replication(Cluster *cluster, NodeId leader, NodeId follower, double bytes_s)
{
    Channel *crossed[2 * SCENARIO_MAX_UPLINKS];
    size_t count = cluster->uplinks->len > 0 ? channels_between(cluster, leader, follower, crossed) : 0;
    for (size_t i = 0; i < count; i++)
        crossed[i]->client_bytes_s += bytes_s;
    cluster->uplinks_dirty |= count > 0;
    cluster_node_mut(cluster, leader)->channels[NIC_OUT].client_bytes_s += bytes_s;
}

/* The serving copies on nodes that take all reads. Only data with a backing has any. */
static uint32_t dedicated_readers(const Cluster *cluster, const Shard *shard)
{
    uint32_t count = 0;
    CopyId first = cluster_data(cluster, shard->data)->backing == BACKING_STORE ? shard->first_copy : ID_NONE;
    for (CopyId id = first; id != ID_NONE; id = cluster_copy(cluster, id)->next)
        count += cluster_copy(cluster, id)->state == COPY_SERVING &&
                 cluster_node(cluster, cluster_copy(cluster, id)->node)->takes_reads;
    return count;
}

Charge shard_charge(const Cluster *cluster, const Shard *shard)
{
    Load load = shard_load(shard);
    if (load.read_bytes_s == 0 && load.write_bytes_s == 0)
        return (Charge){ 0 };
    uint32_t readers = dedicated_readers(cluster, shard);
    double writes = stepped(load.write_bytes_s);
    return (Charge){ .reads = stepped(cluster->policy_type->reads_at_leader
                                          ? load.read_bytes_s
                                          : load.read_bytes_s / (readers > 0 ? readers : shard->serving)),
                     .writes = writes,
                     .merging = stepped(writes * cluster_data(cluster, shard->data)->storage.merge_amplification),
                     .growth = stepped(shard_disk_growth(shard)),
                     .is_loaded = true,
                     .has_dedicated_readers = readers > 0 };
}

/* Takes one charge off the shard's nodes, and puts another on them. Clients sit outside every uplink. */
static inline void charge_nodes(Cluster *cluster, const Shard *shard, Charge off, Charge on)
{
    if (!off.is_loaded && !on.is_loaded)
        return;
    bool leader_reads = cluster->policy_type->reads_at_leader;
    bool all_read = !off.has_dedicated_readers && !on.has_dedicated_readers;
    double reads = on.reads - off.reads;
    double writes = on.writes - off.writes;
    double merging = on.merging - off.merging;
    for (CopyId id = shard->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
        const Copy *copy = cluster_copy(cluster, id);
        if (copy->state != COPY_SERVING)
            continue;
        Node *node = cluster_node_mut(cluster, copy->node);
        double own_reads = (leader_reads ? copy->node == shard->leader : all_read || node->takes_reads) ? reads : 0;
        node_add_client_load(node, own_reads, writes, merging);
        if (copy->node != shard->leader && writes != 0)
            charge_replication(cluster, shard->leader, copy->node, writes);
        disk_add_growth(cluster, copy->node, on.growth - off.growth);
    }
}

static uint64_t missing_copies(const Shard *shard)
{
    return (uint64_t)MAX(0, shard->wanted - shard->serving - shard->unborn);
}

static uint64_t lost_copies(const Shard *shard)
{
    return shard->data_lost || shard->quorum_lost ? missing_copies(shard) : 0;
}

/* The first requests to a new data set wait for it to start. */
static bool is_unavailable(const Cluster *cluster, const Shard *shard)
{
    return shard->leader == ID_NONE && shard->wanted > 0 && shard->warming == 0 &&
           (shard->has_data || shard->unborn == 0 || !cluster_data(cluster, shard->data)->starting);
}

static double refused_load(const Cluster *cluster, const Shard *shard)
{
    const Load *offered = &shard->offered;
    if (shard->leader == ID_NONE)
        return is_unavailable(cluster, shard) ? stepped(offered->read_bytes_s + offered->write_bytes_s) : 0;
    return shard->writable || offered->write_bytes_s == 0 ? 0 : stepped(offered->write_bytes_s);
}

static bool takes_writes(const Cluster *cluster, const Shard *shard)
{
    if (shard->leader == ID_NONE || shard->offered.write_bytes_s == 0 ||
        cluster_data(cluster, shard->data)->write_blocked || cluster_data(cluster, shard->data)->read_only ||
        cluster_data(cluster, shard->data)->backing >= BACKING_SNAPSHOT)
        return false;
    CopyId first = cluster->write_blocks > 0 ? shard->first_copy : ID_NONE;
    for (CopyId id = first; id != ID_NONE; id = cluster_copy(cluster, id)->next) {
        const Copy *copy = cluster_copy(cluster, id);
        if (copy->state == COPY_SERVING && cluster_node(cluster, copy->node)->disk_full)
            return false;
    }
    return true;
}

static void waste_reaches_limit(void *cluster, uint32_t shard)
{
    shard_refresh(cluster, shard);
}

/* Waste piles up until it is the share that the engine allows. From then on merges hold it at that share. */
static void plan_waste(Cluster *cluster, ShardId id)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    const Storage *storage = &cluster_data(cluster, shard->data)->storage;
    Load load = shard_load(shard);
    double made_bytes_s = load.write_bytes_s * storage->overhead;
    if (storage->keeps_old_versions)
        made_bytes_s += fmax(0, load.write_bytes_s - load.growth_bytes_s);
    if (made_bytes_s == 0)
        return;
    double allowed_per_live = storage->most_waste / (1 - storage->most_waste);
    double allowed_bytes_s = allowed_per_live * load.growth_bytes_s;
    double room_bytes = allowed_per_live * shard->live_bytes - shard->waste_bytes;

    shard->waste_bytes_s = room_bytes > 1 ? made_bytes_s : fmin(made_bytes_s, allowed_bytes_s);
    if (shard->waste_bytes_s > allowed_bytes_s)
        shard->waste_timer = queue_schedule(
            cluster->queue, sim_after_seconds(shard->since_ns, room_bytes / (made_bytes_s - allowed_bytes_s)),
            waste_reaches_limit, cluster, id);
}

/* Books what has been written at the present rates, which are about to change. */
static inline void close_stretch(Cluster *cluster, ShardId id)
{
    if (cluster->begun && cluster->policy_type->load_changing)
        cluster->policy_type->load_changing(cluster->policy, id);
    Shard *shard = cluster_shard_mut(cluster, id);
    if (shard->writable) {
        shard_book_writes(shard, seconds_since_change(cluster, shard));
        queue_cancel(cluster->queue, &shard->waste_timer);
    }
    shard->since_ns = cluster_now(cluster);
    if (shard->data != ID_NONE)
        cluster_data_mut(cluster, shard->data)->shard_changes++;
    cluster->refused_bytes_s -= refused_load(cluster, shard);
}

static inline void open_stretch(Cluster *cluster, ShardId id)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    shard->writable = takes_writes(cluster, shard);
    shard->waste_bytes_s = 0;
    if (shard->writable)
        plan_waste(cluster, id);
    cluster->refused_bytes_s += refused_load(cluster, shard);
}

void shard_begin_change(Cluster *cluster, ShardId id)
{
    close_stretch(cluster, id);
    const Shard *shard = cluster_shard(cluster, id);
    charge_nodes(cluster, shard, shard_charge(cluster, shard), (Charge){ 0 });
    cluster->missing_copies -= missing_copies(shard);
    cluster->lost_copies -= lost_copies(shard);
    cluster->unavailable_shards -= is_unavailable(cluster, shard);
}

void shard_end_change(Cluster *cluster, ShardId id)
{
    open_stretch(cluster, id);
    Shard *shard = cluster_shard_mut(cluster, id);
    charge_nodes(cluster, shard, (Charge){ 0 }, shard_charge(cluster, shard));
    if (shard->leader != ID_NONE)
        shard->data_lost = shard->quorum_lost = false;
    cluster->missing_copies += missing_copies(shard);
    cluster->lost_copies += lost_copies(shard);
    cluster->unavailable_shards += is_unavailable(cluster, shard);
}

void shard_set_offered(Cluster *cluster, ShardId id, Load offered)
{
    close_stretch(cluster, id);
    Shard *shard = cluster_shard_mut(cluster, id);
    Charge before = shard_charge(cluster, shard);
    shard->offered = offered;
    open_stretch(cluster, id);
    charge_nodes(cluster, shard, before, shard_charge(cluster, shard));
}

void shard_refresh(Cluster *cluster, ShardId id)
{
    shard_begin_change(cluster, id);
    shard_end_change(cluster, id);
}

void shard_resize(Cluster *cluster, ShardId id, double live_bytes, double waste_bytes)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    double before = shard_disk_bytes(cluster, id);
    shard->live_bytes = live_bytes;
    shard->waste_bytes = waste_bytes;
    double change = shard_disk_bytes(cluster, id) - before;
    for (CopyId copy = shard->first_copy; copy != ID_NONE; copy = cluster_copy(cluster, copy)->next)
        if (cluster_copy(cluster, copy)->state == COPY_SERVING)
            disk_add_shard_bytes(cluster, cluster_copy(cluster, copy)->node, change);
}

void shard_note_shortage(Cluster *cluster, ShardId id)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    if (!cluster->begun || shard->serving + shard->unborn >= shard->wanted)
        return;
    shard->was_short = true;
    CLUSTER_NOTIFY(shard_short, cluster, id);
}

void shard_set_wanted(Cluster *cluster, ShardId id, uint32_t copies)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    shard_begin_change(cluster, id);
    bool is_new = cluster->begun && !shard->has_data && shard->wanted == 0;
    shard->thinned |= copies < shard->wanted;
    shard->wanted = (uint16_t)MIN(copies, UINT16_MAX);
    shard->unborn = is_new ? shard->wanted : (uint16_t)CLAMP(shard->wanted - shard->serving, 0, shard->unborn);
    shard_end_change(cluster, id);
    shard_note_shortage(cluster, id);
}

void shard_set_leader(Cluster *cluster, ShardId id, NodeId node)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    if (shard->leader == node)
        return;
    g_assert(node == ID_NONE || copy_on(cluster, id, node)->state == COPY_SERVING);
    shard_begin_change(cluster, id);
    if (shard->leader != ID_NONE)
        cluster_node_mut(cluster, shard->leader)->leaders--;
    shard->leader = node;
    if (node != ID_NONE)
        cluster_node_mut(cluster, node)->leaders++;
    shard_end_change(cluster, id);
}

void shard_mark_lost(Cluster *cluster, ShardId id, bool data, bool quorum)
{
    Shard *shard = cluster_shard_mut(cluster, id);
    cluster->lost_copies -= lost_copies(shard);
    shard->data_lost |= data;
    shard->quorum_lost |= quorum;
    cluster->lost_copies += lost_copies(shard);
}

bool shard_is_lost(const Cluster *cluster, ShardId id)
{
    const Shard *shard = cluster_shard(cluster, id);
    if (!shard->has_data || shard->serving > 0 || cluster_data(cluster, shard->data)->backing != BACKING_NONE)
        return false;
    for (CopyId at = shard->first_copy; at != ID_NONE; at = cluster_copy(cluster, at)->next) {
        const Copy *copy = cluster_copy(cluster, at);
        if (copy->complete && !cluster_node(cluster, copy->node)->gone_for_good &&
            copy_missed_bytes(cluster, copy) == 0)
            return false;
    }
    return true;
}
