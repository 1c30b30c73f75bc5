/* The top level, nodes, data, workloads and expectations. */
#include "tests/scenario/load.h"

Test(entries, defaults)
{
    g_autoptr(Scenario) scenario = load("nodes: [{name: a}]\ndata: [{name: d}]\nworkload: [{data: d}]\nevents:\n");
    cr_expect_str_eq(scenario->name, "test");
    cr_expect(scenario->system == test_systems[0] && scenario->seed == 1);
    cr_expect(scenario->duration_ns == SIM_NEVER && scenario->horizon_ns == 30 * SIM_DAY);
    cr_expect(scenario->event_count == 0 && scenario->notes.count == 0);
    const NodeSpec *node = scenario->nodes;
    expect_name(&node->naming, 0, "a");
    expect_words(node->roles, "data");
    cr_expect(node->holds_data && node->disk_capacity_bytes == TIB && node->nic_bytes_s == 1.25e9);
    cr_expect(node->disk_read_bytes_s == 500 * MIB && node->disk_write_bytes_s == 500 * MIB);
    const DataSpec *data = scenario->data;
    cr_expect(data->shards == 1 && data->copies == 0 && !data->placement.row_starts);
    cr_expect(data->size_bytes.items[0] == 0 && data->compression.items[0] == 1);
    const WorkloadSpec *workload = scenario->workloads;
    cr_expect(workload->growth == 1 && workload->request_bytes == KIB && workload->keys == KEYS_UNIFORM);
}

Test(entries, top_level)
{
    g_autoptr(Scenario) scenario = load(SMALL_CLUSTER "name: n\ndescription: d\nsystem: Store\nduration: 1h30m\n"
                                                      "horizon: 2d\nseed: 18446744073709551615\n"
                                                      "network: {rack: 8gbit/s, host: 1mb}");
    cr_expect_str_eq(scenario->name, "n");
    cr_expect_str_eq(scenario->description, "d");
    cr_expect(scenario->system == test_systems[2] && scenario->seed == UINT64_MAX);
    cr_expect(scenario->duration_ns == 90 * SIM_MINUTE && scenario->horizon_ns == 2 * SIM_DAY);
    cr_assert_eq(scenario->uplink_count, 2);
    cr_expect_str_eq(scenario->uplinks[0].label, "rack");
    cr_expect_eq(scenario->uplinks[0].rate_bytes_s, 1e9);
}

Test(entries, like_copies_hardware_roles_and_labels_but_not_settings)
{
    g_autoptr(Scenario) scenario =
        load("nodes:\n"
             "- {name: a, count: 3, labels: {zone: [x, y], tier: hot, old: 1}, disk: {capacity: 2tb, read: 1mb},\n"
             "   nic: 1gbit, roles: [Master], settings: {weight: 2}}\n"
             "- {name: b, like: a, disk: {read: 2mb}, labels: {tier: warm, old: null}}\n"
             "- {name: c, like: a-2, roles: 'ingest, data_hot'}\n");
    const NodeSpec *b = &scenario->nodes[1], *c = &scenario->nodes[2];
    expect_name(&b->naming, 0, "b");
    cr_expect(b->naming.count == 1 && b->settings.count == 0 && !b->holds_data && b->location.line == 4);
    cr_expect(b->disk_capacity_bytes == 2 * TIB && b->disk_read_bytes_s == 2 * MIB && b->nic_bytes_s == 125e6);
    expect_words(b->roles, "master");
    expect_labels(b->labels, "zone=x|y tier=warm");
    expect_labels(c->labels, "zone=y tier=hot old=1");
    cr_expect(c->holds_data);
}

Test(entries, numbers_go_on_across_entries_and_repeats)
{
    g_autoptr(Scenario) scenario = load("nodes: [{name: n, count: 1}, {name: n, count: 2}, {name: n-4}]\n"
                                        "duration: 3d\n"
                                        "events:\n"
                                        "- {at: 1h, every: 1h, times: 3, add_nodes: {name: n, count: 2}}\n"
                                        "- {at: 1d, every: 1d, add_nodes: {name: n}}\n"
                                        "- {at: 2d, add_nodes: {name: n, count: 1}}\n");
    expect_name(&scenario->nodes[0].naming, 0, "n-1");
    expect_name(&scenario->nodes[1].naming, 0, "n-2");
    expect_name(&scenario->events[0].add_nodes.naming, 0, "n-5");
    expect_name(&scenario->events[0].add_nodes.naming, 5, "n-10");
    expect_name(&scenario->events[1].add_nodes.naming, 0, "n-11");
    expect_name(&scenario->events[2].add_nodes.naming, 0, "n-14");
}

