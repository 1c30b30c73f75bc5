/* What the real systems print or accept of their own settings, and what the model must not pass over. */
#include <criterion/criterion.h>

#include "models/scenario/schema/catalogue.h"
#include "models/systems.h"

#define ALLOCATION "cluster.routing.allocation."
#define OS "system: opensearch-3\nnodes: [{name: n, count: 20}]\n"
#define E8 "system: elasticsearch-8\nnodes: [{name: n, count: 20}]\n"
#define PD "system: pd\nnodes: [{name: n, count: 3}]\n"

static Scenario *parse(const char *yaml, GError **error)
{
    return scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ .systems = systems }, error);
}

static void expect_error(const char *yaml, const char *part)
{
    g_autoptr(GError) error = NULL;
    scenario_free(parse(yaml, &error));
    cr_expect(error && strstr(error->message, part) && g_str_has_prefix(error->message, "test.yaml:"), "%s: %s", yaml,
              error ? error->message : "no error");
}

Test(real_settings, printed_values_are_read)
{
    static const struct {
        const char *yaml, *key;
        double number;
    } rows[] = {
        { OS "settings: {" ALLOCATION "balance.threshold: 2.6f, cloud.node.auto_attributes: true}",
          ALLOCATION "balance.threshold", 2.6 },
        { OS "settings: {" ALLOCATION "balance.shard: 0.5D}", ALLOCATION "balance.shard", 0.5 },
        { E8 "settings: {" ALLOCATION "balance.disk_usage: 2.0E-11f}", ALLOCATION "balance.disk_usage", 2e-11 },
        { E8 "settings: {" ALLOCATION "disk.watermark.low.max_headroom: '-1'}",
          ALLOCATION "disk.watermark.low.max_headroom", -1 },
        { PD
          "settings: {schedule.store-limit: {1: {add-peer: 30, remove-peer: 30}, 4: {add-peer: 30, remove-peer: 30}}}",
          "schedule.store-limit", 30 },
        { PD "settings: {schedule.store-limit: {}, label-property: {}, server.addr: 'a:1', cluster-version: 8.5.6, "
             "schedulers.balance-leader-scheduler.ranges: [{start-key: '', end-key: ''}]}",
          "schedule.store-limit", NAN },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario = parse(rows[i].yaml, &error);
        cr_assert_null(error, "%s", error->message);
        double number = settings_find(scenario->cluster_settings, rows[i].key)->number;
        cr_expect(isnan(rows[i].number) ? isnan(number) : number == rows[i].number, "%s", rows[i].key);
    }
}

Test(real_settings, a_pinned_setting_takes_its_own_value_and_no_other)
{
    for (RowWalk walk = { .systems = systems }; catalogue_next_row(&walk);) {
        if (!walk.row->pinned)
            continue;
        g_autoptr(GString) yaml = g_string_new(NULL);
        g_string_printf(yaml, "system: %s\nnodes: [{name: n}]\nsettings:\n  %s: ", walk.system->name, walk.row->key);
        g_string_replace(yaml, "*", "x", 0);
        g_autofree char *usual = g_strconcat(yaml->str, walk.row->fallback, NULL);
        g_autoptr(Scenario) scenario = parse(usual, NULL);
        cr_expect(scenario && scenario->notes.count == 0, "%s", usual);
        bool is_on = g_strcmp0(walk.row->fallback, "true") == 0;
        g_string_append(yaml, walk.row->kind != SETTING_BOOL ? "7" : is_on ? "false" : "true");
        expect_error(yaml->str, "would change the result");
    }
}

Test(real_settings, no_way_of_asking_for_copies_passes_their_limit)
{
    static const char *const rows[] = {
        OS "settings: {index.number_of_replicas: 16}",
        OS "settings: {cluster.default_number_of_replicas: 100}",
        OS "data: [{name: d, settings: {number_of_replicas: 100}}]",
        OS "data: [{name: d, settings: {auto_expand_replicas: 100-all}}]",
        OS "data: [{name: d, lifecycle: {warm: {settings: {number_of_replicas: 100}}}}]",
        OS "events: [{at: 1m, set: {settings: {number_of_replicas: 100}}}]",
        OS "events: [{at: 1m, create_data: {name: d, settings: {number_of_replicas: 100}}}]",
        OS "data: [{name: d, shards: 10000000, settings: {auto_expand_replicas: 0-all}}]",
        OS "data: [{name: d}]\nevents: [{at: 1m, set: {settings: {auto_expand_replicas: 0-all}}}, "
           "{at: 2m, add_nodes: {name: m, count: 2000}}]",
        PD "settings: {replication.max-replicas: 17}",
        PD "events: [{at: 1m, set: {settings: {placement-rules: [{role: voter, count: 100}]}}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_error(rows[i], "the limit");
    g_autoptr(Scenario) everywhere = parse(OS "data: [{name: d, settings: {auto_expand_replicas: 0-all}}]", NULL);
    cr_expect_not_null(everywhere);
}

Test(real_settings, what_a_scenario_says_in_another_way_must_agree)
{
    g_autoptr(Scenario) scenario =
        parse("nodes: [{name: n, labels: {zone: a}, settings: {node.attr.zone: a, node.roles: [data]}}]\n"
              "data: [{name: d, settings: {number_of_shards: 6}}]",
              NULL);
    cr_assert_not_null(scenario);
    cr_expect_eq(scenario->data[0].shards, 6);
    expect_error(OS "data: [{name: d, shards: 3, settings: {number_of_shards: 6}}]", "keep one");
    expect_error(OS "data: [{name: d}]\nsettings: {number_of_shards: 6}", "d would have 1 shard");
    expect_error("nodes: [{name: n, settings: {node.attr.zone: a}}]", "under the node's `labels`");
    expect_error("nodes: [{name: n, settings: {node.roles: [master]}}]", "as the node's `roles`");
    expect_error("system: pd\nnodes: [{name: n, settings: {server.labels: {zone: a}}}]", "under the node's `labels`");
}

Test(real_settings, each_refusal_names_its_cause)
{
    static const char *const rows[][2] = {
        { OS "settings: {" ALLOCATION "total_shards_limit: 500}", "cannot be less than" },
        { PD "settings: {replication: {strictly-match-label: true, location-labels: zone}}",
          "lacks the label \"zone\"" },
        { PD "settings: {raftstore.raft-min-election-timeout-ticks: 5}", "must be at least" },
        { PD "settings: {raftstore.raft-max-election-timeout-ticks: 10}", "and below" },
        { PD "settings: {schedule.schedulers-v2: [{type: evict-leader, args: ['2']}]}", "name the nodes" },
        { PD "settings: {schedule.schedulers: [{type: shuffle-region}]}", "\"shuffle-region\" is not modelled" },
        { PD "settings: {label-property.reject-leader: [{key: dc}]}", "value" },
        { PD "settings: {placement-rules: {role: voter, count: 3, is_witness: true}}", "witnesses" },
        { PD "settings: {placement-rules: [{role: voter, count: 3, end_key: '74'}, "
             "{role: voter, count: 5, start_key: '74'}]}",
          "for other keys" },
        { PD "settings: {raftstore.raft-log-gc-size-limt: 1gb}", "did you mean" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_error(rows[i][0], rows[i][1]);
}
