#include "tests/differential/pd_profile.h"

#include <criterion/criterion.h>

#include "models/cluster/policy.h"
#include "models/pd/extension.h"

Record *run_with_tables(const Scenario *scenario, const SchedulerOps *schedulers, const PatrolOps *patrol,
                        RunOptions options)
{
    PolicyType policy = *(const PolicyType *)scenario->system->policy;
    System system = *scenario->system;
    Scenario copy = *scenario;
    policy.profile = &(PdProfile){ NULL, schedulers, patrol };
    if (!schedulers->take_in_loads)
        policy.loads_changing = NULL;
    system.policy = &policy;
    copy.system = &system;
    options.seed = scenario->seed;
    options.keep_history = true;
    g_autoptr(GError) error = NULL;
    Record *record = run_scenario(&copy, &options, &error);
    cr_assert_not_null(record, "seed %d: %s", (int)scenario->seed, error->message);
    return record;
}
