#include "analysis/store/result_file.h"
#include "analysis/studies/tune/tuner.h"
#include "cli/publish.h"
#include "cli/search.h"

static void print_notes(const Experiment *experiment, guint first)
{
    for (guint i = first; i < experiment->notes->len; i++)
        terminal_print(stderr, "note: %s\n", (const char *)experiment->notes->pdata[i]);
}

static bool conduct(Call *call, Search *search, const char *const *varied, TunerRequest goal, GError **error)
{
    ExperimentRequest request = { STUDY_TUNE, varied, search->first_seed, search->seeds, 0 };
    g_autoptr(Experiment) experiment = experiment_new(&request, &search->request, error);
    if (!experiment || !search_open_original(search, error))
        return false;
    g_autoptr(Tuner) tuner = tuner_new(experiment, search->original, goal, error);
    if (!tuner)
        return false;
    const Study *study = experiment->study;
    print_notes(experiment, 0);
    guint told = experiment->notes->len;
    const char *files[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, NULL };
    if (!search_begin(search, call, study->name, files, error) || !tuner_run(tuner, search->runner, error))
        return false;
    search_end(search);
    print_notes(experiment, told);
    if (!publish_study(study, &search->flags, search->output, error))
        return false;
    if (study->answer == STUDY_NONE) {
        call->status = STATUS_UNMET;
        fflush(stdout);
        terminal_print(stderr, "%s\n", study->tuning.open == 0 ? "no point serves" : "no point was found to serve");
    }
    return true;
}

static bool tune(Call *call, GError **error)
{
    char **varied = NULL, **minimised = NULL, **minimized = NULL, *typed_runs = NULL;
    const GOptionEntry entries[] = {
        { "vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &varied, "A key's values, or LOW..HIGH[:STEP]; repeatable",
          "KEY=V1,V2,..." },
        { "minimise", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &minimised,
          "The figure to make least, as an expect line names it", "FIGURE" },
        { "minimize", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &minimized, "The same as --minimise", "FIGURE" },
        { "runs", 0, 0, G_OPTION_ARG_FILENAME, &typed_runs,
          "The most runs to make; the default is under a third of a sweep's", "N" },
        { .long_name = NULL },
    };
    g_auto(Search) search = { 0 };
    guint64 runs = 0;
    if (!search_parse(&search, call, entries, error) ||
        !search_parse_count("--runs", typed_runs, STUDY_MAX_RUNS, &runs, error))
        return false;
    char **figures = minimised ? minimised : minimized;
    if (!figures || figures[1] || (minimised && minimized))
        return input_error(
            call->command->name, error,
            "give --minimise FIGURE once, such as --minimise monthly_cost; bound other figures with expect lines");
    if (!varied)
        return input_error(call->command->name, error, "give --vary KEY=VALUES, such as --vary nodes.data.count=3..12");
    TunerRequest goal = { *figures, runs };
    return search_join(&search, error) &&
           (search.ranks.rank > 0 || conduct(call, &search, (const char *const *)varied, goal, error));
}

const Command tune_command = {
    .name = "tune",
    .operand = "SCENARIO",
    .summary = "Find the values that make a figure least while every expect line holds.",
    .run = tune,
};
