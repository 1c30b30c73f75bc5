#include "models/cluster/load/offered.h"

#include "models/cluster/fast/alike_shards.h"
#include "models/cluster/policy.h"
#include "models/cluster/state/shard.h"
#include "sim/kernel/random.h"
#include "sim/util/ids.h"

#define SEQUENTIAL_KEYS ID_NONE

typedef struct {
    ShardId shard;
    uint32_t owner; /* an event, or SEQUENTIAL_KEYS */
    Load load;
} Pin;

GArray *workload_pins_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Pin));
}

static Pin *pin_at(const Cluster *cluster, uint32_t place)
{
    return &g_array_index(cluster->pins, Pin, place);
}

/* What rounding leaves of a load that was added and taken off again is no load. */
static double add_rate(double rate, double change)
{
    double sum = rate + change;
    return sum > 1e-12 * rate ? sum : 0;
}

static Load add_load(Load load, Load more, double factor)
{
    return (Load){ add_rate(load.read_bytes_s, more.read_bytes_s * factor),
                   add_rate(load.write_bytes_s, more.write_bytes_s * factor),
                   add_rate(load.growth_bytes_s, more.growth_bytes_s * factor) };
}

static Load sum_pins(const Cluster *cluster, ShardId shard, bool sequential_too)
{
    Load sum = { 0 };
    for (uint32_t i = 0; i < cluster->pins->len; i++)
        if (pin_at(cluster, i)->shard == shard && (sequential_too || pin_at(cluster, i)->owner != SEQUENTIAL_KEYS))
            sum = add_load(sum, pin_at(cluster, i)->load, 1);
    return sum;
}

Load workload_pinned(const Cluster *cluster, ShardId shard)
{
    return sum_pins(cluster, shard, true);
}

Load workload_hot_keys(const Cluster *cluster, ShardId shard)
{
    return sum_pins(cluster, shard, false);
}

static void offer(Cluster *cluster, ShardId shard, Load load, double factor)
{
    shard_set_offered(cluster, shard, add_load(cluster_shard(cluster, shard)->offered, load, factor));
}

static GArray *present_shards(const DataSet *data)
{
    GArray *shards = ids_new();
    for (uint32_t number = 0; number < data->shards->len; number++)
        if (ids_at(data->shards, number) != ID_NONE)
            ids_add(shards, ids_at(data->shards, number));
    return shards;
}

static void offer_by_rank(Cluster *cluster, const DataSet *data, GArray *shards, Load load, double exponent)
{
    g_autofree char *stream = g_strconcat("ranks of ", data->name, NULL);
    g_autoptr(Random) random = random_new(cluster->seed, stream);
    random_shuffle(random, shards->data, shards->len, sizeof(ShardId));
    double total = 0;
    for (uint32_t rank = 1; rank <= shards->len; rank++)
        total += pow(rank, -exponent);
    for (uint32_t rank = 1; rank <= shards->len; rank++)
        offer(cluster, ids_at(shards, rank - 1), load, pow(rank, -exponent) / total);
}

void workload_add_hot_key(Cluster *cluster, ShardId shard, Load load, uint32_t owner)
{
    Pin pin = { shard, owner, load };
    offer(cluster, shard, load, 1);
    g_array_append_val(cluster->pins, pin);
}

void workload_spread(Cluster *cluster, DataId id, const WorkloadSpec *spec, Load load)
{
    const DataSet *data = cluster_data(cluster, id);
    uint32_t number = spec->steps ? spec->steps->shard : ALL_SHARDS;
    if (number < data->shards->len && ids_at(data->shards, number) != ID_NONE) {
        offer(cluster, ids_at(data->shards, number), load, 1);
        return;
    }
    g_autoptr(GArray) shards = present_shards(data);
    if (shards->len == 0)
        return;
    if (spec->keys == KEYS_ZIPF) {
        offer_by_rank(cluster, data, shards, load, spec->zipf_exponent);
    } else if (spec->keys == KEYS_SEQUENTIAL && cluster->policy_type->orders_keys) {
        bool has_last = cluster_shard(cluster, data->last_shard)->data == id;
        workload_add_hot_key(cluster, has_last ? data->last_shard : ids_at(shards, shards->len - 1), load,
                             SEQUENTIAL_KEYS);
    } else {
        double total = 0;
        for (uint32_t i = 0; i < shards->len; i++)
            total += cluster_shard(cluster, ids_at(shards, i))->key_share;
        for (uint32_t i = 0; i < shards->len; i++)
            offer(cluster, ids_at(shards, i), load, cluster_shard(cluster, ids_at(shards, i))->key_share / total);
    }
}

