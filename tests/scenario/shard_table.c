/* A shard_table says what `shard_size` and `placement` do. */
#include "tests/scenario/folder.h"

TestSuite(shard_table, .init = enter_folder, .fini = leave_folder);

#define NODES "nodes: [{name: m, roles: []}, {name: n, count: 3}]\n"
/* Its first row is on line 5. */
#define TABLE(rows) NODES "data:\n- name: a\n  shard_table: |\n    " rows

Test(shard_table, every_form_gives_the_same_data)
{
    static const char *const forms[] = {
        NODES "data: [{name: a, shard_size: [1.5kb, 0], placement: [[n-3, n-1], [n-2, null, null]]}]",
        TABLE("1536: 4 2\n    0: 3 - -\n"),
        TABLE("1.5 KiB :4, 2 \r\n\r\n      0:\t3\t-\t-\r\n"),
        NODES "data: [{name: a, shards: 2, shard_table: ['1536: 4 2', '0: 3 - -']}]",
        TABLE("1536: 4 2\n    0: 3 - -\ntable_nodes:"),
        NODES "table_nodes: [n-3, n-2, n-1]\ndata: [{name: a, shard_table: \"1536: 1 3\\n0: 2 - -\"}]",
    };
    const uint32_t starts[] = { 0, 2, 5 }, nodes[] = { 3, 1, 2, PLACEMENT_NULL, PLACEMENT_NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        put("s.yaml", forms[i]);
        g_autoptr(Scenario) scenario = load_alone("s.yaml");
        const DataSpec *data = scenario->data;
        cr_assert(data->shards == 2 && data->size_bytes.count == 2, "%s", forms[i]);
        cr_expect(data->size_bytes.items[0] == 1536 && data->size_bytes.items[1] == 0, "%s", forms[i]);
        cr_expect_arr_eq(data->placement.row_starts, starts, sizeof starts);
        cr_expect_arr_eq(data->placement.nodes, nodes, sizeof nodes);
    }
}

Test(shard_table, a_bad_row_is_refused_at_its_line)
{
    expect_refusals((const Refusal[]){
        { TABLE("1gb: 2\n\n    1gb 2"), "test.yaml:7:1: shard_table: shard 1: expected SIZE: NUMBER" },
        { NODES "data:\n- name: a\n  shard_table: |\n\n    1gb:",
          "test.yaml:6:1: shard_table: shard 0: a shard has 1" },
        { TABLE("1: - - - - - - - - - - - - - - - - -"), "1 to 16 copies, not 17" },
        { TABLE("1,5gb: 2"), "\"1,5gb\" is ambiguous" },
        { TABLE("-1: 2"), "-1 is not a size from 0" },
        { TABLE("1e20: 2"), "1e20 is not a size from 0" },
        { TABLE("nan: 2"), "is not a size" },
        { TABLE("1: 5"), "a node's number from 1 to 4, or -, not \"5\"" },
        { TABLE("1: 0"), "not \"0\"" },
        { TABLE("1: 02"), "not \"02\"" },
        { TABLE("1: n-1"), "not \"n-1\"" },
        { TABLE("1: 18446744073709551618"), "not \"18446744073709551618\"" },
        { TABLE("1: 1"), "\"m\" has no data role" },
        { TABLE("1: 2 3 2"), "\"n-1\" has two copies of one shard" },
        { NODES "data:\n- name: a\n  shard_table: >\n    1: 2\n    1: 3\n", "give each shard a line of its own" },
        { NODES "data:\n- name: a\n  shard_table: >\n    # sizes\n    1: 2\n\n    1: 3\n",
          "\"# sizes 1\" is not a size" },
        { 0 },
    });
}

Test(shard_table, it_must_agree_with_the_rest)
{
    expect_refusals((const Refusal[]){
        { TABLE("1: 2\n  shards: 2"), "the table has 1 rows, but there are 2 shards" },
        { TABLE("1: 2\n  shard_size: 1gb"), "leave out `shard_size` and `placement`" },
        { TABLE("1: 2\n  placement: [[n-1]]"), "leave out `shard_size` and `placement`" },
        { TABLE(""), "the table has no rows" },
        { NODES "data: [{name: a, shard_table: {1gb: 2}}]", "expected a | and then lines" },
        { NODES "table_nodes: [n-1, gone]", "test.yaml:2:20: table_nodes: unknown node \"gone\"" },
        { WITH_EVENT("{at: 0, create_data: {name: d, shard_table: '1: 1'}}"), "the system places new data" },
        { NODES "data: [{name: a, shards: 20000000}, {name: b, shard_table: '1: 2'}]", "limit of 20000000 shards" },
        { 0 },
    });
}

Test(shard_table, including_gives_no_number_to_another_node)
{
    put("plain.yaml", NODES);
    put("tables.yaml", TABLE("1: 2\ntable_nodes: [n-1, n-3]"));
    put("s.yaml", "include: tables.yaml\nnodes: [{name: more}]");
    g_autoptr(Scenario) over = load_alone("s.yaml");
    cr_expect_eq(over->data->placement.nodes[0], 3);
    put("s.yaml", "include: plain.yaml\ntable_nodes: [n-2]\ndata: [{name: b, shard_table: '1: 1'}]");
    g_autoptr(Scenario) under = load_alone("s.yaml");
    cr_expect_eq(under->data->placement.nodes[0], 2);

    put("s.yaml", "include: tables.yaml\ntable_nodes: [n-2, n-1]");
    expect_file_refused("s.yaml", "s.yaml:2:14: tables.yaml has shard tables");
    put("s.yaml", "include: tables.yaml\ndata: [{name: b, shard_table: '1: 1'}]");
    expect_file_refused("s.yaml", "tables.yaml has shard tables");
    put("s.yaml", "include: plain.yaml\nnodes: [{name: own}]\ndata: [{name: b, shard_table: '1: 1'}]");
    expect_file_refused("s.yaml", "list them in this file's `table_nodes`");
}
