/* Random scenarios give the same run with the model's short cuts as with the plain versions.
 * SHARDSIM_SEEDS=FIRST-LAST replaces the quick sample. */
#include "models/cluster/policy.h"
#include "models/elasticsearch/allocator/balancer.h"
#include "models/elasticsearch/allocator/desired_balance.h"
#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/fast/delta_bounds.h"
#include "models/elasticsearch/routing/shard_routing.h"
#include "models/elasticsearch/system.h"
#include "tests/elasticsearch/claims.h"
#include "tests/elasticsearch/crowded.h"
#include "tests/elasticsearch/plain.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"

typedef struct {
    void (*balance)(Allocator *allocator);
    void (*look_ahead)(void *policy, SimTime next_ns);
} Variant;

static Record *run_variant(const Scenario *scenario, uint64_t seed, Variant variant)
{
    PolicyType policy = *(const PolicyType *)scenario->system->policy;
    Profile profile = *(const Profile *)policy.profile;
    System system = *scenario->system;
    Scenario variant_scenario = *scenario;
    profile.balance = variant.balance ? variant.balance : profile.balance;
    policy.look_ahead = variant.look_ahead ? variant.look_ahead : policy.look_ahead;
    policy.profile = &profile;
    system.policy = &policy;
    variant_scenario.system = &system;
    Record *record = run_scenario(&variant_scenario, &(RunOptions){ .seed = seed, .keep_history = true }, NULL);
    cr_assert_not_null(record);
    if (variant.balance)
        plain_forget_reasons(record);
    return record;
}

static void compare_seed(char *(*write)(const char *, uint64_t), uint64_t seed, Variant fast, Variant plain)
{
    static const char *const names[] = { "opensearch-2", "opensearch-3", "elasticsearch-7" };
    g_autofree char *yaml = write(names[seed % G_N_ELEMENTS(names)], seed);
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Record) one = run_variant(scenario, seed, fast);
    g_autoptr(Record) other = run_variant(scenario, seed, plain);
    g_autofree char *difference =
        plain.look_ahead ? rounded_difference(one, other, NULL) : record_difference(one, other);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_elasticsearch: %s\n%s", seed, difference,
                   yaml);
}

static void compare(char *(*write)(const char *, uint64_t), uint64_t last, Variant fast, Variant plain)
{
    Seeds seeds = seeds_to_try(last);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        compare_seed(write, seed, fast, plain);
}

Test(short_cuts, balancer)
{
    compare(random_scenario, 90, (Variant){ .balance = balancer_run }, (Variant){ .balance = plain_balance });
}

Test(short_cuts, balancer_when_crowded)
{
    compare(crowded_scenario, 30, (Variant){ .balance = balancer_run }, (Variant){ .balance = plain_balance });
}

static char *on_version_8(G_GNUC_UNUSED const char *system, uint64_t seed)
{
    return random_scenario("elasticsearch-8", seed);
}

static void balance_as_version_8(Allocator *allocator)
{
    ((const Profile *)((const PolicyType *)elasticsearch_8_system.policy)->profile)->balance(allocator);
}

/* Every copy is a suspect, and every shard is resumed. */
static void balance_asking_all(Allocator *allocator)
{
    GArray *shards = g_array_set_size(allocator->desired->first_shards, 0);
    for (uint32_t i = 0; i < allocator->index_order->len; i++) {
        const IndexMetadata *index = index_at(allocator, ids_at(allocator->index_order, i));
        for (ShardId shard = index->first_shard; shard < index->first_shard + index->shards; shard++) {
            ids_add(shards, shard);
            EACH_ROUTING (allocator, shard, copy)
                shard_routing_mark_dirty(allocator, copy);
        }
    }
    balance_as_version_8(allocator);
}

Test(short_cuts, desired_balance)
{
    compare(on_version_8, 30, (Variant){ .balance = balance_as_version_8 }, (Variant){ .balance = balance_asking_all });
}

static void balance_as_profile(Allocator *allocator)
{
    (allocator->profile->weighs_load_and_bytes ? balance_as_version_8 : balancer_run)(allocator);
}

static void compare_on_all_systems(void (*plain)(Allocator *))
{
    compare(random_scenario, 30, (Variant){ .balance = balance_as_profile }, (Variant){ .balance = plain });
    compare(crowded_scenario, 30, (Variant){ .balance = balance_as_profile }, (Variant){ .balance = plain });
    compare(on_version_8, 12, (Variant){ .balance = balance_as_profile }, (Variant){ .balance = plain });
}

/* This reroute and the next refresh pass over no node. */
static void balance_stirring_all(Allocator *allocator)
{
    for (uint32_t i = 0; i < allocator->nodes->len; i++)
        node_mark_dirty(allocator, ids_at(allocator->nodes, i));
    balance_as_profile(allocator);
}

Test(short_cuts, calm_nodes_before_time_0)
{
    compare_on_all_systems(balance_stirring_all);
}

static void balance_with_room_for_one_index(Allocator *allocator)
{
    counts_forget_all(allocator->counts);
    allocator->counts->most_bytes = 1;
    balance_as_profile(allocator);
}