Test(entries, patterns_match_a_name_or_its_entry)
{
    NamePatterns patterns = { (const char *[]){ "hot", "w?rm-1*" }, 2 };
    cr_expect(name_patterns_match(patterns, "hot-3", "hot"));
    cr_expect(name_patterns_match(patterns, "warm-12", "warm"));
    cr_expect_not(name_patterns_match(patterns, "warm-2", "warm"));
    cr_expect_not(name_patterns_match(patterns, "hotter", "hotter"));
}

Test(entries, sizes_and_placement)
{
    g_autoptr(Scenario) scenario =
        load("nodes: [{name: m, roles: []}, {name: n, count: 3}]\n"
             "data:\n"
             "- {name: a, shard_size: [4gb, 0], compression: [0.5, 1], placement: [[n-3, n-1], [n-2, null, ~]]}\n"
             "- {name: b, shards: 9, copies: 3, shard_size: {lognormal: {median: 1gb, sigma: 0.5}}}\n");
    const DataSpec *a = &scenario->data[0], *b = &scenario->data[1];
    cr_expect(a->shards == 2 && a->size_bytes.count == 2 && a->size_bytes.items[0] == 4 * GIB);
    cr_expect_eq(a->compression.items[0], 0.5);
    const uint32_t starts[] = { 0, 2, 5 }, nodes[] = { 3, 1, 2, PLACEMENT_NULL, PLACEMENT_NULL };
    cr_expect_arr_eq(a->placement.row_starts, starts, sizeof starts);
    cr_expect_arr_eq(a->placement.nodes, nodes, sizeof nodes);
    cr_expect(b->shards == 9 && b->copies == 3 && b->size_bytes.items[0] == GIB && b->size_sigma == 0.5);
}

Test(entries, workloads)
{
    g_autoptr(Scenario) scenario = load(
        SMALL_CLUSTER "workload:\n"
                      "- {data: logs-*, writes: 5mb/s, reads: 1kb, growth: 0, keys: {zipf: 1.1}, request_size: 9}\n"
                      "- {data: [logs-1, logs], keys: sequential}\n");
    const WorkloadSpec *first = scenario->workloads;
    cr_expect(first->write_bytes_s == 5 * MIB && first->read_bytes_s == KIB && first->growth == 0);
    cr_expect(first->keys == KEYS_ZIPF && first->zipf_exponent == 1.1 && first->request_bytes == 9);
    expect_words(first[1].data, "logs-1|logs");
    cr_expect_eq(first[1].keys, KEYS_SEQUENTIAL);
}

Test(entries, expectations)
{
    g_autoptr(Scenario) scenario =
        load(SMALL_CLUSTER "expect: [a < 1, b<=2, c == null, d != e, e >= 1 h, crossing_bytes.zone  >  2gb]");
    cr_assert_eq(scenario->expectation_count, 6);
    for (size_t i = 0; i < 6; i++)
        cr_expect_eq(scenario->expectations[i].comparison, (Comparison)i);
    cr_expect_str_eq(scenario->expectations[1].line, "b<=2");
    cr_expect_str_eq(scenario->expectations[4].value, "1 h");
    cr_expect_str_eq(scenario->expectations[5].key, "crossing_bytes.zone");
}

#define NODE(fields) "nodes: [{name: a, " fields "}]"
#define DATA(fields) "nodes: [{name: a}, {name: m, roles: master}, {name: n, count: 2}]\ndata: [{name: d, " fields "}]"

Test(entries, mistakes_at_the_top)
{
    expect_refusals((const Refusal[]){
        { "", "test.yaml:1:1: expected a scenario, with keys such as nodes and data, but found nothing" },
        { "name: x", "test.yaml:1:1: the key \"nodes\" is missing" },
        { "nodes: []", "nodes: a cluster needs at least one node" },
        { "nodes: {name: a}",
          "nodes: expected a list, in [brackets] or with \"- \" before each item, but found a map" },
        { "nodes: [a]", "nodes: expected keys and values, as in {key: value}, not \"a\"" },
        { SMALL_CLUSTER "evnets: []", "test.yaml:3:1: unknown key \"evnets\"; did you mean \"events\"?" },
        { SMALL_CLUSTER "system: mongo", "3:9: system: expected one of search-2, search-3, store, not \"mongo\"" },
        { SMALL_CLUSTER "description: [a]", "description: expected one value, but found a list" },
        { SMALL_CLUSTER "duration: setled", "did you mean \"settled\"?" },
        { SMALL_CLUSTER "duration: 0", "duration: 0 is too small: it must be above 0s" },
        { SMALL_CLUSTER "horizon: 999y", "is too long" },
        { SMALL_CLUSTER "seed: -1", "seed: expected a whole number from 0" },
        { SMALL_CLUSTER "seed: 18446744073709551616", "seed: expected a whole number from 0" },
        { SMALL_CLUSTER "network: {rakc: 1gbit}", "3:11: network: unknown label \"rakc\"; did you mean \"rack\"?" },
        { SMALL_CLUSTER "network: {rack: 0}", "rack: 0 is too small: it must be at least 1 B/s" },
        { SMALL_CLUSTER "traffic_prices: {rakc: 1}", "unknown label \"rakc\"; did you mean \"rack\"?" },
        { SMALL_CLUSTER "traffic_prices: {rack: -1}", "rack: " },
        { SMALL_CLUSTER "expect: [moves]", "expect: expected KEY OP VALUE" },
        { SMALL_CLUSTER "expect: [moves <]", "expect: expected KEY OP VALUE" },
        { SMALL_CLUSTER "expect: [{moves: 1}]", "expect: expected KEY OP VALUE" },
        { SMALL_CLUSTER "expect: [moves = 1]", "3:10: expect: unknown comparison \"=\"" },
        { 0 },
    });
}

