#include "models/cluster/probes/series.h"

#include <string.h>

#include "models/cluster/state/arrival.h"
#include "models/cluster/state/disk.h"

/* Large clusters get fewer samples, so that a result stays small. */
enum { FEWEST_REGULAR = 128, NODE_SAMPLE_BUDGET = 32768, REGULAR_PER_EXTRA = 4 };
/* A disk's peak is dated this much before its fall, which is the least that exported times tell apart. */
#define MOMENT_S 1e-6
/* Shares this close differ only by rounding. */
#define TIE 1e-10

void series_start(Series *series)
{
    *series = (Series){ .interval_ns = SIM_SECOND / 4, .most_slowdown = 1, .limit = RECORD_NONE };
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

static Sample *sample_at(const Cluster *cluster, uint32_t index)
{
    return &g_array_index(cluster->record->samples, Sample, index);
}

static Sample *take_sample(Series *series, const Cluster *cluster, SamplePurpose purpose)
{
    uint32_t index = cluster->record->samples->len;
    g_assert(index < G_N_ELEMENTS(series->purposes));
    series->purposes[index] = (uint8_t)purpose;
    series->counts[purpose]++;
    Sample sample = { .time_s = sim_seconds(cluster_now(cluster)),
                      .slowdown = series->most_slowdown,
                      .missing_copies = series->most_missing,
                      .unavailable_shards = series->most_unavailable,
                      .transfers = cluster->open_transfers,
                      .limit = series->limit,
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
        bytes += transfer_fetching_bytes(cluster, id);
        sample.nodes[plan->to].received_bytes += bytes;
        sample.copied_bytes += bytes;
    }
    sample.copied_bytes += cluster->fetched_bytes;
    g_array_append_val(cluster->record->samples, sample);
    series->most_missing = series->most_unavailable = 0;
    series->most_slowdown = 1;
    return sample_at(cluster, index);
}

/* Of a sample that is about to go: its troubles pass to the next one. */
static void bequeath(Series *series, const Cluster *cluster, uint32_t index)
{
    Sample *sample = sample_at(cluster, index);
    bool has_next = index + 1 < cluster->record->samples->len;
    uint32_t *missing = has_next ? &sample[1].missing_copies : &series->most_missing;
    uint32_t *unavailable = has_next ? &sample[1].unavailable_shards : &series->most_unavailable;
    double *slowdown = has_next ? &sample[1].slowdown : &series->most_slowdown;
    *slowdown = MAX(*slowdown, sample->slowdown);
    *missing = MAX(*missing, sample->missing_copies);
    *unavailable = MAX(*unavailable, sample->unavailable_shards);
    series->counts[series->purposes[index]]--;
}

static void drop_sample(Series *series, const Cluster *cluster, uint32_t index)
{
    bequeath(series, cluster, index);
    memmove(&series->purposes[index], &series->purposes[index + 1], cluster->record->samples->len - index - 1);
    g_array_remove_index(cluster->record->samples, index);
}

/* Keeps every other regular sample. Those that go are swapped to the end, where the array frees them. */
static void thin_out(Series *series, const Cluster *cluster)
{
    uint32_t kept = 0, number = 0;
    for (uint32_t i = 0; i < cluster->record->samples->len; i++) {
        if (series->purposes[i] == SAMPLE_REGULAR && number++ % 2 == 1) {
            bequeath(series, cluster, i);
            continue;
        }
        Sample sample = *sample_at(cluster, i);
        *sample_at(cluster, i) = *sample_at(cluster, kept);
        *sample_at(cluster, kept) = sample;
        series->purposes[kept++] = series->purposes[i];
    }
    g_array_set_size(cluster->record->samples, kept);
    series->interval_ns *= 2;
}

/* Whether `share` is a new peak. The sample of the earlier one then goes. */
static bool breaks_record(Series *series, const Cluster *cluster, SamplePurpose purpose, double share)
{
    if (!(share > series->peaks[purpose] + TIE))
        return false;
    series->peaks[purpose] = share;
    for (uint32_t i = cluster->record->samples->len; series->counts[purpose] > 0;)
        if (series->purposes[--i] == purpose)
            drop_sample(series, cluster, i);
    return true;
}

static bool sees_new_event(Series *series, const GArray *marks)
{
    bool is_new = false;
    for (; series->marks_seen < marks->len; series->marks_seen++)
        is_new |= g_array_index(marks, LogEntry, series->marks_seen).kind == LOG_EVENT;
    return is_new;
}

static void sample_instant(Series *series, const Cluster *cluster, SamplePurpose purpose)
{
    note_troubles(series, cluster);
    take_sample(series, cluster, purpose);
}

static void take_extra_samples(Series *series, const Cluster *cluster, uint32_t most_of_a_kind)
{
    const Record *record = cluster->record;
    bool is_copying = cluster->open_transfers > 0;
    if (sees_new_event(series, record->log) && series->counts[SAMPLE_EVENT] < most_of_a_kind)
        sample_instant(series, cluster, SAMPLE_EVENT);
    if (is_copying != series->was_copying && series->counts[SAMPLE_COPYING] < most_of_a_kind)
        sample_instant(series, cluster, SAMPLE_COPYING);
    series->was_copying = is_copying;
    if (breaks_record(series, cluster, SAMPLE_PEAK_DISK_IO, record->totals.peak_disk_io))
        sample_instant(series, cluster, SAMPLE_PEAK_DISK_IO);
    if (breaks_record(series, cluster, SAMPLE_PEAK_NIC, record->totals.peak_nic))
        sample_instant(series, cluster, SAMPLE_PEAK_NIC);
}

void series_sample_until(Series *series, const Cluster *cluster, SimTime to_ns, uint32_t limit)
{
    uint32_t budget = CLAMP(NODE_SAMPLE_BUDGET / MAX(cluster->nodes->len, 1), FEWEST_REGULAR, SERIES_MOST_REGULAR);
    series->limit = limit;
    if (to_ns > cluster_now(cluster))
        take_extra_samples(series, cluster, budget / REGULAR_PER_EXTRA);
    while (to_ns / series->interval_ns > budget)
        thin_out(series, cluster);
    while (to_ns > 0 && series->counts[SAMPLE_REGULAR] <= (to_ns - 1) / series->interval_ns) {
        queue_advance(cluster->queue, series->counts[SAMPLE_REGULAR] * series->interval_ns);
        sample_instant(series, cluster, SAMPLE_REGULAR);
    }
    note_troubles(series, cluster);
}

void series_note_disk(Series *series, const Cluster *cluster, uint32_t tier, double share)
{
    SamplePurpose purpose = SAMPLE_PEAK_DISK + MIN(tier, SERIES_MOST_TIERS);
    if (series->is_closed || !breaks_record(series, cluster, purpose, share))
        return;
    Sample *sample = take_sample(series, cluster, purpose);
    sample->time_s = fmax(sample->time_s - MOMENT_S, cluster->record->samples->len > 1 ? sample[-1].time_s : 0);
}

void series_note_slowdown(Series *series, const Cluster *cluster, double from_s, double to_s, double slowdown)
{
    double *most = &series->most_slowdown;
    for (uint32_t i = cluster->record->samples->len; i-- > 0;) {
        Sample *earlier = sample_at(cluster, i);
        if (earlier->time_s < to_s)
            *most = MAX(*most, slowdown);
        if (earlier->time_s <= from_s)
            return;
        most = &earlier->slowdown;
    }
}

/* One moment gets one sample, with the fullest that each disk was in it. The last sample stays the true end. */
static void merge_moments(Series *series, const Cluster *cluster)
{
    for (uint32_t i = cluster->record->samples->len - 1; i-- > 1;) {
        const Sample *earlier = sample_at(cluster, i - 1);
        Sample *later = sample_at(cluster, i);
        if (later->time_s - earlier->time_s > MOMENT_S / 2)
            continue;
        for (NodeId id = 0; id < earlier->node_count; id++)
            later->nodes[id].disk_used_bytes =
                fmax(later->nodes[id].disk_used_bytes, earlier->nodes[id].disk_used_bytes);
        drop_sample(series, cluster, i - 1);
    }
}

void series_close(Series *series, const Cluster *cluster)
{
    series->limit = RECORD_NONE;
    series->is_closed = true;
    sample_instant(series, cluster, SAMPLE_REGULAR);
    merge_moments(series, cluster);
}
