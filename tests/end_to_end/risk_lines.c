/* Lines on many runs in each command, a sweep's baseline, and its rows of nodes. */
#include "analysis/studies/study.h"
#include "tests/support/program.h"

/* Two of four nodes fail. That loses the shard on every seed with one copy on two, one in six with two, and never with
 * three. */
static void enter(void)
{
    enter_scratch();
    cr_assert(g_file_set_contents("cut.yaml",
                                  "nodes: [{name: n, count: 4}, {name: spare, count: 0}]\n"
                                  "data: [{name: d, shards: 1, copies: 2, shard_size: 1mb}]\n"
                                  "events: [{at: 1s, fail: {nodes: {name: n, random: 50%}, for: 1h, wipe: true}}]\n"
                                  "expect: [loss_chance < 10%]\n",
                                  -1, NULL));
}

TestSuite(risk_lines, .init = enter, .fini = leave_scratch, .timeout = 120);

#define CUT(command) "shardsim " command " cut.yaml --no-report -o out "
#define COPIES "data.d.copies=1..3 "

Test(risk_lines, a_sweep_says_what_its_seeds_cannot_show)
{
    assert_says(CUT("sweep") "--vary " COPIES "--seeds 20", 0,
                "At data.d.copies=3, loss_chance < 10% is unproved: 0 of 20 runs lost data, and at that rate it needs "
                "36 seeds");
    g_autoptr(Study) study = study_read("out", NULL);
    cr_assert(study && study->risk_line_count == 1);
    cr_expect(study->points[0].risks->verdict == RISK_FAILS && study->points[2].risks->verdict == RISK_UNPROVED);
    cr_expect_not(study->points[2].serves);
    assert_never_says(CUT("sweep"), "only sweep, plan and tune");
}

Test(risk_lines, plan_and_tune_answer_only_with_what_is_shown)
{
    assert_says(CUT("plan") "--least " COPIES "--seeds 35", 2, "needs at least 36 seeds");
    assert_says(CUT("plan") "--least " COPIES "--seeds 36", 0, "is shown to meet every expect line is 3.");
    assert_says(CUT("plan") "--least data.d.copies=1..2 --seeds 36", 1, "no value");
    assert_says(CUT("tune") "--vary " COPIES "--minimise peak_disk --seeds 35", 2, "needs at least 36 seeds");
    assert_says(CUT("tune") "--vary " COPIES "--minimise peak_disk --seeds 36", 0, "at data.d.copies=3");
}

Test(risk_lines, a_tuning_keeps_a_point_whose_losses_the_line_allows)
{
    assert_says(CUT("tune") "--set 'expect=[loss_chance < 45%]' --vary nodes.n.count=4,8 --set nodes.n.price=1 "
                            "--minimise monthly_cost --seeds 40",
                0, "at nodes.n.count=4. It serves");
    g_autoptr(Study) study = study_read("out", NULL);
    cr_expect(study->points[study->answer].lost > 0 && study->points[study->answer].serves);
}

Test(risk_lines, commands_of_single_runs_say_that_they_do_not_judge_them)
{
    assert_says(CUT("run") "2>&1", 0, "loss_chance < 10% is about many runs");
    assert_says(CUT("audit"), 2, "audit judges each run alone");
    assert_says(CUT("advise"), 2, "advise judges each run alone");
    assert_says(CUT("run") "--set 'expect=[loss_chance == 0]'", 2, "no number of seeds shows");
    assert_says(CUT("run") "--set 'expect=[loss_chance < 5]'", 2, "below 100%");
    assert_says(CUT("run") "--set 'expect=[recovery_tail.p90 < 1h]'", 2, ".p50, .p95");
}

Test(risk_lines, a_sweep_compares_with_its_baseline_seed_by_seed)
{
    assert_says(CUT("sweep") "--vary " COPIES "--vary data.d.shard_size=1gb,2gb --seeds 8 --baseline data.d.copies=3 "
                             "--baseline data.d.shard_size=2048mb",
                0, "Differences from the baseline");
    g_autoptr(Study) study = study_read("out", NULL);
    cr_assert(study && study->baseline == 5 && !study->points[5].differences);
    size_t loss = study_find_metric(study, "data_loss"), disk = study_find_metric(study, "peak_disk");
    cr_expect_float_eq(study->points[0].differences[loss].gap.value, study->points[0].loss_chance.value, 1e-9);
    Estimate gap = study->points[4].differences[disk].gap;
    cr_expect(fabs(gap.value + 1.0 / 1024) < 1e-4 && gap.high - gap.low < 1e-4);
    assert_says(CUT("sweep") "--vary " COPIES "--baseline data.d.copies=4", 2, "not among the values");
    assert_says(CUT("sweep") "--vary " COPIES "--baseline 2", 2, "is not KEY=VALUE");
}

Test(risk_lines, rows_of_nodes_come_on_request_and_lines_on_nodes_need_none)
{
    assert_never_says(CUT("sweep") "--json", "\"alive\"");
    assert_says(CUT("sweep") "--json --node-rows", 0, "\"alive\"");
    assert_says(CUT("plan") "--set 'expect=[nodes.n-1.copies < 8]' --set events=null --set data.d.shards=16 "
                            "--least nodes.spare.count=0..6",
                0, "At 0, nodes.n-1.copies < 8 fails");
}

/* Runs that shared their placement would also share the faults that the nodes drew as they were made. */
Test(risk_lines, each_point_has_its_own_faults)
{
    assert_says(CUT("sweep") "--set events=null --set duration=1d --set 'faults=[{mtbf: 1h, mttr: 1m}]' "
                             "--vary 'faults.0.mtbf=1h,{fixed: 2d}' --jobs 1",
                0, "Results are in");
    g_autoptr(Study) study = study_read("out", NULL);
    size_t faults = study_find_metric(study, "faults");
    cr_expect(study->runs[0].figures[faults] > 0 && study->runs[1].figures[faults] == 0);
}

#define SLOW_REPAIRS                                                                                                   \
    CUT("sweep") "--seeds 20 --set events=null --set nodes.n.count=2 --set 'faults=[{mtbf: 3d, mttr: {fixed: 5d}}]' "

Test(risk_lines, a_recovery_that_the_end_cuts_short_proves_no_bound)
{
    assert_says(SLOW_REPAIRS "--set duration=1d --set 'expect=[recovery_tail.max < 2d]'", 0,
                "max < 2d is unproved: 0 of 20 runs recovered too late or never, and ");
    g_autoptr(Study) study = study_read("out", NULL);
    cr_expect(study->points->risks->cut_short > 0 && !study->points->serves);
    assert_says(SLOW_REPAIRS "--set duration=4d --set 'expect=[recovery_tail.max < 2d]'", 0, "fails");
    assert_says(SLOW_REPAIRS "--set duration=30d --set 'faults.0.mttr={fixed: 6h}' "
                             "--set 'expect=[recovery_tail.max < 3d]'",
                0, "ended too soon to tell, so add `overtime: 30d`");
    assert_says(SLOW_REPAIRS "--set duration=30d --set 'faults.0.mttr={fixed: 6h}' --set overtime=30d "
                             "--set 'expect=[recovery_tail.max < 3d]' | grep -v unproved",
                0, "holds");
}

Test(risk_lines, a_run_that_could_not_start_is_not_said_to_have_lost_data)
{
    assert_says(CUT("plan") "--set data.d.shard_size=9tb --least data.d.copies=1..2 --seeds 36 >&2", 1,
                "0 of 36 runs lost data, and 36 could not start");
}
