#include "tests/scenario/load.h"

#define WITH_SETTINGS(settings) SMALL_CLUSTER "settings: " settings

static ClusterValues cluster_values(const Scenario *scenario)
{
    ClusterValues values = { 0 };
    settings_apply(scenario->cluster_settings, &values);
    return values;
}

Test(settings, fallbacks_follow_the_profile)
{
    g_autoptr(Scenario) second = load(SMALL_CLUSTER);
    ClusterValues values = cluster_values(second);
    cr_expect(values.concurrent == 2 && values.limit == 20 && values.interval_ns == 30 * SIM_SECOND);
    cr_expect(values.high.is_share && values.high.value == 0.9 && values.recovery_bytes_s == 40 * MIB);
    cr_expect(values.unset_count == SETTING_UNSET && isnan(values.unset_number) && !values.owner);
    g_autoptr(Scenario) third = load(SMALL_CLUSTER "system: search-3");
    cr_expect_eq(cluster_values(third).limit, 30);
}

Test(settings, every_kind_flat_or_nested)
{
    g_autoptr(Scenario) scenario = load(WITH_SETTINGS("\n"
                                                      "  Cluster.Same_Host: 'TRUE'\n"
                                                      "  cluster.enable: None\n"
                                                      "  cluster:\n"
                                                      "    concurrent: -1\n"
                                                      "    balance: {threshold: '2.5'}\n"
                                                      "    buffer: -1\n"
                                                      "    interval: -1\n"
                                                      "    owner: 007\n"
                                                      "    attributes: zone, rack,\n"
                                                      "    high: 200gb\n"));
    ClusterValues values = cluster_values(scenario);
    cr_expect(values.same_host && values.enable == 2 && values.concurrent == -1 && values.threshold == 2.5);
    cr_expect(values.buffer_bytes == -1 && values.interval_ns == -SIM_SECOND);
    cr_expect(!values.high.is_share && values.high.value == 200 * GIB);
    cr_expect_str_eq(values.owner, "007");
    expect_words(values.attributes, "zone|rack");
    cr_expect_eq(settings_find(scenario->cluster_settings, "cluster.enable")->location.line, 5);
    cr_expect_null(settings_find(scenario->cluster_settings, "cluster.workers"));
}

Test(settings, transient_overrules_persistent)
{
    g_autoptr(Scenario) scenario =
        load(WITH_SETTINGS("{\"transient\": {\"cluster\": {\"limit\": \"7\"}},\n"
                           "  \"persistent\": {\"cluster.limit\": \"8\", \"cluster.concurrent\": \"9\"}}"));
    ClusterValues values = cluster_values(scenario);
    cr_expect(values.limit == 7 && values.concurrent == 9);
}

Test(settings, families_keep_their_order_and_lose_what_is_reset)
{
    g_autoptr(Scenario) scenario =
        load(WITH_SETTINGS("{cluster.exclude: {Rack: r1, zone: a, a.b: [c], _tier: hot},\n"
                           "  cluster.force.zone.values: 'a,b', cluster.limit: 5}\n"
                           "events: [{at: 0, set: {settings: {cluster.exclude: {Rack: null, zone: b, a.b: '', id: 7},\n"
                           "  cluster.limit: null}}}]"));
    ClusterValues values = cluster_values(scenario);
    cr_assert_eq(values.exclude.count, 3);
    cr_expect_str_eq(values.exclude.items[0]->affix, "Rack");
    cr_expect_str_eq(values.exclude.items[2]->key, "cluster.exclude.a.b");
    expect_words(values.exclude_tier, "hot");
    cr_expect_str_eq(values.forced.items[0]->affix, "zone");

    cr_expect_eq(scenario->events[0].set.cluster.count, 5);
    settings_apply(scenario->events[0].set.cluster, &values);
    cr_assert_eq(values.exclude.count, 2);
    expect_words(values.exclude.items[0]->words, "b");
    cr_expect_str_eq(values.exclude.items[1]->affix, "id");
    cr_expect_eq(values.limit, 20);
    settings_clear(*scenario->system->cluster_settings, &values);
    cr_expect_eq(values.exclude.count, 0);
}

