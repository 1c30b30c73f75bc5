/* Elasticsearch 8: the desired balance, its reconciler and its settings. */
#include "tests/elasticsearch/claims.h"

#define E8 "system: elasticsearch-8\n"
#define BALANCED ALLOCATION "type=balanced"

static const RecordMove *nth_relocation(const Record *run, uint32_t nth)
{
    const RecordMove *move = nth_move(run, MOVE_RELOCATION, nth);
    cr_assert_not_null(move, "there are only %u relocations", nth);
    return move;
}

Test(desired, resumes_from_the_last_result_until_a_shutdown_marker_resets_it)
{
    /* By the time the threshold would leave the rest alone, the result already has four copies on b. */
    const char *yaml = E8 "nodes: [{name: a}, {name: b}, {name: c, roles: [master]}]\n"
                          "data: [{name: d, shards: 8, copies: 1, shard_size: 1gb, placement: [[a], [a], [a], [a], "
                          "[a], [a], [a], [a]]}]\n"
                          "events: [{at: 1s, set: {settings: {" ALLOCATION "balance.threshold: 100}}}]\n";
    assert_count(RUN(yaml)->totals.moves, 4);
    assert_count(RUN(yaml, BALANCED)->totals.moves, 2);
    assert_count(
        RUN(yaml, "events.0.set.settings={" ALLOCATION "balance.threshold: 100, model.shutdown.c.type: remove}")
            ->totals.moves,
        2);
}

Test(desired, keeps_a_manual_move)
{
    const Record *run = RUN(E8 "nodes: [{name: a}, {name: b}]\n"
                               "data: [{name: d, copies: 1, shard_size: 1gb, placement: [[a]]}]\n"
                               "events: [{at: 1m, move: {data: d, shard: 0, from: a, to: b}}]\n");
    assert_count(run->totals.moves, 1);
    cr_assert(holds_copy(run, "d", 0, "b"));
}

static const char uneven_bytes[] = E8 "nodes: [{name: a, disk: {capacity: 4tb}}, {name: b, disk: {capacity: 4tb}}]\n"
                                      "data: [{name: big, count: 4, copies: 1, shard_size: 200gb, placement: [[a]]},\n"
                                      "       {name: small, count: 4, copies: 1, shard_size: 1mb, placement: [[b]]}]\n";

Test(desired, bytes_weigh)
{
    const Record *run = RUN(uneven_bytes);
    assert_near(final_node(run, "a")->disk_used_bytes / GB, 400, 1);
    assert_near(final_node(RUN(uneven_bytes, BALANCED), "a")->disk_used_bytes / GB, 400, 1);
    assert_count(RUN(uneven_bytes, ALLOCATION "balance.disk_usage=0")->totals.moves, 0);
    assert_count(RUN(uneven_bytes, E7)->totals.moves, 0);
}

Test(desired, write_load_weighs_only_with_a_licence)
{
    const char *yaml = E8 "nodes: [{name: a}, {name: b}]\n"
                          "data: [{name: busy, count: 2, copies: 1, placement: [[a]], settings: "
                          "{index.override_write_load_forecast: 2}},\n"
                          "       {name: idle, count: 2, copies: 1, placement: [[b]], settings: "
                          "{index.routing.rebalance.enable: none}}]\n";
    assert_count(RUN(yaml)->totals.moves, 0);
    const Record *run = RUN(yaml, "model.enterprise_license=true");
    cr_assert_neq(holds_copy(run, "busy-1", 0, "a"), holds_copy(run, "busy-2", 0, "a"));
    assert_count(RUN(yaml, "model.enterprise_license=true", ALLOCATION "balance.write_load=0")->totals.moves, 0);
}

Test(desired, the_threshold_counts_in_copies_of_the_index)
{
    /* The weights differ by two copies, whatever one of them weighs. */
    const char *yaml = E8 "nodes: [{name: a, disk: {capacity: 4tb}}, {name: b, disk: {capacity: 4tb}}]\n"
                          "data: [{name: d, shards: 2, copies: 1, shard_size: 1mb, placement: [[a], [a]]}]\n";
    for (int large = 0; large <= 1; large++) {
        const char *size = large ? "data.d.shard_size=1tb" : "data.d.shard_size=1mb";
        assert_count(RUN(yaml, size, ALLOCATION "balance.threshold=1.9")->totals.moves, 1);
        assert_count(RUN(yaml, size, ALLOCATION "balance.threshold=2")->totals.moves, 0);
    }
    assert_count(RUN(uneven_bytes, ALLOCATION "balance.threshold=0")->totals.moves,
                 (double)RUN(uneven_bytes)->totals.moves);
}

