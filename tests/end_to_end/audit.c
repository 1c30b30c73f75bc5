#include "sim/util/json.h"
#include "tests/support/program.h"

TestSuite(audit, .init = enter_scratch, .fini = leave_scratch);

#define AUDIT "shardsim audit s.yaml -o out "
#define WEAK_RACK "shardsim audit '" SOURCE_DIR "/tests/cases/find/one-weak-rack.yaml' -o out "
#define ZONES "nodes: [{name: n, count: 6, labels: {zone: [a, b, c]}, disk: {capacity: 500gb}}]\n"
#define THREE_COPIES "data: [{name: d, shards: 24, copies: 3, shard_size: 10gb}]\n"
#define FORCED "settings: {cluster.routing.allocation.awareness: {attributes: zone, force.zone.values: [a, b, c]}}\n"
#define ISOLATED "system: pd\nsettings: {replication: {location-labels: [zone], isolation-level: zone}}\n"

static void write_scenario(const char *yaml)
{
    cr_assert(g_file_set_contents("s.yaml", yaml, -1, NULL));
}

static json_t *failures_of(const char *command, int status)
{
    g_autofree char *script = g_strconcat(command, " --json --no-report", NULL);
    g_auto(Ending) ending = shell(script);
    cr_assert_eq(ending.status, status, "%s: %s", command, ending.err);
    g_autoptr(json_t) summary = json_loads(ending.out, 0, NULL);
    return json_incref(json_object_get(summary, "failures"));
}

static const char *text_at(const json_t *failures, size_t index, const char *key)
{
    return json_string_value(json_object_get(json_array_get(failures, index), key));
}

static double number_at(const json_t *failures, size_t index, const char *key)
{
    return json_number_value(json_object_get(json_array_get(failures, index), key));
}

static void expect_verdicts(const char *command, int status, const char *wanted)
{
    g_autoptr(json_t) failures = failures_of(command, status);
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(failures); i++)
        g_string_append_c(found, *text_at(failures, i, "verdict"));
    cr_expect_str_eq(found->str, wanted, "%s: %s", command, found->str);
}

Test(audit, finds_the_one_weak_rack)
{
    g_autoptr(json_t) failures = failures_of(WEAK_RACK "--junit a.xml", 1);
    cr_expect_str_eq(text_at(failures, 0, "failed"), "c");
    expect_verdicts(WEAK_RACK, 1, "fhhhhhhhh");
    expect_verdicts(WEAK_RACK "--each node", 0, "hhhhhh");
    assert_says("grep -c '<testcase' a.xml; grep -c '<failure' a.xml", 0, "9\n1\n");
    assert_says(WEAK_RACK "; grep -o 'harm-lost\"><b>[^<]*' out/report.html", 0, "rack c");
}

Test(audit, tells_what_no_placement_could_recover_from_what_a_fix_would_help)
{
    write_scenario(ZONES THREE_COPIES FORCED);
    expect_verdicts(AUDIT, 1, "uuuhhhhhh");
    expect_verdicts(AUDIT "--set system=elasticsearch-8 --set nodes.n.disk.capacity=250gb", 1, "uuuffffff");
    expect_verdicts(AUDIT "--each zone --set 'expect=[unassigned_copies == 0, peak_disk < 1%]'", 1, "fff");
    write_scenario(ZONES THREE_COPIES);
    expect_verdicts(AUDIT "--each zone --set cluster.routing.allocation.total_shards_per_node=12", 1, "fff");
    write_scenario(ZONES THREE_COPIES ISOLATED);
    expect_verdicts(AUDIT, 1, "uuuhhhhhh");
    expect_verdicts(AUDIT "--each node --set schedule.replica-schedule-limit=0", 1, "ffffff");
}

Test(audit, the_default_labels_are_the_usual_ones_and_those_that_the_cluster_is_aware_of)
{
    write_scenario("nodes: [{name: n, count: 4, labels: {room: [x, y], colour: [r, r, g, g], zone: one}}]\n"
                   "data: [{name: d, shards: 4, shard_size: 1gb}]\n"
                   "settings: {cluster.routing.allocation.awareness.attributes: room}\n");
    assert_says(AUDIT "2>&1 | grep -c -e '^room' -e '^colour' -e 'the same zone'", 0, "3");
    assert_says(AUDIT "--each rooms", 2, "no node has the label \"rooms\" at 0s; did you mean \"room\"?");
}

Test(audit, strikes_once_the_events_are_over_and_shows_each_failure_s_own_recovery)
{
    write_scenario(ZONES
                   "data: [{name: d, shards: 24, shard_size: 10gb}]\n"
                   "events: [{at: 1m, fail: {nodes: n-1}}, {after: recovered, add_nodes: {name: m, count: 9}}]\n");
    g_autoptr(json_t) failures = failures_of(AUDIT "--each node", 0);
    cr_expect_eq(json_array_size(failures), 14);
    cr_expect_gt(number_at(failures, 0, "at"), number_at(failures, 0, "recovery_time"));
    cr_expect_lt(number_at(failures, 13, "last_recovery_time"), number_at(failures, 13, "recovery_time"));
    for (size_t i = 1; i < json_array_size(failures); i++)
        cr_expect_geq(number_at(failures, i - 1, "last_recovery_time"), number_at(failures, i, "last_recovery_time"));
    g_autoptr(json_t) early = failures_of(AUDIT "--each node --at 30s", 1);
    cr_expect_eq(json_array_size(early), 6);
    cr_expect_gt(number_at(early, 0, "lost_shards"), 0, "n-1 fails half a minute later");
}

