/* Recorded load as the usual tools export it. No column, row or table of a file is lost without a word. */
#include <string.h>

#include "tests/scenario/folder.h"

TestSuite(exports, .init = enter_folder, .fini = leave_folder);

#define PLAIN "recorded: load.csv"
#define T0 "2026-03-01T14:00:00Z"
#define T1 "2026-03-01T14:01:00Z"
#define INFLUX_HEAD                                                                                                    \
    "#group,false,false,true,true,false,false,true,true,true,true\r\n"                                                 \
    "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string,string\r\n"  \
    "#default,mean,,,,,,,,,\r\n"                                                                                       \
    ",result,table,_start,_stop,_time,_value,_field,_measurement,host,index\r\n"
#define INFLUX_ROW(time, value, host) ",,0," T0 "," T1 "," time "," value ",writes,search," host ",logs-1\r\n"

static void put_export(const char *entry, const char *csv)
{
    g_autofree char *yaml = g_strdup_printf(SMALL_CLUSTER "workload:\n- %s", entry);
    put("s.yaml", yaml);
    put("load.csv", csv);
}

static double writes_at(const WorkloadSpec *load, SimTime time_ns)
{
    return load->write_bytes_s * workload_spec_factor(load, time_ns);
}

Test(exports, each_tool_gives_the_same_load)
{
    static const char *const forms[][2] = {
        /* pandas */
        { PLAIN, ",logs-1 writes\n2026-03-01 14:00:00+00:00,1000.0\n2026-03-01 14:01:00+00:00,2000.0\n" },
        { PLAIN, ";logs-1 writes\n1772373600;1000\n1772373660;2000\n" },
        { PLAIN, ",logs-1 writes\n0 days 00:00:00,1000\n0 days 00:01:00,2000\n" },
        { PLAIN, ",Unnamed: 0,time_ms,logs-1_writes_bytes_per_sec\n0,7,0,1000\n1,9,60000,2000\n" },
        { PLAIN, ",when,logs-1 writes\n0," T0 ",1000\n1," T1 ",2000\n" },
        /* InfluxDB 2, plain, pivoted and with defaults, and InfluxDB 1 */
        { PLAIN, INFLUX_HEAD INFLUX_ROW(T0, "1000", "a") "\r\n" INFLUX_HEAD INFLUX_ROW(T1, "2000", "a") "\r\n" },
        { PLAIN, "_time,_value,_field,_measurement\n" T0 ",1000,writes,logs-1\n" T1 ",2000,writes,logs-1" },
        { PLAIN,
          "_time,_value,_field,_measurement,index\n" T0 ",1000,value,writes,logs-1\n" T1 ",2000,value,writes,logs-1" },
        { "{data: logs-1, " PLAIN "}",
          "_time,_value,_field,_measurement,region\n" T0 ",1000,writes,es,east\n" T1 ",2000,writes,es,east" },
        { PLAIN, "#datatype,string,long,dateTime:RFC3339,string,double,string\n#default,_result,,,,,logs-1\n"
                 ",result,table,_time,host,writes,index\n,,0," T0 ",a,1000,\n,,0," T1 ",a,2000,\n" },
        { PLAIN, "name,tags,time,writes\nes,\"host=a,index=logs-1\",1772373600000000000,1000\n"
                 "es,\"host=a,index=logs-1\",1772373660000000000,2000\n" },
        /* Grafana and Prometheus */
        { PLAIN, "Time,\"writes{index=\"\"logs-1\"\", instance=\"\"a:9114\"\"}\"\n" T0 ",8 kb/s\n" T1 ",0.016 Mb/s" },
        { PLAIN, "sep=;\nSeries;Time;Value\nlogs-1 writes (kbit/s);" T0 ";8\nlogs-1 writes (kbit/s);" T1 ";16" },
        { "recorded: {file: load.csv, as: writes}",
          "Time,\"es_bytes {index: logs-1}\"\n1772373600000,1 K\n1772373660000,0.002 Mil" },
        { PLAIN, "__name__,instance,job,index,timestamp,value\nwrites,a:1,es,logs-1,1772373600.5,1000\n"
                 "writes,a:1,es,logs-1,1772373660.5,2000" },
        /* Kibana */
        { PLAIN, "Top 5 values of index.keyword,event.created per minute,Average of writes\n"
                 "logs-1,2026-03-01 14:00,1000\nlogs-1,2026-03-01 14:01,2000" },
        { PLAIN, "@timestamp: Descending,_index,writes\n\"March 1st 2026, 14:01:00.000\",logs-1,2k\n"
                 "\"March 1st 2026, 14:00:00.000\",logs-1,1k" },
        /* A row of units, and a paste */
        { PLAIN, "time,data,writes\nmin,-,[kbit/s]\n0,logs-1,8\n1,logs-1,16" },
        { PLAIN, "```csv\ntime,logs-1 writes\n0,1000\n60,2000\n```\n" },
        /* The entry gives the period */
        { "recorded: {file: load.csv, unit: gb/min}", "time,logs-1 writes\n0,60000 B\n60,120000 B" },
        /* Files that were joined, and a column of units */
        { PLAIN, "Monday\ntime,logs-1 writes\n0,1000\n\ufeffTuesday\n\nlogs-1 writes [kbit/s];time (min)\n16;1" },
        { PLAIN, "time,data,writes,unit\n0,logs-1,1000,Bytes/Second\n60,logs-1,16,Kilobits/Second" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        put_export(forms[i][0], forms[i][1]);
        g_autoptr(Scenario) scenario = load_alone("s.yaml");
        cr_assert(scenario->workload_count == 1 && scenario->notes.count == 0, "%s", forms[i][1]);
        expect_words(scenario->workloads->data, "logs-1");
        cr_expect_float_eq(writes_at(scenario->workloads, 59 * SIM_SECOND), 1000, 1e-6, "%s", forms[i][1]);
        cr_expect_float_eq(writes_at(scenario->workloads, SIM_MINUTE), 2000, 1e-6, "%s", forms[i][1]);
    }
}

Test(exports, a_cell_takes_from_its_title_what_it_lacks)
{
    static const struct {
        const char *unit, *cell;
        double bytes_s;
    } cases[] = {
        { "", "20.5K ops/s", 20500 * KIB },
        { "", "1.2M req/s", 1.2e6 * KIB },
        { "", "6K ops/m", 100 * KIB },
        { "", "3 kops", 3000 * KIB },
        { "", "800 kb/s", 800 * KIB },
        { "(ops/s)", "20.5K", 20500 * KIB },
        { "(ops/s)", "2 Mil", 2e6 * KIB },
        { "(ops/s)", "120/min", 2 * KIB },
        { "(K ops/s)", "2", 2000 * KIB },
        { "(MB/s)", "1.2 K", 1200 * MIB },
        { "(MB/s)", "80 Mbps", 1e7 },
        { "(B/s)", "512 B", 512 },
        { "(GB/day)", "86400 MB", MIB },
        { "(per hour)", "3600 GiB", GIB },
        { "[Mbit/s]", "80", 1e7 },
        { "in Mb/s", "80", 1e7 },
        { "Mbps", "80", 1e7 },
        { "/s", "80", 80 * KIB },
        { "per minute", "1.2K", 20 * KIB },
        { "(GB/day)", "1 MB/s", MIB },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *csv = g_strdup_printf("time,logs-1 writes %s\n0,%s", cases[i].unit, cases[i].cell);
        put_export(PLAIN, csv);
        g_autoptr(Scenario) scenario = load_alone("s.yaml");
        cr_expect_float_eq(scenario->workloads->write_bytes_s, cases[i].bytes_s, 1e-6, "%s", csv);
    }
}

Test(exports, a_second_table_is_read)
{
    put_export(PLAIN, ",logs-1 writes\n" T0 ",5\n\n,logs-2 writes (kb/s)\n" T1 ",7\n");
    g_autoptr(Scenario) scenario = load_alone("s.yaml");
    cr_assert_eq(scenario->workload_count, 2);
    expect_words(scenario->workloads[1].data, "logs-2");
    cr_expect_eq(writes_at(&scenario->workloads[0], 0), 5);
    cr_expect_eq(writes_at(&scenario->workloads[1], 0), 0);
    cr_expect_eq(writes_at(&scenario->workloads[1], SIM_MINUTE), 7 * KIB);
}

Test(exports, what_cannot_be_read_is_refused)
{
    static const Refusal refusals[] = {
        { "time,,logs-1 writes\n0,80,1", "2:2: \"80\" is in a column without a title" },
        { ",time,logs-1 writes\nlogs-2,0,1", "2:1: \"logs-2\" is in a column without a title" },
        { ",logs-1 writes\n0,1\n1,2", "2:1: \"0\" is ambiguous: seconds, or a row's number?" },
        { "when,logs-2 writes\n0,5 MB/s\n\ntime,logs-1 writes\n0,1", "2:1: this row of values has no header" },
        { T0 ",5\ntime,logs-1 writes\n" T1 ",1", "1:1: this row of values has no header" },
        { "time,logs-1 writes\n0,1\nTotal,1", "3:1: \"Total\" is not a time" },
        { "time,logs-1 writes\n0,1\n,2\ntime,logs-2 writes\n0,1", "3:1: \"\" is not a time" },
        { "time,logs-1 writes\n0,1\n\nindex,size\nlogs-1,4gb", "4:1: \"index\" is not a time" },
        { "time,logs-1 writes\n0,1\ntime,ts,logs-2 writes", "3:2: the columns \"time\" and \"ts\"" },
        { "time,logs-1 writes\n0,1\ntime,logs-1 writes (kb/s)\n0,1", "has another value for this time on line 2" },
        { INFLUX_HEAD INFLUX_ROW(T0, "1", "a") INFLUX_ROW(T1, "2", "b"), "6:7: \"logs-1 writes\" is there for both" },
        { "time,logs-1,logs-2\n,reads,writes\n" T0 ",1,2", "2:1: \"\" is not a time" },
        { "time,logs-1 writes,logs-1.WRITES\n0,1,2", "1:3: \"logs-1 writes\" and \"logs-1.WRITES\" are the same load" },
        { "time,logs-1 writes,tags\n0,1,2", "1:3: \"tags\" is neither reads nor writes" },
        { "_time,_value,_field,index,more\n" T0 ",1,writes,logs-1,2", "\"logs-1 writes more\" is neither" },
        { "time,logs-1 writes (MB/s)\n0,80M", "\"80M\" is ambiguous: its letter may be a size" },
        { "time,logs-1 writes (ops/s)\n0,500m", "a million or a thousandth" },
        { "time,logs-1 writes\n0,500 mB/s", "mega or milli" },
        { "time,logs-1 writes\n0,500 mb/s\n60,2 Mb/s", "mega or milli" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        put_export(PLAIN, refusals[i].text);
        expect_file_refused("s.yaml", refusals[i].message);
    }
    put_export("recorded: {file: load.csv, as: writes}", "time,index,bytes,latency\n0,logs-1,1,2");
    expect_file_refused("s.yaml", "unknown data set \"logs-1 bytes\"");
}

Test(exports, what_is_left_out_gets_a_note)
{
    static const char *const cases[][3] = {
        { "{data: logs-*, " PLAIN "}", "time,logs-1 writes,lgos-2 writes\n0,1,2",
          "load.csv:1:3: the workload's `data` leaves out 1 of this file's series, such as \"lgos-2 writes\"" },
        { PLAIN, "Load\nlogs-2 writes,80\ntime,logs-1 writes\n0,1", "load.csv:2:1: this line is above a header" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_export(cases[i][0], cases[i][1]);
        ScenarioOptions options = { test_systems, NULL };
        g_autoptr(Scenario) scenario = scenario_load("s.yaml", &options, NULL);
        cr_assert(scenario && scenario->notes.count == 1, "%s", cases[i][1]);
        cr_expect(strstr(scenario->notes.items[0], cases[i][2]), "%s", scenario->notes.items[0]);
    }
}
