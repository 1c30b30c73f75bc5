/* Forms that the recorded cluster does not show. */
#include "tests/support/program.h"

TestSuite(elastic, .init = enter_scratch, .fini = leave_scratch);

static void save(const char *name, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    cr_assert(g_file_set_contents(name, json, -1, NULL));
}

static void assert_imports(const char *arguments, const char *const *parts)
{
    g_autofree char *script = g_strconcat("shardsim import ", arguments, NULL);
    for (; *parts; parts++)
        assert_says(script, 0, *parts);
}
#define IMPORTS(arguments, ...) assert_imports(arguments, (const char *const[]){ __VA_ARGS__, NULL })

Test(elastic, copies_in_every_state_on_nodes_with_spaces_in_their_names)
{
    save("t", "a 0 p RELOCATING 5 2gb 2gb 192.0.2.2 Big Box -> 192.0.2.3 Qx7mN2pLRt-aB9cD4eF6_w n3\n"
              "a 0 r INITIALIZING 192.0.2.1 010\n"
              "a 1 p STARTED 192.0.2.1 010\n"
              "a 1 r UNASSIGNED\n");
    IMPORTS("t", "- [\"Big Box\", null]\n      - [010, null]", "[2147483648, 2147483648]", "system: elasticsearch-8",
            "relocating: 1 (imported at their source), initialising: 1 (imported as null), unassigned: 1");
}

Test(elastic, a_header_gives_any_order_and_without_one_the_order_is_not_guessed)
{
    save("t", "n       sto ur        p s i st\n"
              "Big Box 1kb           p 0 a STARTED\n"
              "            NODE_LEFT r 0 a UNASSIGNED\n");
    IMPORTS("t", "- [\"Big Box\", null]", "shard_size: 1024");
    assert_says("sed 1d t | shardsim import -", 2, "?v");
    assert_says("echo 'a 0 p STARTED 5000 192.0.2.1 n' | shardsim import -", 2, "docs or store");
    assert_says("printf 'a 0 p STARTED 5 1gb 192.0.2.1 n\\na 1 p STARTED 5 1,5gb 192.0.2.1 n\\n' | shardsim import -",
                2, "-:2:1: this is not a whole row");
}

Test(elastic, bare_sizes_that_cannot_be_bytes_need_their_unit)
{
    save("t", "a 0 p STARTED 900000 120 192.0.2.1 n\n");
    assert_says("shardsim import t", 2, "--bytes");
    IMPORTS("t --bytes mb", "shard_size: 125829120");
}

Test(elastic, the_wide_allocation_table_gives_tiers_and_unassigned_copies)
{
    save("t", "2 0 2.5E-4 2gb 2gb 3gb 7gb 10gb 30 192.0.2.1 192.0.2.1 hot 1 hi\n"
              "1 0 0.0 1gb 1gb 1gb 9gb 10gb 10 192.0.2.2 192.0.2.2 hot 2 hi\n"
              "1 UNASSIGNED\n");
    IMPORTS("t", "roles: [data_hot, ingest]", "- [\"hot 1\", null]", "_tier_preference: data_hot",
            "indices are invented");
}

Test(elastic, namesakes_stay_two_nodes)
{
    save("t", "a 0 p STARTED 1 1gb 192.0.2.1 n\na 0 r STARTED 1 1gb 192.0.2.2 n\n");
    IMPORTS("t", "- [n, \"n~2\"]");
}

static void save_pair(const char *settings)
{
    save("nodes", "{'nodes': {'id1': {'name': 'secret-hot', 'roles': ['data'], 'transport_address': '192.0.2.1:9300', "
                  "'attributes': {'rack': 'secret-a'}},"
                  "'id2': {'name': 'secret-cold', 'roles': ['data'], 'transport_address': '192.0.2.2:9300', "
                  "'attributes': {'rack': 'secret-b'}}}}");
    save("shards", "secret 0 p STARTED 1 1gb 192.0.2.1 secret-hot\n");
    g_autofree char *reply = g_strdup_printf(
        "{'persistent': {'cluster.remote.secret.seeds': 'secret:9300', 'cluster.routing.allocation.%s}}", settings);
    save("settings", reply);
}

