/* Plug-ins that are whole policies. */
#include "tests/plugin/harness.h"
#include "tests/support/random_scenario.h"

#define NONE SHARDSIM_NONE
#define POLICY(function) ((ShardsimPlugin){ .on_event = (function) })
#define ON_EVENT(name)                                                                                                 \
    static void name(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state, G_GNUC_UNUSED const ShardsimEvent *event)

/* Shard 0 is on nodes 0 and 1, and shard 1 on node 0 alone. */
#define SMALL                                                                                                          \
    "nodes: [{name: n, count: 4}]\n"                                                                                   \
    "data:\n"                                                                                                          \
    "  - {name: two, shards: 1, copies: 2, shard_size: 1000mb, placement: [[n-1, n-2]]}\n"                             \
    "  - {name: one, shards: 1, copies: 1, shard_size: 1000mb, placement: [[n-1]]}\n"

static const char *const all_systems[] = { "opensearch-2", "pd", "elasticsearch-7", "elasticsearch-8",
                                           "elasticsearch-9" };

typedef struct {
    uint32_t action;
    ShardsimId shard, from, to;
    const char *reason, *error;
} Asked;
static Asked asked;

ON_EVENT(ask_after_loss)
{
    if (event->kind == SHARDSIM_NODE_LOST)
        sim->request(sim, asked.action, asked.shard, asked.from, asked.to, asked.reason);
}

