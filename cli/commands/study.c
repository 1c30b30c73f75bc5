/* sweep and plan, which differ in one flag. */

#include "analysis/store/result_file.h"
#include "analysis/studies/experiment.h"
#include "cli/publish.h"
#include "cli/search.h"
#include "sim/util/each.h"

static bool conduct(Call *call, Search *search, const ExperimentRequest *request, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_new(request, &search->request, error);
    if (!experiment || !search_open_original(search, error) || !experiment_load(experiment, search->original, error))
        return false;
    const Study *study = experiment->study;
    EACH_POINTER (experiment->notes, const char, note)
        terminal_print(stderr, "note: %s\n", note);
    const char *files[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, NULL };
    if (!search_begin(search, call, study->name, files, error) || !experiment_run(experiment, search->runner, error))
        return false;
    search_end(search);
    if (!publish_study(study, &search->flags, search->output, error))
        return false;
    if (study->kind == STUDY_PLAN && study->answer == STUDY_NONE) {
        call->status = STATUS_UNMET;
        fflush(stdout);
        terminal_print(stderr, "no value of %s serves\n", study->keys[0].name);
    }
    return true;
}

/* `key_flag` gives the name and help of that flag. */
static bool run_study(Call *call, StudyKind kind, GOptionEntry key_flag, GError **error)
{
    char **varied = NULL;
    key_flag.arg = G_OPTION_ARG_FILENAME_ARRAY;
    key_flag.arg_data = &varied;
    g_auto(Search) search = { 0 };
    if (!search_parse(&search, call, (const GOptionEntry[]){ key_flag, { .long_name = NULL } }, error))
        return false;
    if (kind == STUDY_PLAN && (!varied || varied[1]))
        return input_error(call->command->name, error, "give --%s %s, once", key_flag.long_name,
                           key_flag.arg_description);
    ExperimentRequest request = { kind, (const char *const *)varied, search.first_seed, search.seeds };
    return search_join(&search, error) && (search.ranks.rank > 0 || conduct(call, &search, &request, error));
}

static bool sweep(Call *call, GError **error)
{
    GOptionEntry vary = { .long_name = "vary",
                          .description = "Try each value, or each of LOW..HIGH[:STEP]; repeatable",
                          .arg_description = "KEY=V1,V2,..." };
    return run_study(call, STUDY_SWEEP, vary, error);
}

const Command sweep_command = {
    .name = "sweep",
    .operand = "SCENARIO",
    .summary = "Compare settings: run every mix of values on several seeds.",
    .run = sweep,
};

static bool plan(Call *call, GError **error)
{
    GOptionEntry least = { .long_name = "least",
                           .description = "The key to find, and the values to try",
                           .arg_description = "KEY=LOW..HIGH[:STEP]" };
    return run_study(call, STUDY_PLAN, least, error);
}

const Command plan_command = {
    .name = "plan",
    .operand = "SCENARIO",
    .summary = "Find the least value at which every expect line holds.",
    .run = plan,
};
