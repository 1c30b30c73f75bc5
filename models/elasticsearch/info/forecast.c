#include "models/elasticsearch/info/forecast.h"

#include "models/cluster/cluster.h"

typedef struct {
    double bytes, shards;
    double written_bytes, shard_seconds;
} Past;

static void add_index(const Allocator *allocator, const IndexMetadata *index, bool counts_for_load, Past *past)
{
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        past->bytes += shard_disk_bytes(allocator->cluster, shard);
        past->shards++;
        past->written_bytes += counts_for_load ? shard_written_bytes(allocator->cluster, shard) : 0;
        past->shard_seconds += counts_for_load ? sim_seconds(index->rolled_ns - index->created_ns) : 0;
    }
}

void forecast_at_rollover(Allocator *allocator, DataId id)
{
    const Cluster *cluster = allocator->cluster;
    const DataSet *data = cluster_data(cluster, id);
    SimTime now_ns = cluster_now(cluster);
    Past past = { 0 };
    bool recent = true;
    for (DataId earlier = id; data->rolls_over && earlier-- > 0;) {
        IndexMetadata *index = index_at(allocator, earlier);
        if (cluster_data(cluster, earlier)->spec != data->spec || index->shards == 0 || index->created_ns == now_ns)
            continue;
        index->rolled_ns = MIN(index->rolled_ns, now_ns);
        index->load_forecast = 0;
        /* The first index that is too old still counts. */
        add_index(allocator, index, recent, &past);
        recent = now_ns - index->created_ns <= allocator->settings.forecast_age_ns;
    }
    IndexMetadata *index = index_at(allocator, id);
    index->size_forecast = past.shards > 0 ? floor(past.bytes / past.shards) : 0;
    index->load_forecast =
        past.shard_seconds > 0 ? past.written_bytes / past.shard_seconds / allocator->settings.thread_bytes_s : 0;
}

double forecast_write_load(const Allocator *allocator, const IndexMetadata *index)
{
    if (!allocator->settings.enterprise)
        return 0;
    /* In these steps loads add up exactly, so that the order of adding cannot break a tie. */
    double load = isnan(index->settings.load_override) ? index->load_forecast : index->settings.load_override;
    return load - remainder(load, 0x1p-24);
}
