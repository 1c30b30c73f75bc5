#include <math.h>

#include "sim/util/json.h"
#include "tests/support/program.h"

TestSuite(tune, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define CASES "'" SOURCE_DIR "/tests/cases/"
#define CHEAPEST CASES "find/cheapest.yaml' -o out --minimise monthly_cost "
#define RECOVERY                                                                                                       \
    CASES "tune/recovery.yaml' --vary indices.recovery.max_bytes_per_sec=20mb..300mb:20mb "                            \
          "--vary cluster.routing.allocation.node_concurrent_recoveries=1..12 --no-report "
#define TIERS                                                                                                          \
    CASES "tune/tiers.yaml' --vary nodes.hot.count=3..7 --vary nodes.hot.disk.capacity=1tb,2tb "                       \
          "--vary nodes.warm.count=4..10 --vary nodes.warm.disk.capacity=3tb..6tb:1tb --no-report "

static json_t *summary_of(const char *command, const char *arguments)
{
    g_autofree char *script = g_strconcat("shardsim ", command, " --json ", arguments, NULL);
    g_auto(Ending) ending = shell(script);
    json_t *json = json_loads(ending.out, 0, NULL);
    cr_assert(json, "%s: %s", script, ending.err);
    return json;
}

static double number_in(const json_t *object, const char *outer, const char *inner)
{
    return json_number_value(json_object_get(json_object_get(object, outer), inner));
}

static size_t run_count(const json_t *summary)
{
    return json_array_size(json_object_get(summary, "runs"));
}

static bool was_refuted(const json_t *tuning, const json_t *values)
{
    EACH_ELEMENT (json_object_get(tuning, "points"), point)
        if (json_equal(json_object_get(point, "values"), values))
            return g_str_equal(json_string_value(json_object_get(point, "rating")), "refuted");
    return false;
}

static json_t *assert_finds_what_a_sweep_finds(const char *arguments, const char *figure)
{
    g_autofree char *command = g_strconcat("tune --minimise ", figure, NULL);
    g_autoptr(json_t) sweep = summary_of("sweep", arguments);
    json_t *tuning = summary_of(command, arguments);
    double least = INFINITY;
    EACH_ELEMENT (json_object_get(sweep, "points"), point)
        if (json_is_true(json_object_get(point, "serves")) && !was_refuted(tuning, json_object_get(point, "values")))
            least = fmin(least, number_in(point, figure, "mean"));
    cr_expect_float_eq(number_in(tuning, "best", "value"), least, 1e-6);
    cr_expect_lt(run_count(tuning) * 3, run_count(sweep));
    return tuning;
}

Test(tune, proves_the_cheapest_tiers_in_a_third_of_the_runs)
{
    g_autoptr(json_t) tuning = assert_finds_what_a_sweep_finds(TIERS, "monthly_cost");
    cr_expect(json_is_true(json_object_get(tuning, "proved")));
}

Test(tune, finds_the_fastest_recovery_in_a_third_of_the_runs_and_claims_no_proof)
{
    g_autoptr(json_t) tuning = assert_finds_what_a_sweep_finds(RECOVERY, "recovery_time");
    cr_expect(json_is_false(json_object_get(tuning, "proved")));
    cr_expect(!was_refuted(tuning, json_object_get(json_object_get(tuning, "best"), "values")));
    size_t refuted = 0;
    EACH_ELEMENT (json_object_get(tuning, "points"), point)
        refuted += was_refuted(tuning, json_object_get(point, "values"));
    cr_expect_gt(refuted, 0);
}

Test(tune, cost_and_capacity_spare_the_runs_and_the_result_reads_back)
{
    assert_says("shardsim tune " CHEAPEST
                "--vary nodes.data.count=5..24 --vary nodes.data.disk.capacity=500gb..3750gb:250gb",
                0,
                "is 1500.00, at nodes.data.count=5, nodes.data.disk.capacity=2000gb. It serves on seed 1 and on the "
                "fresh seeds 2 to 4. That is proved");
    assert_says("shardsim report out -o again && cmp out/report.html again/report.html && ls again/charts", 0,
                "trade_off_1_peak_disk.svg");
    assert_says("shardsim export out --table runs | cut -d, -f1,3 | xargs", 0,
                "nodes.data.count,seed 5,1 5,2 5,3 5,4\n");
}

Test(tune, jobs_change_nothing_and_runs_are_a_limit)
{
    const char *arguments[] = { RECOVERY "--seeds 3 --runs 30 --jobs 1", RECOVERY "--seeds 3 --runs 30 --jobs 3" };
    g_autoptr(json_t) one = summary_of("tune --minimize recovery_time", arguments[0]);
    g_autoptr(json_t) three = summary_of("tune --minimize recovery_time", arguments[1]);
    cr_expect(json_equal(one, three));
    cr_expect_leq(run_count(one), 30);
}

Test(tune, more_is_not_taken_to_be_better)
{
    assert_says("shardsim tune " CASES
                "tune/skew.yaml' --no-report --set nodes.data.price=1 --set events=null --set data.logs.count=9 "
                "--set 'expect=[shard_skew <= 1]' --vary nodes.data.count=10..40 --minimise monthly_cost",
                0, "at nodes.data.count=21.");
}

Test(tune, a_time_without_an_end_is_no_minimum)
{
    assert_says("shardsim tune " CASES
                "tune/recovery.yaml' --no-report --set expect=null --vary data.logs.copies=1,2 --minimise settle_time",
                0, "at data.logs.copies=2.");
}

Test(tune, a_huge_grid_is_loaded_only_in_part)
{
    assert_says("shardsim tune " CHEAPEST
                "--no-report --runs 12 --vary nodes.data.count=5..24 --vary nodes.data.price=1..9000 "
                "--vary nodes.data.disk.capacity=1000gb..9000gb:1gb",
                0, "That is not proved");
}

Test(tune, says_when_nothing_serves)
{
    assert_says("shardsim tune " CHEAPEST "--vary nodes.data.count=1..3", 1, "no point serves");
    assert_says("shardsim report out && cat out/summary.json", 0, "\"best\": null");
}

Test(tune, leaves_out_only_points_whose_values_clash_and_says_so)
{
#define CLASHING                                                                                                       \
    "shardsim tune " CHEAPEST "--no-report --set 'events=[{at: 1m, fail: {nodes: data-1}}]' "                          \
    "--vary nodes.data.count=7..9 --set nodes.data.disk.capacity=4tb "
    assert_says(CLASHING "--set events.0.fail.nodes=data-8 2>&1", 0,
                "cannot be loaded are left out, such as nodes.data.count=7: ");
    assert_says(CLASHING "--vary events.0.fail.nodes=data-1,data-9", 0,
                "That is proved only for the points that can be loaded.");
}

Test(tune, refuses_mistakes)
{
#define TUNE "shardsim tune " CASES "tune/skew.yaml' "
#define COUNTS TUNE "--vary nodes.data.count=3..6 "
    const char *const rows[][2] = {
        { COUNTS, "give --minimise FIGURE once" },
        { COUNTS "--minimise moves --minimize moves", "give --minimise FIGURE once" },
        { TUNE "--minimise moves", "give --vary KEY=VALUES" },
        { COUNTS "--minimise movs", "--minimise: no figure \"movs\"; did you mean \"moves\"?" },
        { COUNTS "--minimise outcome", "outcome is no number" },
        { COUNTS "--minimise monthly_cost", "monthly_cost is 0 without prices" },
        { COUNTS "--minimise traffic_cost", "give the scenario traffic_prices" },
        { COUNTS "--minimise moves --runs 0", "--runs: \"0\" is not a whole number" },
        { COUNTS "--minimise moves --runs 3 --seeds 3", "--runs: 3 is too few" },
        { TUNE "--vary nodes.data.count=90..91 --minimise nodes.data-1.copies --runs 99999",
          "the limit for this many nodes" },
        { TUNE "--vary nodes.data.cont=3..6 --minimise moves", "--vary nodes.data.cont=3" },
        { TUNE "--vary nodes.data.count=-1..6 --minimise moves", "--vary nodes.data.count=-1: " },
        { COUNTS "--vary nodes.data.disk.capacity=1tb,2tbb --minimise moves",
          "--vary nodes.data.disk.capacity=2tbb: " },
        { COUNTS "--vary system=pd,elasticsarch-8 --minimise moves", "--vary system=elasticsarch-8: " },
        { TUNE "--vary seed=1,2 --minimise moves", "use --seeds" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_says(rows[i][0], 2, rows[i][1]);
}
