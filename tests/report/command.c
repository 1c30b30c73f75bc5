/* The report as run, sweep, plan and report write it. */
#include "tests/support/program.h"

TestSuite(report, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define NAMES "'" SOURCE_DIR "/tests/report/names.yaml'"
#define WITHOUT_GNUPLOT "program=$(command -v shardsim); PATH=/nowhere \"$program\" "
#define RATE "indices.recovery.max_bytes_per_sec"

Test(report, run_ends_by_naming_it)
{
    assert_says("shardsim run loss.yaml -o out | tail -n 1", 0, "The report is out/report.html\n");
    assert_says("cat out/charts/copy_traffic.svg", 0, ">" RATE "<");
    assert_says("cat out/charts/skew.svg", 0, ">fail: n-3<");
    assert_says("cat out/charts/disk_use.svg", 0, ">high 90%<");
    assert_says("shardsim run loss.yaml -o out --no-report >verdict; echo out/*", 0,
                "out/results.h5 out/summary.json\n");
}

Test(report, shows_each_tier)
{
    assert_says("shardsim run loss.yaml -o out --set nodes.n.count=44 --set 'nodes.n.labels={tier: [hot, warm]}'", 0,
                "warm: nodes 22");
    assert_says("cat out/charts/tier_skew.svg", 0, ">warm: disk<");
    assert_says("cat out/charts/disk_use.svg", 0, ">tier hot: highest, and range<");
}

Test(report, is_rebuilt_from_the_result_file_alone)
{
    assert_says("cp " NAMES " names.yaml; shardsim run names.yaml -o out", 1, "moves > 5");
    assert_says("mkdir alone; cp out/results.h5 alone; rm names.yaml; shardsim report alone/results.h5 &&"
                "diff -r out/charts alone/charts && cmp out/report.html alone/report.html",
                0, "The report is alone/report.html\n");
    assert_says("tr -d '\\n' <alone/report.html", 0, "✓ holds</td><td>rebuilds == 2</td><td>2</td>");
    assert_says("tr -d '\\n' <alone/report.html", 0, "✗ fails</td><td>moves &gt; 5</td><td>0</td>");
}

Test(report, names_stay_text_in_charts_of_every_format)
{
    assert_says("shardsim run " NAMES " -o out; shardsim report out --format png && shardsim report out --format pdf &&"
                "test ! -e pwned && head -qc 4 out/charts/load.png out/charts/load.pdf",
                0, "PNG%PDF");
    assert_says("cat out/charts/disk_use.svg", 0, ">&lt;script&gt;a<");
    assert_says("cat out/charts/disk_use.svg", 0, ">=b`touch pwned`&apos;&quot;%s<");
    assert_says("cat out/charts/load.svg", 0, ">节点&amp;#x41;\\n|0x<");
    assert_says("cat out/report.html", 0, "<h1>&lt;script&gt;alert(1)&lt;/script&gt; {{body}}</h1>");
}

Test(report, without_gnuplot_the_results_are_saved)
{
    assert_says(WITHOUT_GNUPLOT "run loss.yaml -o out 2>&1", 0, "apt-get install gnuplot-nox");
    assert_says("echo out/*", 0, "out/report.html out/results.h5 out/summary.json\n");
    assert_says("shardsim report out && cp -r out before", 0, "out/report.html");
    assert_says(WITHOUT_GNUPLOT "report out", 3, "gnuplot is not installed");
    assert_says("diff -r out before && echo same", 0, "same");
}

Test(report, an_edited_chart_is_kept)
{
    assert_says("shardsim run loss.yaml -o out && echo mine >out/charts/skew.svg", 0, "");
    assert_says("shardsim run loss.yaml -o out", 2, "out/charts/skew.svg: shardsim did not write this file");
    assert_says("shardsim report out", 2, "out/charts/skew.svg: shardsim did not write this file");
    assert_says("cat out/charts/skew.svg", 0, "mine");
}

Test(report, runs_are_laid_over_one_another)
{
    assert_says("shardsim run loss.yaml -o slow --no-report && shardsim run loss.yaml -o fast --no-report --set " RATE
                "=1gb && shardsim report slow fast",
                0, "The report is results/comparison/report.html\n");
    assert_says("grep -c '>slow<\\|>fast<' results/comparison/charts/missing_copies.svg", 0, "2\n");
    assert_says("tr -d '\\n' <results/comparison/report.html", 0, ">Recovery time</th><td>");
}

Test(report, a_folder_never_has_one_result_and_the_report_of_another)
{
    assert_says("shardsim run loss.yaml -o a && shardsim run loss.yaml --seed 2 -o b && cp -r a kept", 0, "");
    assert_says("shardsim report b -o a", 2, "a: its results.h5 is another result");
    assert_says("shardsim report a b -o a", 2, "a: its results.h5 is not this comparison");
    assert_says("cp b/results.h5 a/b.h5 && shardsim report a/b.h5", 2, "a: its results.h5 is another result");
    assert_says("rm a/b.h5 && shardsim report kept -o a && cmp a/report.html kept/report.html && echo same", 0, "same");
}

Test(report, a_run_in_which_nothing_happens_has_charts)
{
    assert_says(
        "echo 'nodes: [{name: n}]' >idle.yaml; shardsim run idle.yaml -o out && shardsim report out --format png"
        "&& cat out/charts/copy_traffic.svg",
        0, "nothing was copied");
}

Test(report, a_sweep_has_curves_a_front_and_maps)
{
    assert_says(
        "shardsim sweep loss.yaml --seeds 2 --vary nodes.n.count=3,4 --vary " RATE "=10mb,40mb -o out &&"
        "shardsim report out -o again && diff -r out/charts again/charts && cmp out/report.html again/report.html",
        0, "The report is again/report.html\n");
    assert_says("cat out/charts/recovery_time.svg", 0, ">Recovery time: mean and 95% interval of 2 seeds<");
    assert_says("cat out/charts/recovery_time.svg", 0, ">" RATE " = 40mb<");
    assert_says("cat out/charts/front.svg", 0, ">Pareto front<");
    assert_says("cat out/charts/map_recovery_time.svg", 0, ">10mb<");
    assert_says("shardsim report out out", 2, "out: a sweep or plan cannot be laid over another result");
}

Test(report, points_that_coincide_on_the_front_share_a_label)
{
    assert_says("shardsim sweep loss.yaml --vary " RATE "=10mb,40mb -o out && cat out/charts/front.svg", 0,
                ">10mb; 40mb<");
    assert_says("shardsim sweep loss.yaml --vary " RATE "=10mb..90mb:10mb -o out && cat out/charts/front.svg", 0,
                ">10mb; 20mb; 30mb; 40mb and 5 more<");
}

Test(report, runs_that_never_recover_are_marked)
{
    assert_says("shardsim sweep loss.yaml --vary cluster.routing.allocation.enable=all,none -o out >table &&"
                "cat out/charts/recovery_time.svg",
                0, ">a run lost data or did not finish<");
    assert_says("cat out/charts/recovery_time.svg", 0, ">no end<");
    assert_says("cat out/report.html", 0, " unrecovered</td>");
}

Test(report, a_plan_shows_its_bound_and_answer)
{
    /* A gigabyte takes 205 s at 5 MiB/s, and 26 s at 40. */
    assert_says("echo 'expect: [recovery_time < 200s]' >>loss.yaml; shardsim plan loss.yaml --least " RATE
                "=5mb..40mb:35mb -o out >table && grep -c '>answer: 40mb<\\|>bound<\\|>fails on some seed<' "
                "out/charts/expect_1_recovery_time.svg",
                0, "3\n");
}

Test(report, bad_usage_is_explained)
{
    assert_says("shardsim report", 2, "RESULT is missing");
    assert_says("shardsim report nothing", 2, "nothing");
    assert_says("shardsim report out --format pgn", 2, "no format \"pgn\"");
    assert_says("shardsim report 1 2 3 4 5 6 7 8", 2, "at most 7 runs");
    assert_says("echo *", 0, "loss.yaml\n");
}
