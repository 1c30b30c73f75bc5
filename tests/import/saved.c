/* Dumps as people save them give the clean file's scenario, or a message that says where and why. */
#include "tests/support/program.h"

static void enter_with_dumps(void)
{
    enter_scratch();
    assert_says("cp '" SOURCE_DIR "'/tests/cases/dumps/relocating/* '" SOURCE_DIR "'/tests/cases/pd-dump/* . && "
                "printf 'node   attr value\\nnode-1 zone a\\n' >attributes && "
                "printf 'shards disk.total node\\n     4    120.5gb n1\\n' >disks",
                0, "");
}

TestSuite(saved, .init = enter_with_dumps, .fini = leave_scratch);

static void assert_same(const char *files, const char *const *changes)
{
    for (; *changes; changes++) {
        g_autofree char *script =
            g_strdup_printf("for f in %s; do (%s) <$f >changed && ! cmp -s $f changed && { test -e $f.yaml || shardsim "
                            "import $f >$f.yaml; } && "
                            "shardsim import changed | cmp - $f.yaml || { echo $f >&2; exit 1; }; done; echo same",
                            files, *changes);
        assert_says(script, 0, "same");
    }
}
#define SAME(files, ...) assert_same(files, (const char *const[]){ __VA_ARGS__, NULL })

#define HEADED "cat_shards_v.txt cat_allocation_v.txt cat_nodeattrs_v.txt cat_nodes_v.txt cat_indices_v.txt"
#define METER                                                                                                          \
    "printf '  %% Total    %% Received %% Xferd  Average Speed\\n\\r  0     0    0     0    0     0      0      0 "    \
    "--:--:-- --:--:-- --:--:--     0'"
#define METER_END "printf '\\r100  1128  100  1128    0     0   110k      0 --:--:--  0:00:01 --:--:--  110k\\n'"

Test(saved, any_dump_out_of_a_terminal)
{
    SAME("cat_shards.txt cat_allocation_v.txt attributes cat_shards.json stats_shards.json region.json",
         "sed 's/$/\\r/' | iconv -t UTF-16", "printf '\\357\\273\\277'; cat", "sed G", "gzip",
         "(echo Title; cat) | tr '\\n' '\\r'", "printf '\\033[1m'; cat; printf '\\033[0m'",
         "echo '[me@box ~]$ curl -s localhost:9200/_cat/shards?v'; cat; echo; printf '[me@box ~]$ '",
         "echo 'GET _cat/shards?v'; cat; echo; echo '$ grep UNASSIGNED ${FILE}'",
         "echo Sat Dec 26 10:34:29 UTC 2026; cat; echo; echo 26 December 2026", METER "; " METER_END "; cat",
         METER "; dd bs=25 count=1; " METER_END "; cat");
}

Test(saved, a_table_with_other_spacing_or_letter_case)
{
    SAME("cat_shards.txt " HEADED, "tr -s ' '", "tr -s ' ' '\\t'", "sed 's/^/# /'");
    SAME(HEADED, "sed 1d", "sed '1s/.*/\\U&/'");
    SAME("cat_shards.txt disks", "sed -E 's/([0-9])([mg]b)/\\1 \\U\\2/'");
    SAME("disks cat_indices_v.txt", "sed 's/ 4 / 4.0 /; s/ 3 / 3E+00 /'");
    SAME("cat_nodes_v.txt", "sed 's/ d  *data / D DATA /; s/ 0[.]/ 0,/g'");
}

Test(saved, a_table_out_of_a_log_or_among_remarks)
{
    SAME("cat_shards_v.txt cat_allocation_v.txt", "sed 's/^/10:00:01 /'", "sed 's/^/2026-03-01 10:00:01 /'", "cat -n");
    SAME("cat_shards.txt cat_shards_v.txt", "cat; echo Taken 01.03.2026 on version 8.11.1",
         "echo ES 7.17.3, 6 nodes; cat; echo Total: 1,234 shards on 6 nodes", "cat; echo So 1. Mär 10:00:00 CET 2026",
         "echo Вс 01 мар 2026 10:00:00 MSK; cat");
    SAME("attributes", "cat; echo 'me@mac ~ % '", "cat; echo 'bash-5.1$ cat a.txt'", "cat; echo 'sh-4.2# ls -l'",
         "cat; echo '(base) me@mac ~ % '", "cat; echo '➜  ~ date -u'");
}

