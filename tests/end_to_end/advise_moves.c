#include "analysis/advise/examine.h"
#include "tests/support/program.h"

TestSuite(advise_moves, .init = enter_scratch, .fini = leave_scratch);

static bool go_on(StudyProgress progress G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return true;
}

/* Two copies of one shard on n-1 and n-2. The scenario's own `events` stand in for a balancer that answers. */
static const char *harm_of_moves(const char *events, const ManualMove *moves, guint count, uint64_t seed, size_t seeds)
{
    g_autofree char *yaml = g_strconcat("duration: 1h\nnodes: [{name: n, count: 5}]\n"
                                        "data: [{name: d, shards: 1, shard_size: 1mb, placement: [[n-1, n-2]]}]\n"
                                        "events: [",
                                        events, "]\n", NULL);
    cr_assert(g_file_set_contents("s.yaml", yaml, -1, NULL));
    g_autoptr(Original) original = original_open(&(OriginalRequest){ .path = "s.yaml" }, NULL);
    g_autoptr(Scenario) scenario = original_load(original, NULL, NULL, NULL);
    g_autoptr(Arena) arena = arena_new();
    Change *change = offer_add(offer_new(arena, CHANGE_MOVES, "moves"), arena);
    change->amount = count;
    change->moves = g_array_append_vals(arena_array(arena, sizeof(ManualMove)), moves, count);
    for (guint i = 0; i < count; i++)
        change_add_event(change, (i + 1) * SIM_MINUTE, EVENT_MOVE,
                         json_pack("{ss si ss ss}", "data", "d", "shard", 0, "from",
                                   arena_printf(arena, "n-%u", moves[i].from + 1), "to",
                                   arena_printf(arena, "n-%u", moves[i].to + 1)));
    Ranks alone = { .size = 1 };
    g_autoptr(Runner) runner = runner_new(original, &(RunnerOptions){ &alone, 1, .progress = go_on }, NULL);
    Trials trials = { original, runner, .aim.scenario = scenario, .first_seed = seed, .seeds = seeds, .arena = arena };
    Trial trial = { .remedy = remedy_with((Remedy){ 0 }, change, arena) };
    examine_moves(&trials, &trial);
    cr_assert_null(trials.error, "%s", trials.error->message);
    return trial.harm;
}

Test(advise_moves, each_copy_of_a_shard_must_stay)
{
    const ManualMove both[] = { { 0, 0, 2 }, { 0, 1, 3 } };
    cr_expect_null(harm_of_moves("", both, 2, 1, 1));
    cr_expect_not_null(harm_of_moves("{at: 10m, move: {data: d, shard: 0, from: n-3, to: n-1}}", both, 2, 1, 1));
    cr_expect_not_null(harm_of_moves("{at: 10m, move: {data: d, shard: 0, from: n-4, to: n-2}}", both, 2, 1, 1));
}

Test(advise_moves, a_copy_may_pass_through_a_node)
{
    cr_expect_null(harm_of_moves("", (ManualMove[]){ { 0, 0, 2 }, { 0, 2, 3 } }, 2, 1, 1));
}

Test(advise_moves, a_move_must_last_on_every_seed)
{
    const char *drain = "{at: 10m, drain: {nodes: {random: 1}, remove: false}}";
    const ManualMove move = { 0, 0, 2 };
    uint64_t seed = 1;
    while (harm_of_moves(drain, &move, 1, seed, 1) || !harm_of_moves(drain, &move, 1, seed + 1, 1))
        cr_assert_lt(++seed, 60, "no seed that keeps the move is followed by one that undoes it");
    cr_expect_not_null(harm_of_moves(drain, &move, 1, seed, 2));
}
