/* What is varied in an aged start, and what the order of the reports to the master decides. */
#include <math.h>

#include "tests/elasticsearch/claims.h"

#define PREFER_PRIMARY ALLOCATION "balance.prefer_primary=true"
#define E8 "system=elasticsearch-8"

static double pairs_that_share_a_shard(const Record *record)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL);
    const RecordCopy *copies = (const RecordCopy *)(void *)record->placement->data;
    for (uint32_t i = 0; i < record->placement->len; i++)
        for (uint32_t k = 0; k < record->placement->len; k++)
            if (copies[i].data == copies[k].data && copies[i].shard == copies[k].shard &&
                copies[i].node < copies[k].node)
                g_hash_table_add(pairs, GUINT_TO_POINTER(copies[i].node << 16 | copies[k].node));
    return g_hash_table_size(pairs);
}

#define TWELVE "nodes: [{name: n, count: 12, labels: {zone: [a, b, c]}}]\n"
#define LOGS TWELVE "data: [{name: d, count: 50, shards: 6, copies: 2, shard_size: 5gb}]\n"

/* 300 pairs drawn at random from the 66 miss 0.7 of them on average. */
Test(ageing, nearly_every_pair_of_nodes_shares_a_shard)
{
    assert_count(pairs_that_share_a_shard(RUN(LOGS, "start=fresh")), 6);
    const char *const variants[] = {
        OS3, E7, E8, PREFER_PRIMARY, ALLOCATION "total_shards_per_node=50", NO_REBALANCE,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        cr_expect_geq(pairs_that_share_a_shard(RUN(LOGS, variants[i])), 62, "with %s", variants[i]);
    assert_near(pairs_that_share_a_shard(RUN(LOGS, "data.d.count=300", "data.d.shards=1")), 66, 4);
    assert_near(pairs_that_share_a_shard(RUN(LOGS, ALLOCATION "awareness.attributes=zone")), 47, 1);
}

Test(ageing, copies_of_uneven_size_trade_places_too)
{
    const char *yaml =
        TWELVE "data: [{name: d, count: 50, shards: 6, shard_size: {lognormal: {median: 5gb, sigma: 1}}}]\n";
    assert_near(pairs_that_share_a_shard(RUN(yaml)), 66, 4);
    assert_near(pairs_that_share_a_shard(RUN(yaml, E8)), 66, 4);
}

static void expect_primaries(const Record *record, uint32_t least, uint32_t most)
{
    for (uint32_t node = 0; node < record->nodes->len; node++) {
        uint32_t primaries = final_node(record, g_array_index(record->nodes, RecordNode, node).name)->leaders;
        cr_expect(least <= primaries && primaries <= most, "a node has %u primaries", primaries);
    }
}

/* On the first day, half of these nodes have all the primaries. */
Test(ageing, every_node_has_primaries_and_they_stay_even_if_that_is_asked_for)
{
    expect_primaries(RUN(LOGS), 12, 38);
    expect_primaries(RUN(LOGS, PREFER_PRIMARY), 23, 26);
    expect_primaries(RUN("nodes: [{name: n, count: 2}]\ndata: [{name: d, count: 100, shards: 1}]\n"), 25, 75);
}

Test(ageing, fills_no_disk_past_the_low_watermark)
{
    const char *yaml = "nodes: [{name: n, count: 8, disk: {capacity: 500gb}}]\n"
                       "data: [{name: big, count: 8, shards: 2, shard_size: 90gb},\n"
                       "       {name: small, count: 8, shards: 2, shard_size: 10gb}]\n";
    for (uint64_t seed = 1; seed <= 10; seed++) {
        g_autoptr(Record) record = simulate_seed(yaml, seed);
        for (uint32_t node = 0; node < record->nodes->len; node++)
            cr_expect_leq(final_node(record, g_array_index(record->nodes, RecordNode, node).name)->disk_used_bytes,
                          0.85 * 500 * GB);
    }
}

#define THREE "nodes: [{name: n, count: 3}]\n"
#define OTHER "{name: other, shards: 1, copies: 2}"
#define CAPPED "{name: capped, shards: 3, copies: 2, settings: {index.routing.allocation.total_shards_per_node: 2}}"

static double stranded_in_100_runs(const char *yaml)
{
    uint32_t stranded = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        g_autoptr(Record) record = simulate_seed(yaml, seed);
        stranded += record->placement->len < 8;
    }
    return stranded;
}

/* If the master hears of all three primaries at once, the last free place is beside the last replica's own primary. */
Test(reports, their_order_decides_whether_a_copy_is_stranded)
{
    assert_near(stranded_in_100_runs(THREE "data: [" OTHER "]\nevents: [{at: 1m, create_data: " CAPPED "}]\n"), 50, 20);
    assert_near(stranded_in_100_runs(THREE "data: [" OTHER ", " CAPPED "]\n"), 50, 20);
    assert_near(stranded_in_100_runs(THREE "data: [" OTHER ", " CAPPED "]\nstart: fresh\n"), 50, 20);
}

Test(reports, their_order_keeps_new_indices_from_pairing_the_same_nodes)
{
    const char *yaml = TWELVE "events: [{at: 1m, every: 1h, times: 50, create_data: {name: d, shards: 6}}]\n";
    cr_expect_geq(pairs_that_share_a_shard(RUN(yaml)), 24);
}
