/* The requests for OpenSearch and Elasticsearch. */
#include "tests/runbook/page.h"

TestSuite(requests, .init = enter_scratch, .fini = leave_scratch);

#define NODES "nodes: [{name: n, count: 4, labels: {rack: r1}}]\n"
#define CLUSTER                                                                                                        \
    NODES "data: [{name: logs, shards: 4, copies: 3, shard_size: 1gb}, {name: old, settings: {index.priority: 5}}]\n"
#define EXCLUDED(names) "\"persistent\":{\"cluster.routing.allocation.exclude._name\":" names "}"

Test(requests, a_drain_keeps_the_names_that_were_excluded)
{
    g_autofree char *page = page_of(CLUSTER "settings: {cluster.routing.allocation.exclude._name: 'gone,x*'}\n"
                                            "events: [{at: 0, drain: {nodes: n-4}}]");
    assert_part_has(page, 1, "Do", EXCLUDED("\"gone,x*,n-4\""));
    assert_part_has(page, 1, "To undo", EXCLUDED("\"gone,x*\""));
    assert_part_has(page, 2, "First", "{\"node\":\"n-4\",\"shards\":\"0\"}");
    assert_part_has(page, 2, "Do", EXCLUDED("\"gone,x*\""));
}

Test(requests, a_node_that_stays_is_cleared_at_the_end)
{
    g_autofree char *page = page_of(CLUSTER "events: [{at: 0, drain: {nodes: n-4, remove: false}}]");
    g_autofree char *end = page_section(page, "## What stays changed");
    assert_part_has(page, 1, "Check", "{\"node\":\"n-4\",\"shards\":\"0\"}");
    assert_has(end, EXCLUDED("null"));

    g_autofree char *ended =
        page_of(CLUSTER "events: [{at: 0, drain: {nodes: n-4, remove: false}},\n"
                        "  {at: 1h, set: {settings: {cluster.routing.allocation.exclude._name: null}}}]");
    assert_part_has(ended, 2, "To undo", EXCLUDED("\"n-4\""));
    assert_lacks(ended, "stays changed");
}

Test(requests, each_index_is_undone_to_its_own_values)
{
    g_autofree char *page =
        page_of(CLUSTER "events: [{at: 0, set: {settings: {index.number_of_replicas: 0, index.priority: 9}}}]");
    assert_part_has(page, 1, "To undo",
                    "/logs/_settings\" -H 'Content-Type: application/json' \\\n"
                    "  -d '{\"index.number_of_replicas\":\"2\",\"index.priority\":null}'");
    assert_part_has(page, 1, "To undo", "{\"index.number_of_replicas\":\"1\",\"index.priority\":\"5\"}");
}

Test(requests, values_are_in_upstreams_units_and_the_models_own_stay_out)
{
    g_autofree char *page = page_of(
        "system: elasticsearch-8\n" CLUSTER "events: [{at: 0, set: {settings: {cluster.info.update.interval: 1.5m, "
        "model.recovery.replay_rate: 1mb, cluster.routing.allocation.disk.watermark.low: 0.8, "
        "cluster.routing.allocation.exclude._id: n-1}}}]");
    assert_part_has(
        page, 1, "Do",
        "{\"cluster.info.update.interval\":\"90s\",\"cluster.routing.allocation.disk.watermark.low\":\"80%\"}");
    assert_part_has(page, 1, "Do", "to the ids of n-1");
    assert_has(page, "the change that model.recovery.replay_rate stands for");
}

Test(requests, nodes_and_indices_come_and_go)
{
    g_autofree char *page = page_of(CLUSTER "events:\n"
                                            "- {at: 1h, add_nodes: {name: new, like: n, roles: [data, ingest]}}\n"
                                            "- {at: 2h, relabel: {nodes: n-1, labels: {rack: r2}}}\n"
                                            "- {at: 3h, create_data: {name: day, shards: 2, keep: 2h}}\n"
                                            "- {at: 4h, force_merge: {data: logs}}\n");
    assert_part_has(page, 1, "Do", "node.name: \"new\"\nnode.roles: [\"data\",\"ingest\"]\nnode.attr.rack: \"r1\"\n");
    assert_part_has(page, 2, "Do", "node.attr.rack: \"r2\"");
    assert_part_has(page, 2, "To undo", "node.attr.rack: \"r1\"");
    assert_part_has(page, 3, "Do",
                    "{\"settings\":{\"index.number_of_shards\":\"2\",\"index.number_of_replicas\":\"1\"}}");
    assert_part_has(page, 4, "Do", "POST \"$CLUSTER_URL/logs/_forcemerge?max_num_segments=1\"");
    assert_part_has(page, 5, "Do", "DELETE \"$CLUSTER_URL/day\"");
}

Test(requests, no_address_has_a_name_that_the_cluster_would_expand)
{
    g_autofree char *page =
        page_of(NODES "data: [{name: _all}, {name: 'a,b'}, {name: '..'}, {name: '<x>'}]\n"
                      "events: [{at: 0, set: {settings: {index.priority: 2}}}, {at: 1, delete_data: {data: '*'}}]");
    assert_lacks(page, "-X ");
    assert_has(page, "No request names \\_all");
}

#define HOSTILE "a'b\"c $(>hit) `>hit` ``` \\ é;&#?/%41 <i>[x](y)\n# z"

static json_t *last_argument(const json_t *call)
{
    return json_array_get(call, json_array_size(call) - 1);
}

static json_t *calls_of(const char *page, unsigned step)
{
    g_autofree char *action = page_part(page, step, "Do");
    return page_calls(action, "");
}

Test(requests, hostile_names_arrive_as_they_are)
{
    g_autoptr(json_t) name = json_string(HOSTILE);
    g_autofree char *quoted = json_dumps(name, JSON_ENCODE_ANY);
    g_autofree char *yaml = g_strdup_printf("name: &it %s\nnodes: [{name: *it}, {name: b}]\n"
                                            "data: [{name: *it, copies: 1, placement: [[b]]}]\nevents:\n"
                                            "- {at: 1h, move: {data: *it, shard: 0, from: b, to: *it}}\n"
                                            "- {at: 2h, drain: {nodes: *it, remove: false}}\n"
                                            "- {at: 3h, delete_data: {data: *it}}\n",
                                            quoted);
    g_autofree char *page = page_of(yaml);
    g_autoptr(json_t) all = page_calls(page, "");
    cr_assert(json_array_size(all) > 10 && !g_file_test("hit", G_FILE_TEST_EXISTS));

    g_autoptr(json_t) move = calls_of(page, 1);
    g_autoptr(json_t) body = json_loads(json_string_value(last_argument(json_array_get(move, 0))), 0, NULL);
    g_autoptr(json_t) wanted = json_pack("{s:[{s:{s:O, s:i, s:s, s:O}}]}", "commands", "move", "index", name, "shard",
                                         0, "from_node", "b", "to_node", name);
    cr_assert(json_equal(body, wanted), "%s", page);

    g_autoptr(json_t) deletion = calls_of(page, 3);
    const char *index = json_string_value(last_argument(json_array_get(deletion, 0))) + strlen("URL/");
    g_autofree char *decoded = g_uri_unescape_string(index, NULL);
    cr_assert(!strpbrk(index, "/?# ") && g_str_equal(decoded, HOSTILE), "%s", index);

    assert_has(
        page, "# Runbook: a'b\"c \\$(\\>hit) \\`\\>hit\\` \\`\\`\\` \\\\ é;\\&\\#?/%41 \\<i\\>\\[x\\](y)\uFFFD\\# z\n");
    assert_has(page, "\n````sh\n");
}
