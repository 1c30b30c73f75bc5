#include "analysis/studies/study.h"
#include "tests/support/program.h"

TestSuite(studies, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define THRESHOLD "cluster.routing.allocation.balance.threshold"
#define THRESHOLDS                                                                                                     \
    "shardsim sweep '" SOURCE_DIR                                                                                      \
    "/scenarios/studies/balance-thresholds.yaml' --no-report --seeds 4 --vary " THRESHOLD "=1,2,5,10 "
#define SAME_AS_ONE " && cmp one/summary.json out/summary.json && cmp one/results.h5 out/results.h5 && echo same"
#define SWEEP "shardsim sweep loss.yaml --no-report -o out "

static json_t *printed_json(const char *script)
{
    g_auto(Ending) ending = shell(script);
    json_t *json = json_loads(ending.out, 0, NULL);
    cr_assert(json, "%s: %s%s", script, ending.out, ending.err);
    return json;
}

Test(studies, jobs_change_nothing)
{
    assert_says(THRESHOLDS "--jobs 1 -o one && " THRESHOLDS "--jobs 2 -o out" SAME_AS_ONE, 0, "same");
}

Test(studies, mpi_ranks_change_nothing)
{
    cr_assert(g_file_test(PROGRAM "-mpi.so", G_FILE_TEST_EXISTS), "built without MPI, which ./build.sh test installs");
    g_setenv("UCX_TLS", "self,sm", TRUE);
    g_setenv("ASAN_OPTIONS", "detect_leaks=0", TRUE); /* MPI keeps memory to the end */
    assert_says(THRESHOLDS "--jobs 1 -o one && mpirun -n 2 " THRESHOLDS "-o out" SAME_AS_ONE, 0, "same");
    assert_says("mpirun -n 2 " SWEEP "--vary nodes.n.count=x", 2, "--vary nodes.n.count=x");
    assert_says("mpirun -n 1 " SWEEP "--set seed=2 : -n 1 " SWEEP "--set seed=3", 3, "rank 1: its scenario");
}

/* A limit on file size stops the sweep in the middle of a line of its journal. */
Test(studies, a_sweep_resumes_from_a_torn_journal_and_no_other_sweep_does)
{
    assert_says(THRESHOLDS "-o one && " SWEEP "&& cp out/results.h5 old.h5", 0, "Results are in");
    assert_says("ulimit -f 24; " THRESHOLDS "-o out", 3, "journal");
    assert_says("cmp old.h5 out/results.h5 && echo whole", 0, "whole");
    assert_never_says(THRESHOLDS "--set nodes.data.count=7 -o out", "resuming");
    assert_says(THRESHOLDS "-o out 2>&1 | grep resuming && ! ls out/.*journal*" SAME_AS_ONE, 0, "same");
}

Test(studies, a_run_is_the_one_that_run_gives)
{
    g_autoptr(json_t) sweep = printed_json(THRESHOLDS "--json --node-rows");
    g_autoptr(json_t) alone = printed_json("shardsim run '" SOURCE_DIR "/scenarios/studies/balance-thresholds.yaml' "
                                           "--no-report --json --seed 3 --set " THRESHOLD "=2");
    json_t *run = json_array_get(json_object_get(sweep, "runs"), 6), *figure = NULL;
    const char *key = NULL;
    cr_assert_eq(json_integer_value(json_object_get(json_object_get(run, "values"), THRESHOLD)), 2);
    json_object_foreach(alone, key, figure)
    {
        cr_expect(json_equal(figure, json_object_get(run, key)), "%s", key);
    }
}

Test(studies, the_file_reads_back_as_the_same_study)
{
    assert_says(SWEEP "--seeds 6 --vary nodes.n.disk.capacity=1gb,1tb --vary system=pd,opensearch-2 --set "
                      "data.logs.copies=2 --set 'expect=[recovery_time < 1h, outcome == settled]'",
                0, "12 could not start");
    g_autoptr(Study) study = study_read("out", NULL);
    cr_assert(study && study_is_at("out") && study->points[0].failed == 6 && study->points[3].serves);
    g_autoptr(GMappedFile) file = g_mapped_file_new("out/results.h5", FALSE, NULL);
    g_autoptr(GBytes) stored = g_mapped_file_get_bytes(file);
    g_autoptr(GBytes) again = study_file_encode(study);
    cr_assert(g_bytes_equal(stored, again));

    assert_says("shardsim export out --table moves", 2, "whose only table is runs");
    assert_says("head -c 9000 out/results.h5 >cut.h5; shardsim export cut.h5 --table runs", 2, "cut short");
    assert_says("shardsim run loss.yaml --no-report -o one && shardsim export one --table runs", 2, "of one run");
    cr_assert_not(study_is_at("one"));
}

Test(studies, exported_values_stay_text)
{
    assert_says(SWEEP "--vary 'description==1+1,\"a;@b,c\",中文' && shardsim export out --table runs >runs.csv", 0,
                "中文");
    assert_says("cat runs.csv", 0, "description,seed,outcome,");
    assert_says("cat runs.csv", 0, "\n'=1+1,1,settled,");
    assert_says("cat runs.csv", 0, "\n\"\"\"a;'@b,c\"\"\",1,settled,");
    g_autoptr(json_t) rows = printed_json("shardsim export out --table runs --format json");
    cr_assert_eq(json_array_size(rows), 3);
}

Test(studies, mistakes_are_found_before_any_run)
{
    assert_says(SWEEP "--vary nodes.n.count=3,2", 2, "(at nodes.n.count=2)");
    assert_says(SWEEP "--vary seed=1,2", 2, "use --seeds");
    assert_says(SWEEP "--vary expect.0=a,b", 2, "same expect lines");
    assert_says(SWEEP "--vary name=a --vary name=b", 2, "varied twice");
    assert_says(SWEEP "--vary nodes.n.count=3..1002 --seeds 101", 2, "the limits are");
    assert_says(SWEEP "--vary nodes.n.count=1000 --seeds 4000 --node-rows", 2, "nodes in all");
    assert_says(SWEEP "--vary system=pd,opensearch-2 --upstream pd", 2, "it decides the system");
    assert_says(SWEEP "--vary version=2.18,2.19 --upstream pd", 2, "it decides the version");
    assert_says(SWEEP "--seeds 0", 2, "from 1 to");
    assert_says(SWEEP "--jobs 1025", 2, "from 1 to 1024");
    assert_says(SWEEP "--vary nodes.n.count=3..1e15", 2, "more than 10000 values");
    assert_says("shardsim sweep none.yaml", 2, "cannot read it");
    assert_says("shardsim plan loss.yaml", 2, "give --least");
    assert_says("shardsim plan loss.yaml --least system=pd", 2, "only numbers");
    assert_says("shardsim plan loss.yaml --least nodes.n.count=3..5", 2, "needs expect lines");
    assert_says("ls -A | wc -l", 0, "1");
}

Test(studies, a_seed_that_was_asked_for_is_used_or_refused)
{
    assert_says(SWEEP "--seeds 3 --set seed=100", 2, "--seeds chooses the seeds too");
    assert_says(SWEEP "--set seed=100", 0, "on seed 100");
    assert_says(SWEEP "--seeds 100..102 >/dev/null && shardsim export out --table runs | cut -d, -f1", 0,
                "seed\n100\n101\n102\n");
    assert_says(SWEEP "--seeds 5..4", 2, "not a rising range");
    assert_says(SWEEP "--seeds 0..18446744073709551615", 2, "at most 100000");
}

Test(studies, a_note_is_given_once_for_all_values)
{
    g_auto(Ending) ending = shell(SWEEP "--vary schedule.store-limit=1..3 --vary nodes.n.count=3,4");
    cr_assert(g_str_has_prefix(ending.err, "note: --vary schedule.store-limit: "), "%s", ending.err);
    cr_assert_eq(strchr(ending.err, '\n')[1], '\0', "%s", ending.err);
}

Test(studies, a_comma_that_may_be_part_of_a_number_is_named)
{
    assert_says(SWEEP "--vary data.logs.shard_size=1,5gb", 2, "write decimals like 1.5");
    assert_says(SWEEP "--vary indices.recovery.max_bytes_per_sec=0,5gb 2>&1", 0, "\"0,5gb\" is read as two values");
    assert_says(SWEEP "--vary " THRESHOLD "=1,05 2>&1", 0, "\"1,05\" is read as two values");
    assert_says(SWEEP "--vary " THRESHOLD "=10..12:2,5 2>&1", 0, "\"2,5\" is read as two values");
    assert_never_says(SWEEP "--vary indices.recovery.max_bytes_per_sec=0mb,5gb", "note");
}

/* Loading the points in their order would stop at the second, which has no copies. */
Test(studies, too_many_nodes_are_found_without_loading_every_point)
{
    assert_says(SWEEP "--vary data.logs.copies=2,0 --set nodes.n.count=2000 --seeds 1000 --node-rows", 2,
                "nodes in all");
}

/* Each zone holds one copy of every shard, so only whole rounds of nodes are even. */
static const char zones[] = "nodes: [{name: n, count: 3, labels: {zone: [a, b, c]}, disk: {capacity: 100gb}}]\n"
                            "data: [{name: logs, shards: 12, copies: 3, shard_size: 10gb}]\n"
                            "settings: {cluster.routing.allocation.awareness.attributes: zone}\n"
                            "expect: [shard_skew <= 1.01, peak_disk < 50%]\n";

Test(studies, a_plan_agrees_with_trying_every_value)
{
    cr_assert(g_file_set_contents("zones.yaml", zones, -1, NULL));
    g_autoptr(json_t) tried = printed_json("for n in $(seq 3 14); do shardsim run zones.yaml --no-report --set "
                                           "nodes.n.count=$n >/dev/null && echo [$n] && break; done");
#define PLAN "shardsim plan zones.yaml --no-report --least nodes.n.count="
    g_autoptr(json_t) plan = printed_json(PLAN "3..14 --json --jobs 1 -o one");
    cr_assert_eq(json_integer_value(json_object_get(plan, "least")), 9);
    cr_assert(json_equal(json_object_get(plan, "least"), json_array_get(tried, 0)));
    assert_says(PLAN "3..14 --jobs 4 -o out" SAME_AS_ONE, 0, "More is not always better. At 10, shard_skew");
    assert_says(PLAN "3..14", 0, "nodes.n.count=8, seed 1: zones.yaml:4:");
    assert_says(PLAN "10..11", 1, "no value of nodes.n.count serves");
}

#define PLAN_LOSS "shardsim plan loss.yaml --no-report -o out "

Test(studies, a_plan_does_not_pick_the_value_that_is_quick_because_it_loses_data)
{
#define COPIES PLAN_LOSS "--least data.logs.copies=1..2 --set data.logs.placement=null --set data.logs.shards=3 --set "
    assert_says(COPIES "'expect=[settle_time < 1h]'", 0, "every seed is 2.");
    assert_says(COPIES "'expect=[settle_time < 1h]'", 0, "the run lost data, so that time has no end");
    assert_says(COPIES "'expect=[settle_time < 1h, lost_shards <= 5]'", 0, "every seed is 1.");
    assert_says(COPIES "'expect=[peak_disk < 90%]'", 0, "But 1 loses data on 1 of 1 seeds");
}

Test(studies, an_event_that_never_happened_fails_a_point)
{
#define DURATIONS "--set events.0.at=90m --set 'expect=[lost_shards == 0]' "
    assert_says(PLAN_LOSS DURATIONS "--least duration=1h..3h:1h", 0,
                "is 2h. At 1h, an event never happens, or a request is refused, on 1 of 1");
    assert_says("shardsim export out --table runs --format json", 0, "\"expect_failed\":1");
    assert_says(SWEEP DURATIONS "--vary duration=1h,2h", 0, "fails   1 skipped an event");
    assert_says(PLAN_LOSS DURATIONS "--least duration=1h..3h:1h --set 'expect=[skipped_events <= 1]'", 0, "is 1h.");
}

static const char tiered[] =
    "nodes: [{name: h, count: 2, labels: {tier: hot}}, {name: w, count: 2, labels: {tier: 'a/b'}}]\n"
    "data:\n"
    "  - {name: new, shards: 6, copies: 1, shard_size: 256gb, settings: {index.routing.allocation.require.tier: hot}}\n"
    "  - {name: old, shards: 2, copies: 1, shard_size: 1gb, settings: {index.routing.allocation.require.tier: a/b}}\n"
    "expect: [tiers.hot.peak_disk <= 50%]\n";

Test(studies, tiers_are_in_points_tables_files_and_charts)
{
    cr_assert(g_file_set_contents("tiered.yaml", tiered, -1, NULL));
    g_autoptr(json_t) plan =
        printed_json("shardsim plan tiered.yaml --least nodes.h.count=2..3 --seeds 2 --json -o out");
    double mean = 0, high = 0;
    json_t *point = json_array_get(json_object_get(plan, "points"), 0);
    cr_assert_eq(json_unpack(point, "{s{s{s{sF sF}}}}", "tiers", "hot", "peak_disk", "mean", &mean, "high", &high), 0);
    cr_assert(mean == 0.75 && high == 0.75 && json_integer_value(json_object_get(plan, "least")) == 3);
    assert_says("shardsim export out --table runs | head -n 1", 0, ",tiers.a/b.nodes,");
    assert_says("shardsim report out -o again && cat again/charts/expect_1_tiers.hot.peak_disk.svg", 0, ">bound<");
    assert_says("shardsim sweep tiered.yaml --vary nodes.w.count=1,2 -o out", 0, "tiers.a/b.peak_disk goes from");
    assert_says("cat out/charts/figure_*.svg", 0, "a/b");
}
