/* The kept desired balance gives the plain rule's record while many copies are slow to reach their desired nodes, so
 * that they wait through refreshes, rollovers and filling disks. SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample.
 */
#include <criterion/criterion.h>

#include "tests/differential/with_ops.h"

static const char *const versions[] = { "elasticsearch-8\nversion: \"8.17\"", "elasticsearch-8",
                                        "elasticsearch-9\nversion: \"9.1\"", "elasticsearch-9" };

static const char *const cluster_settings[] = {
    ALLOCATION "awareness.attributes: zone",
    ALLOCATION "cluster_concurrent_rebalance: 9",
    ALLOCATION "node_concurrent_incoming_recoveries: 1",
    ALLOCATION "node_concurrent_outgoing_recoveries: 1",
    ALLOCATION "balance.disk_usage: 2e-10",
};

static const char *const extras[] = {
    "copies: 2",
    "copies: 4",
    "copies: 1",
    "workload: {writes: 3mb/s}",
    "workload: {writes: 9mb/s}",
    ("settings: {" INDEX_ALLOCATION "total_shards_per_node: 2}"),
};

static const char *const upsets[] = {
    "add_nodes: {name: n, count: 3, like: n}",
    "drain: {nodes: {random: 2}}",
    "fail: {nodes: {random: 1}}",
    ("set: {settings: {" ALLOCATION "exclude.zone: a}}"),
};

static const char *const actions[] = {
    "fill_disk: {nodes: {random: 2}, to: 84%}",
    "fill_disk: {nodes: {random: 2}, to: 88%, for: 3m}",
    "fill_disk: {nodes: {random: 2}, to: 91%, for: 4m}",
    "fill_disk: {nodes: {random: 1}, to: 99%, for: 2m}",
    "partition: {nodes: {random: 1}, for: 25s}",
    "fail: {nodes: {random: 1}, for: 2m}",
    "force_merge: {data: d-1}",
    "workload: {data: d-2, writes: 20mb}",
    "set: {data: \"e-*\", settings: {index.number_of_replicas: 2}}",
    ("set: {data: \"d-*\", settings: {" INDEX_ALLOCATION "exclude.zone: b}}"),
    ("set: {settings: {" ALLOCATION "total_shards_per_node: 9}}"),
    "create_data: {name: new, count: 2, shards: 3, shard_size: 1gb}",
};

static char *backlog_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "backlog");
    GString *text = g_string_new(NULL);
    uint32_t nodes = 5 + random_below(random, 6);
    g_string_printf(text,
                    "system: %s\nduration: 20m\n"
                    "nodes: [{name: n, count: %u, labels: {zone: [a, b, c]}, disk: {capacity: %ugb}}]\ndata:\n",
                    versions[seed % G_N_ELEMENTS(versions)], nodes, 70 << random_below(random, 3));
    for (int kind = 0; kind < 3; kind++) {
        uint32_t shards = 1 + random_below(random, 5);
        uint32_t size_mb = 500 + random_below(random, 3000);
        g_string_append_printf(text, "  - {name: %c, count: 3, shards: %u, shard_size: %umb, %s}\n", 'd' + kind, shards,
                               size_mb, PICK(random, extras));
    }
    if (random_below(random, 2))
        g_string_append(text, "  - {name: s, shards: 3, workload: {writes: 9mb/s},\n"
                              "     lifecycle: {age: 15m, rollover: {max_age: 6m}, delete: {min_age: 12m}}}\n");
    g_string_append(text, "settings:\n  indices.recovery.max_bytes_per_sec: 25mb\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cluster_settings); i++)
        if (random_below(random, 3) == 0)
            g_string_append_printf(text, "  %s\n", cluster_settings[i]);
    g_string_append_printf(text, "events:\n  - {at: 10s, %s}\n", PICK(random, upsets));
    for (int event = 0; event < 4; event++) {
        uint32_t time_s = 20 + random_below(random, 600);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, actions));
    }
    return g_string_free(text, FALSE);
}

Test(desired, with_a_backlog_of_moves)
{
    expect_records_of_rule(backlog_scenario, 100);
}

/* Only a copy that the cluster info has seen on a disk is driven off it by the high watermark. */
Test(desired, a_refresh_sees_no_copy_that_has_only_jumped)
{
    expect_record_of_rule(backlog_scenario, 466);
}

/* Each index is on few of the nodes, and rounds follow each other that differ by one move. */
static char *sparse_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "sparse");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 10m\nnodes:\n", versions[seed % G_N_ELEMENTS(versions)]);
    for (int tier = 0; tier < 2; tier++)
        g_string_append_printf(text, "  - {name: n%d, count: %u, labels: {tier: t%d}, disk: {capacity: 1tb}}\n", tier,
                               6 + random_below(random, 10), tier);
    g_string_append(text, "data:\n");
    for (int kind = 0; kind < 6; kind++) {
        uint32_t shards = 1 + random_below(random, 2);
        uint32_t size_gb = 1U << random_below(random, 6);
        uint32_t tier = random_below(random, 3);
        g_string_append_printf(text, "  - {name: %c, count: 12, shards: %u, shard_size: %ugb", 'd' + kind, shards,
                               size_gb);
        if (tier < 2)
            g_string_append_printf(text, ", settings: {" INDEX_ALLOCATION "require.tier: t%u}", tier);
        g_string_append(text, "}\n");
    }
    g_string_append(text, "events:\n  - {at: 10s, add_nodes: {name: n0, count: 2, like: n0}}\n"
                          "  - {at: 2m, add_nodes: {name: n1, count: 1, like: n1}}\n"
                          "  - {at: 4m, fail: {nodes: {random: 1}, for: 2m}}\n");
    return g_string_free(text, FALSE);
}

