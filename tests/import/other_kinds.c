/* Frozen and cold tiers, warm nodes, search replicas and remote stores. */
#include "tests/support/program.h"

TestSuite(other_kinds, .init = enter_scratch, .fini = leave_scratch);

#define CASES "'" SOURCE_DIR "/tests/cases'/"
#define AT_REST                                                                                                        \
    " -o c.yaml >&2 && ! grep -q model.start c.yaml && printf 'include: c.yaml\\nexpect: [moves == 0, rebuilds == 0, " \
    "outcome == settled]' >e.yaml && shardsim run e.yaml --no-report && cat c.yaml"
#define JSON(text) "echo '" text "' | tr '`' '\"' "

Test(other_kinds, a_full_frozen_cache_is_healthy_and_its_loss_loses_nothing)
{
    assert_says("shardsim import " CASES "dumps/frozen-tier" AT_REST, 0, "index.store.snapshot.partial: true");
    assert_says("printf 'include: c.yaml\\nevents: [{at: 1m, fail: {nodes: fr1}}]\\nexpect: [lost_shards == 0, "
                "unassigned_copies == 0, rebuilds == 3, peak_disk < 20%%]' >f.yaml && shardsim run f.yaml --no-report",
                0, "settled");
    assert_says("shardsim import " CASES "dumps/frozen-tier/cat_shards.json " CASES "dumps/frozen-tier/nodes*" AT_REST,
                0, "6 indices are searchable snapshots");
}

Test(other_kinds, search_replicas_stay_on_their_node)
{
    assert_says("shardsim import " CASES "dumps/search-replicas" AT_REST, 0, "roles: [search]");
    assert_says("shardsim import " CASES "dumps/search-replicas/cat_shards.json" AT_REST, 0,
                "index.number_of_search_replicas: 1");
}

Test(other_kinds, memory_sets_a_cold_nodes_rate)
{
    assert_says(JSON("{`nodes`: {`i`: {`name`: `c`, `version`: `8.17.4`, `roles`: [`data_cold`], `os`: {`mem`: "
                     "{`total_in_bytes`: 68719476736}}}}}") "| shardsim import -",
                0, "memory: 64gb");
    assert_says("printf 'name node.role ram.max\\nc c 16gb\\nd c 16gb\\n' | shardsim import -", 0, "memory: 16gb");
    assert_says("printf 'name node.role\\nc c\\nd c\\n' | shardsim import -", 0,
                "2 cold or frozen nodes recover at 40mb");
    assert_says("shardsim run " CASES "tiers/cold-nodes.yaml --no-report --set 'expect=[recovery_time < 1000s]'", 0,
                "settled");
    assert_says("shardsim run " CASES "tiers/tier-removed.yaml --no-report --set 'expect=[moves == 2]'", 0, "settled");
}

Test(other_kinds, a_warm_nodes_disk_is_what_its_cache_stands_for)
{
    assert_says("printf 'old 0 p STARTED 1 300gb 192.0.2.1 w\\nnew 0 p STARTED 1 1gb 192.0.2.2 d\\n' >s && "
                "printf 'name node.role disk.total\\nw w 500gb\\nd dm 100gb\\n' >n && "
                "shardsim import s n --system opensearch-3" AT_REST,
                0, "node.search.cache.size: 107374182400b");
    assert_says("cat c.yaml", 0, "index.store.type: remote_snapshot");
}

Test(other_kinds, segment_replication_needs_a_remote_store)
{
    assert_says(
        "echo logs 0 p STARTED 1 1gb 192.0.2.1 n >t && " JSON("{`logs`: {`settings`: {`index.number_of_shards`: `1`, "
                                                              "`index.replication.type`: `SEGMENT`}}}") ">s && "
                                                                                                        "shardsim "
                                                                                                        "import t s",
        2, "index.replication.type (logs has \"SEGMENT\" without a remote store");
    assert_says(JSON("{`nodes`: {`i`: {`name`: `n`, `roles`: [`data`], `settings`: "
                     "{`node.attr.remote_store.segment.repository`: `r`}}}}") "| shardsim import t s -" AT_REST,
                0, "index.remote_store.enabled: true");
}

Test(other_kinds, settings_that_do_not_go_together_are_errors)
{
    static const char *const cases[][2] = {
        { "--set index.replication.type=SEGMENT", "modelled only with index.remote_store.enabled" },
        { "--set index.number_of_search_replicas=1", "as OpenSearch 3 has them" },
        { "--set system=elasticsearch-8 --set index.store.snapshot.partial=true", "needs index.store.type: snapshot" },
        { "--set system=elasticsearch-8 --set node.bandwidth.recovery.network=1gb", "all three speeds, or none" },
        { "--set system=opensearch-3 --set index.store.type=remote_snapshot --set index.number_of_search_replicas=1",
          "so it has no search replicas" },
        { "--set system=opensearch-3 --set nodes.s.roles=search", "is placed on 1 search nodes" },
    };
    assert_says("printf 'nodes: [{name: n}, {name: s}]\\ndata: [{name: d, placement: [[n, s]]}]' >s.yaml", 0, "");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("shardsim check s.yaml ", cases[i][0], NULL);
        assert_says(script, 2, cases[i][1]);
    }
}
