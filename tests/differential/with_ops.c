#include "tests/differential/with_ops.h"

#include <criterion/criterion.h>

#include "models/cluster/policy.h"
#include "tests/support/difference.h"
#include "tests/support/random_scenario.h"
#include "tests/support/simulate.h"

Record *run_with_ops(const Scenario *scenario, uint64_t seed, const AllocatorOps *ops)
{
    PolicyType policy = *(const PolicyType *)scenario->system->policy;
    Profile profile = *(const Profile *)policy.profile;
    System system = *scenario->system;
    Scenario variant = *scenario;
    cr_assert_eq(profile.ops, &fast_ops);
    profile.ops = ops;
    policy.profile = &profile;
    system.policy = &policy;
    variant.system = &system;
    Record *record = run_scenario(&variant, &(RunOptions){ .seed = seed, .keep_history = true }, NULL);
    cr_assert_not_null(record);
    return record;
}

AllocatorOps rule_on_the_same_clock(void)
{
    AllocatorOps ops = rule_ops;
    ops.next_refresh_ns = fast_ops.next_refresh_ns;
    return ops;
}

void expect_same_record(const char *yaml, uint64_t seed, const AllocatorOps *ops)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Record) fast = run_with_ops(scenario, seed, &fast_ops);
    g_autoptr(Record) plain = run_with_ops(scenario, seed, ops);
    g_autofree char *difference = record_difference(fast, plain);
    cr_expect_null(difference, "SHARDSIM_SEEDS=%" G_GUINT64_FORMAT " test_differential: %s\n%s", seed, difference,
                   yaml);
}

void expect_record_of_rule(char *(*write)(uint64_t seed), uint64_t seed)
{
    AllocatorOps rule = rule_on_the_same_clock();
    g_autofree char *yaml = write(seed);
    expect_same_record(yaml, seed, &rule);
}

void expect_records_of_rule(char *(*write)(uint64_t seed), uint64_t quick_sample)
{
    Seeds seeds = seeds_to_try(quick_sample);
    for (uint64_t seed = seeds.first; seed <= seeds.last; seed++)
        expect_record_of_rule(write, seed);
}
