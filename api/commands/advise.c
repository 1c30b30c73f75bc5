#include "analysis/advise/present/account.h"
#include "analysis/advise/present/prescription.h"
#include "analysis/advise/present/views.h"
#include "analysis/runbook/runbook.h"
#include "api/call/search.h"

#define REMEDY_FILE_NAME "remedy.yaml"

static bool parse_kinds(const char *typed, unsigned *kinds, GError **error)
{
    g_auto(GStrv) words = g_strsplit(typed ? typed : "moves,settings,nodes", ",", -1);
    for (char **word = words; *word; word++) {
        ChangeKind kind = 0;
        while (kind < CHANGE_KINDS && g_ascii_strcasecmp(g_strstrip(*word), change_kind_names[kind]) != 0)
            kind++;
        if (kind == CHANGE_KINDS)
            return input_error("--allow", error, "\"%s\" is not one of moves, settings and nodes", *word);
        *kinds |= 1U << kind;
    }
    return *kinds != 0 || input_error("--allow", error, "give some of moves, settings and nodes, with commas between");
}

typedef struct {
    json_t *summary;
    const char *scenario, *runbook; /* of the best remedy, or NULL */
} Counsel;

static void add_files(Output *output, const ShardsimResult *result)
{
    const Counsel *counsel = result->subject;
    if (counsel->scenario) {
        output_add_text(output, REMEDY_FILE_NAME, counsel->scenario);
        output_add_text(output, RUNBOOK_FILE_NAME, counsel->runbook);
    }
    result_add_summary(output, result);
}

static bool add_report(Output *output, const ShardsimResult *result, G_GNUC_UNUSED GError **undrawn)
{
    const Counsel *counsel = result->subject;
    advice_add_page(output, counsel->summary, counsel->scenario);
    return true;
}

static const ResultForm advice_form = { .add_files = add_files, .add_report = add_report };

static bool conclude(ShardsimResult *result, Advice *advice, GError **error)
{
    Arena *arena = result->arena;
    json_t *summary = arena_json(arena, advice_summary(advice));
    g_auto(Prescription) best = { 0 };
    if (advice->remedies->len == 0)
        result_add_failure(result, "no remedy makes every expect line hold");
    else if (!prescription_write(advice, summary, &best, error))
        return false;
    Counsel counsel = { summary, arena_text(arena, best.scenario), arena_text(arena, best.runbook) };
    result->form = &advice_form;
    result->subject = arena_copy(arena, &counsel, 1, sizeof counsel);
    result->json = arena_own(arena, json_to_text(summary, true), g_free);
    result->text = arena_own(arena, advice_text(summary), g_free);
    return true;
}

static bool conduct(Search *search, unsigned kinds, GError **error)
{
    Call *call = search->call;
    g_autoptr(Advice) advice = advice_new(search->original, kinds, search->first_seed, search->seeds, error);
    if (!advice)
        return false;
    const Scenario *scenario = advice->trials.aim.scenario;
    for (size_t i = 0; i < scenario->notes.count; i++)
        call_note(call, "%s", scenario->notes.items[i]);
    if (advice->trials.lines && call_has(call, "json"))
        call_note(call, "the scenario has no expect lines, so these are asked for: " DEFAULT_LINES);
    const char *files[] = { SUMMARY_FILE_NAME, REMEDY_FILE_NAME, RUNBOOK_FILE_NAME, NULL };
    if (!search_begin(search, scenario->name, files, error) || !advice_seek(advice, search->runner, error))
        return false;
    search_end(search);
    return conclude(call->result, advice, error) && common_save(call, search->output, error);
}

static bool advise(Call *call, GError **error)
{
    g_auto(Search) search = { 0 };
    unsigned kinds = 0;
    if (!search_read(&search, call, error) || !parse_kinds(call_text(call, "allow"), &kinds, error) ||
        !search_join(&search, error))
        return false;
    return search.ranks.rank > 0 || (search_open_original(&search, error) && conduct(&search, kinds, error));
}

static const ShardsimOption options[] = {
    TEXT_OPTION("allow", "KIND,...", "What may change: moves, settings, nodes; the default is all"),
    { .name = NULL },
};

const Command advise_command = {
    .about = { "advise", SCENARIO_OPERAND, "Find the smallest change that makes every expect line hold." },
    .options = { options, search_options, common_options },
    .run = advise,
};
