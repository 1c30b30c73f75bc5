/* elasticsearch.yml and opensearch.yml. */
#include "tests/support/program.h"

static void enter_with_file(void)
{
    enter_scratch();
    assert_says("cp '" SOURCE_DIR "/tests/tools/fuzz/seeds/elastic/node-file' a;"
                "printf 'logs 0 p STARTED 1 1gb 192.0.2.1 es-a\\nlogs 0 r STARTED 1 1gb 192.0.2.2 es-b\\n' >t;"
                "sed 's/es-a/es-b/; s/zone: a/zone: b/; s/200mb/90mb/' a >b",
                0, "");
}

TestSuite(node_file, .init = enter_with_file, .fini = leave_scratch);

Test(node_file, it_gives_its_node_and_the_clusters_settings)
{
    assert_says("shardsim import a", 0,
                "system: elasticsearch-8\nsettings:\n  cluster.routing.allocation.awareness.attributes: zone\n"
                "  cluster.routing.allocation.disk.watermark.low: 80%\n  indices.recovery.max_bytes_per_sec: 200mb\n"
                "nodes:\n  - name: es-a\n    roles: [master, data_hot, data_content]\n    labels: {zone: a}\n");
    assert_says("shardsim import a >said 2>&1; ! grep secret said && cat said", 0, "node.attr.rack is not used");
    assert_says("shardsim import t a", 0, "1 nodes have the settings of another node's file");
    assert_says("shardsim import t a b | grep -E 'zone: |per_sec' | xargs", 0,
                "{zone: a} indices.recovery.max_bytes_per_sec: 200mb labels: {zone: b} "
                "indices.recovery.max_bytes_per_sec: 90mb");
}

Test(node_file, without_a_name_it_gives_only_settings)
{
    assert_says("sed -i 's/es-a/${HOSTNAME}/' a; shardsim import t a 2>&1", 0, "it gives no node.name");
    assert_says("shardsim import t a", 0, "\n  indices.recovery.max_bytes_per_sec: 200mb\n");
    assert_says("echo network.host: 0.0.0.0 >elasticsearch.yml; shardsim import t elasticsearch.yml", 0,
                "system: elasticsearch-8");
}

Test(node_file, the_running_cluster_wins)
{
    assert_says("echo '{\"persistent\": {\"indices.recovery.max_bytes_per_sec\": \"7mb\"}}' | shardsim import - t a b |"
                "grep per_sec | xargs",
                0, "indices.recovery.max_bytes_per_sec: 7mb\n");
    assert_says("printf 'node attr value\\nes-a zone z\\n' | shardsim import - t a", 0, "labels: {zone: z}");
}

Test(node_file, it_is_found_as_people_save_it)
{
    static const char *const forms[] = {
        "sed 's/$/\\r/' a | iconv -t UTF-16 >f; shardsim import t f",
        "(echo '$ cat elasticsearch.yml'; cat a; echo '$ curl localhost:9200/_cat/shards'; cat t) | shardsim import -",
        "cat t a | shardsim import -",
        "cat a t | shardsim import -",
        "sed 's/^/    /' a | shardsim import t -",
        ("mkdir d; cp t d; (seq -f '# %g' 99; cat a) >d/a; printf 'server.port: 1\\npath.data: [a, b]\\n' "
         ">d/kibana.yml;"
         "shardsim import d"),
    };
    assert_says("shardsim import t a >clean", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *script = g_strconcat(forms[i], " | diff - clean && echo same", NULL);
        assert_says(script, 0, "same");
    }
}

Test(node_file, a_fault_is_an_error)
{
    assert_says("(echo '$ cat a'; cat a; echo 'cluster.routing.allocation.disk.watermark.low: 1%') | shardsim import -",
                2, "-:19:1: duplicate setting");
    assert_says("(cat a; echo 'node.processors: [1') | shardsim import -", 2, "bad YAML");
    assert_says("echo node.name:a | shardsim import -", 2, "key: value");
    assert_says("sed 's/80%/${LOW}/' a | shardsim import -", 2,
                "--ignore cluster.routing.allocation.disk.watermark.low");
    assert_says("sed s/shop/other/ b | shardsim import a -", 2, "two different clusters");
    assert_says("sed s/es-b/es-a/ b | shardsim import a -", 2, "a gives \"es-a\" other settings");
}
