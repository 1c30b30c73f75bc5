/* Recorded load: each way of saving one table gives the same workloads, and a doubtful one is refused. */
#include "tests/scenario/folder.h"

TestSuite(recorded, .init = enter_folder, .fini = leave_folder);

static void put_recording(const char *entry, const char *csv)
{
    g_autofree char *yaml = g_strconcat(SMALL_CLUSTER "workload:\n- ", entry, NULL);
    put("sub/s.yaml", yaml);
    put("sub/load.csv", csv);
}

#define PLAIN "recorded: load.csv"

Test(recorded, every_spelling_gives_the_same_load)
{
    static const struct {
        const char *entry, *csv;
    } forms[] = {
        { PLAIN, "time,data,writes\n0,logs-1,1536\n60,logs-1,3072\n" },
        { PLAIN,
          "\xef\xbb\xbfsep=;\r\nLoad; all\r\n\r\nTime ; Index ; Writes (KB/s);\r\n;;\r\n0s;logs-1;1,5\r\n1m;logs-1;3" },
        { PLAIN, "\ttime (min)\tlogs-1.writes\r0\t0\t1.5 KiB/s\r1\t1\t3 KiB/s\r" },
        { PLAIN, "\"Time\",\"writes: logs-1\"\n1767225660000,3kb\n1767225630000,null\n1767225600000,1.5kb\n" },
        { PLAIN, "ts,table,metric,value\n1767225600,logs-1,writes,\"1,536.0\"\n1767225660,logs-1,writes,\"3,072\"\n" },
        { PLAIN, "time,logs-1 writes\n2026-01-01T01:00:00+01:00,1536\n2026-01-01T00:01:00.000Z,3072\n" },
        { PLAIN, "Date;Time;logs-1 writes\n01.02.2026;23:59;1.536,0\n02.02.2026;00:00;3\u00a0072\n" },
        { PLAIN, "time,logs-1 writes\n1/12/2026 11:59:00 PM,1536\n1/13/2026 12:00:00 AM,3072\n" },
        { PLAIN,
          "@timestamp per 60 seconds,logs-1 writes\n\"Jan 5, 2026 @ 10:00:00.000\",1536\n5 Jan 2026 10:01,3072" },
        { "{data: logs-1, recorded: {file: load.csv, unit: kb/s}}", "t,writes\n0,1.5\nt,writes\n60,3\n60,3" },
        { "{data: logs-1, recorded: {file: load.csv, as: writes}}", "t,.kibana,logs-1\n0,1,1536\n60,1,3072" },
        { "{recorded: {file: load.csv, ignore: '*ms'}, request_size: 512}",
          "t,data,writes (ops/s),ms\n0,logs-1,3,slow\n60,logs-1,6,9" },
        { "recorded: {file: load.csv, start: 1h}", "t,logs-1 writes\n1h,1536\n61m,3072" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        put_recording(forms[i].entry, forms[i].csv);
        g_autoptr(Scenario) scenario = load_alone("sub/s.yaml");
        const WorkloadSpec *load = scenario->workloads;
        cr_assert(scenario->workload_count == 1 && scenario->duration_ns == 2 * SIM_MINUTE, "%s", forms[i].csv);
        expect_words(load->data, "logs-1");
        cr_expect_float_eq(load->write_bytes_s * workload_spec_factor(load, 59 * SIM_SECOND), 1536, 1e-6, "form %zu",
                           i);
        cr_expect_float_eq(load->write_bytes_s * workload_spec_factor(load, SIM_MINUTE), 3072, 1e-6, "form %zu", i);
    }
}

Test(recorded, a_file_in_utf16)
{
    size_t length = 0;
    g_autofree char *wide = g_convert("time\tlogs-1 writes\r\n0\t1536\r\n", -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    put_recording(PLAIN, "");
    cr_assert(g_file_set_contents("sub/load.csv", wide, (gssize)length, NULL));
    g_autoptr(Scenario) scenario = load_alone("sub/s.yaml");
    cr_expect_eq(scenario->workloads->write_bytes_s, 1536);
}

Test(recorded, doubt_is_an_error_with_file_and_line)
{
    static const Refusal refusals[] = {
        { "when,logs-1 writes\n0,1", "sub/load.csv:1:1: no header found" },
        { "time,logs-1 writes\n", "1:1: there are no values" },
        { "time,ts,logs-1 writes\n0,0,1", "1:2: the columns \"time\" and \"ts\" do the same job" },
        { "time,logs-1 writes,logs-1 writes\n0,1,2", "1:3: \"logs-1 writes\" is also in column 2" },
        { "date,logs-1 writes\n20260301,1\n20260302,1", "2:1: \"20260301\" is ambiguous: seconds, or a date?" },
        { "date,logs-1 writes\n202603011400,1", "seconds, or a date?" },
        { "date,logs-1 writes\n20260301140000,1", "seconds, or a date?" },
        { "time,logs-1 writes\n0,1,5", "2:3: 3 cells under 2 titles" },
        { "time,logs-1 writes\n\n0,\"1", "3:2: this quote is never closed" },
        { "time,logs-1 writes\n0,\xe9", "2:1: this is not UTF-8" },
        { "time,logs-1 writes\n0,\"1,500\"", "2:2: \"1,500\" is ambiguous" },
        { "time;logs-1 writes\n0;1.500", "2:2: \"1.500\" is ambiguous" },
        { "time;logs-1 writes\n0;1.5\n1;1,5", "3:2: \"1,5\" and \"1.5\" on line 2 mark decimals differently" },
        { "time,logs-1 writes\n0,-1", "2:2: logs-1 writes: \"-1\" is negative" },
        { "time,logs-1 writes (%)\n0,1", "2:2: logs-1 writes: \"1 %\" is not a rate" },
        { "time,logs-1 writes\n0,1\n0,2", "3:2: \"logs-1 writes\" has another value for this time on line 2" },
        { "time,logs-1 writes\n01/02/2026 10:00,1", "2:1: \"01/02/2026 10:00\" is ambiguous" },
        { "time,logs-1 writes\n2026-02-30,1", "2:1: there is no such time" },
        { "time,logs-1 writes\n46023.5,1", "a spreadsheet's day" },
        { "time,logs-1 writes\n1.76723E+12,1", "has lost its last digits" },
        { "time,logs-1 writes\n10:00,1", "\"10:00\" is not a time" },
        { "time,logs-1 writes\n200y,1", "more than 100 years" },
        { "time,logs-1 writes\n2026-01-01 10:00Z,1\n2026-01-01 11:00,1",
          "3:1: \"2026-01-01 11:00\" is a date without" },
        { "time,logs-1\n0,1", "1:2: \"logs-1\" is neither reads nor writes" },
        { "time,writes\n0,1", "1:2: \"writes\" names no data set" },
        { "time,data,writes\n0,logs-1,1\n0,lgos-2,1", "3:3: unknown data set \"lgos-2\"; did you mean \"logs-2\"?" },
        { "time,logs writes\n0,1", "\"logs\" is a numbered entry" },
        { "time,data,shard,writes\n0,logs-1,3,1", "\"logs-1\" has no shard 3" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        put_recording(PLAIN, refusals[i].text);
        expect_file_refused("sub/s.yaml", refusals[i].message);
    }
}

Test(recorded, the_entry_is_checked)
{
    static const Refusal refusals[] = {
        { "recorded: none.csv", "s.yaml:4:13: cannot read sub/none.csv" },
        { "recorded: {start: 1h}", "give either a `file`" },
        { "{recorded: load.csv, writes: 1mb}", "unknown key \"writes\"" },
        { "{recorded: load.csv, data: logs-2}", "leave none of its series" },
        { "recorded: {file: load.csv, start: 2026-01-01}", "the start is a date without a zone" },
        { PLAIN "\nduration: settled", "cannot wait to settle" },
        { PLAIN "\nevents: [{at: 0, workload: {data: logs, recorded: load.csv}}]", "only an entry of the top-level" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        put_recording(refusals[i].text, "time,logs-1 writes\n0,1");
        expect_file_refused("sub/s.yaml", refusals[i].message);
    }
}
