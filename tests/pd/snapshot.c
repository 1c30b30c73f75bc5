/* What a run names as its bottleneck when one store is slower than the others. */
#include "tests/support/claims.h"

Test(bottleneck, a_cap_on_operators_that_all_wait_for_one_slow_store_is_not_it)
{
    expect_run("system: pd\n"
               "nodes: [{name: n, count: 6}, {name: slow, disk: {write: 5mb}}]\n"
               "data: [{name: d, shards: 300, shard_size: 96mb}]\n"
               "settings: {schedule.store-limit: 600, schedule.replica-schedule-limit: 4}\n"
               "events: [{at: 0s, drain: {nodes: n-1}}]\n",
               "bottleneck=disk");
}