Test(short_cuts, counts_that_are_not_kept)
{
    compare_on_all_systems(balance_with_room_for_one_index);
}

/* The plain balancer weighs no sizes, so here the ranking is held against deltas measured one by one. */
static void check_ranking(Allocator *allocator)
{
    if (allocator->nodes->len > 0 && allocator->index_order->len > 0) {
        weights_add_sizes(allocator);
        g_auto(DeltaBounds) bounds = delta_bounds_start(allocator);
        float last = INFINITY;
        for (uint32_t turn = 0; turn < allocator->index_order->len; turn++) {
            float delta = 0;
            DataId index = delta_bounds_take(&bounds, &delta);
            if (delta != delta_bounds_measure(allocator, index) || delta > last)
                cr_assert_fail("%g follows %g, and measures %g", delta, last, delta_bounds_measure(allocator, index));
            last = delta;
        }
        weights_drop_sizes(allocator->balancer);
    }
    balance_as_version_8(allocator);
}

Test(short_cuts, ranking_with_sizes)
{
    compare(on_version_8, 12, (Variant){ .balance = balance_as_version_8 }, (Variant){ .balance = check_ranking });
}

Test(short_cuts, monitor)
{
    compare(random_scenario, 90, (Variant){ 0 }, (Variant){ .look_ahead = plain_look_ahead });
}

Test(short_cuts, monitor_on_version_8)
{
    compare(on_version_8, 12, (Variant){ 0 }, (Variant){ .look_ahead = plain_look_ahead });
}

/* In 1679 a disk passes the low watermark and stops growing between two ticks. The others round differently. */
Test(short_cuts, monitor_on_rare_seeds)
{
    static const uint64_t seeds[] = { 467, 1398, 1679 };
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        compare_seed(random_scenario, seeds[i], (Variant){ 0 }, (Variant){ .look_ahead = plain_look_ahead });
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
                    seed % 4 == 0 ? "elasticsearch-8" : system, 84 + 5 * random_below(random, 2));
    for (int event = 0; event < 6; event++) {
        uint32_t time_s = random_below(random, 7000);
        g_string_append_printf(text, "  - {at: %us, %s}\n", time_s,
                               actions[random_below(random, G_N_ELEMENTS(actions))]);
    }
    return g_string_free(text, FALSE);
}

Test(short_cuts, monitor_near_a_watermark)
{
    compare(creeping_scenario, 40, (Variant){ 0 }, (Variant){ .look_ahead = plain_look_ahead });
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

Test(short_cuts, monitor_at_the_flood_stage)
{
    compare(flooded_scenario, 60, (Variant){ 0 }, (Variant){ .look_ahead = plain_look_ahead });
}

static void count_instant(G_GNUC_UNUSED const Cluster *cluster, void *instants)
{
    ++*(int *)instants;
}

Test(short_cuts, monitor_rests_at_the_flood_stage)
{
    g_autoptr(Scenario) scenario =
        scenario_from("duration: 30d\nnodes: [{name: n, count: 2, disk: {capacity: 100gb}}]\n"
                      "data: [{name: d}]\nworkload: [{data: d, writes: 1mb}]\n"
                      "events: [{at: 10s, fill_disk: {nodes: \"*\", to: 96%}}]\n",
                      NULL);
    int instants = 0;
    g_autoptr(Record) run =
        run_scenario(scenario, &(RunOptions){ .observe = count_instant, .context = &instants }, NULL);
    assert_near(run->totals.write_blocked_s, 30 * 86400 - 30, 1e-6);
    cr_assert_lt(instants, 20);
}

static void check_answer(Decision silent, Decision spoken, GString *why)
{
    if (silent != spoken || (spoken == YES) != (why->len == 0))
        cr_assert_fail("the verdict is %d, but %d with the reason \"%s\"", silent, spoken, why->str);
    g_string_truncate(why, 0);
}

static void ask_both_ways(Allocator *allocator)
{
    g_autoptr(GString) why = g_string_new(NULL);
    for (RoutingId id = 0; id < allocator->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocator, id);
        for (uint32_t i = 0; copy->state != FREE_ROUTING && i < allocator->nodes->len; i++) {
            NodeId node = ids_at(allocator->nodes, i);
            for (unsigned mode = ASK_USUAL; mode <= ASK_RECONCILER; mode *= 2)
                check_answer(deciders_can_allocate(allocator, copy, node, mode, NULL),
                             deciders_can_allocate(allocator, copy, node, mode, why), why);
        }
        if (copy->state != STARTED)
            continue;
        check_answer(deciders_can_remain(allocator, copy, NULL), deciders_can_remain(allocator, copy, why), why);
        check_answer(deciders_can_rebalance(allocator, copy, NULL), deciders_can_rebalance(allocator, copy, why), why);
    }
    balancer_run(allocator);
}

Test(short_cuts, asking_why_changes_no_verdict_and_no_run)
{
    compare(random_scenario, 24, (Variant){ .balance = balancer_run }, (Variant){ .balance = ask_both_ways });
    compare(crowded_scenario, 6, (Variant){ .balance = balancer_run }, (Variant){ .balance = ask_both_ways });
}