Test(elastic, filters_act_alike_with_and_without_anonymising)
{
    static const char *const filters[] = { "exclude._id': 'id1'", "exclude._ip': '192.0.2.1'",
                                           "require._name': '*-cold'", "exclude._host': '192.*.1'",
                                           "include.rack': 'secret-b, secret-c'" };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        save_pair(filters[i]);
        assert_says("for flag in '' --anonymise; do shardsim import nodes shards settings $flag -o s.yaml && "
                    "shardsim run s.yaml --no-report --set 'expect=[moves == 1]' || exit 1; done; ! grep -E "
                    "'secret|192' s.yaml",
                    0, "Wrote");
    }
}

Test(elastic, ignored_settings_become_comments)
{
    save_pair("novel': 'x\\nseed: 9', 'cluster.routing.allocation.enable': 'sometimes'");
    save("defaults", "{'persistent': {}, 'defaults': {'cluster.routing.allocation.balance.shard': '0.450', "
                     "'cluster.routing.allocation.balance.index': '0.7'}}");
    IMPORTS("shards defaults settings --ignore 'cluster.*'",
            "# not modelled: cluster.routing.allocation.novel: \"x\\U0000000aseed: 9\"\n",
            "# value not taken: cluster.routing.allocation.enable: sometimes\n",
            "settings:\n  cluster.routing.allocation.balance.index: 0.7\nnodes:");
}

Test(elastic, names_stay_text)
{
    save("t", "[{'index': '*a', 'shard': '0', 'prirep': 'p', 'node': 'null'}, {'index': '*a', 'shard': '0', 'prirep': "
              "'r', 'node': 'é]: #,\\nx'}]");
    assert_says("shardsim import t -o s.yaml && shardsim run s.yaml --no-report -o r && shardsim export r --table "
                "placement --format json",
                0, "é]: #,\\nx");
    IMPORTS("t", "- [\"null\", ");
}

Test(elastic, two_statistics_give_load_and_growth_in_either_order)
{
    for (int i = 1; i <= 2; i++) {
        g_autofree char *counters =
            g_strdup_printf("{'docs': {'count': %d000}, 'store': {'size_in_bytes': %d000000}, 'indexing': "
                            "{'index_total': %d000}, 'search': {'query_total': %d00}}",
                            i, i, 2 * i, i);
        g_autofree char *indices =
            g_strdup_printf("{'_shards': {}, 'indices': {'a': {'primaries': %s, 'total': %s}}}", counters, counters);
        g_autofree char *nodes = g_strdup_printf(
            "{'nodes': {'id': {'name': 'n', 'roles': ['data'], 'timestamp': %d00000, 'indices': %s}}}", i, counters);
        save(i == 1 ? "i1" : "i2", indices);
        save(i == 1 ? "n1" : "n2", nodes);
    }
    save("t", "a 0 p STARTED 1 2mb 192.0.2.1 n\n");
    static const char load[] = "workload: {writes: 20000b/s, growth: 0.5, reads: 1024b/s}";
    IMPORTS("t i1 i2 --interval 100s", load);
    IMPORTS("t i2 i1 n2 n1", load);
    IMPORTS("t n1 n2", load, "by their size");
    IMPORTS("t i1 i2 2>&1", "give --interval");
}

Test(elastic, growth_is_right_though_the_stores_size_is_stale)
{
    /* 81 documents of 100,400 bytes were written in 20.7 s. Without the documents' own size, the mean is 5% lower. */
    assert_says("cp -r '" SOURCE_DIR "/tests/cases/dumps/es8-load' d", 0, "");
    IMPORTS("d", "workload: {writes: 393", "b/s, growth: 1}");
    assert_says("sed -i 's/\"total_size_in_bytes/\"other/g' d/*; shardsim import d", 0, "b/s, growth: 1}");
    assert_says("rm d/stats*; shardsim import d | grep -o 'growth: [0-9.]*' | xargs", 0,
                "growth: 1 growth: 1 growth: 1\n");
}