Test(saved, a_dash_is_standard_output)
{
    assert_says("shardsim import disks -o - && test ! -e ./-", 0, "name: n1");
    assert_says("shardsim examples drain -o -", 2, "write ./-");
}

Test(saved, a_name_that_is_also_a_unit)
{
    assert_says("printf 'shard prirep docs index node\\n0     p      1234 kb    a\\n' | shardsim import -", 0,
                "name: kb  #");
    assert_says("echo logs 0 p STARTED 152 38.1mb 127.0.0.1 gb | shardsim import -", 0, "name: gb");
}

Test(saved, a_remark_that_would_pass_for_a_row_is_an_error)
{
    assert_says("(cat attributes; echo es-1 is down) | shardsim import -", 2, "-:3:1: this may be a row");
    assert_says("printf 'node attr value\\nnode-1 zone a\\nTaken by Ann\\n' | shardsim import -", 2,
                "-:3:1: this may be a row of _cat/nodeattrs");
    assert_never_says("printf 'node attr value\\nalpha zone a\\nbeta zone b\\n' | shardsim import -", "note:");
}

Test(saved, a_typed_row_is_told_from_a_remark_by_its_name)
{
    assert_says("printf 'node       attr value\\nnode-1     zone a\\nnode-2 zone b\\n' | shardsim import -", 0,
                "zone: b");
    assert_says("printf 'name,node.role\\nn-1,dim\\nexported by Ann, ops\\n' | shardsim import -", 2,
                "or a remark; space it");
}

Test(saved, a_last_line_break_may_lack_unless_the_last_word_seems_cut)
{
    SAME("cat_shards.txt " HEADED, "head -c -1");
    assert_says("printf 'shards node\\n1 data-1\\n1 dat' | shardsim import -", 2, "-:3:1: the file seems truncated");
    assert_says("printf 'shards node dt\\n1 a 9gb\\n1 b 99999999' | shardsim import -", 2,
                "-:3:1: the file seems truncated");
}

Test(saved, a_table_out_of_a_spreadsheet)
{
    SAME(HEADED, "sed -E 's/^ +//; s/ +/;/g; 1s/$/;;;;/'; echo ';;;'",
         "sed -E 's/^ +//; s/ +/\",\"/g; s/.*/\"&\"/; 1s/$/,,,,/'", "sed 's/.*/\"&\"/'");
    SAME("attributes disks", "sed -E 's/^ +//; s/ +/ | /g; s/.*/| & |/; 1a|---|---|---|'");
    assert_says("printf 'shards;disk.used;disk.total;node\\n1;;2gb;\"a;\"\"b\"\"\"\\n' | shardsim import -", 0,
                "name: \"a;\\\"b\\\"\"  # assumed to hold nothing but shards\n    disk: {capacity: 2gb}");
    SAME("disks", "echo 'Our disks,,'; echo ,,; sed -E 's/^ +//; s/ +/,/g'; echo ,,");
    assert_says("tr -s ' ' ';' <cat_shards.txt | shardsim import -", 2, "ask for its header");
}

Test(saved, quoted_numbers_and_other_spellings_in_json)
{
    SAME("nodes_stats.json stats_shards.json store.json region.json rules.json config.json",
         "sed -E 's/(\" ?: ?)([0-9]+|true)([,}]|$)/\\1\"\\2\"\\3/g'");
    SAME("store.json region.json", "sed -E 's/(id\": [0-9]+)/\\1.0/g'");
    SAME("nodes.json store.json rules.json", "sed -E 's/\\[ ?\"(data)\"|\"(Down|voter|learner)\"/\\U&/g; s/DOWN/ & /'");
}

static void assert_refused(const char *const (*cases)[3])
{
    for (; **cases; cases++) {
        g_autofree char *script = g_strdup_printf("sed -E '%s' %s >f; shardsim import f", (*cases)[1], (*cases)[0]);
        assert_says(script, 2, (*cases)[2]);
    }
}
#define REFUSED(...) assert_refused((const char *const[][3]){ __VA_ARGS__, { NULL } })

