#include "analysis/studies/runner/original.h"

#include <string.h>

#include "analysis/metrics/metrics.h"
#include "analysis/metrics/risk_line.h"
#include "models/plugin/declared.h"
#include "models/systems.h"
#include "sim/util/each.h"
#include "sim/util/files.h"

static void digest(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static char *take_fingerprint(const Original *original)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest(checksum, SHARDSIM_VERSION);
    g_checksum_update(checksum, (const guchar *)original->source->str, (gssize)original->source->len);
    for (const char *const *fixed = original->request.overrides; fixed && *fixed; fixed++)
        digest(checksum, *fixed);
    if (original->upstream) {
        digest(checksum, original->upstream->version);
        digest(checksum, original->upstream->lockstep ? "checks" : "decides");
    }
    EACH_POINTER (original->policies, const Plugin, plugin)
        digest(checksum, plugin->digest);
    for (const Metric *metric = metrics; metric->key; metric++)
        digest(checksum, metric->key);
    return arena_text(original->arena, g_checksum_get_string(checksum));
}

Original *original_open(const OriginalRequest *request, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Original) original = arena_alloc(arena, 1, sizeof *original);
    *original = (Original){ *request, .policies = arena_list(arena), .arena = arena };
    if (request->plugins)
        g_ptr_array_extend(original->policies, request->plugins, NULL, NULL);
    const Plugin *plugin = NULL;
    if (!original_find_policy(original, request->policy, &plugin, error))
        return NULL;
    if (request->upstream) {
        original->upstream = upstream_open(request->upstream, request->lockstep, error);
        if (!arena_own(arena, original->upstream, (GDestroyNotify)upstream_free))
            return NULL;
    }
    g_autoptr(GString) read =
        request->source ? NULL : file_read(request->path, TREE_MAX_FILE_BYTES, (SourceLocation){ 0 }, error);
    const GString *source = request->source ? request->source : read;
    if (!source)
        return NULL;
    original->source = g_string_append_len(arena_string(arena), source->str, (gssize)source->len);
    original->fingerprint = take_fingerprint(original);
    return g_steal_pointer(&original);
}

void original_free(Original *original)
{
    arena_free(original->arena);
}

bool original_find_policy(Original *original, const char *path, const Plugin **plugin, GError **error)
{
    EACH_POINTER (original->policies, const Plugin, known) {
        if (g_strcmp0(known->path, path) == 0) {
            *plugin = known;
            return true;
        }
    }
    Plugin *chosen = NULL;
    bool is_chosen = plugin_choose(path, &chosen, error);
    if (chosen)
        g_ptr_array_add(original->policies, arena_own(original->arena, chosen, (GDestroyNotify)plugin_free));
    *plugin = chosen;
    return is_chosen;
}

Scenario *original_load(Original *original, const char *const *overrides, const char *policy, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (const char *const *fixed = original->request.overrides; fixed && *fixed; fixed++)
        g_ptr_array_add(all, (char *)*fixed);
    for (; overrides && *overrides; overrides++)
        g_ptr_array_add(all, (char *)*overrides);
    g_ptr_array_add(all, NULL);
    const Plugin *plugin = NULL;
    if (!original_find_policy(original, policy ? policy : original->request.policy, &plugin, error))
        return NULL;
    ScenarioOptions options = { .systems = systems, .overrides = (const char *const *)all->pdata };
    g_autoptr(Scenario) scenario =
        upstream_load(original->upstream, original->request.path, original->source, &options, error);
    if (scenario && policy) /* one of several, each of which takes the parameters that it knows */
        declared_drop_unknown(plugin, scenario);
    return scenario && plugin_attach(plugin, scenario, error) ? g_steal_pointer(&scenario) : NULL;
}

Scenario *original_load_to_judge(Original *original, const char *command,
                                 const char *(*defaults)(const Scenario *scenario, Arena *arena), const char **lines,
                                 GError **error)
{
    g_autoptr(Scenario) scenario = original_load(original, NULL, NULL, error);
    if (!scenario || !risk_lines_check_not_alone(scenario, command, error))
        return NULL;
    if (scenario->expectation_count > 0)
        return g_steal_pointer(&scenario);
    *lines = defaults(scenario, original->arena);
    return original_load(original, (const char *[]){ *lines, NULL }, NULL, error);
}

bool overrides_set_seed(const char *const *overrides)
{
    for (; overrides && *overrides; overrides++) {
        g_autofree char *key = g_strndup(*overrides, strcspn(*overrides, "="));
        if (g_ascii_strcasecmp(g_strstrip(key), "seed") == 0)
            return true;
    }
    return false;
}
