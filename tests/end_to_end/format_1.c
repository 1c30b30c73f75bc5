/* Files that release 0.3.0 saved, which every later one must open whole. Never make them again. */
#include "tests/support/program.h"

TestSuite(format_1, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define KEPT(suffix) "'" SOURCE_DIR "/tests/results/format-1" suffix ".h5'"

static const struct {
    const char *file, *table;
    unsigned rows;
    const char *last_row; /* as 0.3.0 exports it; later releases may add columns to it */
} tables[] = {
    { KEPT("-elasticsearch"), "moves", 4, "120,123.5,logs,3,n-4,n-2,67108864,rebuild,unassigned (lost with n-3)" },
    { KEPT("-elasticsearch"), "nodes", 1505, "150,master-1,up,0,0,0,0,0,0,0" },
    { KEPT("-elasticsearch"), "cluster", 301, "150,201326592,0,0,0,,1,1,1.5,1" },
    { KEPT("-elasticsearch"), "placement", 12, "logs,3,n-4,true" },
    { KEPT("-elasticsearch"), "events", 4, "150,notice,n-2 is seen past the low watermark" },
    { KEPT("-pd"), "moves", 3, "1850.02,1851.4625,logs,3,n-4,n-1,67108864,rebuild,\"rule-checker: its peer" },
    { KEPT("-pd"), "nodes", 1272, "2533.060025,n-4,up,4,1,268435456,0,0,67108864,67108864" },
    { KEPT("-pd"), "cluster", 318, "2533.060025,201326592,0,0,0,,1,1,1.5,1" },
    { KEPT("-pd"), "placement", 12, "logs,3,n-4,true" },
    { KEPT("-pd"), "events", 2, "1850,notice,\"n-3 has been silent" },
    { KEPT("-sweep"), "runs", 8,
      "pd,1099511627776,2,settled,2533.060025,1792.4225,1792.4225,0,0,3,201326592,0,0,0,0,0,0,1,1,1.5,1,0.000244141,0,"
      "0,"
      "10.143479,0,server.snap-io-max-bytes-per-sec,0,1.28,0.2,0.16777216,0,0,0,0,0,0,1792.4225,1792.4225" },
    { KEPT("-plan"), "runs", 8,
      "6,2,settled,150,63.5,63.5,0,0,2,134217728,0,0,1,0,0,0,1.25,1.25,2.5,1,0.000183105,0,0,0,0,"
      "indices.recovery.max_bytes_per_sec,0,1.6,0.04,0.016777216,0,0,0,0,0,0,63.5,63.5" },
};

Test(format_1, every_table_is_exported)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *script = g_strdup_printf("shardsim export %s --table %s", tables[i].file, tables[i].table);
        g_auto(Ending) ending = shell(script);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(ending.out), "\n", -1);
        cr_assert_eq(g_strv_length(lines), 1 + tables[i].rows, "%s: %s", script, ending.err);
        cr_expect(g_str_has_prefix(lines[tables[i].rows], tables[i].last_row), "%s", lines[tables[i].rows]);
    }
}

Test(format_1, every_report_is_drawn)
{
    assert_says("shardsim report " KEPT("-pd") " -o pd && cat pd/report.html", 0, "Expect lines that hold: 2 of 2.");
    assert_says("cat pd/charts/copy_traffic.svg", 0, ">fail: n-3<");
    assert_says("shardsim report " KEPT("-sweep") " -o sweep && cat sweep/report.html", 0, "4 could not start");
    assert_says("cat sweep/charts/map_recovery_time.svg", 0, ">29m 52s<");
    assert_says("shardsim report " KEPT("-plan") " -o plan && cat plan/charts/plan.svg", 0, ">answer: 4<");
    assert_says("cp " KEPT("-elasticsearch") " es.h5 && cp " KEPT("-pd") " pd.h5 && shardsim report es.h5 pd.h5 -o both"
                                                                         " && cat both/charts/shard_skew.svg",
                0, ">es.h5<");
}

Test(format_1, a_run_is_explained)
{
    assert_says("shardsim explain " KEPT("-pd") " --shard logs/3", 0, "rebuilt from n-4 to n-1");
    assert_says("shardsim explain " KEPT("-elasticsearch") " --shard logs/3", 0, "rebuilt from n-4 to n-2");
}

Test(format_1, the_slowdown_is_null)
{
    assert_says("shardsim export " KEPT("-pd") " --table cluster --format json | tr -d ' '", 0, "\"slowdown\":null");
    assert_never_says("shardsim report " KEPT("-pd") " -o pd && cat pd/report.html", "without copying");
    assert_never_says("shardsim report " KEPT("-sweep") " -o sweep && cat sweep/report.html", "against slowdown");
}
