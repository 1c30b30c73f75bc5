/* A file with several replies gives what they give as files of their own, and no line of it is dropped in silence. */
#include "models/import/import.h"
#include "models/systems.h"
#include "tests/support/program.h"

static void enter_with_dumps(void)
{
    enter_scratch();
    assert_says("cp '" SOURCE_DIR "'/tests/cases/dumps/relocating/* '" SOURCE_DIR "'/tests/cases/pd-dump/* . && "
                "for t in allocation nodeattrs nodes indices; do sed 1d cat_${t}_v.txt >cat_$t.txt; done; "
                "printf 'node   attr value\\ndata-1 rack r1\\ndata-2 rack r2\\n' >cat_nodeattrs_words.txt; "
                "printf 'name,node.role\\ndata-1,dm\\ndata-2,d\\n' >cat_nodes_csv.txt; "
                "printf 'epoch      cluster status node.total shards pri\\n1767000000 c       green           7     22 "
                " 11\\n' >health; "
                "printf 'node_name name  active\\ndata-1    write      0\\n' >pools; "
                "printf 'id   host      ip        node   field size\\nQx7m 127.0.0.1 127.0.0.1 data-1 body   5kb\\n' "
                ">fielddata; "
                "echo '{\"status\": \"green\", \"brace\": \"}\"}' >health.json; "
                "echo '{\"1\": {\"add-peer\": 7, \"remove-peer\": 9}}' >limits.json; "
                "echo logs 0 p STARTED 1 1gb 192.0.2.1 n >t",
                0, "");
}

TestSuite(pastes, .init = enter_with_dumps, .fini = leave_scratch);

/* The scenario, or NULL. */
static char *import_of(const char *const *files, GError **error)
{
    g_autoptr(ImportedCluster) imported = imported_new();
    return import_read(files, &(SourceOptions){ 0 }, imported, error) ? imported_to_yaml(imported, systems) : NULL;
}

