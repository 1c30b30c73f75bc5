/* The balancer's short cuts give the plain rule's record on tiers of many like nodes and small indices, where most
 * weights tie and most indices share their bounds. SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "tests/differential/with_ops.h"

#define TIER INDEX_ALLOCATION "require.tier: "

static const char *const systems[] = { "elasticsearch-7", "opensearch-2", "elasticsearch-8", "elasticsearch-7",
                                       "elasticsearch-9" };

static const char *const cluster_settings[] = {
    ALLOCATION "awareness.attributes: zone",    ALLOCATION "balance.index: 0.1",
    ALLOCATION "allow_rebalance: always",       ALLOCATION "cluster_concurrent_rebalance: 12",
    ALLOCATION "node_concurrent_recoveries: 1", ALLOCATION "balance.threshold: 1.5",
};

static const char *const index_settings[] = {
    TIER "hot", TIER "warm", "", INDEX_ALLOCATION "exclude.tier: hot", INDEX_ALLOCATION "include.zone: \"a,b\"",
};

static const char *const actions[] = {
    "add_nodes: {name: hot, count: 2, like: hot}",
    "add_nodes: {name: warm, count: 3, like: warm}",
    "drain: {nodes: {random: 2}}",
    "fail: {nodes: {random: 2}, for: 3m}",
    "fill_disk: {nodes: {random: 3}, to: 89%, for: 10m}",
    "set: {data: \"d-*\", settings: {" TIER "warm}}",
    "set: {data: \"d-*\", settings: {" TIER "hot}}",
    "set: {settings: {" ALLOCATION "total_shards_per_node: 6}}",
    "create_data: {name: new, count: 6, shards: 3, shard_size: 1gb, settings: {" TIER "hot}}",
};

static void write_tiers(GString *text, Random *random, uint32_t least_nodes)
{
    for (int warm = 0; warm <= 1; warm++)
        g_string_append_printf(
            text, "  - {name: %s, count: %u, labels: {zone: [a, b, c], tier: %s}, disk: {capacity: 100gb}}\n",
            warm ? "warm" : "hot", least_nodes + random_below(random, 20), warm ? "warm" : "hot");
}

static void write_streams(GString *text, Random *random, char initial)
{
    for (uint32_t stream = 2 + random_below(random, 3); stream > 0; stream--)
        g_string_append_printf(text,
                               "  - {name: %c%u, shards: %u, workload: {writes: 2mb/s}, settings: {" TIER "hot},\n"
                               "     lifecycle: {age: 1h, rollover: {max_age: 20m}, delete: {min_age: 50m},\n"
                               "                 warm: {min_age: 20m, settings: {" TIER "warm}}}}\n",
                               initial, stream, 1 + random_below(random, 4));
}

static char *tiered_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "tiered");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 45m\nnodes:\n", systems[seed % G_N_ELEMENTS(systems)]);
    write_tiers(text, random, 4);
    g_string_append(text, "data:\n");
    for (int kind = 0; kind < 3; kind++) {
        uint32_t count = 2 + random_below(random, 8);
        uint32_t shards = 1 + random_below(random, 4);
        g_string_append_printf(text, "  - {name: %c, count: %u, shards: %u, shard_size: 2gb, settings: {%s}}\n",
                               'd' + kind, count, shards, PICK(random, index_settings));
    }
    write_streams(text, random, 's');
    g_string_append(text, "settings: {");
    for (size_t i = 0; i < G_N_ELEMENTS(cluster_settings); i++)
        if (random_below(random, 3) == 0)
            g_string_append_printf(text, "%s, ", cluster_settings[i]);
    g_string_append(text, "}\nevents:\n");
    for (int event = 0; event < 3; event++) {
        uint32_t time_s = random_below(random, 1500);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, actions));
    }
    return g_string_free(text, FALSE);
}

Test(balancer, tiers_with_rollovers)
{
    expect_records_of_rule(tiered_scenario, 60);
}

/* So many nodes that an index is on few of them. All streams roll over together, and copies wait for slots. */
static char *backlog_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "backlog");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 25m\nnodes:\n", systems[seed % G_N_ELEMENTS(systems)]);
    write_tiers(text, random, 24);
    g_string_append(text, "data:\n");
    for (int batch = 0; batch < 4; batch++)
        write_streams(text, random, (char)('s' + batch));
    g_string_append(text, "settings: {" ALLOCATION "node_concurrent_recoveries: 1, " ALLOCATION
                          "node_initial_primaries_recoveries: 1, " ALLOCATION "awareness.attributes: zone}\n"
                          "events:\n  - {at: 5m, create_data: {name: new, count: 20, shards: 3, shard_size: 1gb}}\n");
    /* With room to send, only the targets hold a drain back. */
    if (seed % 2 == 0)
        g_string_append(text,
                        "  - {at: 10m, set: {settings: {" ALLOCATION "node_concurrent_outgoing_recoveries: 50}}}\n"
                        "  - {at: 11m, drain: {nodes: {random: 30}}}\n");
    return g_string_free(text, FALSE);
}

Test(balancer, backlog_on_wide_tiers)
{
    expect_records_of_rule(backlog_scenario, 10);
}

/* Copies must leave nodes that pass their filter, so the sources are among the nodes that are sorted. With equal
 * factors in the weight, a source may tie again with a node that it tied with before the move. */
