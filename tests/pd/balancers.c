/* What balance-region and balance-leader move, and where they stop. */
#include <criterion/criterion.h>

#include "tests/support/simulate.h"

static char *repeat_row(const char *row, int count)
{
    GString *rows = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(rows, "%s%s", i > 0 ? ", " : "", row);
    return g_string_free(rows, FALSE);
}

static uint32_t leader_gap_at_ratio(int ratio)
{
    g_autofree char *rows = repeat_row("[s-1, s-2]", 60);
    g_autofree char *yaml =
        g_strdup_printf("system: pd\nnodes: [{name: s, count: 2}]\n"
                        "data: [{name: t, shards: 60, copies: 2, shard_size: 100mb, placement: [%s]}]\n"
                        "settings: {schedule.tolerant-size-ratio: %d}\n",
                        rows, ratio);
    g_autoptr(Record) record = simulate(yaml);
    return final_node(record, "s-1")->leaders - final_node(record, "s-2")->leaders;
}

Test(pd_balance, the_margin_counts_on_both_sides_and_for_leaders_too)
{
    cr_expect_eq(leader_gap_at_ratio(0), 10);
    cr_expect_eq(leader_gap_at_ratio(1), 2);
    cr_expect_eq(leader_gap_at_ratio(20), 40);
}

/* Single peers of 100 MiB, all on the first of two stores, scored by size alone. */
static Record *lopsided(int regions, const char *settings)
{
    g_autofree char *rows = repeat_row("[s-1]", regions);
    g_autofree char *yaml = g_strdup_printf(
        "system: pd\nnodes: [{name: s, count: 2}]\n"
        "data: [{name: t, shards: %d, copies: 1, shard_size: 100mb, placement: [%s]}]\n"
        "settings: {schedule.region-score-formula-version: v1, schedule.leader-schedule-limit: 0, %s}\n",
        regions, rows, settings);
    return simulate(yaml);
}

Test(pd_balance, running_operators_count_five_times_against_a_move)
{
    /* The second move passes as 14 - 5 - 1 > 1 + 5 + 1, and a third would need 14 - 10 - 1 > 2 + 10 + 1. */
    g_autoptr(Record) record = lopsided(14, "server.snap-io-max-bytes-per-sec: 2mb, schedule.store-limit: 600");
    uint32_t early = 0;
    for (uint32_t i = 0; nth_move(record, MOVE_RELOCATION, i); i++)
        early += nth_move(record, MOVE_RELOCATION, i)->start_s < nth_move(record, MOVE_RELOCATION, 0)->end_s;
    cr_expect_eq(early, 2);
    cr_expect_not_null(
        strstr(nth_move(record, MOVE_RELOCATION, 0)->reason, "balance-region: the scores are 1400 and 0"));
}

Test(pd_balance, a_quick_operator_keeps_its_influence_for_ten_seconds)
{
    g_autoptr(Record) record = lopsided(6, "schedule.store-limit: 600");
    cr_assert_eq(record->totals.moves, 2);
    double pause_s = nth_move(record, MOVE_RELOCATION, 1)->start_s - nth_move(record, MOVE_RELOCATION, 0)->end_s;
    cr_expect(pause_s >= 10 && pause_s < 15.1, "%g", pause_s);
}

Test(pd_balance, empty_regions_pull_the_margin_down)
{
    static const char gap_of_two[] =
        "system: pd\nnodes: [{name: s, count: 2}]\n"
        "settings: {schedule.region-score-formula-version: v1, schedule.merge-schedule-limit: 0}\n"
        "data:\n- {name: t, shards: 6, copies: 1, shard_size: 100mb, placement: [[s-1], [s-1], [s-1], [s-1], [s-2], "
        "[s-2]]}\n";
    g_autoptr(Record) alone = simulate(gap_of_two);
    cr_expect_eq(alone->totals.moves, 0);

    /* The average is now 606 / 12, cut to 50. */
    g_autofree char *yaml = g_strconcat(
        gap_of_two, "- {name: e, shards: 6, copies: 1, placement: [[s-1], [s-1], [s-1], [s-2], [s-2], [s-2]]}\n", NULL);
    g_autoptr(Record) with_empty = simulate(yaml);
    cr_assert_gt(with_empty->totals.moves, 0);
    cr_expect_not_null(strstr(nth_move(with_empty, MOVE_RELOCATION, 0)->reason, "margin of 50 MiB"));
}

Test(pd_balance, weights_set_a_stores_share_of_regions_and_leaders)
{
    g_autoptr(Record) record =
        simulate("system: pd\n"
                 "nodes: [{name: s, count: 5}]\n"
                 "data: [{name: t, shards: 350, shard_size: 100mb}]\n"
                 "events: [{at: 1m, add_nodes: {name: big, settings: {region-weight: 2, leader-weight: 2}}}]\n");
    cr_expect_float_eq((double)final_node(record, "big")->copies, 300, 10);
    cr_expect_float_eq((double)final_node(record, "big")->leaders, 100, 15);
}

Test(pd_balance, leaders_can_be_balanced_by_size)
{
    g_autofree char *large = repeat_row("[s-1, s-2]", 20);
    g_autofree char *small = repeat_row("[s-2, s-1]", 20);
    g_autofree char *yaml = g_strdup_printf("system: pd\nnodes: [{name: s, count: 2}]\ndata:\n"
                                            "- {name: a, shards: 20, copies: 2, shard_size: 300mb, placement: [%s]}\n"
                                            "- {name: b, shards: 20, copies: 2, shard_size: 60mb, placement: [%s]}\n",
                                            large, small);
    g_autoptr(Record) by_count = simulate(yaml);
    cr_expect_eq(by_count->totals.leader_transfers, 0);
    g_autoptr(Scenario) scenario =
        scenario_from(yaml, (const char *[]){ "schedule.leader-schedule-policy=size", NULL });
    g_autoptr(Record) by_size = simulate_scenario(scenario, 1);
    cr_expect_lt(final_node(by_size, "s-1")->leaders, 16);
}

Test(pd_balance, a_change_of_rules_moves_peers_and_rebuilds_none)
{
    g_autoptr(Record) record =
        simulate("system: pd\nnodes: [{name: s, count: 6, labels: {tier: [hot, warm]}}]\n"
                 "data: [{name: t, shards: 5, shard_size: 100mb, settings: {placement-rules:\n"
                 "  [{role: voter, count: 3, label_constraints: [{key: tier, op: in, values: [hot]}]}]}}]\n"
                 "events: [{at: 1m, set: {data: t, settings: {placement-rules:\n"
                 "  [{role: voter, count: 3, label_constraints: [{key: tier, op: in, values: [warm]}]}]}}}]\n");
    cr_expect_eq(record->totals.moves, 15);
    cr_expect_eq(record->totals.rebuilds, 0);
    cr_expect_eq(final_node(record, "s-1")->copies, 0);
}
