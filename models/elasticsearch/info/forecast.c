#include "models/elasticsearch/info/forecast.h"

#include "models/cluster/cluster.h"
#include "models/elasticsearch/routing/mutable.h"
#include "models/elasticsearch/routing/observers.h"

typedef struct {
    double bytes, shards;
    double written_bytes, shard_seconds;
} Past;

static void add_index(const RoutingAllocation *allocation, const IndexMetadata *index, bool counts_for_load, Past *past)
{
    for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
        past->bytes += shard_disk_bytes(allocation->cluster, shard);
        past->shards++;
        past->written_bytes += counts_for_load ? shard_written_bytes(allocation->cluster, shard) : 0;
        past->shard_seconds += counts_for_load ? sim_seconds(index->rolled_ns - index->created_ns) : 0;
    }
}

/* The latest index of its stream before it that has not been deleted, or ID_NONE. */
static DataId earlier_in_stream(RoutingAllocation *allocation, DataId id)
{
    const Cluster *cluster = allocation->cluster;
    uint32_t *gap = &index_mut(allocation, id)->earlier_gap;
    for (*gap = MAX(*gap, 1); *gap <= id; ++*gap) {
        DataId earlier = id - *gap;
        if (cluster_data(cluster, earlier)->origin != cluster_data(cluster, id)->origin)
            continue;
        if (!cluster_data(cluster, earlier)->deleted)
            return earlier;
        *gap += MAX(index_at(allocation, earlier)->earlier_gap, 1) - 1;
    }
    return ID_NONE;
}

void forecast_at_rollover(RoutingAllocation *allocation, DataId id)
{
    const Cluster *cluster = allocation->cluster;
    const DataSet *data = cluster_data(cluster, id);
    SimTime now_ns = cluster_now(cluster);
    Past past = { 0 };
    bool recent = true;
    for (DataId earlier = id; data->rolls_over && (earlier = earlier_in_stream(allocation, earlier)) != ID_NONE;) {
        IndexMetadata *index = index_mut(allocation, earlier);
        if (index->shards == 0 || index->created_ns == now_ns)
            continue;
        if (index->rolled_ns == SIM_NEVER) {
            index->rolled_ns = now_ns;
            index->load_forecast = 0;
            NOTIFY(index_changed, allocation, earlier);
        }
        /* The first index that is too old still counts. */
        add_index(allocation, index, recent, &past);
        recent = now_ns - index->created_ns <= allocation->settings.forecast_age_ns;
    }
    IndexMetadata *index = index_mut(allocation, id);
    index->size_forecast = past.shards > 0 ? floor(past.bytes / past.shards) : 0;
    index->load_forecast =
        past.shard_seconds > 0 ? past.written_bytes / past.shard_seconds / allocation->settings.thread_bytes_s : 0;
}

double forecast_write_load(const RoutingAllocation *allocation, const IndexMetadata *index)
{
    if (!allocation->settings.enterprise)
        return 0;
    /* In these steps loads add up exactly, so that the order of adding cannot break a tie. */
    double load = isnan(index->settings.load_override) ? index->load_forecast : index->settings.load_override;
    return load - remainder(load, 0x1p-24);
}