Test(saved, an_odd_figure_is_never_taken_for_something_else)
{
    REFUSED(
        { "disks", "s/120.5/120,5/", "f:2:1: this is not a whole row of _cat/allocation: \"120,5gb\" is ambiguous" },
        { "disks", "s/120.5gb/-5gb/", "\"-5gb\" is not a number from 0" },
        { "disks", "s/120.5gb/NaN/", "\"NaN\" is not" }, { "disks", "s/120.5gb/1e999/", "\"1e999\" is not" },
        { "disks", "s/120.5gb/123456789.000/", "f:2:1: \"123456789.000\" is ambiguous" },
        { "disks", "s/^ +//; s/ +/,/g; s/120.5/120,5/", "f:2:1: the row has more cells than the header" },
        { "disks", "s/^ +//; s/ +/;/g; s/120.5gb/n.a./", "f:2:1: \"n.a.\" cannot be the disk.total" },
        { "disks", "s/120.5gb/unknown/", "f:2:1: \"unknown\" cannot be the disk.total" },
        { "cat_allocation_v.txt", "2s/ 2gb/ 1,234,567/", "\"1,234,567\" is ambiguous" },
        { "cat_indices_v.txt", "2s/ 3 / 0 /", "f:2:1: orders must have" },
        { "index_settings.json", "s/shards\":\"3/&.5/", "orders must have" },
        { "index_settings.json", "s/replicas\":\"/&-/", "index.number_of_replicas is not" },
        { "nodes_stats.json", "s/\"available_in_bytes\":/&-/g", "fs/total/available_in_bytes is not" },
        { "stats_shards.json", "s/\"size_in_bytes\":/&-/g", "store/size_in_bytes is not" },
        { "store.json", "s/1TiB/1,5TiB/", "store 1: status/capacity is not a size: \"1,5TiB\" is ambiguous" },
        { "store.json", "s/1TiB/123.456/", "has a point but no unit" },
        { "store.json", "s/\"region_count\": /&-/", "store 1: status/region_count is not" },
        { "config.json", "s/: 200/: 1e300/", "store 5: add-peer is not" },
        { "rules.json", "s/: 3/: 2.5/", "a whole count" });
}

Test(saved, what_is_there_twice_must_agree)
{
    SAME("cat_allocation_v.txt cat_nodeattrs_v.txt cat_nodes_v.txt cat_indices_v.txt", "sed 2p");
    REFUSED({ "attributes", "2{p;s/a$/b/}", "f:3:1: an earlier row gives other values for \"node-1 zone\"" },
            { "disks", "2{p;s/4/5/}", "f:3:1: an earlier row gives other values for \"n1\"" },
            { "cat_shards_v.txt", "7p", "f:8:1: shard 2 of orders is twice on one node" },
            { "stats_shards.json", "s/\"logs\":/\"users\":/", "duplicate object key \"users\"" },
            { "store.json", "1s/[{]/&\"big\": 18446744073709551615, \"count\": 1, /", "duplicate object key" },
            { "store.json", "2{p;s/1TiB/2TiB/}", "store 1 is listed twice" },
            { "store.json", "s/engine/zone/", "store 90 has two values for one label" });
}

Test(saved, a_remark_that_fits_the_columns_is_not_taken_for_a_row)
{
    REFUSED({ "attributes", "$aTaken before the upgrade", "f:3:1: this may be a row of _cat/nodeattrs or a remark" });
}

Test(saved, names_and_labels_stay_text_in_any_locale)
{
    assert_says(
        "mkdir données && cd données && printf 'a 0 p STARTED 1 1.5gb 192.0.2.1 010\\na 0 r STARTED 1 1.5gb 192.0.2.2 "
        "nœud\\n' >分片 && printf 'node attr value\\n010 zone no\\nnœud zone 1.10\\n' >attrs && cd .. && "
        "LC_ALL=C.UTF-8 cmake -E tar cf d.zip --format=zip données && export LC_ALL=C && shardsim import données -o "
        "é.yaml && "
        "shardsim import d.zip | cmp - é.yaml && LC_ALL=de_DE.UTF-8 shardsim import données | cmp - é.yaml && "
        "shardsim run é.yaml --no-report --json -o r | tr -d '\" \\n' >out && grep -q name:010, out && grep -q "
        "name:nœud, out && "
        "for zone in no false 1.10 1.1; do shardsim check é.yaml --set \"events=[{at: 1s, fail: {nodes: {zone: "
        "$zone}}}]\" >log 2>&1; "
        "echo $?; done | xargs",
        0, "0 2 0 2");
}