static double ratio(double before, double after)
{
    return before > 0 ? after / before : 1;
}

static Load rescale(Load load, Load ratios)
{
    return (Load){ load.read_bytes_s * ratios.read_bytes_s, load.write_bytes_s * ratios.write_bytes_s,
                   load.growth_bytes_s * ratios.growth_bytes_s };
}

static void rescale_shard(Cluster *cluster, ShardId shard, Load ratios)
{
    Load hot = workload_hot_keys(cluster, shard);
    Load rest = add_load(cluster_shard(cluster, shard)->offered, hot, -1);
    if (rest.read_bytes_s > 0 || rest.write_bytes_s > 0)
        shard_set_offered(cluster, shard, add_load(hot, rescale(rest, ratios), 1));
}

void workload_rescale(Cluster *cluster, DataId data, Load before, Load after)
{
    if (load_equals(before, after))
        return;
    const Load ratios = { ratio(before.read_bytes_s, after.read_bytes_s),
                          ratio(before.write_bytes_s, after.write_bytes_s),
                          ratio(before.growth_bytes_s, after.growth_bytes_s) };
    const GArray *shards = cluster_data(cluster, data)->shards;
    if (!alike_shards_rescale(cluster, data, rescale_shard, ratios))
        for (uint32_t number = 0; number < shards->len; number++)
            if (ids_at(shards, number) != ID_NONE)
                rescale_shard(cluster, ids_at(shards, number), ratios);
    for (uint32_t i = 0; i < cluster->pins->len; i++) {
        Pin *pin = pin_at(cluster, i);
        if (pin->owner == SEQUENTIAL_KEYS && cluster_shard(cluster, pin->shard)->data == data)
            pin->load = rescale(pin->load, ratios);
    }
}

void workload_withdraw(Cluster *cluster, DataId data, bool reads_too)
{
    for (uint32_t i = cluster->pins->len; i-- > 0;) {
        Pin *pin = pin_at(cluster, i);
        if (pin->owner != SEQUENTIAL_KEYS || cluster_shard(cluster, pin->shard)->data != data)
            continue;
        pin->load = (Load){ .read_bytes_s = pin->load.read_bytes_s };
        if (reads_too || pin->load.read_bytes_s == 0)
            g_array_remove_index(cluster->pins, i);
    }
    g_autoptr(GArray) shards = present_shards(cluster_data(cluster, data));
    for (uint32_t i = 0; i < shards->len; i++) {
        Load kept = workload_pinned(cluster, ids_at(shards, i));
        if (!reads_too)
            kept.read_bytes_s = cluster_shard(cluster, ids_at(shards, i))->offered.read_bytes_s;
        shard_set_offered(cluster, ids_at(shards, i), kept);
    }
}

static void forget(Cluster *cluster, DataId data)
{
    for (uint32_t i = cluster->pins->len; i-- > 0;)
        if (cluster_shard(cluster, pin_at(cluster, i)->shard)->data == data)
            g_array_remove_index(cluster->pins, i);
}

void workload_end_hot_keys(Cluster *cluster, uint32_t owner)
{
    for (uint32_t i = cluster->pins->len; i-- > 0;) {
        if (pin_at(cluster, i)->owner != owner)
            continue;
        offer(cluster, pin_at(cluster, i)->shard, pin_at(cluster, i)->load, -1);
        g_array_remove_index(cluster->pins, i);
    }
}

static void divide(Cluster *cluster, ShardId shard, ShardId piece, double share)
{
    Load *offered = &cluster_shard_mut(cluster, shard)->offered;
    Load spread = add_load(*offered, workload_pinned(cluster, shard), -1);
    cluster_shard_mut(cluster, piece)->offered = add_load((Load){ 0 }, spread, share);
    *offered = add_load(*offered, spread, -share);
}

static void combine(Cluster *cluster, ShardId source, ShardId target)
{
    Load *offered = &cluster_shard_mut(cluster, target)->offered;
    *offered = add_load(*offered, cluster_shard(cluster, source)->offered, 1);
    for (uint32_t i = 0; i < cluster->pins->len; i++)
        if (pin_at(cluster, i)->shard == source)
            pin_at(cluster, i)->shard = target;
}

const ClusterObserver offered_observer = {
    .data_deleting = forget,
    .shard_divided = divide,
    .shards_combined = combine,
};
