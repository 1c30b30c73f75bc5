/* The system's limit on shards holds under a whole policy too. */
#include "tests/plugin/harness.h"

static void do_nothing(G_GNUC_UNUSED Shardsim *sim, G_GNUC_UNUSED void *state, G_GNUC_UNUSED const ShardsimEvent *event)
{
}

Test(limits, requests_past_the_limit_on_shards_are_refused)
{
    static const char yaml[] = "nodes: [{name: n, count: 2}]\ndata: [{name: a, shards: 3}]\n"
                               "settings: {cluster.max_shards_per_node: 2}\nevents:\n"
                               "  - {at: 1m, set: {settings: {cluster.max_shards_per_node: 4}}}\n"
                               "  - {at: 2m, every: 1m, times: 2, create_data: {name: b}}\n"
                               "  - {at: 4m, set: {settings: {number_of_replicas: 2}}}\n";
    g_autoptr(Record) record = run_plugin((ShardsimPlugin){ .on_event = do_nothing }, yaml);
    cr_expect_eq(record->totals.refused, 3);
    cr_expect_not_null(find_mark(record, LOG_REFUSAL, "the data at time 0"));
    cr_expect_not_null(find_mark(record, LOG_REFUSAL, "add 2 shard copies to 8"));
    cr_expect_not_null(find_mark(record, LOG_REFUSAL, "add 4 shard copies to 8"));
}
