#include "tests/support/crowded.h"

#include "models/elasticsearch/settings/settings.h"
#include "sim/kernel/random.h"

/* Each is left out more often than not. */
static const char *const cluster_settings[] = {
    ALLOCATION "awareness.attributes: zone",
    ALLOCATION "balance.threshold: 0.4",
    ALLOCATION "balance.shard: 0.2",
    ALLOCATION "allow_rebalance: always",
    ALLOCATION "cluster_concurrent_rebalance: 5",
    ALLOCATION "node_concurrent_recoveries: 1",
    ALLOCATION "total_shards_per_node: 9",
    ALLOCATION "balance.prefer_primary: true",
    ALLOCATION "rebalance.primary.enable: true",
    ALLOCATION "move.primary_first: true",
    ALLOCATION "shard_movement_strategy: replica_first",
    ALLOCATION "total_primary_shards_per_node: 5",
};

static const char *const index_settings[] = {
    "",
    "",
    "",
    "",
    INDEX_ALLOCATION "total_shards_per_node: 1",
    INDEX_ALLOCATION "total_primary_shards_per_node: 1",
    INDEX_ALLOCATION "exclude.zone: c",
    "model.snapshot_in_progress: true",
};

static const char *const actions[] = {
    "add_nodes: {name: n, count: 3, like: n}",
    "drain: {nodes: {random: 3}}",
    "fail: {nodes: {random: 1}}",
    "fail: {nodes: {random: 3}, for: 2m}",
    "fill_disk: {nodes: {random: 2}, to: 93%, for: 10m}",
    "create_data: {name: new, count: 2, shards: 7, shard_size: 1gb}",
    "set: {settings: {model.shutdown.n-1.type: replace, model.shutdown.n-1.target_node_name: n-2}}",
    "set: {settings: {model.shutdown.n-1.type: none, model.shutdown.n-3.type: remove}}",
};

#define PICK(random, list) (list)[random_below(random, G_N_ELEMENTS(list))]

static void write_index(GString *text, Random *random, uint32_t nodes)
{
    uint32_t shards = 1 + random_below(random, 8);
    uint32_t copies = 1 + random_below(random, 3);
    g_string_append_printf(text,
                           "  - {name: d, count: 1, shards: %u, copies: %u, settings: {%s},"
                           " shard_size: {lognormal: {median: 1gb, sigma: 0.5}}",
                           shards, copies, PICK(random, index_settings));
    bool placed = random_below(random, 3) == 0;
    for (uint32_t shard = 0; placed && shard < shards; shard++) {
        uint32_t first = random_below(random, nodes);
        g_string_append(text, shard == 0 ? ", placement: [[" : "], [");
        for (uint32_t copy = 0; copy < copies; copy++)
            g_string_append_printf(text, "n-%u, ", 1 + (first + copy) % nodes);
    }
    g_string_append(text, placed ? "]]}\n" : "}\n");
}

char *crowded_scenario(const char *system, uint64_t seed)
{
    g_autoptr(Random) random = random_new(seed, "crowded");
    uint32_t nodes = 4 + random_below(random, 24);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nhorizon: 1h\n"
                    "nodes: [{name: n, count: %u, labels: {zone: [a, b, c]}, disk: {capacity: 200gb}}]\ndata:\n",
                    system, nodes);
    for (uint32_t indices = 2 + random_below(random, 12); indices > 0; indices--)
        write_index(text, random, nodes);
    g_string_append(text, "settings: {");
    /* Elasticsearch 9 refuses a threshold below 1. */
    const char *refused = g_str_equal(system, "elasticsearch-9") ? ALLOCATION "balance.threshold: 0.4" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(cluster_settings); i++)
        if (random_below(random, 4) == 0 && !g_str_equal(cluster_settings[i], refused))
            g_string_append_printf(text, "%s, ", cluster_settings[i]);
    g_string_append(text, "}\nevents:\n");
    for (int event = 0; event < 4; event++) {
        uint32_t time_s = random_below(random, 400);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s, PICK(random, actions));
    }
    return g_string_free(text, FALSE);
}
