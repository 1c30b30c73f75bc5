/* Records made from the simulator's own runs on known hardware: the fit must find that hardware again. */
#include <criterion/criterion.h>

#include "analysis/calibrate/calibration.h"
#include "sim/util/each.h"
#include "tests/support/simulate.h"

#define LIMIT "indices.recovery.max_bytes_per_sec"
#define SNAPSHOT_LIMIT "server.snap-io-max-bytes-per-sec"

enum { SEEDS = 4 };

TestSuite(truth, .timeout = 120);

/* Each tier has its own data, and drains a node. */
static const char tiers[] = "system: opensearch-2\n"
                            "nodes: [{name: hot, count: 5, labels: {tier: hot}},\n"
                            "        {name: warm, count: 5, labels: {tier: warm}}]\n"
                            "data:\n"
                            "- {name: new, shards: 40, shard_size: {lognormal: {median: 2gb, sigma: 0.7}},\n"
                            "   settings: {index.routing.allocation.require.tier: hot}}\n"
                            "- {name: old, shards: 40, shard_size: {lognormal: {median: 2gb, sigma: 0.7}},\n"
                            "   settings: {index.routing.allocation.require.tier: warm}}\n"
                            "events: [{at: 1m, drain: {nodes: [hot-1, warm-1]}}]\n";

static const char stores[] = "system: pd\n"
                             "nodes: [{name: hot, count: 5, labels: {tier: hot}},\n"
                             "        {name: warm, count: 5, labels: {tier: warm}}]\n"
                             "data: [{name: t, shards: 120, shard_size: {lognormal: {median: 120mb, sigma: 0.3}}}]\n"
                             "events: [{at: 1m, drain: {nodes: hot-1}}]\n";

typedef enum { NO_THROTTLE_TIMES, ALL_PAUSED, HOT_PAUSED, NO_SENDERS_EITHER } Pauses;

/* The times are up to 3% off. Returns the fit as JSON. */
static json_t *refit(const char *yaml, const char *const *truth, const char *const *stated, Pauses pauses,
                     uint32_t seed)
{
    g_autoptr(Scenario) real = scenario_from(yaml, truth);
    g_autoptr(Scenario) given = scenario_from(yaml, stated);
    g_autoptr(Record) record = simulate_scenario(real, seed);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Recoveries *recoveries = recoveries_new(arena);
    bool is_pd = yaml == stores;
    EACH_ITEM (record->moves, const RecordMove, move) {
        if (move->kind != MOVE_RELOCATION)
            continue;
        const char *source = g_array_index(record->nodes, RecordNode, move->sender).name;
        const char *target = g_array_index(record->nodes, RecordNode, move->to).name;
        Recovery recovery = recovery_of(arena_printf(arena, "%u/%u", move->data, move->shard),
                                        is_pd ? arena_printf(arena, "%u", move->sender + 1) : source,
                                        is_pd ? arena_printf(arena, "%u", move->to + 1) : target);
        recovery.is_done = true;
        recovery.start_s = 1e9 + move->start_s;
        recovery.time_s = (move->end_s - move->start_s) * g_rand_double_range(random, 0.97, 1.03);
        recovery.replay_s = 0;
        recovery.bytes = move->bytes;
        if (pauses == NO_SENDERS_EITHER && move->sender != move->from) {
            recovery.source = NULL;
            recovery.leaving = arena_printf(arena, "%u", move->from + 1);
        }
        if (pauses == ALL_PAUSED || pauses == HOT_PAUSED)
            recovery.source_throttle_s = recovery.target_throttle_s =
                pauses == ALL_PAUSED || *target == 'h' ? recovery.time_s / 2 : 0;
        cr_assert(recoveries_add(recoveries, is_pd ? &pd_recovery_format : &elastic_recovery_format, recovery,
                                 (SourceLocation){ .file = "run" }, NULL));
    }
    g_autoptr(GError) error = NULL;
    const Calibration *calibration = calibrate(arena, given, recoveries, false, &error);
    cr_assert(calibration, "seed %u: %s", seed, error->message);
    return calibration_json(calibration);
}

static void assert_fitted(const json_t *fit, const char *key, double truth_mb_s, uint32_t seed)
{
    g_autofree char *text = json_dumps(fit, JSON_INDENT(1));
    double fitted = json_number_value(json_object_get(json_object_get(fit, "fitted"), key));
    cr_assert(fabs(fitted / (truth_mb_s * MIB) - 1) < 0.1, "seed %u: %s is %g, but: %s", seed, key, truth_mb_s, text);
    cr_assert(json_number_at(fit, "error_after") < 0.1, "seed %u: %s", seed, text);
}

/* Delays aside. */
static void assert_rates(const json_t *fit, size_t count, uint32_t seed)
{
    g_autofree char *text = json_dumps(fit, JSON_INDENT(1));
    EACH_MEMBER (json_object_get(fit, "fitted"), key, value)
        count -= !g_str_has_prefix(key, "model.");
    cr_assert_eq(count, 0, "seed %u: %s", seed, text);
}

