#include "api/call/common.h"

#include "sim/util/each.h"

const ShardsimOption common_options[] = {
    SET_OPTION,
    TEXT_OPTION("policy", "PLUGIN.so", "Load your own policy, decider or weight"),
    TEXT_OPTION("upstream", "HOME", "Let this installation's own code decide"),
    SWITCH_OPTION("lockstep", "Check each native decision against --upstream"),
    OUTPUT_OPTION("DIR", "Save here instead of under results/"),
    SWITCH_OPTION("json", "Print the summary as JSON, and nothing else"),
    SWITCH_OPTION("no-report", "Save only summary.json and results.h5"),
    { .name = NULL },
};

static const char *keep_text(Call *call, const char *name)
{
    return arena_own(call->arena, g_strdup(call_text(call, name)), g_free);
}

static bool adopt_policies(Call *call, OriginalRequest *origin, GError **error)
{
    GPtrArray *plugins = arena_list(call->arena);
    origin->plugins = plugins;
    EACH_ITEM (call->request->policies, const OfferedPolicy, offered) {
        bool decides = g_str_equal(offered->name, SET_POLICY_NAME);
        if (decides && origin->policy)
            return input_error("--policy", error, "the request has a policy in memory too; leave one out");
        Plugin *plugin = plugin_adopt(offered->name, &offered->calls, offered->identity, error);
        if (!arena_own(call->arena, plugin, (GDestroyNotify)plugin_free))
            return false;
        g_ptr_array_add(plugins, plugin);
        if (decides)
            origin->policy = plugin->path;
    }
    return true;
}

bool common_read(Call *call, OriginalRequest *origin, GError **error)
{
    *origin = call_origin(call);
    origin->policy = keep_text(call, "policy");
    origin->upstream = keep_text(call, "upstream");
    origin->lockstep = call_has(call, "lockstep");
    if (!adopt_policies(call, origin, error))
        return false;
    if (origin->lockstep && !origin->upstream)
        return input_error("--lockstep", error, "give --upstream HOME to compare with");
    if (origin->upstream && origin->policy)
        return input_error("--upstream", error, "only one can decide; leave it out, or --policy");
    return true;
}

bool common_open_folder(Call *call, const char *name, const char *const *files, const char *const *report_files,
                        Output **output, GError **error)
{
    ShardsimResult *result = call->result;
    result->folder = keep_text(call, "output");
    if (!result->folder && call->request->uses_default_folder)
        result->folder = output_default_folder(call->arena, name);
    *output = NULL;
    if (!result->folder)
        return true;
    result->has_saved_report = !call_has(call, "no-report");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; *files; files++)
        g_ptr_array_add(names, (char *)*files);
    for (; *report_files && result->has_saved_report; report_files++)
        g_ptr_array_add(names, (char *)*report_files);
    g_ptr_array_add(names, NULL);
    *output = output_open(result->folder, (const char *const *)names->pdata, OUTPUT_REPLACE, error);
    return *output != NULL;
}

bool common_save(Call *call, Output *output, GError **error)
{
    ShardsimResult *result = call->result;
    return !call->is_cancelled && (!output || result_commit(result, output, result->has_saved_report, error));
}
