#include "tests/pd/scene.h"

static Record *latest;

static const char *given_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

const Record *scene_play(Scene scene, const char *claims)
{
    g_autoptr(GString) yaml = g_string_new("system: pd\n");
    g_string_append_printf(yaml, "nodes: [{name: n, count: %d, %s}, %s]\n", scene.stores ? scene.stores : 4,
                           given_or(scene.node, ""), given_or(scene.others, ""));
    g_string_append_printf(yaml, "data: [{name: t, shards: %d, shard_size: %s, placement: [", MAX(scene.regions, 1),
                           given_or(scene.size, "100mb"));
    for (int i = 0; i < MAX(scene.regions, 1); i++)
        g_string_append_printf(yaml, "[%s], ", given_or(scene.row, "n-1, n-2, n-3"));
    g_string_append_printf(yaml, "], %s}]\nevents: [%s]\n", given_or(scene.table, ""), given_or(scene.events, ""));
    if (scene.load)
        g_string_append_printf(yaml, "workload: [{data: t, %s}]\n", scene.load);
    g_string_append(yaml, "settings: {schedule: {region-schedule-limit: 0, leader-schedule-limit: 0,\n"
                          "  hot-region-schedule-limit: 0, merge-schedule-limit: 0}}\n");
    g_auto(GStrv) overrides = g_strsplit(given_or(scene.set, ""), "; ", 0);
    g_autoptr(Scenario) scenario = scenario_from(yaml->str, (const char *const *)overrides);
    g_clear_pointer(&latest, record_free);
    latest = simulate_scenario(scenario, scenario->seed);
    expect_claims(latest, claims);
    return latest;
}

const RecordMove *scene_move(const Record *record, MoveKind kind, uint32_t nth)
{
    const RecordMove *move = nth_move(record, kind, nth);
    cr_assert_not_null(move, "there is no move %u of kind %d", nth, kind);
    return move;
}
