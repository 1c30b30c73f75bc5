#include "analysis/advise/present/account.h"
#include "analysis/advise/present/prescription.h"
#include "analysis/advise/present/views.h"
#include "analysis/runbook/runbook.h"
#include "cli/search.h"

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

static bool publish(Advice *advice, const CommonFlags *flags, Output *output, GError **error)
{
    g_autoptr(json_t) summary = advice_summary(advice);
    g_auto(Prescription) best = { 0 };
    if (advice->remedies->len > 0) {
        if (!prescription_write(advice, summary, &best, error))
            return false;
        output_add_text(output, REMEDY_FILE_NAME, best.scenario);
        output_add_text(output, RUNBOOK_FILE_NAME, best.runbook);
    }
    g_autofree char *json = json_to_text(summary, true);
    output_add_text(output, SUMMARY_FILE_NAME, json);
    if (!flags->no_report)
        advice_add_page(output, summary, best.scenario);
    if (!output_commit(output, error))
        return false;
    g_autofree char *text = advice_text(summary);
    if (flags->json)
        fputs(json, stdout);
    else
        common_print_verdict(flags, text);
    return true;
}

static bool conduct(Call *call, Search *search, unsigned kinds, GError **error)
{
    g_autoptr(Advice) advice = advice_new(search->original, kinds, search->first_seed, search->seeds, error);
    if (!advice)
        return false;
    const Scenario *scenario = advice->trials.aim.scenario;
    for (size_t i = 0; i < scenario->notes.count; i++)
        terminal_print(stderr, "note: %s\n", scenario->notes.items[i]);
    if (advice->trials.lines && search->flags.json)
        terminal_print(stderr, "note: the scenario has no expect lines, so these are asked for: " DEFAULT_LINES "\n");
    const char *files[] = { SUMMARY_FILE_NAME, REMEDY_FILE_NAME, RUNBOOK_FILE_NAME, NULL };
    if (!search_begin(search, call, scenario->name, files, error) || !advice_seek(advice, search->runner, error))
        return false;
    search_end(search);
    if (!publish(advice, &search->flags, search->output, error))
        return false;
    if (advice->remedies->len == 0) {
        call->status = STATUS_UNMET;
        fflush(stdout);
        terminal_print(stderr, "no remedy makes every expect line hold\n");
    }
    return true;
}

static bool advise(Call *call, GError **error)
{
    char *allowed = NULL;
    const GOptionEntry own[] = {
        { "allow", 0, 0, G_OPTION_ARG_FILENAME, &allowed, "What may change: moves, settings, nodes; the default is all",
          "KIND,..." },
        { .long_name = NULL },
    };
    g_auto(Search) search = { 0 };
    unsigned kinds = 0;
    if (!search_parse(&search, call, own, error) || !parse_kinds(allowed, &kinds, error) ||
        !search_join(&search, error))
        return false;
    return search.ranks.rank > 0 || (search_open_original(&search, error) && conduct(call, &search, kinds, error));
}

const Command advise_command = {
    .name = "advise",
    .operand = "SCENARIO",
    .summary = "Find the smallest change that makes every expect line hold.",
    .run = advise,
};