static const char *draw(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

/* Nothing tells where a table starts whose first line fits the one above, unless that line is a known header. */
static bool needs_request(const char *before, const char *file)
{
    const char *dot = strstr(file, ".txt");
    if (g_strcmp0(before, "cat_nodeattrs_words.txt") == 0 && g_str_equal(file, "pools"))
        return true;
    return before && dot && (g_str_equal(before, "fielddata") || strncmp(before, file, (size_t)(dot - file)) == 0);
}

static void check_paste(unsigned seed, const char *const *pool)
{
    static const char *const prompts[] = { "GET _cluster/stats\n",
                                           "\n# GET /_nodes?pretty 200 OK\n",
                                           "[me@box ~]$ sh dump.sh\n",
                                           "» config show all\n",
                                           "curl -s -u me:pw localhost:9200/_all\n",
                                           "```\n\nAnd this is what the next gave:\n\n```json\n",
                                           "\n==> next.txt <==\n",
                                           NULL };
    static const char *const gaps[] = { "", "", "\n", "\n-----\n", "Sat Dec 26 10:34:29 UTC 2026\n", NULL };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) paste = g_string_new(NULL);
    const char *files[7] = { pool[0] };
    int count = g_rand_int_range(random, 2, G_N_ELEMENTS(files)), main_place = g_rand_int_range(random, 0, count);
    for (int i = 0; i < count; i++) {
        files[i] = i == main_place ? pool[0] : draw(random, pool);
        bool has_prompt = g_rand_boolean(random) || needs_request(i > 0 ? files[i - 1] : NULL, files[i]);
        g_autofree char *text = NULL;
        cr_assert(g_file_get_contents(files[i], &text, NULL, NULL));
        if (g_str_has_suffix(files[i], ".json") && g_rand_boolean(random)) /* the API ends it with no line break */
            g_strchomp(text);
        g_string_append(g_string_append(paste, draw(random, has_prompt ? prompts : gaps)), text);
    }
    if (g_rand_boolean(random))
        g_string_replace(paste, "\n", "\r\n", 0);
    cr_assert(g_file_set_contents_full("paste", paste->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
    g_autoptr(GError) error = NULL;
    g_autofree char *apart = import_of(files, &error);
    g_autofree char *together = apart ? import_of((const char *[]){ "paste", NULL }, &error) : NULL;
    g_autofree char *names = g_strjoinv(" ", (char **)files);
    cr_expect(together && g_str_equal(apart, together), "seed %u, %s: %s", seed, names,
              error ? error->message : "another scenario");
}

Test(pastes, any_concatenation_imports_as_the_separate_files)
{
    static const char *const elastic[] = { "cat_shards_v.txt",
                                           "cat_shards.txt",
                                           "cat_shards.json",
                                           "cat_allocation_v.txt",
                                           "cat_allocation.txt",
                                           "cat_allocation.json",
                                           "cat_nodeattrs_v.txt",
                                           "cat_nodeattrs.txt",
                                           "cat_nodeattrs_words.txt",
                                           "cat_nodes_v.txt",
                                           "cat_nodes.txt",
                                           "cat_nodes_csv.txt",
                                           "cat_indices_v.txt",
                                           "cat_indices.txt",
                                           "cluster_settings.json",
                                           "index_settings.json",
                                           "cluster_state.json",
                                           "health",
                                           "pools",
                                           "fielddata",
                                           "health.json",
                                           NULL };
    static const char *const pd[] = { "store.json",  "region.json", "config.json", "rules.json",
                                      "limits.json", "health.json", NULL };
    for (unsigned seed = 1; seed <= 160; seed++)
        check_paste(seed, seed % 8 ? elastic : pd);
}

Test(pastes, what_is_not_read_is_named_by_its_lines)
{
    assert_says("(echo My cluster; echo GET _cat/health; cat health; echo GET _cat/shards; cat t; echo Thanks; cat "
                "health.json) >p;"
                "shardsim import p 2>&1",
                0,
                "note: skipped lines 3-4, 8 of p: not a dump that import reads\nnote: skipped lines 1-2, 5, 7 of p: "
                "prompts or remarks\n");
    assert_says("mkdir d; cat health health.json t >d/p; shardsim import d 2>&1", 0,
                "skipped lines 1-3 of d/p: not a dump");
}

Test(pastes, a_fault_in_a_later_reply_has_the_line_of_the_file)
{
    static const char *const cases[][2] = {
        { "echo shards disk.total node; echo 1 1,5gb n", "p:3:1: this is not a whole row of _cat/allocation" },
        { "echo logs 1 p STARTED 5 1,5gb 192.0.2.1 Big Blue Box", "p:2:1: this is not a whole row of _cat/shards" },
        { "echo; echo '{\"persistent\": {'", "p:4:1: the file is truncated" },
        { "echo '{\"error\": \"no handler\"}'", "p:2:1: it is an error reply, not a dump: no handler" },
        { "echo GET _cat/nodes; echo Unauthorized", "p:3:1: it is an error reply" },
        { "echo '\"persistent\": {\"a\": 1}'", "p:2:1: the JSON is broken: it lacks its start" },
        { "echo \"{'persistent': {}}\"", "p:2:1: the JSON is broken" },
        { "cat store.json", "two different clusters" },
        { "echo GET _cat/shards; echo users 0 p STARTED 1 1gb 192.0.2.1 other", "two different clusters" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf("(cat t; %s) >p; shardsim import p", cases[i][0]);
        assert_says(script, 2, cases[i][1]);
    }
    assert_says("sed 1d store.json | shardsim import -", 2, "it lacks its start");
}

Test(pastes, a_table_of_shards_may_come_in_parts)
{
    assert_says(
        "shardsim import cat_shards_v.txt >whole; for index in logs orders users; do echo GET _cat/shards/$index?v;"
        "sed -n \"1p;/^$index/p\" cat_shards_v.txt; done | shardsim import - | cmp - whole && echo same",
        0, "same");
}

Test(pastes, a_long_table_ends_where_the_next_starts)
{
    assert_says("(seq -f 'a %.0f p STARTED 1 1gb 192.0.2.1 n' 0 1999; echo 2000 2tb 2tb 5tb 7tb 28 192.0.2.1 192.0.2.1 "
                "n) | shardsim import -",
                0, "capacity: 7168gb");
}

Test(pastes, quotes_of_a_forum_or_of_dev_tools_are_read)
{
    static const char *const replies[] = {
        "{\n“persistent”\u00a0: {“cluster.routing.allocation.exclude._name”: “a}\", \"b\": \"“c”\"}}",
        "{\"persistent\": {\"b\": \"\"\"the \"x\"\\\n}\"\"\", \"cluster.routing.allocation.exclude._name\": "
        "\"\"\"a}\"\"\"}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        cr_assert(g_file_set_contents("settings", replies[i], -1, NULL));
        assert_says("cat settings t | shardsim import -", 0, "exclude._name: \"a}\"");
    }
    assert_says("echo '{\"persistent”: {}, \"transient\": {}}' | shardsim import t -", 2,
                "must not end with a curly one");
    assert_says("sed 's/}}$/,}}/' settings | shardsim import t -", 2, "-:2:");
}

Test(pastes, json_may_follow_a_label_or_a_prompt_on_its_line)
{
    assert_says("(cat t; printf 'Settings: '; cat cluster_settings.json) | shardsim import -", 0, "exclude._name");
    assert_says("(printf '$ sh settings.sh '; cat cluster_settings.json t) | shardsim import -", 0, "exclude._name");
}

Test(pastes, a_put_changes_only_the_settings_that_it_names)
{
    cr_assert(g_file_set_contents(
        "p",
        "{\"persistent\": {\"cluster.routing.allocation.balance\": {\"index\": 0.1, \"shard\": 0.2}}}\n"
        "PUT _cluster/settings\n{\"persistent\": {\"cluster.routing.allocation.balance\": {\"shard\": null, "
        "\"threshold\": 3}}}\n"
        "{\"acknowledged\": true, \"persistent\": {}, \"transient\": {}}\n",
        -1, NULL));
    assert_says("shardsim import t p | grep -o 'balance[.][a-z]*' | xargs echo has", 0,
                "has balance.index balance.threshold\n");
}

Test(pastes, a_request_gives_the_unit_and_the_columns)
{
    assert_says("(echo \"$ curl 'es/_cat/shards?bytes=mb'\"; echo a 0 p STARTED 1 100 192.0.2.1 n; echo 'GET "
                "_cat/allocation?h=node,dt,shards&bytes=gb';"
                "echo n 500 1) | shardsim import - | grep -e capacity -e shard_size | xargs",
                0, "disk: {capacity: 500gb} shard_size: 104857600");
    assert_says("(echo GET _cat/fielddata; sed 1d fielddata) | shardsim import t - 2>&1", 0, "skipped -: not a dump");
}

#define SETTING(name) "{\"persistent\": {\"cluster.routing.allocation.balance." name "\": 2}}"

Test(pastes, settings_in_a_command_or_a_sentence_are_read)
{
    cr_assert(g_file_set_contents(
        "p",
        "I have `" SETTING("index") "` and then ran\n"
                                    "curl -XPUT es:9200/_cluster/settings -d'" SETTING("shard") "'\n",
        -1, NULL));
    assert_says("cat t p | shardsim import - | grep -o 'balance[.][a-z]*' | xargs echo has", 0,
                "has balance.index balance.shard\n");
}

Test(pastes, a_mail_may_quote_the_replies)
{
    assert_says("cat cat_shards_v.txt cluster_settings.json >p; shardsim import p >plain;"
                "sed 's/^/> > /' p | shardsim import - | cmp - plain && echo same",
                0, "same");
}
