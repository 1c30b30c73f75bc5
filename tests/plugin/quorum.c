/* Under PD a plug-in's shards need a majority, as the system's own do. */
#include "tests/plugin/harness.h"

#define REGION(system)                                                                                                 \
    "system: " system "\nduration: 3h\nnodes: [{name: n, count: 6}]\n"                                                 \
    "data: [{name: t, shards: 1, copies: 3, shard_size: 64mb, placement: [[n-1, n-2, n-3]]}]\n"

/* Adds a copy wherever it may, from the last node down. */
static void repair(Shardsim *sim, G_GNUC_UNUSED void *state, G_GNUC_UNUSED const ShardsimEvent *event)
{
    for (ShardsimId node = shardsim_cluster(sim).nodes; node-- > 0;) {
        ShardsimShard shard = shardsim_shard(sim, 0);
        if (shard.serving + shard.filling < shard.wanted && !sim->objection(sim, SHARDSIM_ADD, 0, SHARDSIM_NONE, node))
            sim->request(sim, SHARDSIM_ADD, 0, SHARDSIM_NONE, node, "missing");
    }
}

static Totals repaired(const char *yaml)
{
    g_autoptr(Record) record = run_plugin((ShardsimPlugin){ .on_event = repair }, yaml);
    return record->totals;
}

#define TWO_DIE "events: [{at: 1h, fail: {nodes: [n-2, n-3]}}]"

Test(quorum, two_of_three_gone_for_good_end_the_region)
{
    Totals pd = repaired(REGION("pd") TWO_DIE), other = repaired(REGION("opensearch-2") TWO_DIE);
    cr_expect(pd.quorum_lost_shards == 1 && pd.first_loss_s == 3600 && pd.unavailable_s == 7200);
    cr_expect(pd.rebuilds == 0 && pd.lost_shards == 0 && pd.outcome == OUTCOME_STUCK);
    cr_expect(other.quorum_lost_shards == 0 && other.unavailable_s == 0 && other.rebuilds == 2);
}

Test(quorum, it_returns_with_a_voter_but_not_with_a_wiped_node)
{
    Totals back = repaired(REGION("pd") "events: [{at: 1h, fail: {nodes: [n-1, n-2], for: 10m}}]");
    cr_expect(back.unavailable_s == 600 && back.quorum_lost_shards == 0 && back.outcome == OUTCOME_SETTLED);
    Totals wiped = repaired(REGION("pd") "events: [{at: 1h, fail: {nodes: [n-1, n-2], for: 10m, wipe: true}}]");
    cr_expect(wiped.unavailable_s == 7200 && wiped.quorum_lost_shards == 1);
}

Test(quorum, a_repair_takes_the_place_of_the_lost_voter)
{
    Totals apart = repaired(REGION("pd") "events: [{at: 1h, fail: {nodes: n-1, wipe: true}}, "
                                         "{at: 90m, fail: {nodes: n-2}}, {at: 2h, fail: {nodes: n-3}}]");
    cr_expect(apart.unavailable_s == 0 && apart.rebuilds == 3);
    /* A copy that is still filling has no vote, and cannot be finished. */
    Totals close = repaired(REGION("pd") "events: [{at: 1h, fail: {nodes: n-2}}, {at: 1h1ms, fail: {nodes: n-3}}]");
    cr_expect(close.quorum_lost_shards == 1 && close.rebuilds == 0);
    /* n-6 has replaced n-1, whose old copy is then worth nothing. */
    Totals replaced = repaired(REGION("pd") "events: [{at: 1h, fail: {nodes: n-1, for: 90m}}, "
                                            "{at: 2h, fail: {nodes: [n-2, n-3]}}]");
    cr_expect(replaced.quorum_lost_shards == 1 && replaced.unavailable_s == 3600);
}

static void add_blindly(Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimEvent *event)
{
    if (event->kind == SHARDSIM_NODE_LOST)
        sim->request(sim, SHARDSIM_ADD, 0, SHARDSIM_NONE, 5, "missing");
}

static void drop_blindly(Shardsim *sim, G_GNUC_UNUSED void *state, const ShardsimEvent *event)
{
    if (event->kind == SHARDSIM_NODE_LOST)
        sim->request(sim, SHARDSIM_DROP, 0, 1, SHARDSIM_NONE, "spare");
}

Test(quorum, requests_that_raft_would_not_carry_out_are_illegal)
{
    expect_failure((ShardsimPlugin){ .on_event = add_blindly }, REGION("pd") TWO_DIE, "the shard has no quorum");
    expect_failure((ShardsimPlugin){ .on_event = drop_blindly }, REGION("pd") "events: [{at: 1h, fail: {nodes: n-3}}]",
                   "would lose its quorum");
}
