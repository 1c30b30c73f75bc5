/* PD's short cuts for long runs under load. The plain schedulers would take minutes over such runs, so each short cut
 * is compared with the rule for its own part alone. SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "models/pd/fast/fast_ops.h"
#include "models/pd/schedulers/hot_scheduler.h"
#include "sim/kernel/random.h"
#include "tests/differential/pd_profile.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

#define ONE_OF(random, ...)                                                                                            \
    ((const char *const[]){ __VA_ARGS__ })[random_below(random, G_N_ELEMENTS(((const char *const[]){ __VA_ARGS__ })))]

/* The disks differ in size, so that growth alone drives the scores apart, and takes some past a watermark. */
static Scenario *filling_disks(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "filling disks");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: pd\nseed: %d\nduration: 30h\nnodes:\n  - {name: small, count: 2, ", (int)seed);
    g_string_append(text, ONE_OF(random, "disk: {capacity: 130gb}}", "disk: {capacity: 200gb, used: 115gb}}"));
    g_string_append(text, "\n  - {name: large, count: 3, disk: {capacity: 600gb}}\n"
                          "data: [{name: cold, shards: 90, shard_size: 300mb}, {name: live, shards: 12, "
                          "shard_size: 300mb}]\nworkload: [{data: live, writes: 300kb, reads: 1mb");
    g_string_append(text, ONE_OF(random, "", ", daily: {peak: 1.8}", ", daily: [1, 5, 2]"));
    g_string_append(text, ONE_OF(random, "", ", keys: {zipf: 0.5}"));
    g_string_append(text, "}]\nsettings:\n  coprocessor.region-split-size: ");
    g_string_append(text, ONE_OF(random, "400gb", "400gb", "1gb\n  raftstore.region-split-check-diff: 500mb"));
    g_string_append(text, "\n  schedule.merge-schedule-limit: 0\n  schedule.region-score-formula-version: ");
    g_string_append(text, ONE_OF(random, "v2", "v2", "v1"));
    g_string_append(text, seed % 3 == 0 ? "\n  schedule.region-schedule-limit: 0" : "");
    g_string_append(text, "\nevents:\n  - {at: 36007s, ");
    g_string_append(text, ONE_OF(random, "fail: {nodes: large-1, for: 3h}}", "fill_disk: {nodes: large-2, by: 300gb}}",
                                 "hot_keys: {data: cold, reads: 1234.567mb, shards: [3], for: 2h}}",
                                 "set: {settings: {schedule.tolerant-size-ratio: 2}}}"));
    g_autofree char *yaml = g_string_free(text, FALSE);
    return scenario_from(yaml, NULL);
}

static void count_instant(G_GNUC_UNUSED const Cluster *cluster, void *count)
{
    ++*(uint64_t *)count;
}

static void never_jump(void *self, G_GNUC_UNUSED SimTime next_ns)
{
    fast_scheduler_ops.look_ahead(self, 0);
}

/* Any news makes balance-region score the stores again. */
static Round schedule_after_news(void *self, SchedulerId id, uint32_t first, bool backed_off)
{
    fast_scheduler_ops.notice(self, NEWS_STORE_FLAGGED, 0, 0);
    return fast_scheduler_ops.schedule(self, id, first, backed_off);
}

typedef struct {
    uint64_t with_jumps, without;
} Instants;

static char *difference_from_every_tick(const Scenario *scenario, Instants *instants)
{
    SchedulerOps every_tick = fast_scheduler_ops;
    every_tick.look_ahead = never_jump;
    every_tick.schedule = schedule_after_news;
    every_tick.set_check_aside = NULL;
    every_tick.take_in_loads = NULL;
    g_autoptr(Record) jumped =
        run_with_tables(scenario, &fast_scheduler_ops, &fast_patrol_ops,
                        (RunOptions){ .observe = count_instant, .context = &instants->with_jumps });
    g_autoptr(Record) ticked = run_with_tables(scenario, &every_tick, &fast_patrol_ops,
                                               (RunOptions){ .observe = count_instant, .context = &instants->without });
    return record_difference(jumped, ticked);
}

