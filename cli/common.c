#include "cli/common.h"

bool common_parse(const Command *command, const GOptionEntry *own, char **argv, CommonFlags *flags, GError **error)
{
    const GOptionEntry common[] = {
        SET_ENTRY(flags->overrides),
        { "policy", 0, 0, G_OPTION_ARG_FILENAME, &flags->policy, "Load your own policy, decider or weight", "PLUGIN.so" },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->folder, "Save here instead of under results/", "DIR" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &flags->json, "Print the summary as JSON, and nothing else", NULL },
        { "no-report", 0, 0, G_OPTION_ARG_NONE, &flags->no_report, "Save only summary.json and results.h5", NULL },
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, FALSE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    g_array_append_vals(entries, common, G_N_ELEMENTS(common));
    return command_parse(command, (const GOptionEntry *)entries->data, argv, &flags->path, error);
}

void common_clear(CommonFlags *flags)
{
    g_free(flags->path);
    g_free(flags->folder);
    g_free(flags->policy);
    g_strfreev(flags->overrides);
}
