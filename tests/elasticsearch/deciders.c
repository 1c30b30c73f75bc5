/* Each decider's rule, and the reason that it gives. Throttling, filters and disks have their own files. */
#include "tests/elasticsearch/claims.h"

#define NODES "nodes: [{name: n, count: 3, labels: {zone: [a, b, a], host: [h1, h2, h1]}}]\n"
static const char lacks_replica[] = NODES "data: [{name: d, shard_size: 1gb, placement: [[n-1, null]]}]\n";
static const char lopsided[] = "nodes: [{name: n, count: 4}]\n"
                               "data: [{name: d, shard_size: 1gb, placement: [[n-1, n-2], [n-1, n-2], [n-1, n-2], "
                               "[n-1, n-2]]}]\n";

Test(deciders, max_retry_gives_up_on_a_recovery_that_keeps_failing)
{
    const Record *run = RUN("nodes: [{name: big}, {name: small, count: 2, disk: {capacity: 1gb}}]\n"
                            "data: [{name: d, shard_size: 2gb, placement: [[big, null]]}]\n",
                            "index.allocation.max_retries=3");
    assert_count(begun_by(run, MOVE_CANCELLED, INFINITY), 3);
    cr_assert_neq(nth_move(run, MOVE_CANCELLED, 0)->to, nth_move(run, MOVE_CANCELLED, 1)->to);
    assert_says(finding(run), "max_retry rules out 3 nodes (its recovery has failed 3 times");
}

Test(deciders, a_split_starts_beside_its_source)
{
    const char *split = NODES "data: [{name: old, copies: 1, placement: [[n-3], [n-2]]}]\n"
                              "events: [{at: 1m, create_data: {name: new, shards: 4, copies: 1,"
                              " settings: {index.resize.source.name: old}}}]\n";
    const Record *run = RUN(split, NO_REBALANCE);
    for (uint32_t shard = 0; shard < 4; shard++)
        cr_assert(holds_copy(run, "new", shard, shard < 2 ? "n-3" : "n-2"));
    assert_says(finding(RUN(split, "data.new.settings.index.resize.source.name=gone")),
                "resize rules out 3 nodes (its source, gone, does not exist)");
}

Test(deciders, a_replica_waits_for_its_primary)
{
    const Record *run = RUN(NODES "events: [{at: 1m, create_data: {name: d}}]\n", "duration=60.1s");
    assert_count(run->totals.unassigned_copies, 1);
}

Test(deciders, a_shard_has_one_rebalancing_move_at_a_time)
{
    const Record *run =
        RUN(lopsided, ALLOCATION "cluster_concurrent_rebalance=-1", ALLOCATION "node_concurrent_recoveries=10");
    assert_count(run->totals.moves, 4);
    for (uint32_t i = 0; i < 4; i++) {
        for (uint32_t k = 0; k < i; k++) {
            const RecordMove *later = nth_move(run, MOVE_RELOCATION, i);
            const RecordMove *earlier = nth_move(run, MOVE_RELOCATION, k);
            cr_assert(later->shard != earlier->shard || later->start_s >= earlier->end_s);
        }
    }
}

Test(deciders, one_homeless_replica_stops_all_rebalancing)
{
    const char *yaml = "nodes: [{name: n, count: 2}]\n"
                       "data: [{name: d, copies: 1, placement: [[n-1], [n-1], [n-1], [n-1]]}, {name: wide, copies: 3}]";
    assert_count(RUN(yaml)->totals.moves, 0);
    assert_count(RUN(yaml, ALLOCATION "allow_rebalance=indices_primaries_active")->totals.moves, 2);
    assert_count(RUN(yaml, ALLOCATION "allow_rebalance=always")->totals.moves, 2);
}

Test(deciders, allocation_enable)
{
    assert_says(finding(RUN(lacks_replica, ALLOCATION "enable=primaries")), ALLOCATION "enable is primaries");
    assert_says(finding(RUN(lacks_replica, INDEX_ALLOCATION "enable=none")), INDEX_ALLOCATION "enable is none");
    assert_count(RUN(lacks_replica, ALLOCATION "enable=none", INDEX_ALLOCATION "enable=all")->totals.rebuilds, 1);

    const char *creates = NODES "events: [{at: 1m, create_data: {name: d}}]\n";
    assert_count(RUN(creates, ALLOCATION "enable=new_primaries")->totals.unassigned_copies, 1);
    assert_count(RUN(creates, ALLOCATION "enable=none")->totals.unassigned_copies, 2);
    assert_count(RUN(lopsided, ALLOCATION "enable=new_primaries")->totals.moves, 0);
    assert_says(finding(RUN(lopsided, ALLOCATION "enable=none", ALLOCATION "exclude._name=n-1")), "must leave n-1");
}

