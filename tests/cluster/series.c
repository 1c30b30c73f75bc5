/* The series reach the peaks that the summary gives, however short those are. */
#include "sim/util/units.h"
#include "tests/support/claims.h"
#include "tests/support/random_scenario.h"

#define QUIET_QUARTER                                                                                                  \
    "duration: 90d\n"                                                                                                  \
    "nodes: [{name: hot, count: 2, labels: {tier: hot}, disk: {used: 700gb}},\n"                                       \
    "        {name: warm, count: 2, labels: {tier: warm}}]\n"                                                          \
    "data: [{name: logs, shards: 4, shard_size: 10gb}]\n"

static const Sample *sample_of(const Record *record, guint index)
{
    return &g_array_index(record->samples, Sample, index);
}

/* Of one tier, or of all nodes for RECORD_NONE. */
static double fullest_sampled(const Record *record, uint32_t tier)
{
    double most = 0;
    for (guint i = 0; i < record->samples->len; i++) {
        for (uint32_t id = 0; id < sample_of(record, i)->node_count; id++) {
            const RecordNode *node = &g_array_index(record->nodes, RecordNode, id);
            if (tier == RECORD_NONE || node->tier == tier)
                most = fmax(most, sample_of(record, i)->nodes[id].disk_used_bytes / node->disk_capacity_bytes);
        }
    }
    return most;
}

/* The last of the events is past the number that get a sample of their own. */
Test(series, a_short_peak_of_a_disk_shows_in_its_tier_and_no_longer_than_it_lasted)
{
    g_autoptr(Record) record =
        simulate(QUIET_QUARTER "events:\n"
                               "  - {at: 1h, every: 1h, times: 200, fill_disk: {nodes: warm-2, by: 1gb, for: 1m}}\n"
                               "  - {at: 40d1h7m, fill_disk: {nodes: warm-1, to: 50%, for: 5m}}\n");
    cr_expect_float_eq(fullest_sampled(record, 1), 0.5, 1e-9);
    double from_s = 40 * 86400 + 67 * 60;
    for (const Sample *sample = sample_of(record, 0); sample->time_s < record->totals.end_s; sample++)
        if (sample->nodes[node_number(record, "warm-1")].disk_used_bytes > 400 * GIB)
            cr_expect(sample->time_s >= from_s && sample->time_s < from_s + 300, "at %f", sample->time_s);
}

Test(series, a_short_burst_of_load_or_copying_shows_at_its_own_rate)
{
    g_autoptr(Record) record =
        simulate(QUIET_QUARTER "events:\n"
                               "  - {at: 9d1h7m, hot_keys: {data: logs, shards: [0], reads: 400mb, for: 5m}}\n"
                               "  - {at: 40d1h7m, drain: {nodes: warm-1}}\n");
    double most_read = 0, most_copied = 0;
    for (const Sample *sample = sample_of(record, 1); sample->time_s < record->totals.end_s; sample++) {
        most_copied =
            fmax(most_copied, (sample->copied_bytes - sample[-1].copied_bytes) / (sample->time_s - sample[-1].time_s));
        for (uint32_t id = 0; id < sample->node_count; id++)
            most_read = fmax(most_read, sample->nodes[id].read_bytes_s);
    }
    cr_expect_float_eq(most_read, 200 * MIB, 1);
    cr_expect_gt(most_copied, 20 * MIB);
}

Test(series, random_runs_are_sampled_in_order_and_at_their_fullest)
{
    Seeds seeds = seeds_to_try(60);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *yaml = random_scenario(seed % 4 ? "opensearch-2" : "pd", seed);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        g_autoptr(Record) record = run_scenario(scenario, &(RunOptions){ .seed = seed, .keep_history = true }, NULL);
        cr_assert(record, "%s", yaml);
        cr_expect_float_eq(fullest_sampled(record, RECORD_NONE), record->totals.peak_disk, 1e-9, "%s", yaml);
        cr_expect_eq(sample_of(record, 0)->time_s, 0, "%s", yaml);
        for (const Sample *sample = sample_of(record, 1); sample < sample_of(record, record->samples->len); sample++)
            cr_assert((sample->time_s > sample[-1].time_s || sample->time_s == 0) &&
                          sample->copied_bytes > sample[-1].copied_bytes - 1,
                      "at %f of %s", sample->time_s, yaml);
    }
}
