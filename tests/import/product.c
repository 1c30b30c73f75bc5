/* Which system and version the dumps select. */
#include "tests/support/program.h"

static void enter_with_table(void)
{
    enter_scratch();
    assert_says("echo logs 0 p STARTED 1 1gb 192.0.2.1 n >t; cp -r '" SOURCE_DIR "'/tests/cases/dumps/* .", 0, "");
}

TestSuite(product, .init = enter_with_table, .fini = leave_scratch);

#define GIVEN(text) "printf '" text "\\n' | tr '`' '\"' | shardsim import - "
#define ROOT(version) GIVEN("{`cluster_name`: `c`, `version`: {" version "}}")
#define CLUSTER(key) GIVEN("{`persistent`: {`cluster.routing.allocation." key "}}")
#define MADE_BY(id) GIVEN("{`logs`: {`settings`: {`index.number_of_shards`: `1`, `index.version.created`: `" id "`}}}")
#define NODES(rows) GIVEN("name node.role version\\n" rows)

Test(product, any_dump_that_shows_it_selects_the_system)
{
    static const char *const cases[][2] = {
        { "shardsim import es8-allocation.txt", "elasticsearch-8" },
        { "shardsim import es8-load/stats_1.json", "elasticsearch-8" },
        { "shardsim import green/nodes.json", "opensearch-2 version: 2.19.1" },
        { "shardsim import t", "opensearch-2" },
        { ROOT("`number`: `9.1.4-SNAPSHOT`") "t", "elasticsearch-9 version: 9.1.4" },
        { ROOT("`number`: `6.8.23`") "t", "elasticsearch-7" },
        { ROOT("`number`: `7.10.2`, `distribution`: `opensearch`") "t", "opensearch-2" },
        { ROOT("`number`: `8.19.4`") "t --system elasticsearch-9", "elasticsearch-9" },
        { NODES("n d 3.5.0"), "opensearch-3 version: 3.5.0" },
        { CLUSTER("type`: `desired_balance`") "t", "elasticsearch-8" },
        { CLUSTER("unassigned.node_left.delayed_timeout`: `5m`") "t", "opensearch-3" },
        { GIVEN("{`persistent`: {`xpack.monitoring.enabled`: true, `discovery.zen.x`: 1}}") "t", "elasticsearch-7" },
        { MADE_BY("7170999"), "elasticsearch-7 version: 7.17.9" },
        { MADE_BY("8521000"), "elasticsearch-8" },
        { MADE_BY("9009000") "es8-allocation.txt", "elasticsearch-9" },
        { MADE_BY("7170999") "es8-allocation.txt", "elasticsearch-8" },
        { MADE_BY("137267827"), "opensearch-3 version: 3.5.0" },
        { MADE_BY("7100299") "green/nodes.json", "opensearch-2 version: 2.19.1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat(cases[i][0], " | grep -E '^(system|version):' | xargs", NULL);
        g_autofree char *wanted = g_strdup_printf("system: %s\n", cases[i][1]);
        assert_says(script, 0, wanted);
    }
}

Test(product, dumps_that_contradict_each_other_are_an_error)
{
    assert_says(ROOT("`number`: `2.19.1`") "es8-allocation.txt", 2,
                "both version 2.19.1, as here, and the column shards.undesired, as in es8-allocation.txt");
    assert_says(ROOT("`number`: `7.17.1`") "es8-allocation.txt", 2, "contradict");
    assert_says(CLUSTER("balance.prefer_primary`: true") "es8-allocation.txt", 2, "contradict");
    assert_says(MADE_BY("137267827") "green/nodes.json", 2, "an index made by version 3.5");
    assert_says(ROOT("`number`: `7.17.1`") "es8-allocation.txt --system elasticsearch-7", 0, "version: \"7.17.1\"");
}

Test(product, nodes_of_two_versions_stop_the_import)
{
    assert_says(NODES("a d 9.1.0\\nb d 8.19.4"), 2, "mixed-versions (- has nodes of 9.1.0 and 8.19.4)");
    assert_says(NODES("a d 9.1.0\\nb d 8.19.4") "--ignore mixed-versions", 0, "version: \"8.19.4\"");
}
