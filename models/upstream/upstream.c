#include "models/upstream/upstream.h"

#include "models/upstream/child.h"
#include "models/upstream/elasticsearch/java.h"
#include "models/upstream/pd/session.h"

#define HOMES "give the top folder of OpenSearch or Elasticsearch, a conda prefix that has one, or the word pd"

/* Each looks at HOME. It returns false, without an error, if that is none of its business. */
static bool (*const openers[])(const char *home, Upstream *upstream, GError **error) = { pd_session_open, java_open };

static const char *why_unknown(const char *home)
{
    if (g_file_test(home, G_FILE_TEST_IS_DIR))
        return "no server's jar is in its lib/; " HOMES;
    return g_file_test(home, G_FILE_TEST_EXISTS) ? "it is a file; " HOMES : "there is no such folder; " HOMES;
}

Upstream *upstream_open(const char *home, bool lockstep, GError **error)
{
    g_autoptr(Upstream) upstream = g_new0(Upstream, 1);
    g_autoptr(GError) cause = NULL;
    upstream->lockstep = lockstep;
    for (size_t i = 0; i < G_N_ELEMENTS(openers) && !cause; i++)
        if (openers[i](home, upstream, &cause))
            return g_steal_pointer(&upstream);
    /* Not source_location_fail: the cause may quote several lines of a compiler. */
    g_set_error(error, INPUT_ERROR, 0, "--upstream %s: %s", home, cause ? cause->message : why_unknown(home));
    return NULL;
}

void upstream_free(Upstream *upstream)
{
    if (!upstream)
        return;
    g_free(upstream->version);
    g_free(upstream->release);
    g_strfreev(upstream->argv);
    g_free(upstream);
}

static Scenario *load(const char *path, const GString *text, const ScenarioOptions *options, GError **error)
{
    return text ? scenario_parse(text->str, text->len, path, options, error) : scenario_load(path, options, error);
}

static void add_note(Scenario *scenario, const char *note)
{
    const char **notes = arena_alloc(scenario->arena, scenario->notes.count + 1, sizeof *notes);
    notes[0] = arena_text(scenario->arena, note);
    for (size_t i = 0; i < scenario->notes.count; i++)
        notes[i + 1] = scenario->notes.items[i];
    scenario->notes = (Words){ notes, scenario->notes.count + 1 };
}

Scenario *upstream_load(const Upstream *upstream, const char *path, const GString *text, const ScenarioOptions *options,
                        GError **error)
{
    if (!upstream)
        return load(path, text, options, error);
    g_autoptr(Scenario) as_written = load(path, text, options, NULL);
    bool same_system = as_written && g_str_equal(as_written->system->name, upstream->system);
    if (same_system && g_strcmp0(as_written->version, upstream->release) == 0)
        return g_steal_pointer(&as_written);

    g_autoptr(GPtrArray) overrides = g_ptr_array_new();
    for (const char *const *given = options->overrides; given && *given; given++)
        g_ptr_array_add(overrides, (char *)*given);
    g_autofree char *system = g_strconcat("system=", upstream->system, NULL);
    g_ptr_array_add(overrides, system);
    g_autofree char *version = g_strconcat("version=", upstream->release ? upstream->release : "null", NULL);
    g_ptr_array_add(overrides, version);
    g_ptr_array_add(overrides, NULL);
    ScenarioOptions forced = *options;
    forced.overrides = (const char *const *)overrides->pdata;
    Scenario *scenario = load(path, text, &forced, error);
    if (same_system && scenario && !as_written->version)
        return scenario;
    g_autofree char *note =
        same_system ? g_strdup_printf("--upstream is %s, so the version is %s, not %s", upstream->version,
                                      upstream->release, as_written->version ? as_written->version : "the newest")
                    : g_strdup_printf("--upstream is %s, so the system is %s, not %s", upstream->version,
                                      upstream->system, as_written ? as_written->system->name : "the scenario's");
    if (scenario)
        add_note(scenario, note);
    else if (as_written && error)
        g_prefix_error(error, "%s: ", note);
    return scenario;
}

Record *upstream_run(const Upstream *upstream, UpstreamWorker *worker, const Scenario *scenario,
                     const RunOptions *options, GError **error)
{
    if (!upstream)
        return run_scenario(scenario, options, error);
    if (!worker->child)
        worker->child = child_start(upstream->version, upstream->argv, error);
    Record *record = worker->child ? upstream->run(upstream, worker, scenario, options, error) : NULL;
    if (record) {
        g_autofree char *label = g_strconcat(upstream->version, upstream->lockstep ? " in lockstep" : "", NULL);
        record->upstream = record_text(record, label);
    }
    return record;
}
