#include <criterion/criterion.h>

#include "analysis/metrics/expect.h"
#include "models/systems.h"
#include "tests/results/fixture.h"

/* The nodes of small_record, and some that it never gets. An `expect` line that follows is line 10. */
static const char world[] = "nodes:\n"
                            "  - {name: a, labels: {zone: east}}\n"
                            "  - {name: dead}\n"
                            "  - {name: db.example, count: 3}\n"
                            "data: [{name: logs, shards: 1, shard_size: 1gb}]\n"
                            "events:\n"
                            "  - {at: 1m, add_nodes: {name: late, labels: {rack: r1}}}\n"
                            "  - {at: 1d, every: 1d, times: 2000, add_nodes: {name: spare, count: 2}}\n"
                            "expect:\n";

/* The error, the failure, or "holds". */
static char *judge(const char *line)
{
    g_autofree char *text = g_strconcat(world, "  - ", line, "\n", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(text, strlen(text), "s.yaml", &(ScenarioOptions){ .systems = systems }, &error);
    cr_assert_not_null(scenario, "%s", error->message);
    g_autoptr(Expectations) expectations = expectations_new(scenario, &error);
    if (!expectations) {
        cr_assert_eq(error->domain, INPUT_ERROR);
        return g_strdup(error->message);
    }
    g_autoptr(Record) record = small_record();
    char *failure = expectations_line_failure(expectations, 0, record);
    return failure ? failure : g_strdup("holds");
}

Test(expect, lines_that_hold)
{
    static const char *const lines[] = {
        "moves == 1",
        "moves < 1.4",
        "moves <= 1",
        "moves >= 1",
        "moves > 0",
        "moves != 2",
        "moves != null",
        "moved_bytes == 1gb",
        "settle_time <= 1m40s",
        "end_time == 1.5h",
        "peak_disk == 99%",
        "peak_disk < 1",
        "load_skew == 2.5",
        "tiers.data.load_skew == 2.5",
        "tiers.data.peak_disk == 99%",
        "finish_time == null",
        "recovery_time == null",
        "least_recovery_time == null",
        "watermarks.low == 2m",
        "watermarks.high == null",
        "outcome == stuck",
        "outcome != settled",
        "bottleneck == nic",
        "bottleneck != indices.recovery.max_bytes_per_sec",
        "crossing_bytes.zone == 3 GiB",
        "limits.disk == 10s",
        "limits.uplink == 0",
        "holds.index.unassigned.node_left.delayed_timeout == 1m",
        "nodes.a.copies == 6",
        "nodes.a.read_rate == 30mb/s",
        "nodes.dead.alive == false",
        "nodes.late.alive == true",
        "nodes.spare-4000.copies == null",
        "nodes.db.example-3.copies == null",
        "crossing_bytes.rack == null",
        "Moves == '1'",
        "OUTCOME == \"Stuck\"",
        "Limits.Disk == 10S",
        "Watermarks.Low == 2m",
        "Nodes.a.Copies == 6",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *result = judge(lines[i]);
        cr_assert_str_eq(result, "holds", "%s: %s", lines[i], result);
    }
}

Test(expect, a_failure_gives_the_place_the_line_and_the_figure)
{
    static const char *const cases[][2] = {
        { "moves < 1", "1" },
        { "moves > 1", "1" },
        { "moves != 1", "1" },
        { "moves >= 2", "1" },
        { "moves == null", "1" },
        { "moved_bytes <= 1023mb", "1 GiB (1073741824)" },
        { "outcome == settled", "stuck" },
        { "recovery_time < 1d", "null" },
        { "recovery_time != 0", "null" },
        { "recovery_time != null", "null" },
        { "nodes.dead.alive == true", "false" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = judge(cases[i][0]);
        g_autofree char *wanted = g_strdup_printf("s.yaml:10:5: expect failed: %s; it is %s", cases[i][0], cases[i][1]);
        cr_assert_str_eq(result, wanted);
    }
}

Test(expect, a_mistake_is_found_before_the_run)
{
    static const char *const cases[][2] = {
        { "recovry_time < 1h", "did you mean \"recovery_time\"?" },
        { "happiness > 1", "no figure \"happiness\"" },
        { "moves.a > 1", "no figure \"moves.a\"; did you mean \"moves\"?" },
        { "recovery_time < 5gb", "unknown unit" },
        { "moves < many", "is not a number" },
        { "moves < null", "with == or !=" },
        { "outcome > stuck", "with == or !=" },
        { "outcome != setled", "did you mean \"settled\"?" },
        { "outcome == 3", "(settled, stuck, moving, cycling)" },
        { "bottleneck != indices.recovery.max_byte_per_sec", "did you mean \"indices.recovery.max_bytes_per_sec\"?" },
        { "peak_disk < 85", "did you mean \"85%\"?" },
        { "crossing_bytes < 1gb", "write crossing_bytes.LABEL" },
        { "crossing_bytes.zoen < 1gb", "did you mean \"zone\"?" },
        { "limits.nci < 1s", "did you mean \"nic\"?" },
        { "watermarks.flood_stag == null", "did you mean \"flood_stage\"?" },
        { "watermarks == null", "(opensearch-2 has: low, high, flood_stage)" },
        { "tiers.hot.nodes == 1", "no tier \"hot\"" },
        { "tiers.data == 1", "tiers.NAME.FIGURE" },
        { "tiers.data.peek_disk < 1", "did you mean \"peak_disk\"?" },
        { "nodes.a == 1", "nodes.NAME.FIELD" },
        { "nodes.spar-2.copies == 1", "did you mean \"spare-2\"?" },
        { "nodes.spare-4001.copies == 1", "no node \"spare-4001\"" },
        { "nodes.A.copies == 1", "no node \"A\"" },
        { "nodes.a.copys == 1", "did you mean \"copies\"?" },
        { "nodes.a.weight == 1", "(alive, copies, " },
        { "nodes.a.alive == 1", "is not true or false" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = judge(cases[i][0]);
        assert_contains(result, "s.yaml:10:5: expect");
        assert_contains(result, cases[i][1]);
    }
}
