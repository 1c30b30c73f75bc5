#include "analysis/metrics/metrics.h"

#include <string.h>

#include "analysis/metrics/skew.h"
#include "sim/util/each.h"

const char *const outcome_names[] = {
    [OUTCOME_SETTLED] = "settled",
    [OUTCOME_STUCK] = "stuck",
    [OUTCOME_MOVING] = "moving",
    [OUTCOME_CYCLING] = "cycling",
    NULL,
};

static const char *const hardware_limits[] = { "nic", "disk", "uplink", NULL };

static double data_loss(const Record *record, G_GNUC_UNUSED const Sample *last)
{
    const Totals *totals = &record->totals;
    return totals->shards_ever_lost > 0 || totals->quorum_lost_shards > 0 ? 1 : totals->shards_ever_lost;
}

static const char *bottleneck(const Record *record)
{
    const Tally *longest = tally_largest(record->limits);
    return longest ? longest->name : NULL;
}

#define REAL(in, field) .unit = (in), .source = SOURCE_REAL, .offset = offsetof(Totals, field)
#define COUNT(field) .unit = UNIT_COUNT, .source = SOURCE_COUNT, .offset = offsetof(Totals, field)
#define CHOICE(field, names)                                                                                           \
    .unit = UNIT_WORD, .source = SOURCE_CHOICE, .offset = offsetof(Totals, field), .words = (names)
#define DERIVED(in, function) .unit = (in), .source = SOURCE_DERIVED, .derive = (function)
#define SKEW(function) DERIVED(UNIT_RATIO, function)
#define WORD(function) .unit = UNIT_WORD, .source = SOURCE_WORD, .word = (function)