Test(pd_steady_load, jumps_and_far_checks_change_no_bit_of_the_record)
{
    Instants instants = { 0 };
    Seeds seeds = seeds_to_try(12);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(Scenario) scenario = filling_disks(seed);
        g_autofree char *difference = difference_from_every_tick(scenario, &instants);
        cr_expect_null(difference, "SHARDSIM_SEEDS=%d test_differential: they differ in %s", (int)seed, difference);
    }
    cr_expect_lt(instants.with_jumps, instants.without);
}

/* Most regions of a table have the same load. Events and splits break up their runs between the steps. */
static Scenario *even_load(uint64_t seed, const char *duration)
{
    g_autoptr(Random) random = random_new(seed, "even load");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: pd\nseed: %d\nduration: %s\n", (int)seed, duration);
    g_string_append(text,
                    "nodes: [{name: s, count: 4, disk: {capacity: 100gb}}]\n"
                    "data: [{name: a, count: 2, shards: 70, shard_size: 90mb}, {name: b, shards: 70, shard_size: ");
    g_string_append(text, ONE_OF(random, "90mb", "380mb"));
    g_string_append(text, "}]\nworkload:\n  - {data: a-*, writes: 777kb, reads: 7mb, growth: 0.05, daily: ");
    const char *daily = seed % 5 == 0 ? "[3, 1, 0.01, 2, 5, 4, 1, 1, 2, 3, 4, 5]"
                                      : ONE_OF(random, "{peak: 1.2, at: 8h}", "{peak: 1.3, at: 9h}");
    g_string_append_printf(text, "%s}\n  - {data: b, daily: %s, ", daily, daily);
    g_string_append(text, ONE_OF(random, "writes: 777kb, reads: 7mb, growth: 0.2", "reads: 3mb, request_size: 70b",
                                 "writes: 777kb, reads: 7mb, growth: 0.01, request_size: 300b"));
    g_string_append(text, "}\nsettings: {model.compaction.amplification: 1.7}\nevents:\n"
                          "  - {at: 1m, add_nodes: {name: new, count: 1, like: s}}\n  - {at: ");
    g_string_append(text, ONE_OF(random, "200m, ", "200m, ", "14395s, ", "4h, "));
    static const char *const events[] = { "fill_disk: {nodes: s-2, by: 100gb}}", "delete_data: {data: b}}",
                                          "hot_keys: {data: a-1, writes: 1kb, reads: 2kb, shards: [30], for: 2h}}",
                                          "fail: {nodes: s-1, for: 20m}}" };
    g_string_append(text, events[seed % G_N_ELEMENTS(events)]);
    g_autofree char *yaml = g_string_free(text, FALSE);
    return scenario_from(yaml, NULL);
}

Test(pd_steady_load, alike_regions_step_as_they_would_one_by_one)
{
    Seeds seeds = seeds_to_try(6);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(Scenario) scenario = even_load(seed, "9h");
        g_autofree char *difference = difference_from_every_tick(scenario, &(Instants){ 0 });
        cr_expect_null(difference, "SHARDSIM_SEEDS=%d test_differential: they differ in %s", (int)seed, difference);
    }
}

/* Half of the day is spent over the disks' speed, where the load that is shed adds up tick by tick. */
Test(pd_steady_load, only_the_calm_half_of_a_day_is_jumped_over)
{
    g_autoptr(Scenario) scenario =
        scenario_from("system: pd\n"
                      "duration: 1d\n"
                      "nodes: [{name: s, count: 3, disk: {read: 10mb}}]\n"
                      "data: [{name: t, shards: 30, shard_size: 90mb}]\n"
                      "workload: [{data: t, writes: 1mb, reads: 23mb, growth: 0.001, daily: [1, 6]}]\n",
                      NULL);
    Instants instants = { 0 };
    g_autofree char *difference = difference_from_every_tick(scenario, &instants);
    cr_expect_null(difference, "they differ in %s", difference);
    double share = (double)instants.with_jumps / (double)instants.without;
    cr_expect(share > 0.5 && share < 0.65, "%g of the instants are left", share);
}

