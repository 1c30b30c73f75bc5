/* sweep and plan, which differ in one option. */

#include "analysis/store/result_file.h"
#include "analysis/studies/experiment.h"
#include "api/call/forms.h"
#include "api/call/search.h"

static bool conduct(Search *search, const ExperimentRequest *request, GError **error)
{
    Call *call = search->call;
    Experiment *experiment = experiment_new(request, &search->request, error);
    if (!arena_own(call->arena, experiment, (GDestroyNotify)experiment_free) || !search_open_original(search, error) ||
        !experiment_load(experiment, search->original, error))
        return false;
    call_remarks(call, "note", experiment->notes);
    const char *files[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, NULL };
    if (!search_begin(search, experiment->study->name, files, error) ||
        !experiment_run(experiment, search->runner, error))
        return false;
    search_end(search);
    result_hold_study(call->result, experiment->study);
    return common_save(call, search->output, error);
}

static bool read_rare_budget(Call *call, size_t *budget, GError **error)
{
    const char *typed = call_text(call, "runs");
    if (!call_has(call, "rare"))
        return !typed || input_error("--runs", error, "it is the budget of --rare; add that, or use --seeds");
    guint64 runs = RARE_USUAL_RUNS;
    if (typed && !g_ascii_string_to_unsigned(typed, 10, RARE_LEAST_RUNS, RARE_MOST_RUNS, &runs, NULL))
        return input_error("--runs", error, "\"%s\" is not a whole number from %d to %d", typed, RARE_LEAST_RUNS,
                           RARE_MOST_RUNS);
    *budget = runs;
    return true;
}

static bool run_study(Call *call, StudyKind kind, const char *const *varied, GError **error)
{
    g_auto(Search) search = { 0 };
    if (!search_read(&search, call, error))
        return false;
    if (kind == STUDY_PLAN && (!varied || varied[1]))
        return input_error(call->name, error, "give --least KEY=LOW..HIGH[:STEP], once");
    ExperimentRequest request = { kind,
                                  varied,
                                  search.first_seed,
                                  search.seeds,
                                  .baseline = kind == STUDY_SWEEP ? call_list(call, "baseline") : NULL,
                                  .keeps_nodes = call_has(call, "node-rows") };
    if (kind == STUDY_SWEEP && !read_rare_budget(call, &request.rare_budget, error))
        return false;
    return search_join(&search, error) && (search.ranks.rank > 0 || conduct(&search, &request, error));
}

static bool sweep(Call *call, GError **error)
{
    return run_study(call, STUDY_SWEEP, call_list(call, "vary"), error);
}

static const ShardsimOption sweep_options[] = {
    LIST_OPTION("vary", "KEY=V1,V2,...", "Try each value, or each of LOW..HIGH[:STEP]; repeatable"),
    LIST_OPTION("baseline", "KEY=VALUE", "The point to compare the others with; the default is the first"),
    NODE_ROWS_OPTION,
    SWITCH_OPTION("rare", "Estimate a small chance of data loss, and the MTTDL, by forcing faults"),
    TEXT_OPTION("runs", "N", "With --rare, the most forced runs for each point; the default is 50000"),
    { .name = NULL },
};

const Command sweep_command = {
    .about = { "sweep", SCENARIO_OPERAND, "Compare settings: run every mix of values on several seeds." },
    .options = { sweep_options, search_options, common_options },
    .run = sweep,
};

static bool plan(Call *call, GError **error)
{
    return run_study(call, STUDY_PLAN, call_list(call, "least"), error);
}

static const ShardsimOption plan_options[] = {
    LIST_OPTION("least", "KEY=LOW..HIGH[:STEP]", "The key to find, and the values to try"),
    NODE_ROWS_OPTION,
    { .name = NULL },
};

const Command plan_command = {
    .about = { "plan", SCENARIO_OPERAND, "Find the least value at which every expect line holds." },
    .options = { plan_options, search_options, common_options },
    .run = plan,
};