Test(elastic, growth_is_the_share_of_writes_that_added_a_document)
{
    static const struct {
        int documents, deleted, writes, unflushed, bytes;
    } first = { 1000, 0, 1100, 100, 1000000 }, seconds[] = {
        { 1000, 200, 1300, 200, 1200000 }, /* updates, which swell the store until a merge */
        { 1050, 150, 1300, 0, 1200000 },   /* one write in four is new */
        { 1000, 0, 1300, 300, 1000000 },   /* new documents, and no refresh yet */
        { 1300, 0, 1300, 0, 1300000 },     /* the first dump lacked a refresh */
        { 1600, 0, 1300, 0, 1600000 },     /* nested documents, three for each write */
    };
    static const char *const loads[] = { "2000b/s, growth: 0}", "2000b/s, growth: 0.25}", "2000b/s, growth: 1}",
                                         "2000b/s, growth: 1}", "6000b/s, growth: 1}" };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(seconds); i++) {
        __auto_type counts = i % 2 ? seconds[i / 2] : first;
        g_autofree char *text = g_strdup_printf(
            "{'indices': {'a': {'primaries': {'docs': {'count': %d, 'deleted': %d}, 'indexing': {'index_total': %d}, "
            "'translog': {'uncommitted_operations': %d}, 'store': {'size_in_bytes': %d}}}}}",
            counts.documents, counts.deleted, counts.writes, counts.unflushed, counts.bytes);
        save(i % 2 ? "second" : "first", text);
        if (i % 2)
            IMPORTS("first second --interval 100s", loads[i / 2]);
    }
}

Test(elastic, a_bundles_other_files_are_not_taken_for_dumps)
{
    assert_says("mkdir b && echo 'a 0 p STARTED 1 1gb 192.0.2.1 n' > b/t && echo made", 0, "made");
    save("b/segments", "index shard prirep ip segment\na 0 p 192.0.2.1 _0\n");
    save("b/fielddata", "id host ip node field size\nQx7m 192.0.2.1 192.0.2.1 n body 5kb\n");
    save("b/templates", "{'t': {'order': 0, 'settings': {'index': {'number_of_shards': '1'}}}}");
    save("b/trace", "a\nb\nc\nd\nno reply from 192.0.2.9 for now\n");
    save("b/licence", "{'error': 'no handler found'}");
    IMPORTS("b 2>&1", "skipped b/fielddata, b/segments, b/templates, b/trace: not a dump",
            "b/licence: it is an error reply", "nodes: 1, data sets: 1");
    assert_says("echo '[{\"a\": 1},]' | shardsim import -", 2, "the JSON is broken");
}

Test(elastic, a_clients_error_is_named_even_if_it_looks_like_rows_or_follows_them)
{
    static const char *const cases[][2] = {
        { "40E7F1:error:0A00010B:SSL routines:ssl3_get_record:wrong version number:ssl3_record.c:354:\n",
          "wrong version" },
        { "curl: (7) Failed to connect to 192.0.2.1 port 9200: Connection refused\n", "curl: (7)" },
        { "a 0 p STARTED 1 1gb 192.0.2.1 n\ncurl: (56) OpenSSL SSL_read: Connection reset by peer\n", "curl: (56)" },
        { "a 0 p STARTED 1 1gb 192.0.2.1 ncurl: (18) transfer closed\n", "curl: (18)" },
        { "Client sent an HTTP request to an HTTPS server.\n", "HTTPS server" },
        { "'[PD:cluster:ErrNotBootstrapped]TiKV cluster not bootstrapped'\n", "not bootstrapped" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        save("t", cases[i][0]);
        assert_says("shardsim import t", 2, "it is an error reply");
        assert_says("shardsim import t", 2, cases[i][1]);
    }
}

Test(elastic, a_sentence_with_an_address_is_not_a_row_of_attributes)
{
    static const char *const cases[][2] = {
        { "* connect to 192.0.2.1 port 9200 failed: Connection refused\n", "Connection refused" },
        { "Get 'http://192.0.2.1:2379': dial tcp 192.0.2.1:2379: connect: connection refused\n", "connection refused" },
        { "ssh: connect to host 192.0.2.1 port 22: Connection timed out\n", "Connection timed out" },
        { "Sun Mar 1 14:00:00 UTC 2026\n", "found no dump" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        save("t", cases[i][0]);
        assert_says("shardsim import t", 2, cases[i][1]);
    }
    assert_says("for host in 192.0.2.1 es-1.example localhost box; do echo box $host 192.0.2.1 zone a | shardsim "
                "import - | grep -c 'zone: a'; done | xargs",
                0, "1 1 1 1");
}
