#include "analysis/results/skew.h"

#include <math.h>

typedef double (*Burden)(const RecordNode *node, const NodeSample *state);

static double skew(const Record *record, const Sample *sample, Burden burden)
{
    double sum = 0, most = 0;
    uint32_t live = 0;
    for (uint32_t i = 0; i < sample->node_count; i++) {
        const RecordNode *node = &g_array_index(record->nodes, RecordNode, i);
        if (!node->holds_data || sample->nodes[i].presence != PRESENCE_UP)
            continue;
        double amount = burden(node, &sample->nodes[i]);
        sum += amount;
        most = MAX(most, amount);
        live++;
    }
    if (live == 0)
        return NAN;
    return sum > 0 ? most * live / sum : 1;
}

static double copies(G_GNUC_UNUSED const RecordNode *node, const NodeSample *state)
{
    return state->copies;
}

static double share_of_disk(const RecordNode *node, const NodeSample *state)
{
    return state->disk_used_bytes / node->disk_capacity_bytes;
}

static double leaders(G_GNUC_UNUSED const RecordNode *node, const NodeSample *state)
{
    return state->leaders;
}

static double load(G_GNUC_UNUSED const RecordNode *node, const NodeSample *state)
{
    return state->read_bytes_s + state->write_bytes_s;
}

double skew_of_shards(const Record *record, const Sample *sample)
{
    return skew(record, sample, copies);
}

double skew_of_disks(const Record *record, const Sample *sample)
{
    return skew(record, sample, share_of_disk);
}

double skew_of_leaders(const Record *record, const Sample *sample)
{
    return skew(record, sample, leaders);
}

double skew_of_load(const Record *record, const Sample *sample)
{
    return skew(record, sample, load);
}
