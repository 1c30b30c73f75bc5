/* The labels of charts: what they say, and how headless Chromium lays them out on a phone and on a desk. */
#include "tests/report/driver.h"

TestSuite(chart_labels, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define CROWDED "'" SOURCE_DIR "/tests/report/crowded.yaml'"
#define RATE "indices.recovery.max_bytes_per_sec"

Test(chart_labels, are_large_whole_and_apart_at_any_width)
{
    assert_says("shardsim run " CROWDED " -o crowded && shardsim run loss.yaml -o many --set"
                " 'nodes=[{name: n, count: 200}]' --set 'workload=[{data: logs, reads: 9mb/s}]'"
                " && shardsim report crowded many -o both"
                " && shardsim sweep loss.yaml --vary " RATE "=1mb,2mb,39mb,40mb,41mb,42mb"
                " --vary cluster.routing.allocation.enable=all,new_primaries -o sweep"
                " && shardsim plan loss.yaml --least " RATE
                "=10mb..40mb:10mb --set 'expect=[recovery_time < 3m]' -o plan",
                0, "");
    if (!BROWSES)
        return;
    assert_says("cp '" SOURCE_DIR "'/tests/report/measure.* .", 0, "");
    g_auto(Ending) ending = browser_open("measure.html?crowded,many,both,sweep,plan");
    for (const char *const *page = (const char *[]){ "crowded", "many", "both", "sweep", "plan", NULL }; *page;
         page++) {
        g_autofree char *lines = g_strdup_printf("%s at 390: legible;\n%s at 1280: legible;", *page, *page);
        cr_expect(strstr(ending.out, lines), "%s", ending.out);
    }
}

Test(chart_labels, crowded_marks_are_numbered_and_the_end_of_each_for_is_one)
{
    assert_says("shardsim run " CROWDED " -o out --no-report && shardsim report out >/dev/null", 0, "");
    assert_says("grep -o '>[0-9]\\. [a-z_ ]*' out/charts/skew.svg | tr -d '\\n'", 0,
                ">1. fail>2. degrade>3. hot_keys>4. end of fail>5. end of degrade>6. end of hot_keys>7. add_nodes"
                ">8. drain");
    assert_says("cat out/charts/skew.svg", 0, ">7–8<");
}

Test(chart_labels, a_run_without_load_is_in_no_legend_of_load)
{
    assert_says("shardsim run loss.yaml -o idle --set name=idle && shardsim run " CROWDED " -o busy"
                " && shardsim report idle busy -o both && cat both/charts/load_skew.svg",
                0, ">crowded<");
    assert_never_says("cat both/charts/load_skew.svg", ">idle<");
    assert_never_says("cat idle/charts/*.svg", "Load");
}
