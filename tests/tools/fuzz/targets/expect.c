/* The input is one line of `expect`. It is checked against a small scenario, and judged against that scenario's run. */
#include "analysis/metrics/expect.h"

#include "models/cluster/run.h"
#include "tests/tools/fuzz/load.h"
#include "tests/tools/fuzz/target.h"

static const char world[] =
    "duration: 1h\n"
    "nodes: [{name: a, labels: {zone: east}}, {name: db.example, count: 3, labels: {zone: west}}]\n"
    "data: [{name: logs, shards: 4, shard_size: 1gb}]\n"
    "events:\n"
    "  - {at: 1m, fail: {nodes: a}}\n"
    "  - {at: 30m, every: 1h, times: 3, add_nodes: {name: late, count: 2, labels: {rack: r1}}}\n";

static const Record *world_record(void)
{
    static Scenario *scenario;
    static Record *record;
    if (!record) {
        scenario = load_text(world, NULL);
        g_assert_nonnull(scenario);
        record = run_scenario(scenario, &(RunOptions){ .seed = 1, .keep_history = true }, NULL);
        g_assert_nonnull(record);
    }
    return record;
}

bool fuzz_read(const char *text, G_GNUC_UNUSED size_t length, GError **error)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "'", "''", 0);
    g_autofree char *yaml = g_strdup_printf("%sexpect: ['%s']\n", world, line->str);
    g_autoptr(Scenario) scenario = load_text(yaml, error);
    g_autoptr(Expectations) expectations = scenario ? expectations_new(scenario, error) : NULL;
    if (expectations)
        g_ptr_array_unref(expectations_failures(expectations, world_record()));
    return expectations;
}