/* New rows go last, as this is the order of a study's exported columns. */
const Metric metrics[] = {
    { "outcome", "Outcome", CHOICE(outcome, outcome_names) },
    { "end_time", "End of the run", REAL(UNIT_SECONDS, end_s) },
    { "recovery_time", "Recovery time", REAL(UNIT_SECONDS, recovery_s), .goal = GOAL_RECOVERY, .topic = "Recovery",
      .if_null = "not completed" },
    { "settle_time", "Time to settle", REAL(UNIT_SECONDS, settle_s), .goal = GOAL_REST, .topic = "Settling",
      .if_null = "not completed" },
    { "moves", "Moves", COUNT(moves), .topic = "Moves", .shown_if_zero = true },
    { "moved_bytes", "Data moved", REAL(UNIT_BYTES, moved_bytes), .topic = "Moves", .after = " moved" },
    { "rebuilds", "Rebuilds", COUNT(rebuilds), .topic = "Rebuilds" },
    { "rebuilt_bytes", "Data rebuilt", REAL(UNIT_BYTES, rebuilt_bytes), .topic = "Rebuilds", .after = " sent" },
    { "wasted_moves", "Needless moves", COUNT(wasted_moves), .topic = "Waste", .before = "needless moves " },
    { "cancelled_bytes", "Data sent in vain", REAL(UNIT_BYTES, cancelled_bytes), .topic = "Waste",
      .before = "cancelled transfers " },
    { "leader_transfers", "Leader transfers", COUNT(leader_transfers), .topic = "Changes",
      .before = "leader transfers " },
    { "splits", "Splits", COUNT(splits), .topic = "Changes", .before = "splits " },
    { "merges", "Merges", COUNT(merges), .topic = "Changes", .before = "merges " },
    { "refused", "Refused requests", COUNT(refused), .topic = "Refused" },
    { "shard_skew", "Shard skew", SKEW(skew_of_shards), .topic = "Skew", .before = "shards " },
    { "disk_skew", "Disk skew", SKEW(skew_of_disks), .topic = "Skew", .before = "disk " },
    { "leader_skew", "Leader skew", SKEW(skew_of_leaders), .topic = "Skew", .before = "leaders " },
    { "load_skew", "Load skew", SKEW(skew_of_load), .topic = "Skew", .before = "load " },
    { "peak_disk", "Peak disk use", REAL(UNIT_SHARE, peak_disk), .topic = "Peak disk", .shown_if_zero = true },
    { "lost_shards", "Shards lost at the end", COUNT(lost_shards), .topic = "Damage", .before = "lost shards " },
    { "unassigned_copies", "Unassigned copies", COUNT(unassigned_copies), .topic = "Damage",
      .before = "unassigned copies " },
    { "unavailable_time", "Time with data unreadable", REAL(UNIT_SECONDS, unavailable_s), .topic = "Outage",
      .before = "data unreadable for ", .if_null = "data stays unreadable" },
    { "write_blocked_time", "Time with writes blocked", REAL(UNIT_SECONDS, write_blocked_s), .topic = "Outage",
      .before = "writes blocked for ", .if_null = "writes stay blocked" },
    { "bottleneck", "Bottleneck", WORD(bottleneck), .words = hardware_limits, .names_setting = true },
    { "least_moves", "Fewest possible moves", REAL(UNIT_COUNT, least_moves), .topic = "At best", .before = "moves " },
    { "least_recovery_time", "Shortest possible recovery", REAL(UNIT_SECONDS, least_recovery_s), .topic = "At best",
      .before = "recovery in " },
    { "peak_disk_io", "Peak disk load", REAL(UNIT_SHARE, peak_disk_io), .topic = "Peak load", .before = "disk " },
    { "peak_nic", "Peak NIC load", REAL(UNIT_SHARE, peak_nic), .topic = "Peak load", .before = "NIC " },
    { "disk_busy_time", "Time with a busy disk", REAL(UNIT_SECONDS, disk_busy_s), .topic = "Above 80%",
      .before = "a disk for ", .if_null = "a disk, without end" },
    { "nic_busy_time", "Time with a busy NIC", REAL(UNIT_SECONDS, nic_busy_s), .topic = "Above 80%",
      .before = "a NIC for ", .if_null = "a NIC, without end" },
    { "unserved_bytes", "Unserved client load", REAL(UNIT_BYTES, unserved_bytes), .topic = "Unserved",
      .after = " of client load", .if_null = "client load, without end" },
    { "faults", "Random faults", REAL(UNIT_COUNT, faults) },
    { "data_loss", "Data loss", DERIVED(UNIT_COUNT, data_loss), .is_chance = true },
    { "shards_ever_lost", "Shards ever lost", REAL(UNIT_COUNT, shards_ever_lost) },
    { "longest_recovery", "Longest recovery", REAL(UNIT_SECONDS, longest_recovery_s), .goal = GOAL_RECOVERY },
    { "degraded_time", "Time with copies missing", REAL(UNIT_SECONDS, degraded_s), .goal = GOAL_RECOVERY },
    { "finish_time", "Time to finish", REAL(UNIT_SECONDS, finish_s), .goal = GOAL_REST },
    { "skipped_events", "Skipped events", REAL(UNIT_COUNT, skipped_events), .topic = "Skipped",
      .before = "events that never happened " },
    { "quorum_lost_shards", "Regions without a majority", REAL(UNIT_COUNT, quorum_lost_shards), .topic = "No quorum",
      .before = "regions without a majority for good " },
    { "first_loss_time", "First loss of data", REAL(UNIT_SECONDS, first_loss_s), .null_is_never = true },
    { "barred_copies", "Copies that no node may take", REAL(UNIT_COUNT, barred_copies) },
    { "last_recovery_time", "Recovery after the last event", REAL(UNIT_SECONDS, last_recovery_s),
      .goal = GOAL_RECOVERY },
    { "last_rebuild_time", "Rebuilding after the last event", REAL(UNIT_SECONDS, last_rebuild_s) },
    { "monthly_cost", "Monthly cost", REAL(UNIT_MONEY, monthly_cost), .topic = "Cost", .after = " a month" },
    { "traffic_cost", "Traffic cost", REAL(UNIT_MONEY, traffic_cost), .topic = "Cost", .after = " for traffic" },
    { "full_disks", "Full disks", REAL(UNIT_COUNT, full_disks) },
    { "peak_slowdown", "Peak slowdown", REAL(UNIT_RATIO, peak_slowdown) },
    { "slow_time", "Time with slow requests", REAL(UNIT_SECONDS, slow_s) },
    { "copysets", "Copysets", REAL(UNIT_COUNT, copysets) },
    { "repairable_copies", "Copies left to repair", REAL(UNIT_COUNT, repairable_copies) },
    { "unavailable_shards", "Shards unreadable at the end", REAL(UNIT_COUNT, unavailable_shards) },
    { "write_blocks", "Blocks on writes at the end", REAL(UNIT_COUNT, write_blocks) },
    { .key = NULL },
};