/* Stores have enough hot peers to raise their thresholds. The recorded steps come both faster and slower than a window
 * of reports fills, and take peers across the thresholds in both directions. */
static Scenario *stepping_load(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "stepping load");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: pd\nseed: %d\nduration: 70m\n", (int)seed);
    g_string_append(text,
                    "nodes: [{name: s, count: 4}]\n"
                    "data: [{name: a, shards: 200, shard_size: 90mb}, {name: b, shards: 90, shard_size: 90mb}]\n"
                    "workload:\n  - {data: b, writes: 400kb, reads: 3mb, growth: 0.01, request_size: 100b, keys: ");
    g_string_append(text, ONE_OF(random, "uniform", "{zipf: 0.4}"));
    g_string_append(text, "}\n  - {data: a, growth: 0.01, keys: ");
    g_string_append(text, ONE_OF(random, "uniform", "{zipf: 0.3}", "{zipf: 1}"));
    g_string_append(text, ", recorded: {unit: kb/s, csv: \"time,reads,writes");
    for (uint32_t at_s = 0; at_s < 4000; at_s += 1 + random_below(random, random_below(random, 2) ? 40 : 900)) {
        uint32_t level = random_below(random, 4) ? 900 + random_below(random, 200) : random_below(random, 3000);
        g_string_append_printf(text, "\\n%us,%u,%u", at_s, 8 * level, level);
    }
    g_string_append(text,
                    "\"}}\nevents:\n  - {at: 20m, hot_keys: {data: a, writes: 3mb, reads: 9mb, shards: [5], for: 9m}}\n"
                    "  - {at: 2345s, ");
    g_string_append(text, ONE_OF(random, "fail: {nodes: s-2, for: 7m}}", "delete_data: {data: b}}",
                                 "workload: {data: b, writes: 500kb, reads: 2mb, request_size: 30b}}",
                                 "set: {settings: {schedule.hot-region-cache-hits-threshold: 6}}}"));
    g_autofree char *yaml = g_string_free(text, FALSE);
    return scenario_from(yaml, NULL);
}

/* The tables' functions have no context of the test's. */
static struct {
    const SchedulerOps *ops;
    Scheduling *scheduling;
    GArray *readings; /* double */
} watched;

static void *create_watched(Schedulers *schedulers, Scheduling *scheduling)
{
    watched.scheduling = scheduling;
    return watched.ops->create(schedulers, scheduling);
}

static Round schedule_nothing(G_GNUC_UNUSED void *self, G_GNUC_UNUSED SchedulerId id, G_GNUC_UNUSED uint32_t first,
                              G_GNUC_UNUSED bool backed_off)
{
    return ROUND_NOTHING;
}

static void read_candidates(const GArray *candidates)
{
    for (uint32_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const double values[] = { candidate->store, candidate->levels[0].low, candidate->levels[1].low };
        g_array_append_vals(watched.readings, values, G_N_ELEMENTS(values));
    }
}

static bool take_and_read_reports(void *self)
{
    watched.ops->take_reports(self);
    const PdCluster *pd = watched.scheduling->pd;
    const HotScheduler *hot = watched.scheduling->hot;
    /* The look past the end may take one tick more or less. */
    if (pd->cluster->closed)
        return true;
    for (uint32_t id = 0; id < pd->hot_cache->lists->len; id++) {
        const StoreHotPeers *list = &g_array_index(pd->hot_cache->lists, StoreHotPeers, id);
        double hot_peers = 0;
        for (uint32_t i = 0; i < list->entries->len; i++)
            hot_peers += hot_cache_is_visible(hot_cache_entry(pd, ids_at(list->entries, i)));
        g_array_append_val(watched.readings, hot_peers);
        g_array_append_vals(watched.readings, list->thresholds, DIMS);
        g_array_append_vals(watched.readings, list->tenth, DIMS);
    }
    for (HotType type = 0; type < HOT_TYPES; type++) {
        g_auto(Summary) summary = { 0 };
        hot_loads_sum_up(hot->loads, pd, type, hot->expected, &summary);
        read_candidates(summary.sources);
        read_candidates(summary.targets);
    }
    return true;
}