Test(entries, mistakes_in_nodes)
{
    expect_refusals((const Refusal[]){
        { "nodes: [{count: 2}]", "1:9: nodes: the key \"name\" is missing" },
        { "nodes: [{name: ''}]", "name: expected a name" },
        { "nodes: [{name: a-2}, {name: a, count: 2}]", "1:29: name: there is already a node called \"a-2\"" },
        { NODE("count:2"), "unknown key \"count:2\"; put a space after the colon" },
        { NODE("count: 0"), "a cluster needs at least one node" },
        { NODE("count: -1"), "count: -1 is too small: it must be at least 0" },
        { NODE("count: 1.5"), "count: expected a whole number, not \"1.5\"" },
        { NODE("count: 1.000"), "\"1.000\" is ambiguous: a point may mark decimals or thousands" },
        { NODE("count: .nan"), "count: \".nan\" is not a number" },
        { NODE("nic: 1gbti"), "1:24: nic: \"1gbti\" has an unknown unit \"gbti\"; did you mean \"gbit\"?" },
        { NODE("nic: "), "nic: expected a rate, such as 40mb/s, but found nothing" },
        { NODE("disk: 2tb"), "disk: expected a map, as in {capacity: 2tb}" },
        { NODE("disk: {used: -1gb}"), "used: -1gb is too small: it must be at least 0 B" },
        { NODE("disk: {capacity: 1e300}"), "capacity: 1e300 is too large" },
        { NODE("disk: {used: 2tb}"), "disk: 2 TiB used is more than the capacity of 1 TiB" },
        { NODE("roles: [dta_hot]"), "did you mean \"data_hot\"?" },
        { NODE("like: b"), "like: unknown node \"b\" (known: none)" },
        { NODE("labels: {zone: []}"), "zone: the list is empty" },
        { NODE("labels: {zone: }"), "zone: expected a name, but found nothing" },
        { NODE("labels: {zone: 'a,b'}"), "zone: \"a,b\" is ambiguous; write a list" },
        { 0 },
    });
}

Test(entries, mistakes_in_data)
{
    expect_refusals((const Refusal[]){
        { DATA("shards: 3, shard_size: [1gb]"), "shard_size: the list is 1 long, but `shards` is 3" },
        { DATA("shard_size: []"), "shard_size: the list is 0 long, but `shards` is 1" },
        { DATA("shard_size: {normal: 1}"), "did you mean \"lognormal\"?" },
        { DATA("shard_size: {lognormal: {median: 1gb}}"), "the key \"sigma\" is missing" },
        { DATA("compression: 0"), "compression: 0 is too small: it must be above 0" },
        { DATA("shards: 2, placement: [[a]]"), "placement: the list is 1 long, but `shards` is 2" },
        { DATA("placement: [a]"), "placement: expected a list of nodes for each shard" },
        { DATA("placement: [[]]"), "a shard has 1 to 16 copies, not 0" },
        { DATA("placement: [[a, a]]"), "2:34: placement: \"a\" has two copies of one shard" },
        { DATA("placement: [[m]]"), "\"m\" has no data role" },
        { DATA("placement: [[n]]"), "\"n\" is a numbered entry; name one node, such as \"n-1\"" },
        { DATA("placement: [[n-3]]"), "unknown node \"n-3\"; did you mean \"n-1\"?" },
        { SMALL_CLUSTER "workload: [{data: lgos}]", "3:19: data: unknown data set \"lgos\"; did you mean \"logs\"?" },
        { SMALL_CLUSTER "workload: [{data: metrics*}]", "(known: logs, logs-1, logs-2)" },
        { SMALL_CLUSTER "workload: [{data: logs, keys: zipf}]", "zipf needs its exponent" },
        { 0 },
    });
}