const TallyMetric tally_metrics[] = {
    { "crossing_bytes", offsetof(Record, crossing_bytes), UNIT_BYTES, .per_label = true, .if_absent = NAN },
    { "limits", offsetof(Record, limits), UNIT_SECONDS, .if_absent = 0 },
    { "holds", offsetof(Record, holds), UNIT_SECONDS, .if_absent = 0 },
    { .key = NULL },
};

#define NODE_MEASURE(name, expression)                                                                                 \
    static double name(G_GNUC_UNUSED const RecordNode *node, G_GNUC_UNUSED const NodeSample *state)                    \
    {                                                                                                                  \
        return (expression);                                                                                           \
    }

NODE_MEASURE(alive, state->presence == PRESENCE_UP)
NODE_MEASURE(copies, state->copies)
NODE_MEASURE(leaders, state->leaders)
NODE_MEASURE(disk_used, state->disk_used_bytes)
NODE_MEASURE(disk_capacity, node->disk_capacity_bytes)
NODE_MEASURE(read_rate, state->read_bytes_s)
NODE_MEASURE(write_rate, state->write_bytes_s)

const NodeMetric node_metrics[] = {
    { "alive", UNIT_FLAG, alive },
    { "copies", UNIT_COUNT, copies },
    { "leaders", UNIT_COUNT, leaders },
    { "disk_used", UNIT_BYTES, disk_used },
    { "disk_capacity", UNIT_BYTES, disk_capacity },
    { "read_rate", UNIT_RATE, read_rate },
    { "write_rate", UNIT_RATE, write_rate },
    { .key = NULL },
};

static const Sample *last_sample(const Record *record)
{
    g_assert(record->samples->len > 0);
    return &g_array_index(record->samples, Sample, record->samples->len - 1);
}

#define TIER_MEASURE(name, expression)                                                                                 \
    static double name(const Record *record, uint32_t tier)                                                            \
    {                                                                                                                  \
        return (expression);                                                                                           \
    }

TIER_MEASURE(tier_nodes, skew_live_nodes(record, last_sample(record), tier))
TIER_MEASURE(tier_shard_skew, skew_in_tier(record, last_sample(record), tier, BURDEN_SHARDS))
TIER_MEASURE(tier_disk_skew, skew_in_tier(record, last_sample(record), tier, BURDEN_DISK))
TIER_MEASURE(tier_leader_skew, skew_in_tier(record, last_sample(record), tier, BURDEN_LEADERS))
TIER_MEASURE(tier_load_skew, skew_in_tier(record, last_sample(record), tier, BURDEN_LOAD))
TIER_MEASURE(tier_peak_disk, g_array_index(record->tiers, RecordTier, tier).peak_disk)
TIER_MEASURE(tier_peak_disk_io, g_array_index(record->tiers, RecordTier, tier).peak_disk_io)

const TierMetric tier_metrics[] = {
    { "nodes", UNIT_COUNT, tier_nodes },
    { "shard_skew", UNIT_RATIO, tier_shard_skew },
    { "disk_skew", UNIT_RATIO, tier_disk_skew },
    { "leader_skew", UNIT_RATIO, tier_leader_skew },
    { "load_skew", UNIT_RATIO, tier_load_skew },
    { "peak_disk", UNIT_SHARE, tier_peak_disk },
    { "peak_disk_io", UNIT_SHARE, tier_peak_disk_io },
    { .key = NULL },
};

const TierMetric *tier_metric_find(const char *key)
{
    for (const TierMetric *metric = tier_metrics; metric->key; metric++)
        if (g_ascii_strcasecmp(metric->key, key) == 0)
            return metric;
    return NULL;
}