/* What the hot scheduler could read at each heartbeat of a run in which no scheduler acts. */
static GBytes *readings_with(const Scenario *scenario, const SchedulerOps *ops)
{
    SchedulerOps idle = *ops;
    idle.create = create_watched;
    idle.schedule = schedule_nothing;
    idle.take_reports = take_and_read_reports;
    idle.sleep = NULL;
    watched.ops = ops;
    watched.readings = g_array_new(FALSE, FALSE, sizeof(double));
    record_free(run_with_tables(scenario, &idle, &fast_patrol_ops, (RunOptions){ 0 }));
    size_t size = watched.readings->len * sizeof(double);
    return g_bytes_new_take(g_array_free(watched.readings, FALSE), size);
}

Test(pd_steady_load, rows_give_the_statistics_that_every_report_would)
{
    Seeds seeds = seeds_to_try(8);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(Scenario) scenario = stepping_load(seed);
        g_autoptr(GBytes) fast = readings_with(scenario, &fast_scheduler_ops);
        g_autoptr(GBytes) plain = readings_with(scenario, &plain_scheduler_ops);
        cr_expect(g_bytes_equal(fast, plain), "SHARDSIM_SEEDS=%d test_differential: they differ", (int)seed);
    }
}

Test(pd_steady_load, groups_of_rows_give_the_statistics_that_every_report_would)
{
    Seeds seeds = seeds_to_try(3);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autoptr(Scenario) scenario = even_load(seed, "305m");
        g_autoptr(GBytes) fast = readings_with(scenario, &fast_scheduler_ops);
        g_autoptr(GBytes) plain = readings_with(scenario, &plain_scheduler_ops);
        cr_expect(g_bytes_equal(fast, plain), "SHARDSIM_SEEDS=%d test_differential: they differ", (int)seed);
    }
}

static Round schedule_only_hot(void *self, SchedulerId id, uint32_t first, bool backed_off)
{
    return id == HOT_REGIONS ? watched.ops->schedule(self, id, first, backed_off) : ROUND_NOTHING;
}

static Record *hot_moves_with(const Scenario *scenario, const SchedulerOps *ops)
{
    SchedulerOps only_hot = *ops;
    only_hot.schedule = schedule_only_hot;
    watched.ops = ops;
    return run_with_tables(scenario, &only_hot, &fast_patrol_ops, (RunOptions){ 0 });
}

/* The reasons of the moves give the loads of their peers, which rows have to write back first. */
Test(pd_steady_load, hot_regions_move_alike_after_steps_of_load)
{
    g_autoptr(Scenario) scenario =
        scenario_from("system: pd\n"
                      "duration: 25m\n"
                      "nodes: [{name: s, count: 4}]\n"
                      "data: [{name: t, shards: 40, shard_size: 90mb}]\n"
                      "workload: [{data: t, growth: 0, recorded: {unit: mb/s, csv: \"time,reads,writes\\n0s,20,4\\n"
                      "13m,23,5\\n990s,19,6\\n20m,30,3\"}}]\n"
                      "events: [{at: 14m, add_nodes: {name: new, count: 2, like: s}}]\n",
                      NULL);
    g_autoptr(Record) fast = hot_moves_with(scenario, &fast_scheduler_ops);
    g_autoptr(Record) plain = hot_moves_with(scenario, &plain_scheduler_ops);
    static const char *const verdict[] = { "totals.outcome", "totals.settle_time", "totals.finish_time", NULL };
    g_autofree char *difference = rounded_difference(fast, plain, verdict);
    cr_expect_null(difference, "they differ in %s", difference);
    cr_expect_gt(fast->totals.moves, 5);
}
