#include "cli/common.h"

#include "analysis/report/report.h"
#include "cli/terminal.h"

bool common_parse(Call *call, const GOptionEntry *own, CommonFlags *flags, GError **error)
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
    g_autoptr(GArray) entries = command_entries_with(own, common, G_N_ELEMENTS(common));
    if (!command_parse(call, (const GOptionEntry *)entries->data, error))
        return false;
    if (flags->lockstep && !flags->upstream)
        return input_error("--lockstep", error, "give --upstream HOME to compare with");
    if (flags->upstream && flags->policy)
        return input_error("--upstream", error, "only one can decide; leave it out, or --policy");
    return true;
}

void common_note_undrawn(const GError *undrawn)
{
    if (undrawn)
        terminal_print(stderr, "note: %s; shardsim report draws them later\n", undrawn->message);
}

void common_print_verdict(const CommonFlags *flags, const char *verdict)
{
    g_autofree char *page = g_build_filename(flags->folder, REPORT_FILE_NAME, NULL);
    terminal_print(stdout, "%sResults are in %s\n", verdict, flags->folder);
    if (!flags->no_report)
        terminal_print(stdout, "The report is %s\n", page);
}