/* b holds eight idle copies for good, so a new shard goes there only if its sibling on a outweighs them. */
static const char stream[] =
    E8 "duration: 90m\n"
       "nodes: [{name: a, disk: {capacity: 4tb}}, {name: b, disk: {capacity: 4tb}}]\n"
       "settings: {cluster.routing.rebalance.enable: none}\n"
       "data: [{name: idle, shards: 8, copies: 1, placement: [[b], [b], [b], [b], [b], [b], [b], [b]]},\n"
       "       {name: logs, shards: 2, copies: 1, workload: {writes: 20mb}, lifecycle: {rollover: {max_age: 1h}}}]\n";

static int new_shards_on_b(const Record *run)
{
    return holds_copy(run, "logs-2", 0, "b") + holds_copy(run, "logs-2", 1, "b");
}

Test(desired, a_new_write_index_is_forecast_to_be_as_busy_as_the_last)
{
    assert_count(new_shards_on_b(RUN(stream, ALLOCATION "balance.disk_usage=0")), 0);
    assert_count(new_shards_on_b(RUN(stream, ALLOCATION "balance.disk_usage=0", "model.enterprise_license=true")), 1);
}

Test(desired, a_new_write_index_is_forecast_to_be_as_large_as_the_last)
{
    /* Only bytes weigh. If new ones weighed nothing, b or c would get both. */
    const char *yaml = E8
        "duration: 90m\nnodes: [{name: a, disk: {capacity: 4tb}}]\n"
        "settings: {cluster.routing.rebalance.enable: none, " ALLOCATION "balance.shard: 0, " ALLOCATION
        "balance.index: 0}\n"
        "data: [{name: logs, shards: 2, copies: 1, workload: {writes: 20mb}, lifecycle: {rollover: {max_age: 1h}}}]\n"
        "events: [{at: 30m, add_nodes: {name: b, like: a}}, {at: 30m, add_nodes: {name: c, like: a}}]\n";
    assert_count(new_shards_on_b(RUN(yaml)), 1);
}

Test(reconciler, takes_from_the_nodes_in_turn)
{
    const Record *run = RUN(E8 "nodes: [{name: a}, {name: b}, {name: new, count: 2}]\n"
                               "settings: {" ALLOCATION "cluster_concurrent_rebalance: 1}\n"
                               "data: [{name: d, shards: 8, copies: 1, shard_size: 1gb,\n"
                               "        placement: [[a], [a], [a], [a], [b], [b], [b], [b]]}]\n");
    assert_count(run->totals.moves, 4);
    for (uint32_t i = 1; i < 4; i++)
        cr_assert_neq(nth_relocation(run, i)->from, nth_relocation(run, i - 1)->from);
}

Test(reconciler, empties_a_node_of_its_write_index_first_and_older_ones_last)
{
    const Record *run =
        RUN(E8 "duration: 4h\nnodes: [{name: a}]\n"
               "settings: {" ALLOCATION "node_concurrent_recoveries: 1, cluster.routing.rebalance.enable: none}\n"
               "data: [{name: plain, copies: 1, shard_size: 1gb},\n"
               "       {name: logs, copies: 1, workload: {writes: 100kb}, lifecycle: {rollover: {max_age: 2h}}}]\n"
               "events: [{at: 150m, add_nodes: {name: b, like: a}}, {at: 3h, drain: {nodes: a}}]\n");
    static const char *const expected[] = { "logs-2", "plain", "logs-1" };
    for (uint32_t i = 0; i < G_N_ELEMENTS(expected); i++)
        cr_assert_str_eq(g_ptr_array_index(run->data_names, nth_relocation(run, i)->data), expected[i]);
}

Test(reconciler, a_primary_falls_back_to_any_node_and_a_replica_waits)
{
    /* The result has the index on the light nodes while allocation is off, and they fill up before it is on again. */
    const char *yaml =
        E8 "nodes: [{name: a}, {name: b}, {name: c}]\n"
           "settings: {" ALLOCATION "enable: none, cluster.routing.rebalance.enable: none}\n"
           "data: [{name: old, count: 4, copies: 1, placement: [[a]]}]\n"
           "events: [{at: 1m, create_data: {name: d, copies: 1}},\n"
           "         {at: 2m, set: {settings: {" ALLOCATION "enable: all, " ALLOCATION "exclude._name: [b, c]}}}]\n";
    cr_assert(holds_copy(RUN(yaml), "d", 0, "a"));
    assert_count(RUN(yaml, "events.0.create_data.copies=2")->totals.unassigned_copies, 1);
}

