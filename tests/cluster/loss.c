/* Copysets, a share of the nodes failing at once, and the log of what that loses. */
#include "tests/cluster/claims.h"

Test(copysets, are_the_distinct_sets_of_nodes_at_time_0)
{
    const char *yaml = PLAIN NODES(4) "}\nevents: [{at: 1s, fail: {nodes: n-4}}]\n"
                                      "data: [{name: a, shard_size: 1mb, placement: [[n-1, n-2], [n-2, n-1], "
                                      "[n-3, n-4], [n-1, n-4], [n-2, n-3], [n-1, null]]}]\n";
    expect_run(yaml, "copysets=5");
    expect_run(NODES(4) "}\n", "copysets=0");
    expect_run(NODES(6) "}\ndata: [{name: a, shards: 600, copies: 3, shard_size: 1mb}]", "copysets=20");
}

Test(random_share, is_rounded_to_the_nearest_node)
{
    static const struct {
        unsigned nodes, failed;
        const char *share;
    } cases[] = { { 149, 1, "1%" }, { 150, 2, "1%" }, { 50, 15, "29%" }, { 7, 7, "100%" } };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *yaml =
            g_strdup_printf("nodes: [{name: n, count: %u}]\nevents: [{at: 1s, fail: {nodes: {random: %s}}}]",
                            cases[i].nodes, cases[i].share);
        g_autoptr(Record) record = simulate(yaml);
        const Sample *last = &g_array_index(record->samples, Sample, record->samples->len - 1);
        unsigned failed = 0;
        for (uint32_t node = 0; node < last->node_count; node++)
            failed += last->nodes[node].presence == PRESENCE_DOWN;
        cr_expect_eq(failed, cases[i].failed, "%s of %u", cases[i].share, cases[i].nodes);
    }
}

Test(random_share, that_gives_no_node_of_those_chosen_is_refused)
{
    expect_run(NODES(20) "}\nevents: [{at: 1s, fail: {nodes: {name: [n-1, n-2], random: 10%}}}]",
               "refused=1 n-1.alive=1 n-2.alive=1");
}

Test(loss, has_one_entry_for_each_moment)
{
    g_autoptr(Record) record =
        simulate(PLAIN NODES(2) "}\ndata: [{name: a, copies: 1, shard_size: 1mb, placement: [[n-1]]},\n"
                                "  {name: b, shards: 1000, copies: 2, shard_size: 1kb}]\n"
                                "events: [{at: 10s, fail: {nodes: n-1}}, {at: 20s, fail: {nodes: n-2}}]");
    expect_marks_at(record, "data lost: a/0", "10");
    expect_marks_at(record, " and 992 more", "20");
    expect_marks_at(record, "data lost", "10 20");
}

Test(loss, of_a_quorum_is_logged_as_such)
{
    g_autoptr(Record) record = simulate(NODES(3) "}\nsystem: pd\ndata: [{name: a, shards: 1, shard_size: 90mb}]\n"
                                                 "events: [{at: 10s, fail: {nodes: [n-1, n-2]}}]");
    expect_marks_at(record, "quorum lost: a/0", "10");
}