Test(audit, a_slow_recovery_is_followed_past_the_duration)
{
    write_scenario(ZONES THREE_COPIES "duration: 1h\nsettings: {indices.recovery.max_bytes_per_sec: 200kb}\n");
    g_autoptr(json_t) failures = failures_of(AUDIT "--each node --at 2h", 0);
    cr_expect_gt(number_at(failures, 0, "recovery_time"), 86400);
    assert_says(AUDIT "--each node --set overtime=1h; true", 0, "unfinished");
}

#define FOUR "nodes: [{name: n, count: 4}]\ndata: [{name: d, shards: 4, shard_size: 20gb}]\n"

Test(audit, neither_the_moment_nor_the_end_of_a_run_decides_its_verdict)
{
    static const struct {
        const char *yaml, *flags;
    } cases[] = {
        { FOUR "duration: 10d\nevents: [{at: 0, every: 1d, create_data: {name: l, shards: 6, keep: 3d}}]", "" },
        { FOUR "duration: 10d\nevents: [{at: 0, every: 1d, create_data: {name: l, shards: 6, keep: 3d}}]", "--at 5d" },
        { FOUR "duration: 10h\nworkload: [{data: d, writes: 10mb}]\nexpect: [peak_disk < 50%]", "--at 9h" },
        { FOUR "duration: 1h\nevents: [{at: 2h, fail: {nodes: [n-1, n-2, n-3]}}]", "" },
        { FOUR "duration: 1d\nevents: [{at: 1h, create_data: {name: t, shards: 3, copies: 1, keep: 2h}}]", "" },
        { FOUR "events: [{at: 2h, add_nodes: {name: m}}]\nexpect: [data_loss == 0]", "--at 10m --follow 1h" },
        { FOUR "duration: 1h\nsettings: {index.unassigned.node_left.delayed_timeout: 2d}", "" },
        { FOUR "duration: 1h\nsystem: pd\nsettings: {schedule.max-store-down-time: 2d}", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_scenario(cases[i].yaml);
        g_autofree char *command = g_strconcat(AUDIT, cases[i].flags, NULL);
        expect_verdicts(command, 0, "hhhh");
    }
}

Test(audit, a_node_that_a_repeat_adds_at_the_moment_does_fail)
{
    write_scenario(FOUR "events: [{at: 1h, every: 1h, times: 2, add_nodes: {name: m}}]");
    g_autoptr(json_t) failures = failures_of(AUDIT "--at 2h", 0);
    cr_expect_eq(json_array_size(failures), 6);
    for (size_t i = 0; i < json_array_size(failures); i++)
        cr_expect_eq(number_at(failures, i, "skipped_events"), 0);
}

Test(audit, a_barred_copy_does_not_excuse_the_others)
{
    write_scenario(FOUR "expect: [recovery_time < 1h]");
    expect_verdicts(AUDIT "--set 'data.+={name: y, copies: 4, shard_size: 1mb}'", 1, "uuuu");
    expect_verdicts(AUDIT "--set 'data.+={name: y, copies: 4, shard_size: 1mb}' --set data.d.shard_size=200gb", 1,
                    "ffff");
    write_scenario(FOUR "events: [{at: 1h, rolling_restart: {nodes: n}}]\nexpect: [unassigned_copies == 0]");
    expect_verdicts(AUDIT "--set data.d.copies=4 --at 10m", 1, "uuuu");
}

Test(audit, a_failure_is_the_run_that_its_command_gives_with_any_jobs)
{
    write_scenario("nodes: [{name: \"it's <b>\", count: 3, labels: {rack: ['$(x) \"é\"', 'null', '*']}}]\n"
                   "data: [{name: d, shards: 9, copies: 1, shard_size: {lognormal: {median: 1gb, sigma: 1}}}]\n");
    assert_says(
        AUDIT
        "--seeds 2..4 --jobs 1 --junit a.xml | grep '^  shardsim run' >again.sh; cp out/summary.json one.json;" AUDIT
        "--seeds 2..4 --jobs 3; cmp one.json out/summary.json && ! grep \"s <b>\" out/report.html && "
        "/usr/bin/python3 -c 'import xml.dom.minidom as m; m.parse(\"a.xml\")' && echo good",
        0, "good");
    g_auto(Ending) again = shell("eval \"$(cat again.sh)\" --json --no-report");
    g_autoptr(json_t) run = json_loads(again.out, 0, NULL), audit = json_load_file("one.json", 0, NULL);
    cr_assert_not_null(run, "%s", again.err);
    EACH_MEMBER (run, key, figure)
        cr_expect(json_equal(figure, json_object_get(json_array_get(json_object_get(audit, "failures"), 0), key)), "%s",
                  key);
}

Test(audit, says_what_its_figures_leave_out)
{
    write_scenario(ZONES THREE_COPIES);
    assert_says(AUDIT "--set 'nodes.+={name: m, count: 3, roles: [master], labels: {zone: [a, a, b]}}'", 0,
                "master-eligible nodes is left without zone a.");
    assert_says(AUDIT "--set 'expect=[peak_disk < 1%]'; true", 0, "Before any failure, expect failed: peak_disk < 1%");
}

Test(audit, mistakes)
{
    write_scenario(ZONES THREE_COPIES);
    assert_says(AUDIT "--at soon", 2, "--at: ");
    assert_says(AUDIT "--follow 0", 2, "--follow: \"0\" is not a time from 1s");
    assert_says(AUDIT "--each node,", 2, "a name is missing");
    assert_says(AUDIT "--junit s.yaml", 2, "s.yaml exists, and is no JUnit report");
    assert_says(AUDIT "--junit none/a.xml", 2, "cannot write");
    assert_says(AUDIT "--set nodes.n.count=2000", 2, "2000 failures are too many");
    assert_says(AUDIT "--set nodes.n.disk.capacity=1gb --set 'data.d={name: d, shard_size: 9gb, placement: [[n-1]]}'",
                2, "do not fit");
}
