/* Files as people save them, and scenarios written back. */
#include <glib/gstdio.h>
#include <locale.h>
#include <string.h>

#include "tests/scenario/load.h"

static void expect_sample(const Scenario *scenario)
{
    cr_assert_not_null(scenario);
    expect_name(&scenario->nodes[0].naming, 1, "nœud-2");
    expect_labels(scenario->nodes[0].labels, "ssd=no|010");
    cr_expect(scenario->nodes[0].naming.count == 10 && scenario->nodes[0].disk_capacity_bytes == 1.5 * TIB);
}

static const char sample[] =
    "nodes:\n- name: nœud\n  count: 10\n  labels: {ssd: [no, 010]}\n  disk: {capacity: 1.5tb}\n";

Test(files, other_spellings_mean_the_same)
{
    const char *const spellings[] = {
        sample,
        "nodes:\n- name:\u00a0nœud\n\u00a0\u00a0count: 10\n  labels: {ssd: [no, 010]}\n  disk: {capacity: 1.5\u00a0tb}",
        "\xef\xbb\xbfnodes:\r\n- name: nœud\r\n  count: 10\r\n\r\n  labels: {ssd: [no, 010]}\r\n"
        "  disk: {capacity: 1.5tb}",
        "---\nNODES: [{Name: ' nœud\u00a0', Count : '010', LABELS: {ssd: ['no', \"010\"]},\n"
        "  disk: {Capacity: 1.5 TiB}}]\n---\n",
        "x-a: &a {count: 10, name: other}\nx-b: &b {count: 3, labels: {ssd: [no, !!str 010]}}\nx-size: &size 1.5tb\n"
        "nodes: [{<<: [*a, *b], name: nœud, disk: {capacity: *size}}]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(Scenario) scenario = load(spellings[i]);
        expect_sample(scenario);
    }
}

Test(files, a_locale_with_decimal_commas)
{
    cr_assert_not_null(setlocale(LC_ALL, "de_DE.UTF-8"), "no locale de_DE.UTF-8, which ./build.sh test installs");
    g_autoptr(Scenario) scenario = load(sample);
    expect_sample(scenario);
}

Test(files, utf16_loads_with_its_mark_and_is_refused_without)
{
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", sample, NULL);
    size_t length = 0;
    g_autofree char *wide = g_convert(marked, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
    ScenarioOptions options = { test_systems, NULL };
    g_autoptr(Scenario) scenario = scenario_parse(wide, length, "a", &options, NULL);
    expect_sample(scenario);
    g_autoptr(GError) error = NULL;
    cr_assert_null(scenario_parse(wide + 2, length - 2, "a", &options, &error));
    cr_expect(strstr(error->message, "save the file as UTF-8"), "%s", error->message);
}

Test(files, from_disk)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "rack.loss.yaml", NULL);
    ScenarioOptions options = { test_systems, NULL };
    cr_assert(g_file_set_contents(path, sample, -1, NULL));
    g_autoptr(Scenario) scenario = scenario_load(path, &options, NULL);
    expect_sample(scenario);
    cr_expect_str_eq(scenario->name, "rack.loss");
    cr_assert_eq(g_remove(path), 0);
    const char *const unreadable[] = { path, folder };
    for (size_t i = 0; i < G_N_ELEMENTS(unreadable); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(scenario_load(unreadable[i], &options, &error));
        cr_expect(g_str_has_prefix(error->message, unreadable[i]) && strstr(error->message, ": cannot read it: "));
    }
    cr_expect_eq(g_rmdir(folder), 0);
}

