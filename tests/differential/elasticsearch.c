/* Random scenarios give the same record with fast/ as with the plain rule, in every system and version.
 * SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include <criterion/criterion.h>

#include "models/elasticsearch/fast/caches.h"
#include "tests/differential/with_ops.h"
#include "tests/support/crowded.h"
#include "tests/support/difference.h"
#include "tests/support/other_kinds.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

typedef char *Writer(const char *system, uint64_t seed);

static const char *const systems[] = { "opensearch-2", "opensearch-3", "elasticsearch-7", "elasticsearch-8",
                                       "elasticsearch-9" };

/* Half of a system's seeds go to its newest version, a quarter to the one before, and so on. */
static Scenario *in_some_version(const char *yaml, uint64_t seed)
{
    g_autoptr(Scenario) newest = scenario_from(yaml, NULL);
    const System *system = newest->system;
    for (uint64_t turn = seed / G_N_ELEMENTS(systems); turn % 2 && system->older; turn /= 2)
        system = system->older;
    g_autofree char *version = g_strdup_printf("version=%u.%u", system->major, system->since_minor);
    return system == newest->system ? g_steal_pointer(&newest) : scenario_from(yaml, (const char *[]){ version, NULL });
}

/* A refresh is a step of the clock, so sums over time round differently where fewer are made. */
static void compare_seed(Writer *write, const char *system, uint64_t seed, AllocatorOps ops)
{
    g_autofree char *yaml = write(system, seed);
    g_autoptr(Scenario) scenario = in_some_version(yaml, seed);
    g_autoptr(Record) fast = run_with_ops(scenario, seed, &fast_ops);
    g_autoptr(Record) other = run_with_ops(scenario, seed, &ops);
    g_autofree char *difference = ops.next_refresh_ns == fast_ops.next_refresh_ns
                                      ? record_difference(fast, other)
                                      : rounded_difference(fast, other, NULL);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_differential: %s\n%s", seed, difference,
                   yaml);
}

static void compare(Writer *write, uint64_t last, AllocatorOps ops)
{
    Seeds seeds = seeds_to_try(last);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        compare_seed(write, systems[seed % G_N_ELEMENTS(systems)], seed, ops);
}

Test(elasticsearch, random_clusters)
{
    compare(random_scenario, 160, rule_on_the_same_clock());
}

Test(elasticsearch, crowded_clusters)
{
    compare(crowded_scenario, 80, rule_on_the_same_clock());
}

Test(elasticsearch, other_kinds_of_copy)
{
    compare(other_kinds_scenario, 120, rule_on_the_same_clock());
    compare(other_kinds_scenario, 40, rule_ops);
}

Test(elasticsearch, with_every_refresh)
{
    compare(random_scenario, 100, rule_ops);
}

/* In 1679 a disk passes the low watermark and stops growing between two ticks. The others round differently. */
Test(elasticsearch, with_every_refresh_on_rare_seeds)
{
    compare_seed(random_scenario, "elasticsearch-7", 467, rule_ops);
    compare_seed(random_scenario, "opensearch-2", 1398, rule_ops);
    compare_seed(random_scenario, "elasticsearch-7", 1679, rule_ops);
}

/* Disks begin just under a watermark, and grow in bursts of about a tick. */
static char *creeping_scenario(const char *system, uint64_t seed)
{
    static const char *const actions[] = {
        "hot_keys: {data: d-1, shards: 1, writes: 50mb, growth: 1, for: 20s}",
        "hot_keys: {data: d-2, shards: 1, writes: 20mb, growth: 0, for: 5m}",
        "hot_keys: {data: d-3, shards: 1, writes: 100mb, growth: 1, for: 50s}",
        "partition: {nodes: {random: 1}, for: 25s}",
        "force_merge: {data: d-2}",
        "move: {data: d-2, shard: 0, from: n-1, to: n-3}",
    };
    g_autoptr(Random) random = random_new(seed, "creeping");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nduration: 3h\nnodes: [{name: n, count: 4, disk: {capacity: 100gb}}]\n"
                    "data: [{name: d, count: 3, shard_size: 2gb}]\n"
                    "events:\n  - {at: 1m, fill_disk: {nodes: {random: 3}, to: %u.5%%}}\n",
                    system, 84 + 5 * random_below(random, 2));
    for (int event = 0; event < 6; event++) {
        uint32_t time_s = random_below(random, 7000);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s,
                               actions[random_below(random, G_N_ELEMENTS(actions))]);
    }
    return g_string_free(text, FALSE);
}

