#include "tests/scenario/load.h"

Test(events, timing)
{
    g_autoptr(Scenario) scenario = load(WITH_EVENT("{at: 10m, fail: {nodes: node-1}}\n"
                                                   "- {after: settled, every: 1d, fail: {nodes: node-1, for: 1m}}\n"
                                                   "- {after: recovered, every: 1h, times: 3, for: 2m,\n"
                                                   "   fail: {nodes: node-1, wipe: yes}}\n"));
    const EventSpec *e = scenario->events;
    cr_expect(e[0].start == START_AT && e[0].at_ns == 10 * SIM_MINUTE && e[0].location.line == 4);
    cr_expect(e[0].times == 1 && e[0].every_ns == 0 && e[0].for_ns == SIM_NEVER && !e[0].fail.wipe);
    cr_expect(e[1].start == START_AFTER_SETTLED && e[1].times == 0 && e[1].every_ns == SIM_DAY);
    cr_expect_eq(e[1].for_ns, SIM_MINUTE);
    cr_expect(e[2].start == START_AFTER_RECOVERED && e[2].times == 3 && e[2].for_ns == 2 * SIM_MINUTE);
    cr_expect(e[2].fail.wipe);
    cr_expect_str_eq(event_kind_name(e[2].kind), "fail");
}

Test(events, an_event_past_the_end_is_noted)
{
    const char *text = WITH_EVENT("{at: 40d, force_merge: {data: logs}}");
    g_autoptr(Scenario) settled = load(text);
    cr_expect(settled->notes.count == 0 && settled->horizon_ns == 70 * SIM_DAY);
    g_autoptr(Scenario) near = load_with(text, OVERRIDES("horizon=30d"));
    expect_words(near->notes, "test.yaml:4:3: force_merge at 40d never happens: the horizon is 30d");
    g_autoptr(Scenario) shorter = load_with(text, OVERRIDES("duration=1h"));
    expect_words(shorter->notes, "test.yaml:4:3: force_merge at 40d never happens: the duration is 1h");
    g_autoptr(Scenario) longer = load_with(text, OVERRIDES("duration=50d"));
    cr_expect_eq(longer->notes.count, 0);
}

Test(events, choices_of_nodes)
{
    g_autoptr(Scenario) scenario =
        load(WITH_EVENT("{at: 0, partition: {nodes: [node-1, 'n*-2']}}\n"
                        "- {at: 0, drain: {nodes: {zone: [a, b], host: node-3, random: 2}}}\n"
                        "- {at: 0, drain: {nodes: {name: node, rack: r1}, remove: false}}"));
    const EventSpec *e = scenario->events;
    expect_words(e[0].nodes.names, "node-1|n*-2");
    expect_labels(e[1].nodes.labels, "zone=a|b host=node-3");
    cr_expect(e[1].nodes.random == 2 && e[1].drain.remove && !e[2].drain.remove);
    expect_words(e[2].nodes.names, "node");
    expect_labels(e[2].nodes.labels, "rack=r1");
}

Test(events, names_that_later_events_add_are_known)
{
    g_autoptr(Scenario) scenario =
        load(WITH_EVENT("{at: 9d, move: {data: day-3, shard: 1, from: node-1, to: new-2}}\n"
                        "- {at: 9d, fail: {nodes: {zone: c, state: old}}}\n"
                        "- {at: 1d, add_nodes: {name: new, count: 2, like: node, labels: {zone: c}}}\n"
                        "- {at: 1d, every: 1d, create_data: {name: day, shards: 2}}\n"
                        "- {at: 2d, relabel: {nodes: new, labels: {state: old, rack: null}}}\n"));
    const EventSpec *e = scenario->events;
    expect_words(e[0].data, "day-3");
    cr_expect_eq(e[0].move.shard, 1);
    cr_expect_str_eq(e[0].move.from, "node-1");
    cr_expect_str_eq(e[0].move.to, "new-2");
    expect_labels(e[2].add_nodes.labels, "rack=r1 zone=c");
    expect_labels(e[4].relabel, "state=old rack=");
}

static bool is(ShareOrBytes amount, bool is_share, double value)
{
    return amount.is_share == is_share && amount.value == value;
}

