/* Settings that the real system would refuse. */
#include "models/systems.h"
#include "tests/elasticsearch/claims.h"

#define WATERMARK ALLOCATION "disk.watermark."
#define AWARENESS ALLOCATION "awareness.attributes"
#define NODES "nodes: [{name: n, count: 3}]\n"

Test(settings, errors_name_the_line_and_the_cause)
{
    static const struct {
        const char *line, *message;
    } rows[] = {
        { "settings: {" WATERMARK "low: 10gb}", "all percentages or all bytes" },
        { "settings: {" WATERMARK "low: 92%}", "must rise from low to high" },
        { "settings: {" WATERMARK "flood_stage: 0.89}", "must rise from low to high" },
        { "settings: {cluster.routing.allocation.disk.watermark: {low: 1gb, high: 2gb, flood_stage: 1gb}}",
          "must fall from low to high" },
        { "settings: {cluster.routing.allocation.balance: {shard: 0, index: 0}}", "cannot both be 0" },
        { "settings: {" ALLOCATION "balance.threshold: -1}", "balance.threshold" },
        { "settings: {" ALLOCATION "cluster_concurrent_rebalance: -2}", "-1" },
        { "settings: {" ALLOCATION "load_awareness.flat_skew: 1}", "flat_skew" },
        { "settings: {" ALLOCATION "enable: replicas}", "new_primaries" },
        { "settings: {" ALLOCATION "balance.treshold: 2}", "did you mean" },
        { "settings: {cluster.info.update.interval: 5s}", "10" },
        { "settings: {cluster.fault_detection.follower_check.timeout: 151s}", "follower_check.timeout" },
        { "settings: {" ALLOCATION "exclude._ip: n-1}", "\"n-1\" is not an IP address" },
        { "settings: {" INDEX_ALLOCATION "require._host_ip: 10.0.0}", "\"10.0.0\" is not an IP address" },
        { "data: [{name: d, settings: {" INDEX_ALLOCATION "include._publish_ip: \"::1, x\"}}]", "\"x\" is not an IP" },
        { "events: [{at: 1m, set: {settings: {" ALLOCATION "exclude._ip: n-1}}}]", "is not an IP address" },
        { "events: [{at: 1m, set: {settings: {" INDEX_ALLOCATION "exclude._ip: n-1}}}]", "is not an IP address" },
        { "settings: {index.auto_expand_replicas: 2-1}", "false or a range" },
        { "settings: {index.auto_expand_replicas: all}", "false or a range" },
        { "settings: {index.auto_expand_replicas: [0, 1]}", "false or a range" },
        { "data: [{name: d, copies: 2, settings: {index.number_of_replicas: 2}}]", "keep one" },
        { "events: [{at: 1m, create_data: {name: d, copies: 2, settings: {index.number_of_replicas: 0}}}]",
          "keep one" },
        { "data: [{name: d, placement: [[n-1, n-2, n-3]]}]", "set `copies: 3`" },
        { "events: [{at: 1m, set: {settings: {cluster.fault_detection.follower_check.retry_count: 1}}}]",
          "retry_count" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *yaml = g_strconcat(NODES, rows[i].line, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(Scenario) scenario =
            scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ systems, NULL }, &error);
        cr_assert_null(scenario, "%s", rows[i].line);
        assert_says(error->message, "test.yaml:2:");
        assert_says(error->message, rows[i].message);
    }
}

Test(settings, a_live_change_is_judged_against_the_values_in_force)
{
    const char *yaml = NODES "events: [{at: 1m, set: {settings: {" WATERMARK "low: 92%}}}]\n";
    assert_says(refusal(RUN(yaml)), "must rise from low to high");
    assert_count(RUN(yaml, WATERMARK "high=93%")->totals.refused, 0);
}

Test(settings, awareness_of_a_label_that_no_node_has_gets_one_note)
{
    static const struct {
        const char *lines;
        size_t notes;
    } rows[] = {
        { "settings: {" AWARENESS ": zone}", 0 },
        { "settings: {" AWARENESS ": null}", 0 },
        { "settings: {" AWARENESS ": [zone, rack, row]}", 1 },
        { "events: [{at: 1m, set: {settings: {" AWARENESS ": rack}}}]", 1 },
        { "settings: {" AWARENESS ": rack}\nevents: [{at: 1m, relabel: {nodes: n, labels: {rack: a}}}]", 0 },
        { "settings: {" AWARENESS ": rack}\nevents: [{at: 1m, relabel: {nodes: n, labels: {rack: null}}}]", 1 },
        { "settings: {" AWARENESS ": rack}\nevents: [{at: 1m, add_nodes: {name: m, labels: {rack: a}}}]", 0 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *yaml = g_strconcat("nodes: [{name: n, labels: {zone: a}}]\n", rows[i].lines, NULL);
        g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
        cr_assert_eq(scenario->notes.count, rows[i].notes, "%s", yaml);
        if (rows[i].notes > 0)
            assert_says(scenario->notes.items[0],
                        "\"rack\", a label that no node has: a node without it takes no copy");
    }
}

Test(settings, indices_times_nodes_have_a_limit)
{
    const char *yaml = "nodes: [{name: n, count: 10000}]\n"
                       "data: [{name: d, count: 200000},\n"
                       "       {name: last}]\n";
    g_autoptr(GError) error = NULL;
    cr_assert_null(scenario_parse(yaml, strlen(yaml), "test.yaml", &(ScenarioOptions){ .systems = systems }, &error));
    assert_says(error->message, "test.yaml:3:");
    assert_says(error->message, "200001 indices on 10000 nodes are too many");
}
