/* Input past a limit is refused by name, and input within them is not. */
#include "tests/support/program.h"

TestSuite(limits, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define ROW "a 0 p STARTED 1 1gb 192.0.2.1 n"

Test(limits, sizes_of_files)
{
    assert_says("truncate -s 2G big && shardsim import big", 2, "limit of 1 GiB; only a table");
    assert_says("truncate -s 17G huge && shardsim import huge", 2, "limit of 16 GiB");
    assert_says("tar cf - big | head -c 9000 | gzip >big.tgz; shardsim import big.tgz", 2, "1 GiB in one");
    assert_says("shardsim import /dev/zero", 2, "limit of 256 MiB for a pipe");
}

Test(limits, nesting)
{
    assert_says("yes '{\"a\":' | head -n 3000 >deep; shardsim import deep", 2,
                "deep:2049:2: the JSON is nested past the limit of 2048");
    assert_says("mkdir -p $(seq -s / 20) && shardsim import 1", 2, "16 levels of folders");
    assert_says("echo " ROW " >t && tar czf inner.tgz t && tar cf outer.tar inner.tgz && shardsim import outer.tar", 2,
                "outer.tar/inner.tgz: an archive inside a folder or archive is not opened");
}

Test(limits, a_folder_with_a_loop_and_a_pipe_is_read_once)
{
    assert_says("mkdir d && echo " ROW " >d/t && ln -s . d/again && mkfifo d/pipe && shardsim import d 2>&1", 0,
                "note: skipped d/again: a link back to a folder that it is in\nnote: skipped d/pipe: not a plain "
                "file\nfound: nodes: 1,");
}

Test(limits, a_named_pipe_is_waited_for_but_not_for_ever)
{
    assert_says("mkfifo p; (sleep 0.2; echo " ROW " >p) & shardsim import p", 0, "- [n]");
    assert_says("shardsim import p", 2, "p: the file is empty");
}

Test(limits, counts)
{
    static const char *const cases[][2] = {
        { "echo a 2147483648 p STARTED 1 1gb 192.0.2.1 n", "-:1:1: the shard's number is past the limit" },
        { "echo a 19999999 p STARTED 1 1gb 192.0.2.1 n", "past the limit of what a scenario can place" },
        { "echo " ROW "; yes '' | head -n 60000000", "past the limit of 60000000 rows" },
        { "echo index prirep node shard; seq -f 'a%.0f P n 0' 870000; echo 1 2 3",
          "past the limit of what a scenario can place" },
        { "seq -f '[{\"s\":0,\"i\":\"a%.0f\",\"n\":\"n\",\"p\":\"p\"},' 870000",
          "past the limit of what a scenario can place" },
        { "echo index,shard,prirep,node; yes a,1,p,n | head -n 17000001",
          "past the limit of what a scenario can place" },
        { "echo '{\"regions\": ['; seq -f '{\"start_key\": \"7480%016.0f\"},' 900000",
          "past the limit of what a scenario can place" },
        { "echo shards node; echo 3000000 a; echo 3000000 b", "past the limit of what a scenario can place" },
        { "echo index pri rep; echo a 4294967297 1", "-:2:1: a must have" },
        { "echo index shard prirep node; seq -f 'a 0 r n%.0f' 100001", "past the limit of 100000 nodes" },
        { "echo '{\"store\": {\"id\": 1}, \"status\": {\"region_count\": 2147483648}}'",
          "past the limit of what a scenario can place" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf("(%s) | shardsim import -", cases[i][0]);
        assert_says(script, 2, cases[i][1]);
    }
}

/* The count is over before the bad row stops the reading. */
Test(limits, a_zero_in_another_column_is_not_an_index)
{
    assert_says(
        "(echo index shard docs prirep node; echo a 99999999 0 p n; seq -f 'a %.0f 0 p n' 900000) | shardsim import -",
        2, "-:2:1: the shard's number");
}

/* Long names take the lists past their size with few rows. */
Test(limits, what_lists_cannot_hold_is_written_as_tables)
{
    assert_says(
        "awk 'BEGIN { print \"index shard prirep store node\"; name = sprintf(\"%0240d\", 0);"
        " for (i = 0; i < 560000; i++) print \"a\", int(i / 4), i % 4 ? \"r\" : \"p\", \"1kb\", name i % 5 }' |"
        " shardsim import - -o s.yaml && grep -c -e '^    - |$' s.yaml && tail -n 1 s.yaml && shardsim check s.yaml",
        0, "2\n      1024: 2 3 4 5\ns.yaml is valid: opensearch-2, 5 nodes, 140000 shards");
}

Test(limits, a_scenario_that_would_not_load_is_refused_by_its_entry)
{
    assert_says("printf 'index shard prirep store node\\nlogs 0 p 15000pb a\\n' | shardsim import -", 2,
                "import: the dumps make no valid scenario: a");
}

Test(limits, shards_without_a_placement_share_one_size)
{
    assert_says("printf 'index pri rep pri.store.size\\na 1024 1 1gb\\n' | shardsim import -", 0,
                "shards: 1024\n    copies: 2\n    shard_size: 1048576\n");
}

Test(limits, many_nodes_get_their_counts_of_invented_copies)
{
    assert_says("(echo shards node; seq -f '10 n%.0f' 1000) | shardsim import - | grep -e '- \\[' | grep -o 'n[0-9]*' "
                "| sort | uniq -c | "
                "grep -c ' 10 n'",
                0, "1000");
}
