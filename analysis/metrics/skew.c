#include "analysis/metrics/skew.h"

#include <math.h>

static double amount_of(Burden burden, const RecordNode *node, const NodeSample *state)
{
    const double amounts[BURDENS] = {
        [BURDEN_SHARDS] = state->copies,
        [BURDEN_DISK] = state->disk_used_bytes / node->disk_capacity_bytes,
        [BURDEN_LEADERS] = state->leaders,
        [BURDEN_LOAD] = state->read_bytes_s + state->write_bytes_s,
    };
    return amounts[burden];
}

typedef struct {
    double sum, most;
    uint32_t live;
} TierLoad;

/* One for each tier. The caller frees them. */
static TierLoad *sum_by_tier(const Record *record, const Sample *sample, Burden burden)
{
    TierLoad *tiers = g_new0(TierLoad, record->tiers->len + 1);
    for (uint32_t i = 0; i < sample->node_count; i++) {
        const RecordNode *node = &g_array_index(record->nodes, RecordNode, i);
        if (!node->holds_data || sample->nodes[i].presence != PRESENCE_UP)
            continue;
        double amount = amount_of(burden, node, &sample->nodes[i]);
        TierLoad *tier = &tiers[node->tier];
        *tier = (TierLoad){ tier->sum + amount, MAX(tier->most, amount), tier->live + 1 };
    }
    return tiers;
}

static double skew(TierLoad tier)
{
    return tier.live == 0 ? NAN : tier.sum > 0 ? tier.most * tier.live / tier.sum : 1;
}

double skew_in_tier(const Record *record, const Sample *sample, uint32_t tier, Burden burden)
{
    g_autofree TierLoad *tiers = sum_by_tier(record, sample, burden);
    return skew(tiers[tier]);
}

uint32_t skew_live_nodes(const Record *record, const Sample *sample, uint32_t tier)
{
    g_autofree TierLoad *tiers = sum_by_tier(record, sample, BURDEN_SHARDS);
    return tiers[tier].live;
}

static double highest_skew(const Record *record, const Sample *sample, Burden burden)
{
    g_autofree TierLoad *tiers = sum_by_tier(record, sample, burden);
    double highest = NAN;
    for (uint32_t tier = 0; tier < record->tiers->len; tier++)
        highest = fmax(highest, skew(tiers[tier]));
    return highest;
}

double skew_of_shards(const Record *record, const Sample *sample)
{
    return highest_skew(record, sample, BURDEN_SHARDS);
}

double skew_of_disks(const Record *record, const Sample *sample)
{
    return highest_skew(record, sample, BURDEN_DISK);
}

double skew_of_leaders(const Record *record, const Sample *sample)
{
    return highest_skew(record, sample, BURDEN_LEADERS);
}

double skew_of_load(const Record *record, const Sample *sample)
{
    return highest_skew(record, sample, BURDEN_LOAD);
}
