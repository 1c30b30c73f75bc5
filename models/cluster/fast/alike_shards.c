#include "models/cluster/fast/alike_shards.h"

#include "models/cluster/policy.h"
#include "models/cluster/state/disk.h"
#include "models/cluster/state/shard.h"
#include "sim/util/ids.h"

enum { SHORTEST_RUN = 8 };

/* What a node has of a run's shards, but for the first. */
typedef struct {
    NodeId node;
    uint32_t serving, leading;
    uint32_t followers; /* the other copies of those that it leads */
} Share;

typedef struct {
    uint32_t first, count; /* by number in the data set */
    GArray *shares;        /* Share, in the order in which the rule comes to the nodes */
} Run;

typedef struct {
    GArray *runs;           /* NULL until they are looked for */
    uint64_t shard_changes; /* the data set's count, for which they hold */
} Runs;

static void clear_run(void *run)
{
    g_array_unref(((Run *)run)->shares);
}

static void clear_runs(void *runs)
{
    g_clear_pointer(&((Runs *)runs)->runs, g_array_unref);
}

GArray *alike_shards_new(void)
{
    GArray *by_data = g_array_new(FALSE, TRUE, sizeof(Runs));
    g_array_set_clear_func(by_data, clear_runs);
    return by_data;
}

static bool serves_all_its_load(const Shard *shard)
{
    return shard->leader != ID_NONE &&
           (shard->writable || (shard->offered.write_bytes_s == 0 && shard->offered.read_bytes_s > 0));
}

static bool may_be_in_run(const Cluster *cluster, ShardId id)
{
    if (id == ID_NONE || !serves_all_its_load(cluster_shard(cluster, id)))
        return false;
    Load hot = workload_hot_keys(cluster, id);
    return hot.read_bytes_s == 0 && hot.write_bytes_s == 0 && hot.growth_bytes_s == 0;
}

static bool are_alike(const Shard *a, const Shard *b)
{
    return load_equals(a->offered, b->offered) && a->writable == b->writable && a->compression == b->compression;
}

static uint32_t run_length(const Cluster *cluster, const ShardId *shards, uint32_t most)
{
    uint32_t count = 0;
    while (count < most && may_be_in_run(cluster, shards[count]) &&
           are_alike(cluster_shard(cluster, shards[0]), cluster_shard(cluster, shards[count])))
        count++;
    return count;
}

/* `places` has, by node, one more than its position in `shares`; or 0. */
static Share *share_of(GArray *shares, uint32_t *places, NodeId node)
{
    if (places[node] == 0)
        places[node] = g_array_append_vals(shares, &(Share){ .node = node }, 1)->len;
    return &g_array_index(shares, Share, places[node] - 1);
}

static GArray *count_shares(const Cluster *cluster, const ShardId *shards, uint32_t count)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(Share));
    g_autofree uint32_t *places = g_new0(uint32_t, cluster->nodes->len);
    for (uint32_t i = 0; i < count; i++) {
        const Shard *shard = cluster_shard(cluster, shards[i]);
        for (CopyId id = shard->first_copy; id != ID_NONE; id = cluster_copy(cluster, id)->next)
            if (cluster_copy(cluster, id)->state == COPY_SERVING)
                share_of(shares, places, cluster_copy(cluster, id)->node)->serving++;
        Share *leader = share_of(shares, places, shard->leader);
        leader->leading++;
        leader->followers += shard->serving - 1U;
    }
    return shares;
}

static GArray *find_runs(const Cluster *cluster, const GArray *shards)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_set_clear_func(runs, clear_run);
    for (uint32_t first = 0, count = 0; first < shards->len; first += MAX(count, 1)) {
        const ShardId *ids = &g_array_index(shards, ShardId, first);
        count = run_length(cluster, ids, shards->len - first);
        if (count >= SHORTEST_RUN)
            g_array_append_vals(runs, &(Run){ first, count, count_shares(cluster, ids + 1, count - 1) }, 1);
    }
    return runs;
}

