/* report.html in headless Chromium, and its size. */
#include "analysis/report/report.h"
#include "tests/report/driver.h"
#include "tests/support/program.h"

TestSuite(page, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(page, the_controls_change_what_is_shown_and_names_stay_text)
{
    assert_says("shardsim run '" SOURCE_DIR "/tests/report/names.yaml' -o out", 1, "expect failed");
    assert_driver_sees("drive", (const char *[]){ "clock at 0=0s;", "down at 0=;", "arcs at 0=0;", "clock at 200=12m;",
                                                  "down at 200=&lt;script&gt;a;", "arcs at 200=2;", "clock at 1000=1h;",
                                                  "arcs at 1000=0;", "scripts=2;",
                                                  "groups=zone 北京,rack r1,rack r2,zone &lt;b&gt;,rack r1;", "rows=2;",
                                                  "shards of the first data set=&lt;/script&gt;日志/0;",
                                                  "rows of the last node=0;", "playing starts again=true;", NULL });
}

enum { NODES = 330, SAMPLES = 128, MOVES = 120000 };

static void add_samples(Record *record)
{
    for (uint32_t s = 0; s < SAMPLES; s++) {
        Sample sample = { .time_s = s * 1000.0, .limit = RECORD_NONE, .node_count = NODES, .slowdown = 1 + s % 2 };
        sample.nodes = g_new(NodeSample, NODES);
        for (uint32_t n = 0; n < NODES; n++) /* no two neighbours alike: the worst case for the heat map */
            sample.nodes[n] = (NodeSample){ .disk_used_bytes = 1e9 * (n + s),
                                            .read_bytes_s = 1e7 * ((n / 10 * 7 + s * 13) % 61),
                                            .copies = 9000 + n,
                                            .leaders = 3000 + s,
                                            .presence = PRESENCE_UP };
        g_array_append_val(record->samples, sample);
    }
    record->totals.end_s = (SAMPLES - 1) * 1000.0;
}

static Record *large_record(void)
{
    Record *record = record_new();
    record->name = record->description = record->system = "large";
    record->scenario_yaml = "nodes: [{name: n}]";
    g_ptr_array_add(record->data_names, "table");
    g_array_append_vals(record->tiers, &(RecordTier){ .name = "data" }, 1);
    for (uint32_t n = 0; n < NODES; n++) {
        g_autofree char *name = g_strdup_printf("store-%u", n);
        RecordNode node = { record_text(record, name), g_array_new(FALSE, FALSE, sizeof(Label)), true, 1e12, 0 };
        g_array_append_val(record->nodes, node);
    }
    add_samples(record);
    for (uint32_t i = 0; i < MOVES; i++) {
        g_autofree char *reason = g_strdup_printf("balance-region: a reason with figures of its own, %060u", i);
        RecordMove move = { .start_s = i,
                            .end_s = i + 900,
                            .bytes = 1e8,
                            .shard = i,
                            .from = i % 299,
                            .to = 300 + i % 29,
                            .sender = i % 299,
                            .reason = record_text(record, reason) };
        g_array_append_val(record->moves, move);
    }
    return record;
}

static void write_large_report(void)
{
    g_autoptr(Record) record = large_record();
    g_autoptr(Output) output = output_open("out", report_run_files, OUTPUT_REPLACE, NULL);
    cr_assert(report_add_run(output, record, (ReportOptions){ 0 }, NULL));
    cr_assert(output_commit(output, NULL));
    for (const char *const *name = report_run_files; *name; name++) {
        g_autofree char *path = g_build_filename("out", *name, NULL);
        cr_assert_eq(g_file_test(path, G_FILE_TEST_EXISTS), !strstr(path, "tier_skew"), "%s", path);
    }
}

Test(page, a_very_large_run_fits_in_10_mb_and_says_what_is_left_out)
{
    write_large_report();
    assert_says("test $(wc -c <out/report.html) -lt 10000000 && grep -c '^<figure><svg' out/report.html", 0, "7\n");
    assert_says("grep 'To keep this page small' out/report.html", 0, "of the run's 120000 moves");
    assert_says("cat out/charts/disk_use.svg", 0, ">highest of 330 nodes<");
    assert_driver_sees("drive", (const char *[]){ "nodes=330;", "rows=50;", "arcs at 0=1;", "arcs at 1000=0;", NULL });
}