Test(files, mistakes)
{
    expect_refusals((const Refusal[]){
        { "a: 1\nname: caf\xe9 noir", "test.yaml:2:11: this is not UTF-8 text" },
        { "nodes:\n\t- name: a", "2:1: bad YAML: found character that cannot start any token" },
        { "nodes:\n\t- name: a", "indent with spaces, not tabs" },
        { "name: a\n\tseed: 1", "indent with spaces, not tabs" },
        { "nodes: [{name: a}\ndata: []", "from line 1; check that every bracket is closed" },
        { "name: 'a\n", "check that every quote is closed" },
        { "description: a: b", "quote text that holds \": \"" },
        { "nodes:\n  - name: a\n count: 2", "check the indentation" },
        { "nodes: *", "a glob that starts with * needs quotes" },
        { "nodes: &a [*a]", "1:12: no anchor &a ends before this alias" },
        { "nodes: !include a", "YAML tags are not read" },
        { "name: \"a\\0b\"", "text cannot hold a zero byte" },
        { "```yaml\nname: a\n```", "remove the ``` lines" },
        { "$ cat a.yaml\nname: a", "remove the command that was pasted" },
        { "settings:\n  PUT _cluster/settings\n  {\"persistent\": {}}", "remove the command that was pasted" },
        { "settings:\n  [schedule]\n  store-limit = 4", "write \"key: value\" for \"key = value\"" },
        { "data:\n- name: a\n\u3000settings: {}", "3:1: the indentation has the space U+3000" },
        { SMALL_CLUSTER "cluster.limit: 1", "indent it under `settings:`" },
        { SMALL_CLUSTER "settings: {acknowledged: true}", "keep only `persistent` and `transient`" },
        { SMALL_CLUSTER "settings: {defaults: {a: 1}}", "leave out `defaults`" },
        { WITH_EVENT("{at: 0, fail: node}"), "as in {nodes: ...}" },
        { "nodes: [{name: a}]\ndata: [{name: d, replicas: 1}]", "write `copies`" },
        { "nodes: [{name: a}]\ndata: [{name: d, compression: [1,5, 2,5]}]", "\"1,5\" is ambiguous" },
        { SMALL_CLUSTER "workload: [{data: logs, daily: [1,5, 2,5]}]", "\"1,5\" is ambiguous" },
        { "system: \"a\\nb\"", "\"a?b\"" },
        { "[a]: b", "a key must be text" },
        { "<<: a", "<< merges a map or a list of maps" },
        { SMALL_CLUSTER "---\nname: b", "4:1: a second YAML document" },
        { SMALL_CLUSTER "nodes: []", "3:1: duplicate key \"nodes\"; the first is on line 1" },
        { SMALL_CLUSTER "Data: []", "3:1: duplicate key \"Data\"; the first is on line 2" },
        { "nodes: [{name: a, labels: {zone: a,b}}]", "a comma ends a value within braces; write a list, [a, b]" },
        { "nodes: [{name: a, disk: {used: 1,5gb}}]", "1:32: \"1,5gb\" is ambiguous" },
        { "nodes:\n- name: a\n  nic: 1,5gb", "3:8: nic: \"1,5gb\" is ambiguous" },
        { "nodes: [{name: a}]\ndata: [{name: d, shards: 2, shard_size: [1,5gb]}]", "\"1,5gb\" is ambiguous" },
        { 0 },
    });
}

Test(files, what_looks_like_a_slip_is_refused)
{
    expect_refusals((const Refusal[]){
        { "nodes: [{name: a, labels: {zone: a;b}}]", "1:34: zone: \"a;b\" is ambiguous" },
        { "nodes: [{name: a, labels: {zone: [a; b, c]}}]", "\"a; b\" is ambiguous" },
        { "nodes: [{name: a, labels: {zone: [a b]}}]", "[a b] is ambiguous" },
        { "nodes: [{name: «a»}]", "the curly quotes of «a»" },
        { SMALL_CLUSTER "settings: {cluster.attributes: zone;rack}", "\"zone;rack\" is ambiguous" },
        { SMALL_CLUSTER "settings: {cluster.attributes: [zone;rack]}", "\"zone;rack\" is ambiguous" },
        { SMALL_CLUSTER "settings: {cluster.attributes: “zone”}", "the curly quotes of “zone”" },
        { SMALL_CLUSTER "settings: {cluster.attributes: [rack, ‘zone’]}", "the curly quotes of ‘zone’" },
        { SMALL_CLUSTER "duration: 3M", "\"3M\" is ambiguous: M may be minutes or months" },
        { 0 },
    });
    g_autoptr(Scenario) clean =
        load("X-a: 1\nnodes: [{name: a, nic: 10GB/s}]\ndata: [{name: d, compression: [1,5,2,5]}]");
    cr_expect(clean->notes.count == 0 && clean->data[0].shards == 4);
}

Test(files, quotes_make_it_one_value_in_the_stored_scenario_too)
{
    g_autoptr(Scenario) first = load("nodes: [{name: a, labels: {x: 'a;b', y: ['a b'], z: \"“a”\"}}]");
    g_autofree char *yaml = scenario_to_yaml(first, 1);
    g_autoptr(Scenario) stored = load(yaml);
    expect_labels(stored->nodes[0].labels, "x=a;b y=a b z=“a”");
}

