/* A whole policy that places the data at time 0, and the example that does. */
#include "tests/plugin/harness.h"

static void do_nothing(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state, G_GNUC_UNUSED const ShardsimEvent *event)
{
}

static void place_row(Shardsim *sim, G_GNUC_UNUSED void *state, G_GNUC_UNUSED ShardsimId shard, ShardsimId *nodes,
                      uint32_t count)
{
    memcpy(nodes, sim->context, count * sizeof *nodes);
}

#define PLACES(...)                                                                                                    \
    ((ShardsimPlugin){ .on_event = do_nothing, .place = place_row, .context = (ShardsimId[]){ __VA_ARGS__ } })
#define NODES "nodes: [{name: n, count: 4, disk: {capacity: 10gb}}, {name: m, roles: [master]}]\n"
#define SMALL NODES "data: [{name: a, shards: 2}]"

Test(place, it_is_no_movement_and_a_given_placement_stays)
{
    g_autoptr(Record) record =
        run_plugin(PLACES(3, 2), NODES "data: [{name: a, shards: 2}, {name: b, shards: 1, placement: [[n-2, n-1]]}]");
    cr_assert_eq(record->placement->len, 6);
    for (guint i = 0; i < 6; i++) {
        RecordCopy copy = g_array_index(record->placement, RecordCopy, i);
        cr_expect_eq(copy.node, (copy.data == 0 ? 2U : 0U) + copy.leader);
    }
    cr_expect(record->moves->len == 0 && record->totals.outcome == OUTCOME_SETTLED);
    g_autoptr(Record) thin = run_plugin(PLACES(3, SHARDSIM_NONE), SMALL);
    cr_expect_eq(thin->totals.unassigned_copies, 2);
}

Test(place, the_system_says_how_many_copies)
{
    g_autoptr(Record) record =
        run_plugin(PLACES(0, 1, 2, 3), NODES "data: [{name: a, shards: 1, settings: {auto_expand_replicas: 0-all}}]");
    cr_expect_eq(record->placement->len, 4);
}

Test(place, bad_rows_are_refused)
{
    expect_failure(PLACES(1, 1), SMALL, "illegal placement of a/0: n-2 is named twice");
    expect_failure(PLACES(1, 4), SMALL, "m is not a live data node");
    expect_failure(PLACES(1, 9), SMALL, "there is no node 9");
    expect_failure(PLACES(SHARDSIM_NONE, 1), SMALL, "it names no leader");
    g_autoptr(GError) error = NULL;
    cr_assert_null(try_plugin(PLACES(0, 1), NODES "data: [{name: a, shards: 2, shard_size: 6gb}]", 1, &error));
    cr_expect_not_null(strstr(error->message, "do not fit at time 0: n-1"));
}

static guint count_sets(const Record *record)
{
    g_autoptr(GHashTable) sets = g_hash_table_new(NULL, NULL);
    const RecordCopy *copies = (const RecordCopy *)record->placement->data;
    for (guint i = 0; i + 2 < record->placement->len; i += 3)
        g_hash_table_add(sets,
                         GUINT_TO_POINTER(1U << copies[i].node | 1U << copies[i + 1].node | 1U << copies[i + 2].node));
    return g_hash_table_size(sets);
}

Test(place, the_copyset_example_repairs_and_drains_within_its_sets)
{
    g_autoptr(Plugin) plugin = example("copyset");
    for (int pd = 0; pd < 2; pd++) {
        g_autofree char *yaml = g_strdup_printf(
            "system: %s\nnodes: [{name: n, count: 24}]\ndata: [{name: a, shards: 160, copies: 3, shard_size: 50mb}]\n"
            "events: [{at: 1h, fail: {nodes: n-1}}, {at: 2h, drain: {nodes: n-2}},\n"
            "  {at: 3h, create_data: {name: b, shards: 8, copies: 3}}]",
            pd ? "pd" : "opensearch-2");
        g_autoptr(Record) record = run_plugin(plugin->calls, yaml);
        cr_expect(record->totals.outcome == OUTCOME_SETTLED && record->totals.rebuilds == 20);
        cr_expect(record->totals.moves >= 20 && record->totals.unavailable_s == 0);
        cr_expect_eq(record->placement->len, 3 * 168);
        cr_expect_leq(count_sets(record), 16);
        cr_expect_geq(g_array_index(record->figures, OwnValue, 0).number, 4);
    }
}