Test(deciders, a_manual_move_ignores_enable_but_not_same_shard)
{
    const char *yaml = NODES "data: [{name: d, placement: [[n-1, n-2]]}]\n"
                             "events: [{at: 1m, move: {data: d, shard: 0, from: n-1, to: n-3}}]\n";
    assert_says(first_move(RUN(yaml, ALLOCATION "enable=none"), MOVE_RELOCATION)->reason, "manual move");
    assert_says(refusal(RUN(yaml, "events.0.move.to=n-2")), "same_shard: n-2 already has a copy");
    assert_says(refusal(RUN(yaml, "events.0.move.from=n-3", "events.0.move.to=n-1")), "n-3 has no started copy");
}

Test(deciders, rebalance_enable_goes_by_role_and_spares_forced_moves)
{
    const Record *run = RUN(lopsided, "cluster.routing.rebalance.enable=replicas");
    cr_assert(final_node(run, "n-1")->copies == 4 && final_node(run, "n-2")->copies < 4);
    run = RUN(lopsided, "cluster.routing.rebalance.enable=primaries");
    cr_assert(final_node(run, "n-1")->copies < 4 && final_node(run, "n-2")->copies == 4);
    assert_count(RUN(lopsided, NO_REBALANCE)->totals.moves, 0);
    assert_count(RUN(lopsided, NO_REBALANCE, "index.routing.rebalance.enable=all")->totals.moves, 4);
    assert_count(RUN(lopsided, NO_REBALANCE, ALLOCATION "exclude._name=n-1")->totals.moves, 4);
}

Test(deciders, no_recovery_onto_an_older_version)
{
    assert_says(finding(RUN(lacks_replica, "nodes.n.labels._version=[2.19.1, 2.9.0, 2.19.0]")),
                "node_version rules out 2 nodes");
    cr_assert(holds_copy(RUN(lacks_replica, "nodes.n.labels._version=[2.19.1, 2.9.0, 3.0.0]"), "d", 0, "n-3"));
}

Test(deciders, a_snapshot_pins_primaries)
{
    const Record *run = RUN(lopsided, "model.snapshot_in_progress=true", ALLOCATION "exclude._name=n-1,n-2");
    cr_assert(final_node(run, "n-1")->copies == 4 && final_node(run, "n-2")->copies == 0);
    assert_says(finding(run), "snapshot_in_progress rules out");
}

Test(deciders, a_node_marked_for_removal_is_emptied)
{
    const Record *run = RUN(lopsided, E7, "model.shutdown.n-1.type=remove");
    assert_count(final_node(run, "n-1")->copies, 0);
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "node_shutdown: n-1 is marked for removal");
}

Test(deciders, a_replacement_takes_the_replaced_nodes_copies_whatever_enable_says)
{
    const Record *run =
        RUN(lopsided, E7, NO_REBALANCE, "model.shutdown.n-1.type=replace", "model.shutdown.n-1.target_node_name=n-4");
    cr_assert(final_node(run, "n-4")->copies == 4 && final_node(run, "n-4")->leaders == 4);
    run = RUN(lopsided, E7, "model.shutdown.n-1.type=replace", "model.shutdown.n-1.target_node_name=n-4",
              ALLOCATION "enable=none");
    assert_count(final_node(run, "n-4")->copies, 4);
}

Test(deciders, same_host)
{
    assert_count(RUN(lacks_replica, "nodes.n.labels.host=h1")->totals.rebuilds, 1);
    assert_says(finding(RUN(lacks_replica, "nodes.n.labels.host=h1", ALLOCATION "same_shard.host=true")),
                "same_shard rules out 3 nodes");
    cr_assert(holds_copy(RUN(lacks_replica, ALLOCATION "same_shard.host=true"), "d", 0, "n-2"));
}

Test(deciders, shard_limits_shed_just_the_excess)
{
    const char *limits[] = { ALLOCATION "total_shards_per_node", INDEX_ALLOCATION "total_shards_per_node",
                             ALLOCATION "total_primary_shards_per_node",
                             INDEX_ALLOCATION "total_primary_shards_per_node" };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *three = g_strconcat(limits[i], "=3", NULL);
        const Record *run = RUN(lopsided, OS3, NO_REBALANCE, three);
        assert_count(final_node(run, "n-1")->copies, 3);
        assert_count(final_node(run, "n-2")->copies, i < 2 ? 3 : 4);
        assert_says(first_move(run, MOVE_RELOCATION)->reason, limits[i]);
    }
    assert_says(finding(RUN(lopsided, ALLOCATION "total_shards_per_node=1")), "shards_limit rules out");
}

