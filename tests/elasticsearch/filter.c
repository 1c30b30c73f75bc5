/* Allocation filters, data tiers and auto-expanded replicas. */
#include "tests/elasticsearch/claims.h"

/* An index that expands to every node that it may be on shows which those are. */
static const char everywhere[] =
    "nodes:\n"
    "  - {name: n, count: 3, labels: {zone: [a, b, ab], ip: [10.0.0.1, 10.0.0.2, 10.0.1.3], host: [h1, h2, h3]}}\n"
    "  - {name: n, count: 1}\n"
    "data: [{name: d, settings: {index.auto_expand_replicas: 0-all}}]\n";

static void assert_holders(const Record *run, const char *holders, const char *label)
{
    g_autoptr(GString) got = g_string_new(NULL);
    for (uint32_t node = 0; node < run->nodes->len; node++)
        if (holds_copy(run, "d", 0, g_array_index(run->nodes, RecordNode, node).name))
            g_string_append_printf(got, "%u", node + 1);
    cr_assert_str_eq(got->str, holders, "%s: on %s", label, got->str);
}

Test(filters, match_as_upstream_does)
{
    static const struct {
        const char *filter, *second, *holders;
    } rows[] = {
        { "require.zone=a", NULL, "1" },
        { "require.zone=a,b", NULL, "" },
        { "require.zone=a*,*b", NULL, "3" },
        { "require.zone=a*", "require._name=n-3", "3" },
        { "require._ip=10.0.0.1,10.0.0.2", NULL, "12" },
        { "include.zone=a,b", NULL, "12" },
        { "include.zone=a", "include._name=n-4", "14" },
        { "include.zone=*", NULL, "123" },
        { "include.zone=A", NULL, "" },
        { "include.zone=a?", NULL, "" },
        { "include.zone=\"\"", NULL, "1234" },
        { "include._id=n-*", NULL, "" },
        { "include._id=n-2", NULL, "2" },
        { "include._host=h1,10.0.0.2", NULL, "12" },
        { "include._publish_ip=10.0.1.*", NULL, "3" },
        { "exclude.zone=a", "exclude.name=*-2", "34" },
        { "exclude.zone=*", NULL, "4" },
        { "exclude._tier=data_hot", NULL, "1234" },
        { "include.zone=a*", "exclude._host_ip=10.0.0.1", "3" },
    };
    static const char *const levels[] = { ALLOCATION, INDEX_ALLOCATION };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(rows); i++) {
        g_autofree char *first = g_strconcat(levels[i % 2], rows[i / 2].filter, NULL);
        g_autofree char *second = rows[i / 2].second ? g_strconcat(levels[i % 2], rows[i / 2].second, NULL) : NULL;
        assert_holders(RUN(everywhere, first, second), rows[i / 2].holders, first);
    }
}

Test(filters, name_themselves_when_they_refuse)
{
    assert_says(finding(RUN(everywhere, INDEX_ALLOCATION "require.zone=a,b")),
                "filter rules out 4 nodes (n-1 fails the require filter " INDEX_ALLOCATION "require.zone: a, b)");
}

Test(filters, an_empty_value_lifts_a_filter)
{
    const Record *run = RUN(everywhere, ALLOCATION "include.zone=a",
                            "events=[{at: 1m, set: {settings: {" ALLOCATION "include.zone: \"\"}}}]");
    assert_holders(run, "1234", "lifted");
}

Test(filters, a_drained_node_leaves_once_empty)
{
    const Record *run = RUN("nodes: [{name: n, count: 3}]\ndata: [{name: d, shards: 3, shard_size: 1gb}]\n"
                            "events: [{at: 1m, drain: {nodes: n-1}}]\n");
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "filter: n-1 is being drained");
    cr_assert(final_node(run, "n-1")->presence == PRESENCE_ABSENT && run->totals.recovery_s == 0);
}

static const char tiers[] = "system: elasticsearch-7\n"
                            "nodes: [{name: hot, roles: [data_hot]}, {name: warm, roles: [data_warm]},\n"
                            "        {name: content, roles: [data_content]}]\n"
                            "data: [{name: d, settings: {index.auto_expand_replicas: 0-all}}]\n";
#define PREFER INDEX_ALLOCATION "include._tier_preference="

Test(tiers, the_first_tier_that_has_a_node_is_taken)
{
    assert_holders(RUN(tiers), "3", "default");
    assert_holders(RUN(tiers, PREFER "data_cold,data_warm,data_hot"), "2", "fallback");
    assert_holders(RUN(tiers, PREFER "data_cold,data_warm", "nodes.hot.roles=[data]"), "1", "generic role");
    assert_holders(RUN(tiers, PREFER "\"\""), "123", "no preference");
    assert_holders(RUN(tiers, INDEX_ALLOCATION "exclude._tier=data_warm"), "13", "tier filter");
    assert_holders(RUN(tiers, "system=opensearch-2"), "123", "OpenSearch");
    assert_says(finding(RUN(tiers, PREFER "data_cold")), "data_tier rules out 3 nodes (no node has the role data_cold");
}

Test(tiers, data_moves_when_its_tier_appears)
{
    const Record *run =
        RUN(tiers, PREFER "data_cold,data_warm", "events=[{at: 1m, add_nodes: {name: cold, roles: [data_cold]}}]");
    assert_says(first_move(run, MOVE_RELOCATION)->reason, "data_tier: warm lacks the role data_cold");
}

Test(tiers, a_later_filter_leaves_the_default_preference)
{
    const Record *run =
        RUN(tiers, "events=[{at: 1m, set: {data: d, settings: {" INDEX_ALLOCATION "exclude._name: warm}}}]");
    assert_holders(run, "3", "filtered later");
}

Test(auto_expand, follows_the_nodes_within_its_range)
{
    const char *yaml = "nodes: [{name: n, count: 2}]\n"
                       "data: [{name: d, shard_size: 1gb, settings: {index.auto_expand_replicas: 1-3}}]\n";
    const Record *run = RUN(yaml, "events=[{at: 1m, add_nodes: {name: n, count: 4}}]");
    assert_count(run->placement->len, 4);
    assert_says(first_move(run, MOVE_REBUILD)->reason, "a replica was added");
    run = RUN(yaml, "nodes.n.count=4", "events=[{at: 1m, fail: {nodes: [n-1, n-2]}}]");
    cr_assert(run->placement->len == 2 && run->totals.unassigned_copies == 0);
    assert_count(RUN(yaml, "nodes.n.count=1")->totals.unassigned_copies, 1);
}

Test(replicas, lowering_their_number_drops_unassigned_ones_first)
{
    const Record *run = RUN("nodes: [{name: n, count: 2}]\n"
                            "data: [{name: d, copies: 3, shard_size: 1gb, placement: [[n-1, n-2, null]]}]\n"
                            "events: [{at: 1m, set: {data: d, settings: {index.number_of_replicas: 1}}}]\n");
    cr_assert(run->placement->len == 2 && run->totals.rebuilds == 0 && run->totals.outcome == OUTCOME_SETTLED);
}