Test(whole, illegal_requests_are_named)
{
    static const Asked cases[] = {
        { SHARDSIM_ADD, 0, NONE, 1, "x",
          "at 1m with seed 1: illegal request, ADD of two/0 to n-2: the target already" },
        { SHARDSIM_MOVE, 0, 0, 1, "x", "MOVE of two/0 from n-1 to n-2: the target already has a copy" },
        { SHARDSIM_MOVE, 0, 0, 3, "x", "to n-4: the target is not up" },
        { SHARDSIM_MOVE, 0, 3, 2, "x", "the source is not up" },
        { SHARDSIM_MOVE, 1, 1, 2, "x", "the source has no serving copy" },
        { SHARDSIM_MOVE, 0, 0, 4, "x", "to node 4: there is no such node" },
        { SHARDSIM_MOVE, 2, 0, 2, "x", "of shard 2 from n-1 to n-3: there is no such shard" },
        { SHARDSIM_MOVE, 0, NONE, 2, "x", "`from` must be a node" },
        { SHARDSIM_ADD, 0, 0, 2, "x", "`from` must be SHARDSIM_NONE" },
        { SHARDSIM_ADD, 0, NONE, NONE, "x", "`to` must be a node" },
        { SHARDSIM_DROP, 1, 0, NONE, "x", "the last copy cannot be dropped" },
        { SHARDSIM_DROP, 1, 1, NONE, "x", "the node has no copy" },
        { SHARDSIM_CANCEL, 0, NONE, 1, "x", "no copy is being filled there" },
        { SHARDSIM_LEAD, 0, NONE, 2, "x", "the target has no serving copy" },
        { SHARDSIM_LEAD, 0, NONE, 1, NULL, "it gives no reason" },
        { 99, 0, 0, 2, "x", "action 99 of two/0 from n-1 to n-3: there is no such action" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        asked = cases[i];
        expect_failure(POLICY(ask_after_loss), SMALL "events: [{at: 1m, fail: {nodes: n-4}}]", asked.error);
    }
}

ON_EVENT(read_unknown_node)
{
    cr_expect_str_eq(shardsim_node(sim, NONE).name, "");
}

ON_EVENT(read_unknown_copy)
{
    shardsim_copy(sim, 0, 2);
}

ON_EVENT(wait_for_nan)
{
    sim->set_timer(sim, 7, NAN, true);
}

Test(whole, bad_reads_and_timers_are_named)
{
    expect_failure(POLICY(read_unknown_node), SMALL, "cannot read node 4294967295: there are 4");
    expect_failure(POLICY(read_unknown_copy), SMALL, "cannot read a shard's copy 2: there are 2");
    expect_failure(POLICY(wait_for_nan), SMALL, "cannot set timer 7");
}

ON_EVENT(move_once)
{
    if (event->kind == SHARDSIM_START)
        sim->set_timer(sim, 5, 60, true);
    if (event->kind == SHARDSIM_TIMER && event->tag == 5)
        sim->request(sim, SHARDSIM_MOVE, 1, 0, 2, "100% mine");
}

Test(whole, the_system_limits_a_move)
{
    static const struct {
        const char *yaml;
        double seconds;
    } cases[] = {
        { SMALL, 0.3 + 1000.0 / 40 },
        { SMALL "system: pd", 0.1 + 1000.0 / 100 },
        { SMALL "events: [{at: 1s, set: {settings: {indices.recovery.max_bytes_per_sec: 20mb}}}]", 0.3 + 1000.0 / 20 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Record) record = run_plugin(POLICY(move_once), cases[i].yaml);
        const RecordMove *move = nth_move(record, MOVE_RELOCATION, 0);
        cr_expect_float_eq(move->end_s, 60 + cases[i].seconds, 1e-6, "case %zu ends at %g", i, move->end_s);
        cr_expect_str_eq(move->reason, "100% mine");
        cr_expect(holds_copy(record, "one", 0, "n-3") && !holds_copy(record, "one", 0, "n-1"));
        cr_expect_eq(record->totals.outcome, OUTCOME_SETTLED);
    }
}

ON_EVENT(move_to_and_fro)
{
    ShardsimId leader = shardsim_shard(sim, 1).leader;
    sim->request(sim, SHARDSIM_MOVE, 1, leader, 1 - leader, "restless");
}

ON_EVENT(add_and_drop)
{
    if (event->kind == SHARDSIM_COPY_DONE)
        sim->request(sim, SHARDSIM_DROP, 1, 3, NONE, "too many");
    sim->request(sim, SHARDSIM_ADD, 1, NONE, 3, "too few");
}

ON_EVENT(wake_at_once)
{
    sim->set_timer(sim, 0, 0, true);
}

ON_EVENT(poll_idly)
{
    sim->set_timer(sim, 0, 1, false);
}

Test(whole, loops_end)
{
    g_autoptr(Record) restless = run_plugin(POLICY(move_to_and_fro), SMALL);
    cr_expect_eq(restless->totals.outcome, OUTCOME_CYCLING);
    g_autoptr(Record) undecided = run_plugin(POLICY(add_and_drop), SMALL);
    cr_expect_eq(undecided->totals.outcome, OUTCOME_CYCLING);
    g_autoptr(Record) sleepless = run_plugin(POLICY(wake_at_once), SMALL "horizon: 1m");
    cr_expect_not_null(find_mark(sleepless, LOG_FINDING, "horizon"));
    g_autoptr(Record) idle = run_plugin(POLICY(poll_idly), SMALL);
    cr_expect_eq(idle->totals.outcome, OUTCOME_SETTLED);
}

ON_EVENT(do_nothing)
{
}

Test(whole, a_policy_that_repairs_nothing_is_stuck)
{
    g_autoptr(Record) record = run_plugin(POLICY(do_nothing), SMALL "events: [{at: 1m, fail: {nodes: n-1, for: 1m}}]");
    cr_expect_not_null(find_mark(record, LOG_FINDING, "two/0 has 1 of its 2 copies, and plug-in \"tested\""));
    cr_expect_float_eq(record->totals.unavailable_s, 60, 1e-9);
    cr_expect_eq(record->totals.leader_transfers, 1);
}

Test(whole, a_lifecycle_runs_to_its_end)
{
    g_autoptr(Plugin) plugin = example("load_balancer");
    g_autoptr(Record) record = run_plugin(
        plugin->calls, "system: elasticsearch-8\nnodes: [{name: n, count: 3}]\n"
                       "data: [{name: a, shards: 4, shard_size: 1gb, lifecycle: {warm: {min_age: 1h, shrink: "
                       "{number_of_shards: 1}}, cold: {}, delete: {min_age: 1d}}}]");
    cr_expect_not_null(find_mark(record, LOG_NOTICE, "shrink-a enters the delete phase"));
    cr_expect(record->totals.outcome == OUTCOME_SETTLED && record->placement->len == 0);
    g_autoptr(GError) error = NULL;
    cr_assert_null(try_plugin(plugin->calls,
                              "system: elasticsearch-8\nnodes: [{name: n, count: 2}]\n"
                              "data: [{name: a, lifecycle: {cold: {searchable_snapshot: {}}}}]",
                              1, &error));
    cr_expect(strstr(error->message, "a has a searchable snapshot"), "%s", error->message);
}

Test(whole, the_example_repairs_drains_and_fills_under_every_system)
{
    g_autoptr(Plugin) plugin = example("load_balancer");
    for (size_t i = 0; i < G_N_ELEMENTS(all_systems); i++) {
        g_autofree char *yaml = g_strconcat(SMALL "system: ", all_systems[i],
                                            "\nevents:\n"
                                            "  - {at: 1m, fail: {nodes: n-2}}\n"
                                            "  - {at: 10m, drain: {nodes: n-1}}\n"
                                            "  - {at: 20m, create_data: {name: new, shards: 3, copies: 2}}\n",
                                            NULL);
        g_autoptr(Record) record = run_plugin(plugin->calls, yaml);
        if (g_str_equal(all_systems[i], "pd")) { /* one of two copies is no majority */
            cr_expect(record->totals.outcome == OUTCOME_STUCK && record->totals.quorum_lost_shards == 1);
            continue;
        }
        cr_expect_eq(record->totals.outcome, OUTCOME_SETTLED);
        cr_expect(record->totals.rebuilds == 1 && record->totals.moves == 2);
        cr_expect_eq(final_node(record, "n-3")->copies + final_node(record, "n-4")->copies, 9);
    }
}

Test(whole, a_policy_starts_where_the_system_does)
{
    for (size_t i = 0; i < G_N_ELEMENTS(all_systems); i++) {
        g_autofree char *yaml = g_strconcat("nodes: [{name: n, count: 5}]\n"
                                            "data: [{name: d, count: 2, shards: 3, shard_size: 2gb}]\n"
                                            "workload: [{data: d, reads: 10mb/s, keys: {zipf: 1}}]\n"
                                            "duration: 1ms\nsystem: ",
                                            all_systems[i], NULL);
        g_autoptr(Record) stock = simulate(yaml);
        g_autoptr(Record) own = run_plugin(POLICY(do_nothing), yaml);
        cr_expect_eq(own->placement->len, stock->placement->len);
        for (uint32_t node = 0; node < stock->nodes->len; node++) {
            const char *name = g_array_index(stock->nodes, RecordNode, node).name;
            cr_expect_float_eq(final_node(own, name)->disk_used_bytes, final_node(stock, name)->disk_used_bytes, 1);
            cr_expect_float_eq(final_node(own, name)->read_bytes_s, final_node(stock, name)->read_bytes_s, 1);
        }
    }
}

static void *new_budget(G_GNUC_UNUSED Shardsim *sim)
{
    return g_memdup2(&(int){ 3000 }, sizeof(int));
}

static uint32_t below(Shardsim *sim, uint32_t bound)
{
    return (uint32_t)(sim->random(sim) * bound);
}

ON_EVENT(ask_anything_legal)
{
    int *budget = state;
    ShardsimCluster cluster = shardsim_cluster(sim);
    for (int i = 0; i < 20 && *budget > 0; i++, --*budget) {
        uint32_t action = below(sim, SHARDSIM_LEAD + 1);
        ShardsimId shard = below(sim, cluster.shards);
        ShardsimId from = action == SHARDSIM_MOVE || action == SHARDSIM_DROP ? below(sim, cluster.nodes) : NONE;
        ShardsimId to = action == SHARDSIM_DROP ? NONE : below(sim, cluster.nodes);
        if (!sim->objection(sim, action, shard, from, to))
            sim->request(sim, action, shard, from, to, "chance");
    }
    if (*budget > 0)
        sim->set_timer(sim, 0, 200 * sim->random(sim), true);
}

/* SHARDSIM_SEEDS=N runs that many. */
Test(whole, no_legal_request_breaks_the_cluster)
{
    g_autoptr(Plugin) plugin = example("load_balancer");
    ShardsimPlugin policies[] = { { .create = new_budget, .destroy = g_free, .on_event = ask_anything_legal },
                                  plugin->calls };
    const char *typed = g_getenv("SHARDSIM_SEEDS");
    uint64_t last = typed ? g_ascii_strtoull(typed, NULL, 10) : 60, moves = 0;
    for (uint64_t seed = 1; seed <= last; seed++) {
        g_autofree char *yaml = random_scenario(seed % 2 ? "pd" : "opensearch-2", seed);
        for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
            g_autoptr(GError) error = NULL;
            g_autoptr(Record) record = try_plugin(policies[i], yaml, seed, &error);
            cr_assert_not_null(record, "%s\n%s", error->message, yaml);
            moves += record->totals.moves;
        }
    }
    cr_expect_gt(moves, last);
}

ON_EVENT(idle)
{
}

Test(whole, cannot_run_other_kinds_of_copy)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(try_plugin(POLICY(idle), SMALL "settings: {index.remote_store.enabled: true}", 1, &error));
    cr_expect(strstr(error->message, "test.yaml:3:5: two has a remote store"), "%s", error->message);
}