Test(settings, of_nodes_and_data)
{
    g_autoptr(Scenario) scenario =
        load("nodes: [{name: a, settings: {recovery.rate: 1mb, weight: 2}}]\n"
             "data: [{name: d, settings: {replicas: 3, require: {zone: a}, rules: {count: 1}}}]\n"
             "settings: {index: {delay: 5m}}\n"
             "events: [{at: 0, set: {data: d, settings: {index.replicas: 0}}}, {at: 0, set: {settings: {delay: 0}}}]");
    cr_expect(scenario->nodes[0].settings.count == 2 && scenario->data[0].settings.count == 3);
    DataValues values = { 0 };
    settings_apply(scenario->data_settings, &values);
    cr_expect(values.replicas == 1 && values.delay_ns == 5 * SIM_MINUTE);
    settings_apply(scenario->data[0].settings, &values);
    cr_expect(values.replicas == 3 && values.delay_ns == 5 * SIM_MINUTE);
    cr_expect_str_eq(values.require.items[0]->key, "index.require.zone");
    cr_expect_str_eq(tree_get(values.rules, "count")->text, "1");
    settings_apply(scenario->events[0].set.data, &values);
    settings_apply(scenario->events[1].set.data, &values);
    cr_expect(values.replicas == 0 && values.delay_ns == 0);
    settings_clear(*scenario->system->data_settings, &values);
}

Test(settings, those_without_effect_are_noted_once)
{
    g_autoptr(Scenario) scenario = load("nodes: [{name: a}]\n"
                                        "data: [{name: d, settings: {codec: x}}, {name: e, settings: {codec: y}}]\n"
                                        "settings:\n"
                                        "  schedule: {store-limit: 5}\n"
                                        "  cluster.workers: 2\n"
                                        "  cluster.metadata: {any: thing}\n"
                                        "  logger: {org: debug}\n");
    expect_words(scenario->notes, "test.yaml:2:29: index.codec is not modelled, and has no effect|"
                                  "test.yaml:4:14: schedule.store-limit is a setting of store, and has no effect on "
                                  "search-2|"
                                  "test.yaml:5:3: cluster.workers is a setting of search-3, and has no effect on "
                                  "search-2|"
                                  "test.yaml:6:3: cluster.metadata is not modelled, and has no effect|"
                                  "test.yaml:7:12: logger.org is not modelled, and has no effect");
    cr_expect(scenario->data[0].settings.count == 0 && cluster_values(scenario).limit == 20);
}

Test(settings, mistakes)
{
    expect_refusals((const Refusal[]){
        { WITH_SETTINGS("{cluster: {enabel: all}}"),
          "3:22: unknown setting \"cluster.enabel\"; did you mean \"cluster.enable\"?" },
        { WITH_SETTINGS("{cluster.exlude.rack: a}"), "did you mean \"cluster.exclude.rack\"?" },
        { WITH_SETTINGS("{cluster.force.zone.value: a}"), "did you mean \"cluster.force.zone.values\"?" },
        { WITH_SETTINGS("{cluster.threshold: 2}"), "did you mean \"cluster.balance.threshold\"?" },
        { WITH_SETTINGS("{quite.other: 2}"), "unknown setting \"quite.other\"" },
        { WITH_SETTINGS("{cluster.enable: primary}"), "cluster.enable: unknown value \"primary\"; did you mean" },
        { WITH_SETTINGS("{cluster.concurrent: -2}"), "3:32: cluster.concurrent: -2 is too small" },
        { WITH_SETTINGS("{cluster.limit: 3e9}"), "3e9 is too large: the limit is 2147483647" },
        { WITH_SETTINGS("{cluster.interval: 2h}"), "2h is too large: the limit is 1h" },
        { WITH_SETTINGS("{cluster.balance.threshold: 0}"), "it must be above 0" },
        { WITH_SETTINGS("{cluster.limit: {a: 1}}"), "cluster.limit: expected a number, but found a map" },
        { WITH_SETTINGS("{cluster.limit: 1, cluster: {limit: 2}}"), "duplicate setting \"cluster.limit\"" },
        { WITH_SETTINGS("{replicas: 1, index.replicas: 2}"), "duplicate setting \"index.replicas\"" },
        { WITH_SETTINGS("{rules: x}"), "3:19: rules are a list or a map" },
        { WITH_SETTINGS("{weight: 2}"), "\"weight\" is a node's own" },
        { WITH_SETTINGS("{schedule.store-limit: 13}\nsystem: store"), "3:34: 13 is unlucky" },
        { "nodes: [{name: a, settings: {cluster.limit: 1}}]", "\"cluster.limit\" cannot differ by node" },
        { WITH_EVENT("{at: 0, set: {data: logs, settings: {cluster.limit: 1}}}"), "of the cluster, not of a data set" },
        { WITH_EVENT("{at: 0, set: {settings: {cluster.buffer: 1mb}}}"), "\"cluster.buffer\" is fixed at start" },
        { WITH_EVENT("{at: 0, set: {data: logs, settings: {routing_shards: 4}}}"), "is fixed at start" },
        { 0 },
    });
}
