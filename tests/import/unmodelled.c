/* A feature that would change the result stops the import. */
#include "tests/support/program.h"

static void enter_with_table(void)
{
    enter_scratch();
    assert_says("echo logs 0 p STARTED 1 1gb 192.0.2.1 n >t", 0, "");
}

TestSuite(unmodelled, .init = enter_with_table, .fini = leave_scratch);

#define GIVEN(json) "echo '" json "' | tr '`' '\"' | shardsim import t - "
#define CLUSTER(settings) GIVEN("{`persistent`: {" settings "}}")
#define INDEX(settings) GIVEN("{`logs`: {`settings`: {`index.number_of_shards`: `1`, " settings "}}}")
#define NODE(members) GIVEN("{`nodes`: {`id`: {`name`: `n`, `roles`: [`data`], " members "}}}")

Test(unmodelled, each_kind_is_named_and_can_be_ignored)
{
    static const char *const cases[][2] = {
        { CLUSTER("`cluster.blocks.read_only`: `true`"), "cluster.blocks.read_only" },
        { CLUSTER("`cluster.routing.allocation.enable`: `sometimes`"), "cluster.routing.allocation.enable" },
        { CLUSTER("`cluster.routing.allocation.novel`: `1`"), "cluster.routing.allocation.novel" },
        { CLUSTER("`cluster.auto_force_merge.enabled`: true"), "cluster.auto_force_merge.enabled" },
        { GIVEN("{`persistent`: {}, `defaults`: {`cluster.blocks.read_only`: `true`}}"), "cluster.blocks.read_only" },
        { INDEX("`index.write.wait_for_active_shards`: `all`"), "index.write.wait_for_active_shards" },
        { NODE("`settings`: {`indices.recovery.novel`: `1`}"), "indices.recovery.novel" },
        { NODE("`settings`: {`path`: {`data`: [`/a`, `/b`]}}"), "path.data" },
        { NODE("`fs`: {`data`: [{}, {}]}"), "path.data" },
        { GIVEN("{`cluster_name`: `c`, `metadata`: {`indices`: {}, `weighted_shard_routing`: {`awareness`: {`zone`: "
                "{`a`: 0}}}}}"),
          "weighted-routing" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *advice = g_strdup_printf("add --ignore %s\n", cases[i][1]);
        g_autofree char *ignoring = g_strdup_printf("%s --ignore %s", cases[i][0], cases[i][1]);
        g_autofree char *assumption = g_strdup_printf("# - the cluster does without %s,", cases[i][1]);
        assert_says(cases[i][0], 2, advice);
        assert_says(ignoring, 0, assumption);
    }
}

#define TWO INDEX("`index.blocks.read`: `true`, `index.blocks.secret`: `true`")

Test(unmodelled, all_are_listed_at_once_and_each_must_be_ignored)
{
    assert_says(TWO "-o s.yaml; test ! -e s.yaml", 0, "");
    assert_says(TWO, 2, "add --ignore index.blocks.read --ignore index.blocks.secret");
    assert_says(TWO "--ignore index.blocks.read", 2, "result: index.blocks.secret (logs has \"true\"");
    assert_says(TWO "--ignore 'index.blocks.*' --anonymise >s.yaml && ! grep secret s.yaml && cat s.yaml", 0,
                "does without 2 features");
}

Test(unmodelled, the_settings_of_flushes_are_carried_over)
{
    assert_says(INDEX("`index.translog.flush_threshold_size`: `2gb`"), 0,
                "settings:\n      index.translog.flush_threshold_size: 2gb\n");
}

Test(unmodelled, a_setting_without_effect_does_not_stop_it)
{
    assert_says(INDEX("`index.refresh_interval`: `5s`, `index.blocks.read`: `false`"), 0,
                "# not modelled: index.refresh_interval: 5s");
    assert_says(CLUSTER("`cluster.auto_force_merge.enabled`: `false`, `acme.colour`: `red`"), 0,
                "have no effect: acme.colour\n");
}
