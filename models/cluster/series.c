#include "models/cluster/series.h"

#include "models/cluster/disk.h"
#include "models/cluster/transfer.h"

/* Large clusters get fewer samples, so that a result stays small. */
enum { FEWEST_SAMPLES = 128, MOST_SAMPLES = 512, NODE_SAMPLE_BUDGET = 32768 };

void series_start(Series *series)
{
    *series = (Series){ .interval_ns = SIM_SECOND / 4 };
}

static void note_troubles(Series *series, const Cluster *cluster)
{
    series->most_missing = MAX(series->most_missing, (uint32_t)cluster->missing_copies);
    series->most_unavailable = MAX(series->most_unavailable, (uint32_t)cluster->unavailable_shards);
}

static NodeSample sample_node(const Cluster *cluster, NodeId id)
{
    const Node *node = cluster_node(cluster, id);
    Presence absence = node->state == NODE_REMOVED ? PRESENCE_ABSENT : PRESENCE_DOWN;
    return (NodeSample){ .disk_used_bytes = disk_used(cluster, id),
                         .read_bytes_s = node->read_bytes_s,
                         .write_bytes_s = node->write_bytes_s,
                         .sent_bytes = node->sent_bytes,
                         .received_bytes = node->received_bytes,
                         .copies = node->serving,
                         .leaders = node->leaders,
                         .presence = node->state == NODE_UP ? PRESENCE_UP : absence };
}

void series_sample_now(Series *series, Cluster *cluster, uint32_t limit)
{
    note_troubles(series, cluster);
    Sample sample = { .time_s = sim_seconds(cluster_now(cluster)),
                      .missing_copies = series->most_missing,
                      .unavailable_shards = series->most_unavailable,
                      .transfers = cluster->open_transfers,
                      .limit = limit,
                      .node_count = cluster->nodes->len,
                      .nodes = g_new(NodeSample, cluster->nodes->len) };
    for (NodeId id = 0; id < sample.node_count; id++) {
        sample.nodes[id] = sample_node(cluster, id);
        sample.copied_bytes += sample.nodes[id].sent_bytes;
    }
    for (TransferId id = 0; id < cluster->transfers->len; id++) {
        const TransferPlan *plan = &cluster_transfer(cluster, id)->plan;
        double bytes = transfer_sending_bytes(cluster, id);
        sample.nodes[plan->sender].sent_bytes += bytes;
        sample.nodes[plan->to].received_bytes += bytes;
        sample.copied_bytes += bytes;
    }
    g_array_append_val(cluster->record->samples, sample);
    series->most_missing = series->most_unavailable = 0;
}

/* Keeps every other sample. The troubles of one that goes pass to the next. */
static void thin_out(Series *series, GArray *list)
{
    Sample *samples = (Sample *)(void *)list->data;
    for (uint32_t i = 1; i < list->len; i += 2) {
        uint32_t *missing = i + 1 < list->len ? &samples[i + 1].missing_copies : &series->most_missing;
        uint32_t *unavailable = i + 1 < list->len ? &samples[i + 1].unavailable_shards : &series->most_unavailable;
        *missing = MAX(*missing, samples[i].missing_copies);
        *unavailable = MAX(*unavailable, samples[i].unavailable_shards);
    }
    uint32_t kept = (list->len + 1) / 2;
    for (uint32_t i = 1; i < kept; i++) {
        Sample dropped = samples[i];
        samples[i] = samples[2 * i];
        samples[2 * i] = dropped;
    }
    g_array_set_size(list, kept);
    series->interval_ns *= 2;
}

void series_sample_until(Series *series, Cluster *cluster, SimTime to_ns, uint32_t limit)
{
    GArray *samples = cluster->record->samples;
    SimTime budget = CLAMP(NODE_SAMPLE_BUDGET / MAX(cluster->nodes->len, 1), FEWEST_SAMPLES, MOST_SAMPLES);
    while (to_ns / series->interval_ns > budget)
        thin_out(series, samples);
    while (to_ns > 0 && samples->len <= (to_ns - 1) / series->interval_ns) {
        queue_advance(cluster->queue, samples->len * series->interval_ns);
        series_sample_now(series, cluster, limit);
    }
    note_troubles(series, cluster);
}
