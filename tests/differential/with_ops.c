#include "tests/differential/with_ops.h"

#include <criterion/criterion.h>

#include "models/cluster/policy.h"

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
