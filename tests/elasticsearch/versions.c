/* `version`, and what each minor version decides differently. The cases also run under --upstream --lockstep. */
#include "models/systems.h"
#include "tests/elasticsearch/claims.h"

#define E9 "system: elasticsearch-9\n"
#define NODES "nodes: [{name: n, count: 3}]\n"
#define INDEX_DELAY "index.unassigned.node_left.delayed_timeout"

/* The text lasts until the next call. */
static const char *case_named(const char *name)
{
    static char *text;
    g_autofree char *path = g_strdup_printf(SOURCE_DIR "/tests/cases/versions/%s.yaml", name);
    g_free(text);
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "%s", path);
    return text;
}

Test(versions, any_version_of_the_major_line_selects_the_behaviour_of_its_time)
{
    static const struct {
        const char *choice;
        unsigned since_minor;
    } rows[] = { { "version=9.0.0", 0 }, { "version=9.1.10", 0 },
                 { "version=9.2", 2 },   { "version=9.4.1-SNAPSHOT", 3 },
                 { "version=9.10", 5 },  { "version=9", 5 },
                 { "version=null", 5 },  { NULL, 5 } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Scenario) scenario = scenario_from(case_named("es9"), (const char *[]){ rows[i].choice, NULL });
        cr_expect_eq(scenario->system->since_minor, rows[i].since_minor, "row %zu", i);
        g_autofree char *kept = scenario_to_yaml(scenario, 1);
        g_autoptr(Scenario) again = scenario_from(kept, NULL);
        cr_expect_eq(again->system, scenario->system, "%s", kept);
    }
}

Test(versions, errors_name_the_line_and_the_cause)
{
    static const char *const rows[][2] = {
        { E9 "version: 8.19.4\n", "a version of elasticsearch-9, such as 9.5.0" },
        { E9 "version: 9.x\n", "a version of elasticsearch-9" },
        { E9 "version: [9]\n", "a version of elasticsearch-9" },
        { "seed: 1\nversion: 3.5.0\n", "a version of opensearch-2" },
        { "system: pd\nversion: 8.5.0\n", "pd is modelled in one version only" },
        { E9 "settings: {" ALLOCATION "balance.threshold: 0.5}\n", "balance.threshold" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *yaml = g_strconcat(rows[i][0], NODES, NULL);
        g_autoptr(GError) error = NULL;
        cr_assert_null(scenario_parse(yaml, strlen(yaml), "s.yaml", &(ScenarioOptions){ .systems = systems }, &error));
        assert_says(error->message, "s.yaml:2:");
        assert_says(error->message, rows[i][1]);
    }
}

Test(versions, a_setting_of_a_later_version_gets_a_note)
{
    g_autoptr(Scenario) old = scenario_from(case_named("os-default-delay"), (const char *[]){ "version=3.7.0", NULL });
    cr_assert_eq(old->notes.count, 1);
    assert_says(old->notes.items[0], "came with version 3.8, and has no effect on 3.7.0");
    g_autoptr(Scenario) newest = scenario_from(case_named("os-default-delay"), NULL);
    cr_assert_eq(newest->notes.count, 0);
}

Test(versions, the_clusters_delay_serves_an_index_without_its_own)
{
    const char *yaml = case_named("os-default-delay");
    const char *loss = "events=[{at: 0s, fail: {nodes: d-1}}]";
    const Record *run = RUN(yaml, loss);
    cr_assert(begun_by(run, MOVE_REBUILD, 599) == 0 && begun_by(run, MOVE_REBUILD, 601) == 2);
    assert_count(begun_by(RUN(yaml, loss, INDEX_DELAY "=1m"), MOVE_REBUILD, 61), 2);
    run = RUN(yaml, loss, "version=3.7");
    cr_assert(begun_by(run, MOVE_REBUILD, 59) == 0 && begun_by(run, MOVE_REBUILD, 61) == 2);
}

Test(versions, awareness_spares_an_index_that_expands_to_all)
{
    assert_says(finding(RUN(case_named("awareness"), "version=3.6")), "awareness");
    cr_assert_str_empty(finding(RUN(case_named("awareness"), "version=3.7")));
}

Test(versions, the_replica_on_the_oldest_version_is_promoted)
{
    assert_count(final_node(RUN(case_named("promotion"), "version=3.8"), "new")->leaders, 1);
    assert_count(final_node(RUN(case_named("promotion"), "version=3.9"), "old")->leaders, 1);
}

Test(versions, watermarks_apply_on_a_single_node)
{
    const char *yaml = E9 "nodes: [{name: n, disk: {capacity: 10gb}}]\n"
                          "data: [{name: a, copies: 1, shard_size: 9.3gb, placement: [[n]]}]\n"
                          "events: [{at: 1m, create_data: {name: b, copies: 1}}]\n";
    cr_assert_not(holds_copy(RUN(yaml), "b", 0, "n"));
    cr_assert(holds_copy(RUN(yaml, E7), "b", 0, "n"));
}

Test(versions, a_marker_for_removal_resets_failures)
{
    assert_count(RUN(case_named("marker"), "version=9.0")->totals.rebuilds, 1);
    assert_count(RUN(case_named("marker"), "system=elasticsearch-8")->totals.rebuilds, 0);
    assert_count(RUN(case_named("marker"), "events.0.set.settings={model.shutdown.n-3.type: restart}")->totals.rebuilds,
                 0);
}

Test(versions, a_round_makes_one_change)
{
    assert_count(RUN(case_named("rounds"), "version=9.1")->totals.moves, 11);
    assert_count(RUN(case_named("rounds"), "version=9.2")->totals.moves, 10);
}

Test(versions, frozen_nodes_are_rebalanced_under_their_own_limit)
{
    const char *yaml = case_named("frozen-limit");
    assert_count(begun_by(RUN(yaml, "version=9.2"), MOVE_RELOCATION, 61), 2);
    assert_count(begun_by(RUN(yaml, "version=9.3"), MOVE_RELOCATION, 61), 4);
    assert_count(begun_by(RUN(yaml, ALLOCATION "cluster_concurrent_frozen_rebalance=5"), MOVE_RELOCATION, 61), 7);
    assert_count(final_node(RUN(yaml, ALLOCATION "cluster_concurrent_frozen_rebalance=0"), "frozen2")->copies, 0);
}

Test(versions, moves_since_the_last_reading_count_against_the_disks)
{
    assert_count(final_node(RUN(case_named("finished-moves"), "version=9.2"), "small")->copies, 3);
    assert_count(final_node(RUN(case_named("finished-moves"), "version=9.3"), "small")->copies, 2);
}

Test(versions, a_replacement_is_over_once_the_old_node_is_empty)
{
    assert_count(final_node(RUN(case_named("replacement"), "version=9.3"), "new")->copies, 1);
    assert_count(final_node(RUN(case_named("replacement"), "version=9.5"), "new")->copies, 3);
}
