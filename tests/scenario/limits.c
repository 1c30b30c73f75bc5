#include "tests/scenario/load.h"

Test(limits, the_largest_cluster_loads)
{
    g_autoptr(Scenario) scenario = load("nodes: [{name: n, count: 100000}]\n"
                                        "data: [{name: d, count: 2, shards: 10000000, copies: 16}]\n"
                                        "events: [{at: 0, every: 1s, times: 1000000, fail: {nodes: n-100000}}]");
    cr_expect(scenario->nodes[0].naming.count == SCENARIO_MAX_NODES && scenario->data[0].copies == 16);
}

Test(limits, counts)
{
    expect_refusals((const Refusal[]){
        { "nodes: [{name: n, count: 100001}]", "count: 100001 is too large: the limit is 100000" },
        { "nodes: [{name: n, count: 4294967297}]", "the limit is 100000" },
        { "nodes: [{name: a}, {name: n, count: 100000}]", "this makes 100001 nodes in all; the limit is 100000" },
        { WITH_EVENT("{at: 0, every: 1m, add_nodes: {name: n, count: 100000}}"), "4320100004 nodes in all" },
        { WITH_EVENT("{at: 0, create_data: {name: d, count: 1000000}}"), "1000002 data sets in all" },
        { WITH_EVENT("{at: 0, create_data: {name: d, copies: 17}}"), "copies: 17 is too large: the limit is 16" },
        { WITH_EVENT("{at: 0, every: 1d, create_data: {name: d, shards: 1e6}}"), "31000006 shards in all" },
        { WITH_EVENT("{at: 0, every: 1ns, fail: {nodes: node}}"), "times in all; the limit is 1000000" },
        { SMALL_CLUSTER "network: {a: 1, b: 1, c: 1, d: 1, e: 1}", "the limit of 4 labels with uplinks" },
        { 0 },
    });
}

/* Each # in `item` becomes its number. */
static char *repeated(const char *head, const char *item, int count, const char *tail)
{
    GString *text = g_string_new(head);
    for (int i = 0; i < count; i++) {
        for (const char *at = item; *at; at++) {
            if (*at == '#')
                g_string_append_printf(text, "%d", i);
            else
                g_string_append_c(text, *at);
        }
    }
    return g_string_free(g_string_append(text, tail), FALSE);
}

Test(limits, lengths)
{
    const struct {
        const char *head, *item;
        int count;
        const char *tail, *message;
    } inputs[] = {
        { "nodes: ", "[", 100000, "", "nested deeper than the limit of 32 levels" },
        { "nodes: [{name: ", "a", 256, "}]", "a name is longer than the limit of 255 bytes" },
        { SMALL_CLUSTER "settings: {", "a", 256, ": 1}", "a name is longer than the limit of 255 bytes" },
        { "nodes: [{name: a, labels: {", "k#: v, ", 65, "}}]", "more than the limit of 64 labels" },
        { "nodes: [{name: a, labels: {", "k#: v, ", 64, "}}, {name: b, like: a, labels: {z: v}}]", "of 64 labels" },
        { "nodes: [{name: a}]\ndata: [{name: d, placement: [[", "~, ", 17, "]]}]", "1 to 16 copies, not 17" },
        { "", "%TAG !a#! b\n", 5000, "---\n", "past the limit of 100 %TAG lines" },
        { "include: [", "a, ", 65, "]", "past the limit of 64 included files" },
        { SMALL_CLUSTER "settings: {", "logger.k#: a, ", 100001, "}", "100000 different names of settings" },
        { "nodes: [{name: a, roles: '", "ml,", 1000001, "'}]", "the limit of 1000000 words" },
        { SMALL_CLUSTER "expect: [", "a", 1000, " < 1]", "a line is longer than the limit of 1000 bytes" },
        { "nodes: [{name: n, count: 100000}]\nevents: [{at: 0, every: 1s, times: 1000000, fail: {nodes: [", "n, ", 2,
          "]}}]", "compared with a node 200000000000 times" },
        { SMALL_CLUSTER "events: [", "a, ", 100001, "]", "events: 100001 entries; the limit is 100000" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autofree char *text = repeated(inputs[i].head, inputs[i].item, inputs[i].count, inputs[i].tail);
        expect_refusal(text, NULL, inputs[i].message);
    }
    g_autofree char *huge = g_strnfill(TREE_MAX_FILE_BYTES + 1, ' ');
    expect_refusal(huge, NULL, "test.yaml: larger than the limit of 400 MiB");
    memset(huge, 'a', TREE_MAX_FILE_BYTES);
    huge[TREE_MAX_FILE_BYTES] = '\0';
    expect_refusal(huge, NULL, "past the limit of 768 MiB in memory");
}

Test(limits, aliases_count_as_if_written_out)
{
    g_autoptr(GString) wide = g_string_new("x-0: &a0 []\n"), deep = g_string_new(wide->str);
    for (int i = 1; i < 40; i++) {
        g_string_append_printf(wide, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
        g_string_append_printf(deep, "x-%d: &a%d [*a%d]\n", i, i, i - 1);
    }
    expect_refusal(wide->str, NULL, "past the limit of 8000000 values or 128 MiB, with aliases written out");
    expect_refusal(deep->str, NULL, "nested deeper than the limit of 32 levels");
    g_autofree char *anchor = repeated("x-a: &a ", "a", 1 << 20, "\nx-b: [");
    g_autofree char *long_texts = repeated(anchor, "*a, ", 128, "]");
    expect_refusal(long_texts, NULL, "with aliases written out");
}

Test(limits, only_shard_tables_may_pass_the_limit_on_values)
{
    g_autofree char *spaces = g_strnfill(1 << 20, ' '), *part = g_strconcat("'", spaces, "', ", NULL);
    g_autoptr(GString) text = g_string_new("nodes: [{name: n}]\ndata: [{name: d, shard_table: [");
    for (int i = 0; i < 129; i++)
        g_string_append(text, part);
    g_autoptr(Scenario) scenario = load(g_string_append(text, "'1gb: 1']}]")->str);
    cr_expect_eq(scenario->data->shards, 1);
    g_string_replace(text, "shard_table", "compression", 1);
    expect_refusal(text->str, NULL, "past the limit of 8000000 values or 128 MiB");
}

/* 31 million comparisons, which the first release loads too. */
Test(limits, a_glob_for_each_of_thousands_of_entries_is_within_them)
{
    g_autoptr(GString) yaml = g_string_new("nodes: [{name: n, count: 3}]\ndata:\n");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(yaml, "  - {name: t%d, count: 7, shards: 1}\n", i);
    g_string_append(yaml, "workload:\n");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(yaml, "  - {data: t%d-*, writes: 1kb}\n", i);
    g_autoptr(Scenario) scenario = load(yaml->str);
    cr_expect_eq(scenario->workload_count, 3000);
}

/* Long names and globs count several times, which keeps this quick. */
Test(limits, globs_times_names)
{
    g_autofree char *name = g_strnfill(240, 'n');
    g_autofree char *head = g_strdup_printf("nodes: [{name: %s, count: 20000}]\nevents: [", name);
    g_autofree char *item = g_strdup_printf("{at: 0, fail: {nodes: '%s-?999#*'}}, ", name);
    g_autofree char *few = repeated(head, item, 2, "]"), *many = repeated(head, item, 10, "]");
    g_autoptr(Scenario) scenario = load(few);
    cr_expect_eq(scenario->event_count, 2);
    expect_refusal(many, NULL, "past the limit of 20000000 comparisons of names");
}
