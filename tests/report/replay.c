/* The replay and the table of moves, as drive_replay.js uses them. */
#include "analysis/report/page/replay.h"

#include "tests/report/driver.h"
#include "tests/support/program.h"

TestSuite(replay, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

Test(replay, follows_the_address_the_filters_and_the_chosen_move)
{
    static const char *const lines[] = {
        "opened=40m 1s|n-2|true;",
        "at 2400.9=40m||;",
        "at 4200=1h 10m|n-2|;",
        "at 1h10m1s=1h 10m 1s||;",
        "at 1h30m=1h 30m||;",
        "at 9001=2h 30m 1s|n-4|;",
        "at soon=0s||\"soon\" is not a time",
        "at 9d=3h 1m||The run ends at 3h 1m, before 9d.;",
        "the verdict has the end=true;",
        "slid=40m 1s|n-2|#t=2401;",
        "marks=fail: n-2,end of fail: n-2,degrade: n-3,",
        "marks collide=false;",
        "marked=2h 10m||2h 10m: end of degrade: n-3;",
        "legend for load=false;",
        "totals agree=true;",
        "rebuilds=rebuild|true;",
        "roles=What n-1 did|received,sent the data;",
        "address=#t=7800&amp;kind=rebuild&amp;node=n-1;",
        "unknown node=This page has no node \"nobody\".|;",
        "back restores=true;",
        "the arrow moves the focus while playing=true;",
        "chosen=Play|true|true|1|2|to-row;",
        "shared=true|true;",
        "row names stay=300|true;",
        "cut at 390=false;",
        "cut at 1024=false;",
        NULL,
    };
    assert_says("shardsim run '" SOURCE_DIR "/tests/report/outages.yaml' -o out", 0, "report.html");
    assert_driver_sees("drive_replay", lines);
}

/* The log names only four of them, and the label is none that the page knows. */
Test(replay, has_the_exact_times_of_every_node_that_fails)
{
    assert_says(
        "shardsim run loss.yaml -o out --no-report --set 'nodes=[{name: n, count: 6, labels: {pdu: a}}]' "
        "--set events=null --set duration=100s --set 'faults=[{per: pdu, mtbf: {fixed: 77s}, mttr: {fixed: 2s}}]' "
        "&& shardsim report out && cat out/report.html",
        0, "[77.0,4,2],[77.0,5,2],[79.0,0,1],");
}

Test(replay, thinning_keeps_the_sample_that_shows_a_failure)
{
    enum { NODES = 2000, SAMPLES = 37, FAILURE = 6 };
    g_autoptr(Record) record = record_new();
    for (uint32_t n = 0; n < NODES; n++)
        g_array_append_vals(record->nodes, &(RecordNode){ "n", g_array_new(FALSE, FALSE, sizeof(Label)), true, 1, 0 },
                            1);
    for (uint32_t s = 0; s < SAMPLES; s++) {
        Sample sample = { .time_s = s, .limit = RECORD_NONE, .node_count = 1, .nodes = g_new0(NodeSample, 1) };
        sample.nodes->presence = s < FAILURE ? PRESENCE_UP : PRESENCE_DOWN;
        g_array_append_val(record->samples, sample);
    }
    g_autoptr(GString) markup = g_string_new(NULL);
    replay_append(markup, record);
    cr_assert(strstr(markup->str, "{\"time\":6.0,"));
    cr_assert(!strstr(markup->str, "{\"time\":5.0,"));
}
