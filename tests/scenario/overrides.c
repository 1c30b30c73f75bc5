#include "tests/scenario/load.h"

static const char text[] = "nodes:\n"
                           "- {name: hot, count: 3, disk: &disk {capacity: 2tb}, labels: {zone: a, old: x}}\n"
                           "- {name: warm, disk: *disk}\n"
                           "data: [{name: logs}, {name: logs.2024, settings: {index: {replicas: 2}}}]\n"
                           "workload: [{data: logs, writes: 1mb}]\n"
                           "settings: {transient: {cluster: {limit: 1, concurrent: 4}}, cluster.same_host: true}\n"
                           "events: [{at: 1m, fail: {nodes: hot-1, for: 1m}}, {at: 1h, add_nodes: {name: new}}]\n";

Test(overrides, paths)
{
    g_autoptr(Scenario) scenario = load_with(
        text,
        OVERRIDES("system=search-3", "seed=1", " SEED = 7 ", "nodes.hot.count=5", "nodes.hot.disk.capacity=4tb",
                  "nodes.hot.labels.zone=[a, b]", "nodes.hot.labels.old=null", "nodes.hot.labels.k8s.io=#1",
                  "data.logs.2024.shard_size=3gb", "data.0.shards=6", "workload.logs.writes=2mb/s", "events.0.at=5m",
                  "events.0.fail.for=null", "events.0.fail.nodes=*", "nodes.new.count=4", "network.zone=1kb"));
    cr_expect(scenario->system == test_systems[1] && scenario->seed == 7 && scenario->nodes[0].naming.count == 5);
    cr_expect_eq(scenario->nodes[0].disk_capacity_bytes, 4 * TIB);
    cr_expect_eq(scenario->nodes[1].disk_capacity_bytes, 2 * TIB, "an alias keeps the file's value");
    expect_labels(scenario->nodes[0].labels, "zone=a|b k8s.io=#1");
    cr_expect(scenario->data[0].shards == 6 && scenario->data[1].size_bytes.items[0] == 3 * GIB);
    cr_expect(scenario->workloads[0].write_bytes_s == 2 * MIB && scenario->uplinks[0].rate_bytes_s == KIB);
    cr_expect(scenario->events[0].at_ns == 5 * SIM_MINUTE && scenario->events[0].for_ns == SIM_NEVER);
    expect_words(scenario->events[0].nodes.names, "*");
    cr_expect_eq(scenario->events[1].add_nodes.naming.count, 4);
}

Test(overrides, a_plus_adds_a_last_item)
{
    g_autoptr(Scenario) longer = load_with(text, OVERRIDES("events.+={at: 2h, fail: {nodes: warm}}"));
    cr_expect(longer->event_count == 3 && longer->events[2].at_ns == 2 * SIM_HOUR);
    g_autoptr(Scenario) first = load_with(text, OVERRIDES("events=null", "events.+={at: 2h, fail: {nodes: warm}}"));
    cr_expect(first->event_count == 1 && first->events[0].kind == EVENT_FAIL);
}

Test(overrides, a_setting_replaces_the_files_however_that_is_spelt)
{
    g_autoptr(Scenario) scenario =
        load_with(text, OVERRIDES("cluster.limit=9", "cluster.same_host=null", "settings.cluster.attributes=zone,rack",
                                  "data.logs.2024.settings.replicas=5"));
    ClusterValues values = { 0 };
    settings_apply(scenario->cluster_settings, &values);
    cr_expect(values.limit == 9 && values.concurrent == 4 && !values.same_host);
    expect_words(values.attributes, "zone|rack");
    cr_expect_eq(settings_find(scenario->data[1].settings, "index.replicas")->count, 5);
}

Test(overrides, mistakes)
{
    const struct {
        const char *assignment, *message;
    } mistakes[] = {
        { "seed", "--set seed: expected KEY=VALUE" },
        { "name=\xff", "expected KEY=VALUE in UTF-8" },
        { "seed=x", "--set seed=x: seed: expected a whole number" },
        { "sytem=store", "--set sytem=store: unknown key \"sytem\"; did you mean \"system\"?" },
        { "node.hot.count=2", "did you mean \"nodes.hot.count\"?" },
        { "cluster.limt=2", "--set cluster.limt=2: unknown setting \"cluster.limt\"; did you mean" },
        { "nodes.hto.count=2", "unknown entry \"hto\"; did you mean \"hot\"?" },
        { "nodes.hot.cuont=2", "--set nodes.hot.cuont=2: nodes: unknown key \"cuont\"; did you mean \"count\"?" },
        { "events.2.at=1m", "unknown entry \"2\" (known: 0, 1)" },
        { "nodes.hot.labels.zone=[a", "--set nodes.hot.labels.zone=[a: bad YAML" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        expect_refusal(text, OVERRIDES(mistakes[i].assignment), mistakes[i].message);
    expect_refusal("nodes: [{name: a, count: 1}, {name: a, count: 1}]", OVERRIDES("nodes.a.count=2"),
                   "several entries are called \"a\"; give a position");
}
