#include "cli/common.h"

bool common_parse(const Command *command, const GOptionEntry *own, char **argv, CommonFlags *flags, GError **error)
{
    const GOptionEntry common[] = {
        SET_ENTRY(flags->overrides),
        { "policy", 0, 0, G_OPTION_ARG_FILENAME, &flags->policy, "Load your own policy, decider or weight",
          "PLUGIN.so" },
        { "upstream", 0, 0, G_OPTION_ARG_FILENAME, &flags->upstream, "Let this installation's own code decide",
          "HOME" },
        { "lockstep", 0, 0, G_OPTION_ARG_NONE, &flags->lockstep, "Check each native decision against --upstream",
          NULL },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->folder, "Save here instead of under results/", "DIR" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print the summary as JSON, and nothing else", NULL },
        { "no-report", 0, 0, G_OPTION_ARG_NONE, &flags->no_report, "Save only summary.json and results.h5", NULL },
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    g_array_append_vals(entries, common, G_N_ELEMENTS(common));
    if (!command_parse(command, (const GOptionEntry *)entries->data, argv, &flags->path, error))
        return false;
    if (flags->lockstep && !flags->upstream)
        return source_location_fail((SourceLocation){ .file = "--lockstep" }, error,
                                    "give --upstream HOME to compare with");
    if (flags->upstream && flags->policy)
        return source_location_fail((SourceLocation){ .file = "--upstream" }, error,
                                    "only one can decide; leave it out, or --policy");
    return true;
}

void common_clear(CommonFlags *flags)
{
    g_free(flags->path);
    g_free(flags->folder);
    g_free(flags->policy);
    g_free(flags->upstream);
    g_strfreev(flags->overrides);
}
