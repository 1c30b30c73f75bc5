/* What a page says at a glance: its verdict, its tables, and their layout on a phone. */
#include "tests/report/driver.h"

TestSuite(glance, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

/* These pages are read for their words, so they do without gnuplot. */
#define QUICKLY "program=$(command -v shardsim); PATH=/nowhere \"$program\" "
#define PAGE " >printed 2>&1; tr -d '\\n' <out/report.html"
#define RATE "indices.recovery.max_bytes_per_sec"
#define LOSES " --set 'data=[{name: logs, shards: 3, shard_size: 1gb, copies: 1}]'"
#define LONG_NAME "a_name_of_a_production_cluster_that_is_far_too_long_for_a_phone"
#define HOT "'" SOURCE_DIR "/scenarios/hot-node.yaml'"

Test(glance, a_run_is_safe_only_if_nothing_went_wrong)
{
    assert_says(QUICKLY "run loss.yaml -o out" PAGE, 0, "✓ Safe</strong><p>In this run, no data was lost");
    assert_says(QUICKLY "run loss.yaml -o out" LOSES PAGE, 0, "✗ Data lost</strong><p>In this run, 1 shard was lost");
    assert_says(QUICKLY "run loss.yaml -o out --set cluster.routing.allocation.enable=none" PAGE, 0,
                "⚠ At risk</strong><p>In this run, the cluster got stuck; copies were still missing");
    assert_says(QUICKLY "run loss.yaml -o out --set 'expect=[moves > 99]'" PAGE, 0,
                "⚠ At risk</strong><p>In this run, the expect line moves &gt; 99 failed.");
}

Test(glance, a_line_on_a_node_shows_what_was_found)
{
    assert_says(QUICKLY "run loss.yaml -o out --set 'expect=[nodes.n-3.alive == false]'" PAGE, 0,
                "<td>nodes.n-3.alive == false</td><td>false</td>");
}

Test(glance, a_hot_node_is_named_with_when_it_cooled)
{
    assert_says(QUICKLY "run " HOT " -o out" PAGE, 0, "It had cooled by ");
    assert_says(QUICKLY "run " HOT " -o out --set cluster.routing.allocation.balance.threshold=2" PAGE, 0,
                "Hot node: data-1 served up to 2.50 times the mean load of its tier, first at 0s. It was still hot");
    assert_never_says(QUICKLY "run loss.yaml -o out" PAGE, "Hot node");
}

Test(glance, a_sweep_names_its_best_value)
{
    assert_says("shardsim sweep loss.yaml --no-report -o out --set 'expect=[recovery_time < 200s]' --vary " RATE
                "=5mb,20mb,40mb",
                0, "2 of 3 points meet every expect line; the best of them by recovery_time is " RATE "=40mb");
    assert_says("shardsim sweep loss.yaml --no-report -o out --set 'expect=[recovery_time < 1s]' --vary " RATE
                "=5mb,40mb",
                0, "No point is shown to meet every expect line.");
}

Test(glance, a_sweep_leads_with_what_decides)
{
    assert_says(QUICKLY "sweep loss.yaml -o out --set 'expect=[lost_shards == 0, recovery_time < 200s]' --vary " RATE
                        "=5mb,40mb" PAGE,
                0,
                "<th>indices.<wbr>recovery.<wbr>max_<wbr>bytes_<wbr>per_<wbr>sec</th><th>Verdict</th>"
                "<th>recovery_time &lt; 200s</th><th>lost_shards == 0</th>");
    assert_says("cat out/report.html", 0, "sec=<wbr>5mb, the expect line recovery_time &lt; 200s failed");
}

Test(glance, a_point_that_cannot_start_does_not_make_figures_differ)
{
    assert_says(QUICKLY "sweep loss.yaml -o out --vary nodes.n.disk.capacity=1mb,100gb,1tb" PAGE, 0, "could not start");
    assert_never_says("cat out/report.html", ">Shards ever lost<");
}

Test(glance, a_long_name_that_wraps_stays_text)
{
    assert_says(QUICKLY "sweep loss.yaml -o out --set 'expect=[moves > 99]' "
                        "--vary 'description=<i>a.b</i>&é_1.5,other'" PAGE,
                0, "At description=<wbr>&lt;i&gt;a.<wbr>b&lt;/i&gt;&amp;é_1.5, the expect line");
}

Test(glance, an_audit_tells_a_loss_that_came_before_its_failure)
{
    assert_says(QUICKLY "audit loss.yaml -o out" LOSES PAGE, 0, "the scenario itself lost data at ");
    assert_says("grep -c '<span>1 lost</span>' out/report.html", 0, "2");
    assert_never_says(QUICKLY "audit loss.yaml -o out --set 'events=[]'" LOSES PAGE, "the scenario itself");
}

static void write_pages(void)
{
    cr_assert(g_file_set_contents("long.yaml",
                                  "nodes: [{name: " LONG_NAME ", count: 200}]\n"
                                  "data: [{name: " LONG_NAME ", shards: 4, shard_size: 1gb}]\n"
                                  "events: [{at: 1m, fail: {nodes: " LONG_NAME "-1}}]\n"
                                  "expect: [nodes." LONG_NAME "-2.copies > 99]\n",
                                  -1, NULL));
    static const char *const commands[] = {
        "run loss.yaml -o whole",
        "run loss.yaml -o lost" LOSES,
        "run long.yaml -o long",
        "sweep loss.yaml -o sweep" LOSES " --vary data.logs.copies=1,2 --vary " RATE "=10mb,40mb",
        "plan loss.yaml -o plan --set 'expect=[recovery_time < 200s]' --least " RATE "=5mb..40mb:35mb",
        "tune loss.yaml -o tune --set 'expect=[recovery_time < 1s]' --minimize recovery_time --vary " RATE "=5mb,40mb",
        "audit loss.yaml -o audit" LOSES,
        "advise " HOT
        " -o advise --set cluster.routing.allocation.balance.threshold=2 --set 'expect=[load_skew < 1.5]'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *script = g_strconcat(QUICKLY, commands[i], " 2>&1; true", NULL);
        assert_says(script, 0, "report.html");
    }
    assert_says("shardsim report whole lost -o both", 0, "report.html");
}

#define LAID_OUT ", on the first screen, fits, names stay, no null;"

Test(glance, every_page_leads_with_its_verdict_and_fits_a_phone)
{
    write_pages();
    assert_says("tr -d '\\n' <both/report.html", 0,
                "<th>Verdict</th><td class=\"safe\">✓ Safe</td><td class=\"lost\">✗ Data lost</td>"
                "<tr><th title=\"data_loss\">Data loss</th><td>no</td><td>yes</td>");
    assert_says("grep -A2 '>Longest recovery<' both/report.html", 0, "<td class=\"fails\">never</td>");
    assert_never_says("cat both/report.html", ">Random faults<");
    assert_never_says("cat */report.html", "it is null");
    assert_says("cat sweep/report.html", 0, "Of 4 points: 2 with data lost, 0 at risk, 2 safe.");
    assert_says("cat sweep/report.html", 0, "<td class=\"fails\">never</td>");

    if (!BROWSES)
        return;
    assert_says("cp '" SOURCE_DIR "'/tests/report/glance.* .", 0, "");
    g_auto(Ending) ending = browser_open("glance.html#whole,long,both,sweep,plan,tune,audit,advise");
    static const char *const lines[] = {
        "whole: ✓ Safe" LAID_OUT,     "both: ✗ Data lost" LAID_OUT, "sweep: ✗ Data lost" LAID_OUT,
        "plan: ✓ Safe" LAID_OUT,      "tune: ⚠ At risk" LAID_OUT,   "audit: ✗ Data lost" LAID_OUT,
        "advise: ⚠ At risk" LAID_OUT, "long: ⚠ At risk" LAID_OUT,   "sweep scrolls: true;",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        cr_expect(strstr(ending.out, lines[i]), "no \"%s\" in:\n%s", lines[i], ending.out);
}