static double drawn(uint32_t seed, double least, double most)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed * 1000 + (uint32_t)most);
    return round(g_rand_double_range(random, least, most));
}

Test(truth, throttle_times_tell_a_limit_from_a_slow_disk)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        double limit = drawn(seed, 150, 300), disk = drawn(seed, 10, 35);
        g_autofree char *set_limit = g_strdup_printf(LIMIT "=%gmb", limit);
        g_autofree char *set_disk = g_strdup_printf("nodes.warm.disk.write=%gmb/s", disk);
        g_autoptr(json_t) fit = refit(tiers, (const char *[]){ set_limit, set_disk, NULL }, NULL, HOT_PAUSED, seed);
        assert_fitted(fit, LIMIT, limit, seed);
        assert_fitted(fit, "nodes.warm.disk.write", disk, seed);
        assert_rates(fit, 2, seed);
        cr_assert_eq(json_array_size(json_object_get(fit, "warnings")), 0);
    }
}

Test(truth, each_tier_may_have_its_own_limit)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        double hot = drawn(seed, 80, 200), warm = drawn(seed, 5, 30);
        g_autofree char *set_hot = g_strdup_printf(LIMIT "=%gmb", hot);
        g_autofree char *set_warm = g_strdup_printf("nodes.warm.settings." LIMIT "=%gmb", warm);
        g_autoptr(json_t) fit = refit(tiers, (const char *[]){ set_hot, set_warm, NULL }, NULL, ALL_PAUSED, seed);
        assert_fitted(fit, LIMIT, hot, seed);
        assert_fitted(fit, "nodes.warm.settings." LIMIT, warm, seed);
        assert_rates(fit, 2, seed);
    }
}

Test(truth, below_a_stated_limit_the_company_tells_reading_from_writing)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        double read = drawn(seed, 50, 120), write = drawn(seed, 20, 60);
        g_autofree char *set_read = g_strdup_printf("nodes.hot.disk.read=%gmb/s", read);
        g_autofree char *set_write = g_strdup_printf("nodes.warm.disk.write=%gmb/s", write);
        g_autoptr(json_t) fit = refit(tiers, (const char *[]){ LIMIT "=2gb", set_read, set_write, NULL },
                                      (const char *[]){ LIMIT "=2gb", NULL }, NO_THROTTLE_TIMES, seed);
        assert_fitted(fit, "nodes.hot.disk.read", read, seed);
        assert_fitted(fit, "nodes.warm.disk.write", write, seed);
        assert_rates(fit, 2, seed);
        cr_assert_eq(json_array_size(json_object_get(fit, "warnings")), 2);
    }
}

Test(truth, a_disk_has_what_clients_took_besides)
{
    const char *load = "workload=[{data: old, writes: 10mb/s, growth: 0}]";
    g_autoptr(json_t) fit = refit(tiers, (const char *[]){ load, "nodes.warm.disk.write=35mb/s", NULL },
                                  (const char *[]){ load, NULL }, HOT_PAUSED, 1);
    assert_fitted(fit, "nodes.warm.disk.write", 35, 1);
}

Test(truth, a_right_scenario_is_left_alone)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(json_t) elastic = refit(tiers, NULL, NULL, NO_THROTTLE_TIMES, seed);
        g_autoptr(json_t) pd = refit(stores, NULL, NULL, NO_THROTTLE_TIMES, seed);
        assert_rates(elastic, 0, seed);
        assert_rates(pd, 0, seed);
        cr_assert_eq(json_array_size(json_object_get(elastic, "contradictions")), 0);
        cr_assert_eq(json_array_size(json_object_get(pd, "contradictions")), 0);
    }
}

Test(truth, pd_gives_its_limit_or_a_slow_tier)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        double limit = drawn(seed, 150, 300), disk = drawn(seed, 15, 40);
        g_autofree char *set_limit = g_strdup_printf(SNAPSHOT_LIMIT "=%gmb", limit);
        g_autofree char *set_disk = g_strdup_printf("nodes.warm.disk.write=%gmb/s", disk);
        g_autoptr(json_t) fast = refit(stores, (const char *[]){ set_limit, NULL }, NULL, NO_THROTTLE_TIMES, seed);
        assert_fitted(fast, SNAPSHOT_LIMIT, limit, seed);
        assert_rates(fast, 1, seed);
        g_autoptr(json_t) slow = refit(stores, (const char *[]){ set_disk, NULL }, NULL, NO_THROTTLE_TIMES, seed);
        assert_fitted(slow, "nodes.warm.disk.write", disk, seed);
        assert_rates(slow, 1, seed);
    }
}

Test(truth, busy_senders_that_the_log_does_not_name_lower_no_limit)
{
    const char *burst = "data.t.shards=300";
    g_autoptr(json_t) fit =
        refit(stores, (const char *[]){ burst, NULL }, (const char *[]){ burst, NULL }, NO_SENDERS_EITHER, 1);
    assert_rates(fit, 0, 1);
}