MetricValue tier_metric_measure(const TierMetric *metric, const Record *record, const char *tier)
{
    for (guint i = 0; i < record->tiers->len; i++)
        if (strcmp(g_array_index(record->tiers, RecordTier, i).name, tier) == 0)
            return metric_value_of(metric->unit, metric->measure(record, i));
    return metric_value_of(metric->unit, NAN);
}

const Metric *metric_find(const char *key)
{
    for (const Metric *metric = metrics; metric->key; metric++)
        if (strcmp(metric->key, key) == 0)
            return metric;
    return NULL;
}

static double derive_without_history(const Metric *metric, const Record *record)
{
    Record brief = *record;
    brief.moves = brief.placement = brief.log = brief.samples = NULL;
    return metric->derive(&brief, last_sample(record));
}

MetricValue metric_measure(const Metric *metric, const Record *record)
{
    switch (metric->source) {
    case SOURCE_REAL:
        return metric_value_of(metric->unit, G_STRUCT_MEMBER(double, &record->totals, metric->offset));
    case SOURCE_COUNT:
        return metric_value_of(metric->unit, (double)G_STRUCT_MEMBER(uint64_t, &record->totals, metric->offset));
    case SOURCE_CHOICE:
        return metric_value_of_word(metric->words[G_STRUCT_MEMBER(uint32_t, &record->totals, metric->offset)]);
    case SOURCE_DERIVED:
        return metric_value_of(metric->unit, derive_without_history(metric, record));
    case SOURCE_WORD:
        break;
    }
    return metric_value_of_word(metric->word(record));
}

MetricValue watermark_measure(const Record *record, const char *name)
{
    EACH_ITEM (record->watermarks, const Watermark, level)
        if (strcmp(level->name, name) == 0)
            return metric_value_of(UNIT_SECONDS, level->first_reached_s);
    return metric_value_of(UNIT_SECONDS, NAN);
}

MetricValue tier_watermark_measure(const Record *record, const char *tier, const char *name)
{
    const RecordTier *tiers = (const RecordTier *)record->tiers->data;
    if (record->tiers->len == 1 && strcmp(tiers->name, tier) == 0)
        return watermark_measure(record, name);
    EACH_ITEM (record->tier_watermarks, const TierWatermark, level)
        if (level->tier != RECORD_NONE && level->watermark != RECORD_NONE &&
            strcmp(tiers[level->tier].name, tier) == 0 &&
            strcmp(g_array_index(record->watermarks, Watermark, level->watermark).name, name) == 0)
            return metric_value_of(UNIT_SECONDS, level->first_reached_s);
    return metric_value_of(UNIT_SECONDS, NAN);
}

char *calendar_date(const Record *record, double time_s, const char *format)
{
    double seconds = floor(record->start_date_s + time_s);
    g_autoptr(GDateTime) date = fabs(seconds) < 1e12 ? g_date_time_new_from_unix_utc((gint64)seconds) : NULL;
    return date ? g_date_time_format(date, format) : NULL;
}

const GArray *tally_metric_list(const TallyMetric *metric, const Record *record)
{
    return G_STRUCT_MEMBER(GArray *, record, metric->offset);
}

MetricValue tally_metric_measure(const TallyMetric *metric, const Record *record, const char *name)
{
    const GArray *tallies = tally_metric_list(metric, record);
    EACH_ITEM (tallies, const Tally, tally)
        if (strcmp(tally->name, name) == 0)
            return metric_value_of(metric->unit, tally->amount);
    return metric_value_of(metric->unit, metric->if_absent);
}

const Tally *tally_largest(const GArray *tallies)
{
    const Tally *largest = NULL;
    EACH_ITEM (tallies, const Tally, tally)
        if (tally->amount > (largest ? largest->amount : 0))
            largest = tally;
    return largest;
}

MetricValue node_metric_measure(const NodeMetric *metric, const Record *record, uint32_t node)
{
    static const NodeSample absent = { .presence = PRESENCE_ABSENT };
    const Sample *sample = last_sample(record);
    const NodeSample *state = node < sample->node_count ? &sample->nodes[node] : &absent;
    return metric_value_of(metric->unit, metric->measure(&g_array_index(record->nodes, RecordNode, node), state));
}