Test(events, degrade_and_fill_disk)
{
    g_autoptr(Scenario) scenario =
        load(WITH_EVENT("{at: 0, degrade: {nodes: node, disk: 50%}}\n"
                        "- {at: 0, degrade: {nodes: node, disk: {write: 1mb/s}, nic: 0.25}}\n"
                        "- {at: 0, degrade: {uplink: {zone: a}, rate: 8gbit/s}}\n"
                        "- {at: 0, degrade: {uplink: zone, rate: 10%}}\n"
                        "- {at: 0, fill_disk: {nodes: node, to: 75%}}\n"
                        "- {at: 0, fill_disk: {nodes: node, by: 2gb}}\n"
                        "network: {zone: 10gbit}"));
    const EventSpec *e = scenario->events;
    cr_expect(is(e[0].degrade.disk_read, true, 0.5) && is(e[0].degrade.disk_write, true, 0.5));
    cr_expect(is(e[0].degrade.nic, true, 1) && !e[0].degrade.uplinks.key);
    cr_expect(is(e[1].degrade.disk_read, true, 1) && is(e[1].degrade.disk_write, false, MIB));
    cr_expect(is(e[1].degrade.nic, true, 0.25) && is(e[2].degrade.uplink, false, 1e9));
    expect_labels((LabelSpecs){ &e[2].degrade.uplinks, 1 }, "zone=a");
    expect_labels((LabelSpecs){ &e[3].degrade.uplinks, 1 }, "zone=");
    cr_expect(e[4].fill_disk.is_target && is(e[4].fill_disk.amount, true, 0.75));
    cr_expect(!e[5].fill_disk.is_target && is(e[5].fill_disk.amount, false, 2 * GIB));
}

Test(events, rolling_restart)
{
    g_autoptr(Scenario) scenario =
        load(WITH_EVENT("{at: 0, rolling_restart: {nodes: node}}\n"
                        "- {at: 0, rolling_restart: {nodes: node, down: 5s, wait: settled}}\n"
                        "- {at: 0, rolling_restart: {nodes: node, wait: 2m}}\n"));
    const EventSpec *e = scenario->events;
    cr_expect(e[0].rolling_restart.down_ns == SIM_MINUTE && e[0].rolling_restart.wait == START_AFTER_RECOVERED);
    cr_expect(e[1].rolling_restart.down_ns == 5 * SIM_SECOND && e[1].rolling_restart.wait == START_AFTER_SETTLED);
    cr_expect(e[2].rolling_restart.wait == START_AT && e[2].rolling_restart.pause_ns == 2 * SIM_MINUTE);
}

Test(events, on_data)
{
    g_autoptr(Scenario) scenario = load(
        WITH_EVENT("{at: 0, hot_keys: {data: logs, reads: 1mb/s}}\n"
                   "- {at: 0, hot_keys: {data: logs, shards: [2, 0], writes: 1kb, growth: 0.5}}\n"
                   "- {at: 0, workload: {data: logs-2, reads: 2mb/s}}\n"
                   "- {at: 0, create_data: {name: a}}\n"
                   "- {at: 0, every: 1d, create_data: {name: logs, shards: 3, keep: 7d, workload: {writes: 1mb}}}\n"
                   "- {at: 0, delete_data: {data: a}}\n"));
    const EventSpec *e = scenario->events;
    cr_expect(e[0].hot_keys.shard_count == 1 && !e[0].hot_keys.shard_numbers && e[0].hot_keys.growth == 0);
    cr_expect_eq(e[0].hot_keys.read_bytes_s, MIB);
    cr_expect(e[1].hot_keys.shard_count == 2 && e[1].hot_keys.shard_numbers[0] == 2 && e[1].hot_keys.growth == 0.5);
    expect_words(e[2].workload.data, "logs-2");
    cr_expect_eq(e[2].workload.read_bytes_s, 2 * MIB);
    expect_name(&e[3].create_data.data.naming, 0, "a");
    cr_expect(!e[3].create_data.workload && e[3].create_data.keep_ns == SIM_NEVER);
    expect_name(&e[4].create_data.data.naming, 0, "logs-3");
    cr_expect(e[4].create_data.keep_ns == 7 * SIM_DAY && e[4].create_data.workload->write_bytes_s == MIB);
    cr_expect_eq(e[5].kind, EVENT_DELETE_DATA);
    expect_words(e[5].data, "a");
}

#define AT_0(action) WITH_EVENT("{at: 0, " action "}")