Test(deciders, a_promotion_past_an_index_limit_puts_every_primary_there_in_question)
{
    const Record *run = RUN(NODES "data: [{name: d, shard_size: 1gb, placement: [[n-1, n-2], [n-2, n-1]]}]\n"
                                  "events: [{at: 1m, fail: {nodes: n-1}}]\n",
                            OS3, NO_REBALANCE, INDEX_ALLOCATION "total_primary_shards_per_node=1");
    assert_near(first_move(run, MOVE_RELOCATION)->start_s, 60, 0.01);
    assert_count(final_node(run, "n-2")->leaders, 1);
}

/* Shard 2 arrives while shard 0 is leaving. Then that move fails, and shard 0 fits nowhere else. */
Test(deciders, a_failed_move_can_drive_another_copy_of_the_index_off_the_node)
{
    const Record *run = RUN("nodes: [{name: n, count: 2}, {name: tiny, disk: {capacity: 1gb}}]\n"
                            "data: [{name: d, copies: 1, shard_size: [4gb, 1mb, 1mb],"
                            " placement: [[n-1], [n-1], [tiny]]}]\n"
                            "events: [{at: 1s, move: {data: d, shard: 0, from: n-1, to: n-2}},\n"
                            "         {at: 2s, move: {data: d, shard: 2, from: tiny, to: n-1}},\n"
                            "         {at: 10s, fill_disk: {nodes: n-2, to: 100%}}]\n",
                            NO_REBALANCE, INDEX_ALLOCATION "total_shards_per_node=2");
    cr_assert(final_node(run, "n-1")->copies == 2 && final_node(run, "tiny")->copies == 1);
}

Test(deciders, awareness_caps_each_value)
{
    const Record *run = RUN(lacks_replica, "data.d.placement=[[n-1, n-3]]", ALLOCATION "awareness.attributes=zone");
    cr_assert(holds_copy(run, "d", 0, "n-2"));
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "awareness: zone a would hold 2 of the shard's 2 copies");
    assert_says(finding(RUN(lacks_replica, ALLOCATION "awareness.attributes=zone,rack")), "has no label rack");

    run = RUN("nodes: [{name: n, count: 5, labels: {zone: [a, b, c]}}]\n"
              "data: [{name: d, copies: 4, placement: [[n-1, n-4, n-2, n-5]]}]\n",
              ALLOCATION "awareness.attributes=zone");
    cr_assert(run->totals.moves == 0 && run->totals.outcome == OUTCOME_SETTLED, "2-2-0 is within the cap");
}

Test(deciders, forced_awareness_keeps_a_lost_zones_replicas_unassigned)
{
    const char *yaml = NODES "data: [{name: d, shard_size: 1gb, placement: [[n-1, n-2]]}]\n"
                             "settings: {" ALLOCATION "awareness.attributes: zone}\n"
                             "events: [{at: 1m, fail: {nodes: {zone: b}}}]\n";
    assert_count(RUN(yaml)->totals.rebuilds, 1);
    assert_says(finding(RUN(yaml, ALLOCATION "awareness.force.zone.values=a,b")), "awareness rules out 1 node");
}

Test(deciders, only_opensearch_3_counts_a_missing_label_as_a_value)
{
    const char *yaml = "nodes: [{name: n, count: 2, labels: {zone: a}}, {name: bare}]\ndata: [{name: d}]\n"
                       "settings: {" ALLOCATION "awareness.attributes: zone}\n";
    assert_count(RUN(yaml)->totals.unassigned_copies, 0);
    assert_count(RUN(yaml, E7)->totals.unassigned_copies, 0);
    assert_count(RUN(yaml, OS3)->totals.unassigned_copies, 1);
}

/* The cap is 2 + ceil(24 / 12 x 1.5) = 5 copies, and only unassigned primaries may pass it. */
Test(deciders, load_awareness_caps_the_survivors)
{
    const char *yaml = NODES "settings: {" ALLOCATION "load_awareness.provisioned_capacity: 12}\n"
                             "events: [{at: 1m, create_data: {name: d, shards: 12}}]\n";
    const Record *run = RUN(yaml);
    assert_count(run->totals.unassigned_copies, 24 - 3 * 5);
    assert_says(finding(run), "its share of the provisioned capacity is 5");
    assert_count(RUN(yaml, "data.d.shards=24", "data.d.copies=1")->totals.unassigned_copies, 0);
    run =
        RUN(yaml, "data.d.shards=24", "data.d.copies=1", ALLOCATION "load_awareness.allow_unassigned_primaries=false");
    assert_count(run->totals.unassigned_copies, 24 - 3 * 5);
}
