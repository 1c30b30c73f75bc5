/* The model against what OpenSearch's allocator, and running clusters, did with the same scenarios. */
#include "tests/support/cases.h"

#include <criterion/criterion.h>
#include <glib.h>

#include "tests/support/sanitized.h"

#define CASES SOURCE_DIR "/tests/cases/"

Test(cases, agree_with_the_real_allocator)
{
    g_autofree char *faults = cases_disagreements(CASES "opensearch", SANITIZED ? 4 : 12, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, agree_with_a_real_cluster)
{
    g_autofree char *faults = cases_disagreements(CASES "cluster", 200, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, agree_with_a_real_elasticsearch_under_writes)
{
    g_autofree char *faults = cases_disagreements(CASES "running", SANITIZED ? 40 : 200, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, agree_with_both_products_through_flushes_and_a_slow_link)
{
    g_autofree char *faults = cases_disagreements(CASES "measured", 9, NULL);
    cr_assert_str_empty(faults, "%s", faults);
}

Test(cases, a_model_that_never_rebalances_is_caught)
{
    g_autofree char *faults =
        cases_disagreements(CASES "opensearch", 1, (const char *[]){ "cluster.routing.rebalance.enable=none", NULL });
    cr_assert(strstr(faults, "scale-out-threshold-1.yaml: moves has mean 0"), "%s", faults);
    cr_assert(strstr(faults, "scale-out-threshold-1.yaml: copies of"), "%s", faults);
}

Test(cases, a_model_that_copies_too_fast_is_caught)
{
    g_autofree char *faults =
        cases_disagreements(CASES "cluster", 3, (const char *[]){ "indices.recovery.max_bytes_per_sec=20mb", NULL });
    cr_assert(strstr(faults, "kill-node.yaml: recovery_time is"), "%s", faults);
    cr_assert(strstr(faults, "the median error of the times"), "%s", faults);
}
