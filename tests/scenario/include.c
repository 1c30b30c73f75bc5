/* `include`: what is merged, what is refused, and that the result stands alone. */
#include "tests/scenario/folder.h"

TestSuite(include, .init = enter_folder, .fini = leave_folder);

#define BASE                                                                                                           \
    "name: base\nseed: 7\n"                                                                                            \
    "nodes:\n- {name: a, disk: {capacity: 2tb, used: 1gb}, labels: {zone: x, rack: r}}\n- {name: b, count: 2}\n"       \
    "data: [{name: logs, shards: 3}]\nevents: [{at: 1m, fail: {nodes: a}}]\nexpect: [moves < 5, splits == 0]\n"

Test(include, lists_grow_and_named_entries_change)
{
    put("sub/base.yaml", BASE);
    put("sub/middle.yaml", "include: base.yaml\nnodes: [{name: '*', nic: 8gbit}]");
    put("what-if.yaml", "include: sub/middle.yaml\n"
                        "nodes: [{name: a, disk: {capacity: 3tb}, labels: {rack: null}}, {name: c}]\n"
                        "events: [{at: 2m, drain: {nodes: c}}]\nexpect: [moves>9]");
    g_autoptr(Scenario) scenario = load_alone("what-if.yaml");
    cr_assert_str_eq(scenario->name, "what-if");
    cr_assert(scenario->seed == 7 && scenario->node_count == 3 && scenario->data[0].shards == 3);
    cr_assert(scenario->nodes[0].disk_capacity_bytes == 3 * TIB && scenario->nodes[0].disk_used_bytes == GIB);
    expect_labels(scenario->nodes[0].labels, "zone=x");
    cr_assert(scenario->nodes[1].nic_bytes_s == 1e9 && scenario->nodes[2].nic_bytes_s == 10e9 / 8);
    cr_assert(scenario->event_count == 2 && scenario->events[1].kind == EVENT_DRAIN);
    cr_assert_eq(scenario->expectation_count, 2);
    cr_assert_str_eq(scenario->expectations[0].key, "splits");
    cr_assert_str_eq(scenario->expectations[1].value, "9");
}

Test(include, null_drops_and_a_shared_file_counts_once)
{
    put("base.yaml", BASE);
    put("one.yaml", "include: base.yaml\nseed: 1\nexpect: null");
    put("two.yaml", "include: ./base.yaml\nseed: 2");
    put("both.yaml", "include: [one.yaml, two.yaml]");
    g_autoptr(Scenario) scenario = load_alone("both.yaml");
    cr_assert(scenario->seed == 2 && scenario->event_count == 1 && scenario->expectation_count == 0);
}

Test(include, errors_name_the_file_that_has_them)
{
    put("base.yaml", BASE);
    put("sub/bad.yaml", "nodes:\n- {name: a, nic: fast}");
    put("loop.yaml", "\ninclude: top.yaml");
    put("twice.yaml", "nodes: [{name: n, count: 1}, {name: n, count: 1}]");
    const Refusal refusals[] = {
        { "include: sub/bad.yaml", "sub/bad.yaml:2:18: nic:" },
        { "include: base.yaml\nnodes: [{name: a, nic: slow}]", "top.yaml:2:24: nic:" },
        { "include: none.yaml", "top.yaml:1:10: cannot read none.yaml: No such file" },
        { "include: sub", "sub is not a plain file" },
        { "include: {a: b}", "expected a file's name" },
        { "include: base.yaml\nInclude: base.yaml", "given twice" },
        { "include: top.yaml", "top.yaml leads back here" },
        { "include: loop.yaml", "loop.yaml:2:10: include: top.yaml leads back here" },
        { "include: base.yaml\nnodes: [{name: z*}]", "\"z*\" matches no included entry" },
        { "include: twice.yaml\nnodes: [{name: n}]", "several included entries are called \"n\"" },
        { "include: base.yaml\nevent: []", "top.yaml:2:1: unknown key \"event\"; did you mean \"events\"?" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        put("top.yaml", refusals[i].text);
        expect_file_refused("top.yaml", refusals[i].message);
    }
    expect_refusal(SMALL_CLUSTER, OVERRIDES("include=base.yaml"), "only a file can include another");
}

Test(include, depth_is_limited)
{
    put("0.yaml", BASE);
    for (int depth = 1; depth <= SCENARIO_MAX_INCLUDE_DEPTH + 1; depth++) {
        g_autofree char *name = g_strdup_printf("%d.yaml", depth);
        g_autofree char *text = g_strdup_printf("include: %d.yaml", depth - 1);
        put(name, text);
    }
    scenario_free(load_alone("8.yaml"));
    expect_file_refused("9.yaml", "1.yaml:1:10: include: past the limit of 64 included files, 8 deep");
}

Test(include, a_key_in_two_spellings_is_a_duplicate)
{
    put("base.yaml", SMALL_CLUSTER "settings: {}");
    put("entry.yaml", "include: base.yaml\nnodes: [{name: node, count: 3, Count: 6}]");
    expect_file_refused("entry.yaml", "duplicate key \"Count\"");
    put("setting.yaml", "include: base.yaml\nsettings: {index.replicas: 3, Replicas: 1}");
    expect_file_refused("setting.yaml", "duplicate setting \"Replicas\"");
}
