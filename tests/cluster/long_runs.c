/* Runs that reach the end of the clock, where a sum of times can overflow. */
#include "models/systems.h"
#include "tests/cluster/claims.h"

#define LONGEST_S (290 * 365 * 86400.0)

/* All happens in the last four hours. */
#define LATE_TROUBLE                                                                                                   \
    "duration: 290y\n"                                                                                                 \
    "nodes: [{name: n, count: 5}]\n"                                                                                   \
    "data: [{name: a, shards: 4, copies: 3, shard_size: 100mb}]\n"                                                     \
    "events:\n"                                                                                                        \
    "- {at: 289y364d20h, hot_keys: {data: a, shards: 4, reads: 1mb, writes: 1mb, for: 1h}}\n"                          \
    "- {at: 289y364d20h, add_nodes: {name: new}}\n"                                                                    \
    "- {at: 289y364d21h, rolling_restart: {nodes: n-3, down: 1m}}\n"                                                   \
    "- {at: 289y364d22h, partition: {nodes: n-1}}\n"                                                                   \
    "- {at: 289y364d23h, drain: {nodes: n-2}}\n"

/* Returns how many. */
static uint32_t try_highest_times(const System *system, const SettingTable *table)
{
    g_autofree char *yaml = g_strdup_printf("system: %s\n" LATE_TROUBLE, system->name);
    uint32_t tried = 0;
    for (const Setting *row = table->rows; row < table->rows + table->count; row++) {
        if (row->kind != SETTING_TIME || strchr(row->key, '*') || (row->profiles && !(row->profiles & system->profile)))
            continue;
        g_autofree char *highest = g_strdup_printf("%s=%.0f", row->key, row->most > 0 ? row->most : LONGEST_S);
        expect_run_with(yaml, highest, "end_time=290y");
        tried++;
    }
    return tried;
}

Test(long_runs, end_with_any_time_setting_at_its_highest)
{
    for (const System *const *system = systems; *system; system++)
        cr_expect_gt(try_highest_times(*system, (*system)->cluster_settings) +
                         try_highest_times(*system, (*system)->data_settings),
                     5);
}

Test(long_runs, are_sampled_to_their_end)
{
    expect_run("duration: 290y\nnodes: [{name: n, count: 300}]", "end_time=290y");
}

Test(long_runs, give_data_without_a_max_age_none)
{
    g_autoptr(Record) record = simulate("duration: 290y\nnodes: [{name: n, count: 2}]\n"
                                        "data: [{name: a, lifecycle: {age: 20y, rollover: {max_size: 1gb}}}]");
    expect_marks_at(record, "rolls over", "");
}