static char *flooded_scenario(const char *system, uint64_t seed)
{
    static const char *const actions[] = {
        "fill_disk: {nodes: {random: 2}, to: 96%}",
        "fill_disk: {nodes: \"*\", to: 96%, for: 50m}",
        "partition: {nodes: {random: 1}, for: 25s}",
        "fail: {nodes: {random: 1}, for: 10m}",
        "create_data: {name: new, count: 1, shards: 2, shard_size: 1gb}",
        "workload: {data: d-1, writes: 5mb}",
        "set: {settings: {index.number_of_replicas: 0}}",
        "move: {data: d-2, shard: 0, from: n-1, to: n-3}",
    };
    g_autoptr(Random) random = random_new(seed, "flooded");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "system: %s\nduration: 3h\nnodes: [{name: n, count: 4, disk: {capacity: 100gb}}]\n"
                    "data: [{name: d, count: 3, shard_size: 2gb}]\nevents:\n  - {at: 1m, %s}\n",
                    system, actions[0]);
    for (int event = 0; event < 6; event++) {
        uint32_t time_s = 10 * random_below(random, 700);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s,
                               actions[random_below(random, G_N_ELEMENTS(actions))]);
    }
    return g_string_free(text, FALSE);
}

Test(elasticsearch, near_a_watermark)
{
    compare(creeping_scenario, 40, rule_ops);
}

Test(elasticsearch, at_the_flood_stage)
{
    compare(flooded_scenario, 60, rule_ops);
}

static Caches *caches_with_room_for_one_index(const Caches *original)
{
    Caches *caches = fast_ops.new_caches(original);
    for (size_t i = 0; i < COUNT_RINGS; i++)
        caches->count_rings[i].most_bytes = 1;
    return caches;
}

Test(elasticsearch, counts_that_are_not_kept)
{
    AllocatorOps ops = fast_ops;
    ops.new_caches = caches_with_room_for_one_index;
    compare(random_scenario, 40, ops);
    compare(crowded_scenario, 30, ops);
}

static void check_answer(Decision silent, Decision spoken, GString *why)
{
    if (silent != spoken || (spoken == YES) != (why->len == 0))
        cr_assert_fail("the verdict is %d, but %d with the reason \"%s\"", silent, spoken, why->str);
    g_string_truncate(why, 0);
}

static void ask_both_ways(RoutingAllocation *allocation)
{
    g_autoptr(GString) why = g_string_new(NULL);
    for (RoutingId id = 0; id < allocation->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        for (uint32_t i = 0; copy->state != FREE_ROUTING && i < allocation->nodes->len; i++) {
            NodeId node = ids_at(allocation->nodes, i);
            for (unsigned mode = ASK_USUAL; mode <= ASK_RECONCILER; mode *= 2)
                check_answer(deciders_can_allocate(allocation, copy, node, mode, NULL),
                             deciders_can_allocate(allocation, copy, node, mode, why), why);
        }
        if (copy->state != STARTED)
            continue;
        check_answer(deciders_can_remain(allocation, copy, NULL), deciders_can_remain(allocation, copy, why), why);
        check_answer(deciders_can_rebalance(allocation, copy, NULL), deciders_can_rebalance(allocation, copy, why),
                     why);
    }
    fast_ops.balance(allocation);
}

/* With a `why`, the filters are matched anew and not looked up. */
Test(elasticsearch, asking_why_changes_no_decision_and_no_run)
{
    AllocatorOps ops = fast_ops;
    ops.balance = ask_both_ways;
    compare(random_scenario, 24, ops);
    compare(crowded_scenario, 6, ops);
    compare(other_kinds_scenario, 12, ops);
}