static void charge_shares(Cluster *cluster, const GArray *shares, Charge off, Charge on)
{
    for (uint32_t i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        Node *node = cluster_node_mut(cluster, share->node);
        node_add_client_load(node, share->leading * (on.reads - off.reads), share->serving * (on.writes - off.writes),
                             share->serving * (on.merging - off.merging));
        node->channels[NIC_OUT].client_bytes_s += share->followers * (on.writes - off.writes);
        disk_add_growth(cluster, share->node, share->serving * (on.growth - off.growth));
    }
}

/* Sizes differ within a run, so each shard books its own. */
static void offer_to_each(Cluster *cluster, const ShardId *ids, uint32_t count, Load offered)
{
    Shard *shards = cluster_shard_mut(cluster, 0);
    SimTime now_ns = cluster_now(cluster);
    SimTime since_ns = now_ns;
    double seconds = 0;
    for (uint32_t i = 0; i < count; i++) {
        Shard *shard = &shards[ids[i]];
        if (shard->since_ns != since_ns) {
            since_ns = shard->since_ns;
            seconds = sim_seconds(now_ns - since_ns);
        }
        if (shard->writable)
            shard_book_writes(shard, seconds);
        shard->since_ns = now_ns;
        shard->offered = offered;
    }
}

/* Gives the others of the run what the rule has given the first, which had the charge `before`. */
static void follow_first(Cluster *cluster, const Run *run, const ShardId *ids, Charge before)
{
    const Shard *first = cluster_shard(cluster, ids[0]);
    if (cluster->begun)
        cluster->policy_type->loads_changing(cluster->policy, ids + 1, run->count - 1);
    offer_to_each(cluster, ids + 1, run->count - 1, first->offered);
    charge_shares(cluster, run->shares, before, shard_charge(cluster, first));
}

/* Waste, blocked writes, uplinks and reads from followers all depend on more than a shard's load. */
static bool load_decides_all(const Cluster *cluster, const DataSet *data)
{
    return cluster->policy_type->loads_changing && cluster->policy_type->reads_at_leader &&
           cluster->write_blocks == 0 && cluster->uplinks->len == 0 && data->backing == BACKING_NONE &&
           !data->storage.keeps_old_versions && data->storage.overhead == 0;
}

static Runs *runs_of(Cluster *cluster, DataId id)
{
    const DataSet *data = cluster_data(cluster, id);
    if (cluster->alike_shards->len <= id)
        g_array_set_size(cluster->alike_shards, id + 1);
    Runs *known = &g_array_index(cluster->alike_shards, Runs, id);
    if (!known->runs || known->shard_changes != data->shard_changes) {
        clear_runs(known);
        *known = (Runs){ find_runs(cluster, data->shards), data->shard_changes };
    }
    return known;
}

bool alike_shards_rescale(Cluster *cluster, DataId id, RescaleRule *rule, Load ratios)
{
    const DataSet *data = cluster_data(cluster, id);
    if (!load_decides_all(cluster, data))
        return false;
    Runs *known = runs_of(cluster, id);
    bool runs_hold = true;
    for (uint32_t number = 0, next_run = 0; number < data->shards->len; number++) {
        const ShardId *ids = &g_array_index(data->shards, ShardId, number);
        if (next_run == known->runs->len || g_array_index(known->runs, Run, next_run).first != number) {
            if (*ids != ID_NONE)
                rule(cluster, *ids, ratios);
            continue;
        }
        const Run *run = &g_array_index(known->runs, Run, next_run++);
        const Shard *first = cluster_shard(cluster, *ids);
        Charge before = shard_charge(cluster, first);
        bool was_writable = first->writable;
        rule(cluster, *ids, ratios);
        if (first->writable == was_writable && serves_all_its_load(first)) {
            follow_first(cluster, run, ids, before);
            number += run->count - 1;
        } else {
            runs_hold = false;
        }
    }
    if (runs_hold)
        known->shard_changes = data->shard_changes;
    return true;
}