Test(desired, rebalances_beside_an_unassigned_replica)
{
    const char *yaml =
        E8 "nodes: [{name: a}, {name: b}]\n"
           "data: [{name: d, shards: 4, copies: 1, placement: [[a], [a], [a], [a]]}, {name: wide, copies: 3}]\n";
    assert_count(RUN(yaml)->totals.moves, 2);
    assert_count(RUN(yaml, ALLOCATION "allow_rebalance=indices_all_active")->totals.moves, 0);
    assert_count(RUN(yaml, BALANCED)->totals.moves, 0);
    assert_count(RUN(yaml, BALANCED, ALLOCATION "allow_rebalance=always")->totals.moves, 2);
}

Test(desired, a_headroom_caps_its_watermark_until_that_one_is_set)
{
    /* 88% full, with 1.2tb free. */
    const char *yaml = E8 "nodes: [{name: a}, {name: b, disk: {capacity: 10000gb, used: 8800gb}}]\n"
                          "data: [{name: d, shard_size: 1gb, placement: [[a, null]]}]\n";
    assert_count(RUN(yaml)->totals.unassigned_copies, 0);
    assert_count(RUN(yaml, E7)->totals.unassigned_copies, 1);
    assert_count(RUN(yaml, ALLOCATION "disk.watermark.low=85%")->totals.unassigned_copies, 1);
    assert_count(RUN(yaml, ALLOCATION "disk.watermark.low.max_headroom=1300gb")->totals.unassigned_copies, 1);
}

Test(desired, each_watermark_has_a_headroom_of_its_own)
{
    /* 92% full, with 800gb free. */
    const char *yaml = E8 "nodes: [{name: a}, {name: b, disk: {capacity: 10000gb, used: 9200gb}}]\n"
                          "data: [{name: d, copies: 1, shard_size: 1gb, placement: [[b]]}]\n"
                          "settings: {" ALLOCATION "disk.watermark.low: 85%}\n"
                          "events: [{at: 1m, set: {settings: {" ALLOCATION "disk.watermark.flood_stage: 97%}}}]\n";
    const Record *run = RUN(yaml);
    assert_count(run->totals.moves, 0);
    assert_says(refusal(run), "set the watermarks below it too");
    run = RUN(yaml, ALLOCATION "disk.watermark.high=90%");
    cr_assert(run->totals.moves == 1 && run->totals.refused == 0);
}

Test(desired, rebuilds_count_against_a_disk_at_once)
{
    const Record *run = RUN(E8 "nodes: [{name: a}, {name: b, disk: {capacity: 100gb, used: 83gb}}]\n"
                               "data: [{name: d, count: 4, shard_size: 4gb, placement: [[a, null]]}]\n",
                            BALANCED);
    assert_count(run->totals.unassigned_copies, 3);
}

static const char two_copies_move[] = E8 "nodes: [{name: a}, {name: b}, {name: new, count: 2}]\n"
                                         "data: [{name: d, shards: 2, shard_size: 1gb, placement: [[a, b], [a, b]]}]\n"
                                         "settings: {" ALLOCATION "type: balanced}\n";

Test(desired, copies_of_a_shard_rebalance_together)
{
    const Record *run = RUN(two_copies_move);
    cr_assert(nth_relocation(run, 0)->shard == 1 && nth_relocation(run, 1)->shard == 1);
    assert_count(begun_by(run, MOVE_RELOCATION, 1), 2);
}

Test(desired, losing_the_target_of_a_primary_calls_off_the_replicas_move)
{
    const char *yaml = E8 "nodes: [{name: a}, {name: b}, {name: c}, {name: e}]\n"
                          "data: [{name: d, shard_size: 4gb, placement: [[a, b]]}]\n"
                          "events: [{at: 1s, move: {data: d, shard: 0, from: a, to: c}}, {at: 2s, move: {data: d, "
                          "shard: 0, from: b, to: e}},\n"
                          "         {at: 10s, fail: {nodes: c}}]\n";
    assert_count(begun_by(RUN(yaml), MOVE_CANCELLED, 5), 2);
    assert_count(begun_by(RUN(yaml, "events.2.fail.nodes=e"), MOVE_CANCELLED, 5), 1);
}
