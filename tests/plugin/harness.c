#include "tests/plugin/harness.h"

#include "tests/support/invariants.h"

Plugin *example(const char *name)
{
    g_autofree char *path = g_strconcat(EXAMPLES_DIR "/", name, ".so", NULL);
    g_autoptr(GError) error = NULL;
    Plugin *plugin = NULL;
    cr_assert(plugin_choose(path, &plugin, &error), "%s", error->message);
    return plugin;
}

static void check_cluster(const Cluster *cluster, void *yaml)
{
    g_autofree char *fault = cluster_fault(cluster);
    if (fault)
        cr_assert_fail("seed %d: %s\n%s", (int)cluster->seed, fault, (const char *)yaml);
}

Record *try_plugin(ShardsimPlugin calls, const char *yaml, uint64_t seed, GError **error)
{
    Plugin plugin = { .calls = calls, .path = "test.so" };
    plugin.calls.name = "tested";
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    if (!plugin_attach(&plugin, scenario, error))
        return NULL;
    RunOptions options = { .seed = seed, .keep_history = true, .observe = check_cluster, .context = (void *)yaml };
    Record *record = run_scenario(scenario, &options, error);
    g_autofree char *fault = record ? record_fault(record) : NULL;
    cr_assert_null(fault, "seed %d: %s\n%s", (int)seed, fault, yaml);
    return record;
}

Record *run_plugin(ShardsimPlugin calls, const char *yaml)
{
    g_autoptr(GError) error = NULL;
    Record *record = try_plugin(calls, yaml, 1, &error);
    cr_assert_not_null(record, "%s", error->message);
    return record;
}

void expect_failure(ShardsimPlugin calls, const char *yaml, const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) record = try_plugin(calls, yaml, 1, &error);
    cr_assert_null(record, "no error with \"%s\"", part);
    cr_expect(g_str_has_prefix(error->message, "test.so: plug-in \"tested\"") && strstr(error->message, part),
              "no \"%s\" in: %s", part, error->message);
}