Test(events, mistakes_in_timing)
{
    expect_refusals((const Refusal[]){
        { WITH_EVENT("{at: 0}"), "4:3: events: the event does nothing" },
        { WITH_EVENT("{fail: {nodes: node}}"), "an event needs either `at: TIME`" },
        { WITH_EVENT("{at: -1m, fail: {nodes: node}}"), "at: -1m is too small" },
        { WITH_EVENT("{after: 1m, fail: {nodes: node}}"), "(known: settled, recovered)" },
        { AT_0("after: settled, fail: {nodes: node}"), "an event needs either `at: TIME`" },
        { AT_0("fial: {nodes: node}"), "4:11: events: unknown key \"fial\"; did you mean \"fail\"?" },
        { AT_0("fail: {nodes: node}, drain: {nodes: node}"), "one event has both fail and drain" },
        { AT_0("times: 2, fail: {nodes: node}"), "times: add `every`" },
        { AT_0("every: 0s, fail: {nodes: node}"), "every: 0s is too small" },
        { AT_0("for: 1m, drain: {nodes: node}"), "for: drain is not undone after a time" },
        { AT_0("for: 1m, fail: {nodes: node, for: 2m}"), "for: given twice" },
        { 0 },
    });
}

Test(events, mistakes_in_arguments)
{
    expect_refusals((const Refusal[]){
        { AT_0("fail: "), "fail: the key \"nodes\" is missing" },
        { AT_0("fail: {nodes: [node-1, nod-2]}"), "4:34: nodes: unknown node \"nod-2\"; did you mean \"node-2\"?" },
        { AT_0("fail: {nodes: {}}"), "nodes: choose by 1 to 64 labels" },
        { AT_0("fail: {nodes: {zoen: a}}"), "4:26: nodes: unknown label \"zoen\"; did you mean \"zone\"?" },
        { AT_0("fail: {nodes: {zone: east}}"), "4:32: zone: unknown value \"east\" (known: a, b)" },
        { AT_0("fail: {nodes: {host: node-9}}"), "host: unknown value \"node-9\"; did you mean \"node-1\"?" },
        { AT_0("fail: {nodes: {random: 12%}}"), "random: 12% of 4 nodes rounds to no node" },
        { AT_0("fail: {nodes: {random: 0%}}"), "0% is too small" },
        { AT_0("fail: {nodes: {random: 101%}}"), "101% is too large" },
        { AT_0("fail: {nodes: {random: 5}}"), "random: there are only 4 nodes to choose from" },
        { AT_0("fail: {nodes: node, wipe: maybe}"), "wipe: unknown value \"maybe\"" },
        { AT_0("degrade: {nodes: node}"), "give either `nodes` with `disk` or `nic`, or `uplink` with `rate`" },
        { AT_0("degrade: {nodes: node, rate: 1mb}"), "give either `nodes` with" },
        { AT_0("degrade: {nodes: node, nic: 0%}"), "nic: 0% is too small: it must be above 0%" },
        { AT_0("degrade: {uplink: [a], rate: 1mb}"), "uplink: expected one label of `network`" },
        { AT_0("degrade: {uplink: zone, rate: 1mb}"), "unknown `network` label \"zone\" (known: none)" },
        { AT_0("rolling_restart: {nodes: node, wait: recoverd}"), "did you mean \"recovered\"?" },
        { AT_0("fill_disk: {nodes: node}"), "give either `to`, as in 92%, or `by`" },
        { AT_0("fill_disk: {nodes: node, to: 92}"), "to: \"92\" is ambiguous; write 92%, or give a unit" },
        { AT_0("fill_disk: {nodes: node, to: 101%}"), "to: 101% is too large: the limit is 100%" },
        { AT_0("hot_keys: {data: logs}"), "give `reads`, `writes` or both" },
        { AT_0("hot_keys: {data: logs, reads: 1mb, shards: []}"), "shards: the list is empty" },
        { AT_0("hot_keys: {data: logs, reads: 1mb, shards: [1, 1]}"), "shard 1 is listed twice" },
        { AT_0("hot_keys: {data: logs, reads: 1mb, shards: [3]}"), "\"logs-1\" has no shard 3; its shards are 0 to 2" },
        { AT_0("create_data: {name: logs-1}"), "there is already a data set called \"logs-1\"" },
        { AT_0("create_data: {name: a, placement: [[node-1]]}"), "the system places new data" },
        { AT_0("move: {data: logs-2, shard: 3, from: node-1, to: node-2}"), "\"logs-2\" has no shard 3" },
        { AT_0("move: {data: logs, shard: 0, from: node-1, to: node-2}"), "name one data set, such as \"logs-1\"" },
        { AT_0("move: {data: logs-1, shard: 0, from: node-1, to: node-5}"), "to: unknown node \"node-5\"" },
        { 0 },
    });
}
