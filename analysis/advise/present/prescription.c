#include "analysis/advise/present/prescription.h"

#include "analysis/advise/present/account.h"
#include "analysis/runbook/runbook.h"

enum { MOST_ITEMS = 20 };

static void append_list(GString *text, const char *lead, const json_t *items)
{
    if (json_array_size(items) > 0)
        g_string_append_printf(text, "%s\n", lead);
    for (size_t i = 0; i < MIN(json_array_size(items), MOST_ITEMS); i++)
        g_string_append_printf(text, "- %s\n", json_string_value(json_array_get(items, i)));
    if (json_array_size(items) > MOST_ITEMS)
        g_string_append_printf(text, "- and %zu more\n", json_array_size(items) - MOST_ITEMS);
}

static char *introduction(const json_t *summary)
{
    if (json_is_true(json_object_get(summary, "already_holds")))
        return g_strdup("Every expect line holds already, so there is no remedy to apply.");
    const json_t *remedy = json_array_get(json_object_get(summary, "remedies"), 0);
    GString *text = g_string_new(NULL);
    append_list(text, "Without a remedy, this fails:", json_object_get(summary, "failures"));
    append_list(text, "The remedy:", json_object_get(remedy, "changes"));
    g_autofree char *cost = cost_text(json_object_get(remedy, "cost"));
    g_autofree char *clients = clients_text(json_object_get(remedy, "cost"));
    g_string_append_printf(text, "Cost: %s.\nClients: %s.\n", cost, clients);
    EACH_ELEMENT (json_object_get(remedy, "caveats"), caveat)
        g_string_append_printf(text, "%s\n", json_string_value(caveat));
    return g_string_free(text, FALSE);
}

/* An import writes what is under way, such as a drain, as events at time 0. Later ones are the user's plan. */
static uint32_t events_under_way(const Scenario *scenario)
{
    uint32_t count = 0;
    while (count < scenario->event_count && scenario->events[count].start == START_AT &&
           scenario->events[count].at_ns == 0)
        count++;
    return count;
}

bool prescription_write(Advice *advice, const json_t *summary, Prescription *prescription, GError **error)
{
    Trials *trials = &advice->trials;
    const Trial *best = advice->remedies->pdata[0];
    g_autoptr(Scenario) scenario = trials_load(trials, best->remedy, error);
    if (!scenario)
        return false;
    g_autofree char *text = introduction(summary);
    g_autoptr(Runbook) runbook =
        runbook_new(scenario, (RunbookOptions){ text, events_under_way(trials->aim.scenario) });
    RunOptions options = { .seed = trials->first_seed, .keep_history = true, .witness = runbook_witness(runbook) };
    g_auto(UpstreamWorker) worker = { 0 };
    g_autoptr(Record) record = upstream_run(trials->original->upstream, &worker, scenario, &options, error);
    if (record)
        *prescription =
            (Prescription){ scenario_to_yaml(scenario, trials->first_seed), runbook_finish(runbook, record) };
    return record != NULL;
}

void prescription_clear(Prescription *prescription)
{
    g_free(prescription->scenario);
    g_free(prescription->runbook);
}
