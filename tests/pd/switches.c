/* The settings that turn PD's schedulers and TiKV's splits on and off. */
#include "tests/pd/scene.h"

/* Every region is led from n-1, which is far. */
#define FAR .stores = 3, .node = "labels: {dc: [far, a, b]}", .regions = 4
#define REJECT "schedule.leader-schedule-limit=4; label-property.reject-leader=[{key: dc, value: far}]"
#define SIX_STORES                                                                                                     \
    "system: pd\nnodes: [{name: s, count: 6, labels: {dc: [a, b, far]}}]\n"                                            \
    "data: [{name: t, shards: 60, shard_size: 96mb}]\n"

Test(switches, reject_leader_keeps_leaders_off_a_store_in_each_form)
{
    static const char *const forms[] = {
        "label-property: {reject-leader: [{key: dc, value: far}]}",
        "label-property: {reject-leader: {dc: far}}",
        "label-property.reject-leader.dc: [far, farther]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *yaml = g_strdup_printf(SIX_STORES "settings: {%s}", forms[i]);
        expect_run(yaml, "s-3.leaders=0 s-6.leaders=0 leader_transfers=0");
    }
}

Test(switches, only_the_label_scheduler_takes_away_the_leaders_that_such_a_store_has)
{
    PLAY("n-1.leaders=4", FAR, .set = REJECT);
    const Record *record = PLAY("n-1.leaders=0 leader_transfers=4 outcome=settled", FAR,
                                .set = REJECT "; schedule.schedulers-v2=[{type: label}]");
    expect_reason(scene_move(record, MOVE_LEADER, 0), "label scheduler");
}

Test(switches, a_halted_pd_repairs_and_balances_nothing_until_it_resumes)
{
#define HALTED SIX_STORES "settings: {schedule.halt-scheduling: true}\nevents: [{at: 1m, fail: {nodes: s-1}}, "
    expect_run(HALTED "{at: 2m, add_nodes: {name: new}}]", "outcome=stuck rebuilds=0 moves=0 leader_transfers=0");
    g_autoptr(Record) record = simulate(HALTED "{at: 2h, set: {settings: {schedule.halt-scheduling: false}}}]");
    expect_claims(record, "outcome=settled unassigned_copies=0");
    expect_between(scene_move(record, MOVE_REBUILD, 0)->start_s, 7200, 7201);
}

Test(switches, a_disabled_scheduler_does_not_run)
{
#define GROWN SIX_STORES "events: [{at: 1m, add_nodes: {name: new}}]"
    g_autoptr(Record) record = simulate(GROWN);
    cr_expect_gt(record->totals.moves, 0);
    expect_run_with(GROWN, "schedule.schedulers-v2=[{type: balance-region, args: null, disable: true}]", "moves=0");
}

Test(switches, splits_wait_for_pds_consent)
{
    PLAY("splits=1", .load = "writes: 1mb/s", .set = "duration=6m");
    PLAY("splits=0", .load = "writes: 1mb/s", .set = "duration=6m; schedule.halt-scheduling=true");
    PLAY("splits=0", .load = "writes: 1mb/s", .set = "duration=6m; schedule.enable-tikv-split-region=false");
    PLAY("splits=1", .load = "writes: 1mb/s", .set = "duration=7m; schedule.halt-scheduling=true",
         .events = "{at: 6m, set: {settings: {schedule.halt-scheduling: false}}}");
}

Test(switches, an_election_takes_between_the_two_counts_of_ticks)
{
    const Record *record = PLAY("", .load = "writes: 1kb/s", .events = "{at: 1m, fail: {nodes: n-1}}",
                                .set = "duration=5m; raftstore.raft-min-election-timeout-ticks=50; "
                                       "raftstore.raft-max-election-timeout-ticks=52");
    expect_between(record->totals.unavailable_s, 50, 52);
}

Test(switches, a_bundle_of_rules_overrides_as_in_pd)
{
#define BUNDLE(overrides)                                                                                              \
    "settings: {placement-rules: [{group_id: pd, group_index: 0, rules: [{group_id: pd, role: voter, count: 3}]}, "    \
    "{group_id: t, group_override: " overrides ", rules: [{group_id: t, role: voter, count: 1, override: true}]}]}"
    PLAY("rebuilds=1 n-4.copies=1", .table = BUNDLE("false"));
    PLAY("rebuilds=0 n-4.copies=0 unassigned_copies=0", .table = BUNDLE("true"));
}