Test(files, a_note_stays_on_one_line)
{
    g_autoptr(Scenario) scenario = load(SMALL_CLUSTER "settings: {\"logger.a\\nb\": x}");
    cr_expect(scenario->notes.count == 1 && strstr(scenario->notes.items[0], "logger.a?b is not modelled"));
}

Test(files, commas_are_checked_on_the_command_line_too)
{
    expect_refusal(SMALL_CLUSTER, OVERRIDES("data.logs.shard_size=[1,5gb, 2gb]"),
                   "2gb]: shard_size: \"1,5gb\" is ambiguous");
    expect_refusal(SMALL_CLUSTER, OVERRIDES("nodes.node.disk={used: 1,5gb}"), "\"1,5gb\" is ambiguous");
    expect_refusal(SMALL_CLUSTER, OVERRIDES("nodes.00.count=1"), "unknown entry \"00\"");
    expect_refusal(SMALL_CLUSTER, OVERRIDES("nodes.count=1"), "as in node.count");
}

Test(files, other_readers_of_the_stored_scenario_see_text_too)
{
    g_autoptr(Scenario) scenario = load(sample);
    g_autofree char *yaml = scenario_to_yaml(scenario, 1);
    cr_expect(strstr(yaml, "[\"no\", \"010\"]"), "%s", yaml);
    g_autoptr(Scenario) stored = load(yaml);
    expect_sample(stored);
}

static void expect_same_tree(const Tree *a, const Tree *b)
{
    cr_assert(a->kind == b->kind && a->count == b->count, "they differ at line %d", a->location.line);
    if (a->kind == TREE_TEXT)
        cr_expect_str_eq(a->text, b->text);
    for (size_t i = 0; i < a->count; i++) {
        if (a->kind == TREE_MAP)
            expect_same_tree(a->keys[i], b->keys[i]);
        expect_same_tree(a->items[i], b->items[i]);
    }
}

/* A scenario is made from its tree alone, so equal trees are equal scenarios. */
Test(files, round_trip)
{
    g_autoptr(Scenario) first =
        load_with("description: \"two\\nlines: # 'x' 日本 😀\"\n"
                  "nodes:\n"
                  "- &base {name: 'null', labels: {'<<': '~', k: ['1,5', '*', '- a', '{b}', '!c', '&d', 'a: b']}}\n"
                  "- {<<: *base, name: '010'}\n"
                  "data: [{name: d, placement: [['null', null, 010]], settings: {require.k: ''}}]\n"
                  "settings: {persistent: {cluster.limit: 3}, cluster.owner: null}\n"
                  "events: [{at: 1m, fail: {nodes: '*'}}]\n"
                  "expect: [recovery_time == null]\n",
                  OVERRIDES("cluster.limit=4", "events.0.at=2m"));
    g_autofree char *yaml = scenario_to_yaml(first, 42);
    cr_expect(g_str_has_prefix(yaml, "name: test\nsystem: search-2\nseed: 42\n"), "%s", yaml);
    g_autoptr(Scenario) second = load(yaml);
    cr_assert_eq(second->tree->count, first->tree->count + 3);
    for (size_t i = 0; i < first->tree->count; i++)
        expect_same_tree(first->tree->items[i], tree_get(second->tree, first->tree->keys[i]->text));
    cr_expect(second->seed == 42 && second->events[0].at_ns == 2 * SIM_MINUTE);
    cr_expect_eq(settings_find(second->cluster_settings, "cluster.limit")->count, 4);
    cr_expect_arr_eq(second->data[0].placement.nodes, ((uint32_t[]){ 0, PLACEMENT_NULL, 1 }), 3 * sizeof(uint32_t));
    g_autofree char *again = scenario_to_yaml(second, 42);
    cr_expect_str_eq(again, yaml);
}

Test(files, numbers_with_points_need_no_spaces_between_them)
{
    g_autoptr(Scenario) scenario =
        load("nodes: [{name: a}]\ndata: [{name: d, shards: 4, compression: [0.5,0.5, 1.5,2]}]");
    cr_expect_eq(scenario->data[0].compression.count, 4);
    cr_expect_eq(scenario->data[0].compression.items[3], 2);
}