static char *within_a_tier_scenario(uint64_t seed)
{
    static const char *const new_rules[] = {
        ALLOCATION "awareness.attributes: zone",
        ALLOCATION "awareness.attributes: zone, " ALLOCATION "node_concurrent_incoming_recoveries: 9",
        "model.shutdown.hot-1.type: replace, model.shutdown.hot-1.target_node_name: warm-1",
    };
    g_autoptr(Random) random = random_new(seed, "within a tier");
    GString *text = g_string_new("system: elasticsearch-7\nduration: 10m\nnodes:\n");
    write_tiers(text, random, 4);
    g_string_append_printf(text,
                           "data: [{name: d, count: %u, shards: 2, copies: 3, shard_size: 1gb, settings: {" TIER
                           "hot}}]\n"
                           "settings: {cluster.routing.rebalance.enable: none, " ALLOCATION "balance.index: 0.45}\n"
                           "events: [{at: 1m, set: {settings: {%s}}}]\n",
                           10 + random_below(random, 30), new_rules[seed % G_N_ELEMENTS(new_rules)]);
    return g_string_free(text, FALSE);
}

Test(balancer, moves_within_a_tier)
{
    expect_records_of_rule(within_a_tier_scenario, 24);
}

Test(balancer, a_source_ties_again_after_its_move)
{
    expect_record_of_rule(within_a_tier_scenario, 118);
    expect_record_of_rule(within_a_tier_scenario, 337);
}

/* Two zones are left, so awareness keeps most copies in theirs, while replicas wait and the zones weigh differently. */
static char *lost_zone_scenario(uint64_t seed)
{
    static const char *const awareness[] = {
        "zone",
        "zone",
        "\"rack,zone\"",
        "\"zone,rack\"",
        ("zone, " ALLOCATION "awareness.force.zone.values: \"a,b,c\""),
    };
    static const char *const later[] = {
        "add_nodes: {name: more, count: 2, labels: {zone: b, rack: x, tier: hot}, disk: {capacity: 100gb}}",
        "add_nodes: {name: more, count: 2, labels: {zone: d, rack: y, tier: hot}, disk: {capacity: 100gb}}",
        "add_nodes: {name: more, count: 2, labels: {tier: hot}, disk: {capacity: 100gb}}",
        "set: {data: \"d-*\", settings: {index.number_of_replicas: 0}}",
        "set: {data: \"e-*\", settings: {index.number_of_replicas: 1}}",
        ("set: {data: \"d-*\", settings: {" TIER "warm}}"),
        "fail: {nodes: {random: 1}, for: 3m}",
    };
    g_autoptr(Random) random = random_new(seed, "lost zone");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 30m\nnodes:\n", systems[seed % G_N_ELEMENTS(systems)]);
    for (int warm = 0; warm <= 1; warm++)
        g_string_append_printf(
            text,
            "  - {name: %s, count: %u, labels: {zone: [a, b, c], rack: [x, y], tier: %s}, disk: {capacity: 1tb}}\n",
            warm ? "warm" : "hot", 5 + random_below(random, 9), warm ? "warm" : "hot");
    g_string_append(text, "data:\n");
    for (int kind = 0; kind < 3; kind++) {
        uint32_t shards = 1 + random_below(random, 6);
        uint32_t copies = kind == 1 ? 1 + random_below(random, 4) : 2;
        g_string_append_printf(text,
                               "  - {name: %c, count: 5, shards: %u, copies: %u, shard_size: %dgb, settings: {%s}}\n",
                               'd' + kind, shards, copies, 1 + kind, PICK(random, index_settings));
    }
    g_string_append_printf(
        text, "settings: {" ALLOCATION "allow_rebalance: always, " ALLOCATION "awareness.attributes: %s}\n",
        PICK(random, awareness));
    g_string_append_printf(text, "events:\n  - {at: 1m, fail: {nodes: {zone: a}%s}}\n",
                           random_below(random, 3) == 0 ? ", for: 12m" : "");
    uint32_t time_s = 60 + random_below(random, 900);
    g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, later));
    return g_string_free(text, FALSE);
}

Test(balancer, after_the_loss_of_a_zone)
{
    expect_records_of_rule(lost_zone_scenario, 60);
}

/* A second attribute refuses one node of a zone, and not another. */
Test(balancer, one_node_does_not_answer_for_its_zone)
{
    expect_record_of_rule(lost_zone_scenario, 111);
}

/* An index with a copy outside its tier is rebalanced just before one of the same tier that has none. */
Test(balancer, after_an_index_with_strays)
{
    expect_record_of_rule(tiered_scenario, 656);
}

/* No node is cold, so the lifecycles wait, until the indices are let stay where they are. */
static char *waiting_scenario(G_GNUC_UNUSED uint64_t seed)
{
    return g_strdup("system: elasticsearch-7\nduration: 3h\nnodes: [{name: n, count: 3, labels: {tier: hot}}]\n"
                    "data:\n  - {name: s, workload: {writes: 1mb/s},\n"
                    "     lifecycle: {rollover: {max_age: 20m}, delete: {min_age: 30m},\n"
                    "                 warm: {min_age: 10m, settings: {" TIER "cold}}}}\n"
                    "events: [{at: 2h, set: {data: s, settings: {" TIER "hot}}}]\n");
}

Test(balancer, a_setting_ends_the_wait_of_a_lifecycle)
{
    expect_record_of_rule(waiting_scenario, 1);
}
