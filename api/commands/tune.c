#include "analysis/store/result_file.h"
#include "analysis/studies/tune/tuner.h"
#include "api/call/forms.h"
#include "api/call/search.h"

static bool conduct(Search *search, const char *const *varied, TunerRequest goal, GError **error)
{
    Call *call = search->call;
    ExperimentRequest request = { STUDY_TUNE, varied, search->first_seed, search->seeds,
                                  .keeps_nodes = call_has(call, "node-rows") };
    Experiment *experiment = experiment_new(&request, &search->request, error);
    if (!arena_own(call->arena, experiment, (GDestroyNotify)experiment_free) || !search_open_original(search, error))
        return false;
    Tuner *tuner = tuner_new(experiment, search->original, goal, error);
    if (!arena_own(call->arena, tuner, (GDestroyNotify)tuner_free))
        return false;
    call_remarks(call, "note", experiment->notes);
    guint told = experiment->notes->len;
    const char *files[] = { RESULT_FILE_NAME, SUMMARY_FILE_NAME, NULL };
    if (!search_begin(search, experiment->study->name, files, error) || !tuner_run(tuner, search->runner, error))
        return false;
    search_end(search);
    for (; told < experiment->notes->len; told++)
        call_remark(call, "note", experiment->notes->pdata[told]);
    result_hold_study(call->result, experiment->study);
    return common_save(call, search->output, error);
}

static bool tune(Call *call, GError **error)
{
    g_auto(Search) search = { 0 };
    guint64 runs = 0;
    if (!search_read(&search, call, error) ||
        !search_parse_count("--runs", call_text(call, "runs"), STUDY_MAX_RUNS, &runs, error))
        return false;
    const char *const *minimised = call_list(call, "minimise"), *const *minimized = call_list(call, "minimize");
    const char *const *figures = minimised ? minimised : minimized, *const *varied = call_list(call, "vary");
    if (!figures || figures[1] || (minimised && minimized))
        return input_error(
            call->name, error,
            "give --minimise FIGURE once, such as --minimise monthly_cost; bound other figures with expect lines");
    if (!varied)
        return input_error(call->name, error, "give --vary KEY=VALUES, such as --vary nodes.data.count=3..12");
    TunerRequest goal = { arena_text(call->arena, *figures), runs };
    return search_join(&search, error) && (search.ranks.rank > 0 || conduct(&search, varied, goal, error));
}

static const ShardsimOption options[] = {
    LIST_OPTION("vary", "KEY=V1,V2,...", "A key's values, or LOW..HIGH[:STEP]; repeatable"),
    LIST_OPTION("minimise", "FIGURE", "The figure to make least, as an expect line names it"),
    LIST_OPTION("minimize", "FIGURE", "The same as --minimise"),
    TEXT_OPTION("runs", "N", "The most runs to make; the default is under a third of a sweep's"),
    NODE_ROWS_OPTION,
    { .name = NULL },
};

const Command tune_command = {
    .about = { "tune", SCENARIO_OPERAND, "Find the values that make a figure least while every expect line holds." },
    .options = { options, search_options, common_options },
    .run = tune,
};
