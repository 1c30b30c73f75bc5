/* Copies that must move, or must be placed, go to the plain rule's nodes when many nodes tie, also by rounding, and
 * when the lightest refuse. SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "tests/differential/with_ops.h"

static const char *const systems[] = { "elasticsearch-7", "opensearch-2", "elasticsearch-7", "elasticsearch-8",
                                       "elasticsearch-9" };

/* With some of these, a copy of an index weighs nothing, or as much as any other, or only the index counts. */
static const char *const factors[] = {
    ALLOCATION "balance.index: 0.55", ALLOCATION "balance.index: 0.55", ALLOCATION "balance.index: 0.45",
    ALLOCATION "balance.index: 0",    ALLOCATION "balance.index: 3e-8", ALLOCATION "balance.shard: 0",
};

static const char *const limits[] = {
    ALLOCATION "awareness.attributes: zone",
    ALLOCATION "node_concurrent_incoming_recoveries: 1",
    ALLOCATION "node_concurrent_outgoing_recoveries: 6",
    "cluster.routing.rebalance.enable: none",
};

static const char *const upsets[] = {
    "drain: {nodes: {random: 4}}",
    "fail: {nodes: {random: 3}}",
    "fill_disk: {nodes: {random: 6}, to: 87%}",
    "fill_disk: {nodes: {random: 3}, to: 92%, for: 2m}",
    "create_data: {name: new, count: 8, shards: 2, shard_size: 1gb}",
    ("set: {data: \"d-*\", settings: {" INDEX_ALLOCATION "require.zone: b}}"),
    ("set: {data: \"e-*\", settings: {" INDEX_ALLOCATION "exclude.zone: a}}"),
    ("set: {settings: {" ALLOCATION "exclude.zone: c}}"),
};

static char *tied_scenario(uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "tied");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nduration: 6m\n"
                    "nodes: [{name: n, count: %u, labels: {zone: [a, b, c, d]}, disk: {capacity: 100gb}}]\ndata:\n",
                    systems[seed % G_N_ELEMENTS(systems)], 10 + random_below(random, 20));
    for (int kind = 0; kind < 2; kind++) {
        uint32_t count = 4 + random_below(random, 16);
        g_string_append_printf(text, "  - {name: %c, count: %u, shards: %u, shard_size: 500mb}\n", 'd' + kind, count,
                               1 + random_below(random, 3));
    }
    g_string_append_printf(text, "settings:\n  %s\n", PICK(random, factors));
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (random_below(random, 2) == 0)
            g_string_append_printf(text, "  %s\n", limits[i]);
    g_string_append(text, "events:\n");
    for (int event = 0; event < 4; event++) {
        uint32_t time_s = 20 * random_below(random, 8);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, upsets));
    }
    return g_string_free(text, FALSE);
}

Test(forced_moves, among_nodes_that_tie)
{
    expect_records_of_rule(tied_scenario, 100);
}

/* Two nodes tie by rounding for one index, and not for another with more shards. */
Test(forced_moves, an_index_of_another_mean_breaks_the_tie)
{
    expect_record_of_rule(tied_scenario, 257);
}

/* OpenSearch has slots of their own for a new index's replicas, so a node may be full for those and free for others. */
static char *two_pools_scenario(uint64_t seed)
{
    return g_strdup_printf("system: opensearch-2\nduration: 5m\nnodes: [{name: n, count: %u}]\n"
                           "data: [{name: d, count: 30, shards: 2, shard_size: 2gb}]\n"
                           "settings: {" ALLOCATION "node_initial_replicas_recoveries: 1,\n"
                           "           " ALLOCATION "node_concurrent_outgoing_recoveries: 1}\n"
                           "events:\n  - {at: 0s, fail: {nodes: {random: 3}}}\n"
                           "  - {at: 65s, create_data: {name: new, count: 40, shards: 2, shard_size: 2gb}}\n",
                           12 + (unsigned)(seed % 9));
}

Test(forced_moves, new_and_lost_replicas_in_one_reroute)
{
    expect_records_of_rule(two_pools_scenario, 9);
}
