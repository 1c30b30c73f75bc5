/* An aged start is at rest, and keeps every rule that a fresh one keeps. */
#include <criterion/criterion.h>
#include <string.h>

#include "models/elasticsearch/deciders/deciders.h"
#include "models/elasticsearch/master/allocator.h"
#include "tests/support/random_scenario.h"
#include "tests/support/sanitized.h"
#include "tests/support/simulate.h"

/* The scenario's nodes, data and settings, with nothing that could start a move: no placement, load, lifecycle or
 * event. */
static char *scenario_left_alone(const char *system, uint64_t seed)
{
    g_autofree char *yaml = random_scenario(system, seed);
    *strstr(yaml, "events:\n") = '\0';
    g_autoptr(GRegex) causes =
        g_regex_new(", placement: .*\\]\\]|^(workload|horizon|duration|start): .*\n|^.*lifecycle: .*\n",
                    G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(causes, yaml, -1, 0, "", 0, NULL);
}

typedef struct {
    uint32_t misplaced, beside_a_sibling, changes;
} Flaws;

static void ask_deciders(const Cluster *cluster, void *context)
{
    Flaws *flaws = context;
    const RoutingAllocation *allocation = allocation_of(cluster->policy);
    for (RoutingId id = 0; cluster_now(cluster) == 0 && id < allocation->routings->len; id++) {
        const ShardRouting *copy = routing_at(allocation, id);
        if (copy->state != STARTED)
            continue;
        flaws->misplaced += deciders_can_remain(allocation, copy, NULL) == NO;
        const char *host = allocation->settings.same_host ? routing_node_at(allocation, copy->node)->host : NULL;
        EACH_ROUTING (allocation, copy->shard, other)
            flaws->beside_a_sibling += host && other != copy && other->state == STARTED &&
                                       routing_node_at(allocation, other->node)->host == host &&
                                       !index_is_everywhere(allocation, copy->index);
    }
}

static Flaws flaws_of(const char *yaml, const char *start)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, (const char *const[]){ start, "duration=5m", NULL });
    g_autoptr(Record) record = simulate_scenario(scenario, scenario->seed);
    Flaws flaws = { .changes = record->moves->len };
    record_free(run_scenario(
        scenario, &(RunOptions){ .seed = scenario->seed, .observe = ask_deciders, .context = &flaws }, NULL));
    return flaws;
}

static void try_system(const char *system)
{
    Seeds seeds = seeds_to_try(150);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *yaml = scenario_left_alone(system, seed);
        Flaws aged = flaws_of(yaml, "start=aged");
        cr_expect_eq(aged.changes, 0, "%u moves follow the start of\n%s", aged.changes, yaml);
        cr_expect_eq(aged.beside_a_sibling, 0, "two copies share a host in\n%s", yaml);
        cr_expect(aged.misplaced == 0 || flaws_of(yaml, "start=fresh").misplaced > 0, "copies must leave in\n%s", yaml);
    }
}

Test(aged_start, rests_and_keeps_the_rules_under_opensearch)
{
    try_system("opensearch-2");
    try_system("opensearch-3");
}

Test(aged_start, rests_and_keeps_the_rules_under_elasticsearch)
{
    try_system("elasticsearch-7");
    try_system("elasticsearch-8");
    try_system("elasticsearch-9");
}

/* PD's checkers would move any peer that breaks a rule. Some rules fight the balancer for ever, and so do nearly full
 * disks and regions far above the average, which are left out. Merges wait for their hour. */
Test(aged_start, rests_under_pd_if_pd_ever_does)
{
    g_autoptr(GRegex) sizes = g_regex_new("shard_size: [14]gb", 0, 0, NULL);
    Seeds seeds = seeds_to_try(SANITIZED ? 40 : 150);
    uint64_t restless = 0;
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++) {
        g_autofree char *drawn = scenario_left_alone("pd", seed);
        g_autofree char *yaml = g_regex_replace_literal(sizes, drawn, -1, 0, "shard_size: 200mb", 0, NULL);
        g_autoptr(Scenario) scenario =
            scenario_from(yaml, (const char *const[]){ "nodes.n.disk.capacity=2tb", "schedule.merge-schedule-limit=0",
                                                       "horizon=3h", NULL });
        g_autoptr(Record) record = simulate_scenario(scenario, seed);
        if (record->totals.outcome == OUTCOME_MOVING || record->totals.outcome == OUTCOME_CYCLING)
            restless++;
        else
            cr_expect_eq(record->moves->len, 0, "%u moves follow the start of\n%s", record->moves->len, yaml);
    }
    cr_expect_leq(restless, 1 + (seeds.last - seeds.first) / 6, "%d runs never rest", (int)restless);
}
