/* A run that branches off another scenario's, at a junction where both have the same past, ends as one from the start.
 * SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "models/systems.h"
#include "sim/kernel/random.h"
#include "sim/util/each.h"
#include "tests/support/difference.h"
#include "tests/support/other_kinds.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

typedef struct {
    const Scenario *scenario;
    bool was_taken;
} Turn;

typedef struct {
    unsigned at_placement, at_event;
} Branches;

static const Scenario *take_turn(void *context)
{
    Turn *turn = context;
    turn->was_taken = true;
    return turn->scenario;
}

static bool has_past(const GArray *junctions, const char *past)
{
    EACH_ITEM (junctions, const Junction, junction)
        if (g_str_equal(junction->past, past))
            return true;
    return false;
}

/* At the last junction that they share. */
static void compare(const Scenario *trunk, const Scenario *branch, uint64_t seed, Branches *branches)
{
    g_autoptr(Arena) arena = arena_new();
    const GArray *own = scenario_junctions(branch, arena), *of_trunk = scenario_junctions(trunk, arena);
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    EACH_ITEM (of_trunk, const Junction, junction)
        if (has_past(own, junction->past))
            g_array_append_val(shared, junction->first_event);
    if (shared->len == 0)
        return;
    Turn turn = { .scenario = branch };
    RunOptions options = { .seed = seed };
    g_autoptr(Record) plain = run_scenario(branch, &options, NULL);
    options.branch = take_turn;
    options.context = &turn;
    options.junction = g_array_index(shared, uint32_t, shared->len - 1);
    g_autoptr(Record) branched = run_scenario(trunk, &options, NULL);
    if (!turn.was_taken || !plain)
        return;
    g_autofree char *difference = totals_difference(plain, branched);
    g_autofree char *from = scenario_to_yaml(trunk, seed), *to = scenario_to_yaml(branch, seed);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_differential: at %u: %s\n%s\n%s", seed,
                   options.junction, difference, from, to);
    ++*(options.junction == JUNCTION_OF_PLACEMENT ? &branches->at_placement : &branches->at_event);
}

/* Gives each setting that is a pace some value that it takes. */
static void add_paces(GPtrArray *overrides, const char *yaml, const Scenario *scenario, Random *random)
{
    static const char *const values[][3] = { { "1", "7s", "3mb" }, { "90", "2m", "900mb" }, { "0", "0s", "0" } };
    g_autoptr(GPtrArray) rows = system_settings(scenario->system, false);
    EACH_POINTER (rows, const Setting, row) {
        const char *const *tried = values[random_below(random, 21) / 10];
        for (size_t i = 0; row->is_pace && i < G_N_ELEMENTS(*values); i++) {
            g_autofree char *assignment = g_strdup_printf("%s=%s", row->key, tried[2 - i]);
            ScenarioOptions options = { systems, (const char *[]){ assignment, NULL } };
            g_autoptr(Scenario) changed = scenario_parse(yaml, strlen(yaml), "test.yaml", &options, NULL);
            if (changed) {
                g_ptr_array_add(overrides, g_steal_pointer(&assignment));
                break;
            }
        }
    }
}

/* Adds an event at that moment. Without one, changes the paces and all the events. */
static GPtrArray *draw_changes(const char *yaml, const Scenario *scenario, const char *moment, Random *random)
{
    static const char *const actions[] = {
        "fail: {nodes: {random: 1}}",
        "fail: {nodes: {random: 2}, for: 4m}",
        "drain: {nodes: {random: 1}}",
        "add_nodes: {name: late, count: 2, labels: {zone: d, tier: cold, room: x}}",
        "create_data: {name: late, shards: 2, shard_size: 1gb, workload: {writes: 1mb}}",
        "hot_keys: {data: '*', reads: 300mb, writes: 5mb, for: 9m}",
    };
    GPtrArray *overrides = g_ptr_array_new_with_free_func(g_free);
    const char *action = actions[random_below(random, G_N_ELEMENTS(actions))];
    if (!moment) {
        add_paces(overrides, yaml, scenario, random);
        g_ptr_array_add(overrides, g_strdup_printf("events=[{at: 1m, %s}]", action));
    } else {
        g_ptr_array_add(overrides, g_strdup_printf("events.+={%s, %s}", moment, action));
    }
    if (random_below(random, 4) == 0)
        g_ptr_array_add(overrides, g_strdup("events.+={at: 2h, fail: {nodes: {random: 1}}}"));
    if (random_below(random, 5) == 0)
        g_ptr_array_add(overrides, g_strdup(scenario->duration_ns == SIM_NEVER ? "horizon=7h" : "duration=150m"));
    if (moment && g_str_has_suffix(moment, "m"))
        g_ptr_array_add(overrides, g_strdup("overtime=2h"));
    return overrides;
}

static Scenario *draw_relative(const char *yaml, const Scenario *scenario, const char *moment, Random *random)
{
    g_autoptr(GPtrArray) overrides = draw_changes(yaml, scenario, moment, random);
    g_ptr_array_add(overrides, NULL);
    ScenarioOptions options = { systems, (const char *const *)overrides->pdata };
    return scenario_parse(yaml, strlen(yaml), "test.yaml", &options, NULL);
}

static void compare_relatives(const char *yaml, uint64_t seed, Branches *branches)
{
    static const char *const moments[] = { "at: 0",          "at: 95s",          "at: 10m", "at: 17m", "at: 1h",
                                           "after: settled", "after: recovered", NULL,      NULL,      NULL };
    g_autoptr(Random) random = random_new(seed, "relatives");
    const char *moment = moments[random_below(random, G_N_ELEMENTS(moments))];
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Scenario) trunk = draw_relative(yaml, scenario, moment, random);
    g_autoptr(Scenario) branch = draw_relative(yaml, scenario, moment, random);
    if (trunk && branch)
        compare(trunk, branch, seed, branches);
}

Test(branching, gives_the_record_of_a_run_from_the_start)
{
    static const char *const names[] = { "opensearch-2", "pd",           "elasticsearch-8", "elasticsearch-7",
                                         "pd",           "opensearch-3", "elasticsearch-9" };
    Seeds seeds = seeds_to_try(120);
    Branches branches = { 0 };
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        const char *system = names[seed % G_N_ELEMENTS(names)];
        g_autofree char *yaml = seed % 5 == 0 && !g_str_equal(system, "pd") ? other_kinds_scenario(system, seed)
                                                                            : random_scenario(system, seed);
        compare_relatives(yaml, seed, &branches);
    }
    cr_expect_geq(branches.at_placement, (seeds.last - seeds.first) / 8);
    cr_expect_geq(branches.at_event, (seeds.last - seeds.first) / 8);
}