Test(desired, ranks_sparse_indices_round_after_round)
{
    expect_records_of_rule(sparse_scenario, 12);
}

/* Awareness refuses a copy the zone of its sibling, which is often that of the lightest node. */
static char *refusing_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "refusing");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nduration: 10m\nsettings: {" ALLOCATION "awareness.attributes: zone}\n"
                    "nodes: [{name: n, count: %u, labels: {zone: [a, b, c]}, disk: {capacity: 1tb}}]\ndata:\n",
                    versions[seed % G_N_ELEMENTS(versions)], 5 + random_below(random, 9));
    for (int kind = 0; kind < 4; kind++) {
        uint32_t shards = 1 + random_below(random, 4);
        uint32_t size_gb = 1U << random_below(random, 6);
        g_string_append_printf(text, "  - {name: %c, count: 4, shards: %u, shard_size: %ugb}\n", 'd' + kind, shards,
                               size_gb);
    }
    g_string_append(text, "events:\n  - {at: 10s, add_nodes: {name: n, count: 2, like: n}}\n"
                          "  - {at: 4m, fail: {nodes: {random: 1}, for: 2m}}\n");
    return g_string_free(text, FALSE);
}

Test(desired, passes_over_indices_whose_moves_are_refused)
{
    expect_records_of_rule(refusing_scenario, 16);
}

/* The nodes' sizes differ by so little that rounding ties their weights for some indices and counts, and not others. */
static char *rounding_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "rounding");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 5m\nnodes:\n", versions[seed % G_N_ELEMENTS(versions)]);
    for (int tier = 0; tier < 2; tier++)
        g_string_append_printf(text, "  - {name: n%d, count: %u, labels: {tier: t%d}, disk: {capacity: 4tb}}\n", tier,
                               8 + random_below(random, 10), tier);
    g_string_append(text, "data:\n");
    for (int kind = 0; kind < 8; kind++) {
        uint32_t shards = 1 + random_below(random, 3);
        uint32_t size_kb = (kind % 2 ? 20000000 : 1000) + random_below(random, 30);
        g_string_append_printf(text,
                               "  - {name: %c, count: %d, shards: %u, shard_size: %ukb,\n"
                               "     settings: {" INDEX_ALLOCATION "require.tier: t%d}}\n",
                               'd' + kind, kind % 2 ? 12 : 3, shards, size_kb, kind % 2);
    }
    g_string_append(text, "events:\n  - {at: 10s, add_nodes: {name: n0, count: 2, like: n0}}\n"
                          "  - {at: 1m, add_nodes: {name: n1, count: 2, like: n1}}\n");
    return g_string_free(text, FALSE);
}

Test(desired, breaks_ties_that_rounding_makes)
{
    expect_records_of_rule(rounding_scenario, 12);
}

Test(desired, a_tie_by_rounding_holds_for_one_size_of_index_alone)
{
    expect_record_of_rule(rounding_scenario, 81);
}

/* Write indices weigh their forecasts until they outgrow them, while their true sizes fill the disks. */
static char *outgrowing_scenario(uint64_t seed)
{
    static const char *const changes[] = {
        "workload: {data: s1, writes: 90mb}",       "workload: {data: s2, writes: 60mb}",
        "add_nodes: {name: n, count: 1, like: n}",  "drain: {nodes: {random: 1}}",
        "fill_disk: {nodes: {random: 2}, to: 83%}", "fill_disk: {nodes: {random: 2}, to: 89%}",
    };
    g_autoptr(Random) random = random_new(seed, "outgrowing");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "system: %s\nduration: 20m\nnodes: [{name: n, count: %u, disk: {capacity: 40gb}}]\ndata:\n",
                    versions[seed % G_N_ELEMENTS(versions)], 5 + random_below(random, 4));
    for (int stream = 1; stream <= 3; stream++)
        g_string_append_printf(text,
                               "  - {name: s%d, shards: %u, workload: {writes: 15mb/s},\n"
                               "     lifecycle: {age: 12m, rollover: {max_age: 6m}, delete: {min_age: 6m}}}\n",
                               stream, 1 + random_below(random, 4));
    g_string_append(text, "settings: {indices.recovery.max_bytes_per_sec: 30mb, " ALLOCATION
                          "balance.disk_usage: 5e-10}\nevents:\n");
    for (int event = 0; event < 6; event++) {
        uint32_t time_s = 360 + random_below(random, 600);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, changes));
    }
    return g_string_free(text, FALSE);
}

Test(desired, with_shards_that_outgrow_their_forecast)
{
    expect_records_of_rule(outgrowing_scenario, 30);
}

Test(desired, a_shard_that_has_jumped_is_charged_as_it_grows)
{
    expect_record_of_rule(outgrowing_scenario, 53);
}

Test(desired, a_move_changes_the_heaviest_holder_and_not_the_shape)
{
    expect_record_of_rule(sparse_scenario, 41);
}
