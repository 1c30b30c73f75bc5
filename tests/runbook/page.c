#include "tests/runbook/page.h"

#include "tests/support/simulate.h"

char *page_with(const char *yaml, RunbookOptions options)
{
    g_autoptr(Scenario) scenario = scenario_from(yaml, NULL);
    g_autoptr(Runbook) runbook = runbook_new(scenario, options);
    g_autoptr(GError) error = NULL;
    RunOptions run = { .seed = 1, .keep_history = true, .witness = runbook_witness(runbook) };
    g_autoptr(Record) record = run_scenario(scenario, &run, &error);
    cr_assert(record, "%s", error ? error->message : "");
    return runbook_finish(runbook, record);
}

char *page_of(const char *yaml)
{
    return page_with(yaml, (RunbookOptions){ 0 });
}

char *page_section(const char *page, const char *heading)
{
    const char *start = strstr(page, heading);
    cr_assert(start, "no %s in:\n%s", heading, page);
    const char *end = start;
    do
        end = strstr(end + 1, "\n#");
    while (end && strspn(end + 1, "#") > strspn(heading, "#"));
    return end ? g_strndup(start, (gsize)(end + 1 - start)) : g_strdup(start);
}

char *page_part(const char *page, unsigned step, const char *part)
{
    g_autofree char *title = g_strdup_printf("## Step %u:", step), *heading = g_strconcat("### ", part, NULL);
    g_autofree char *section = page_section(page, title);
    return page_section(section, heading);
}

void assert_part_has(const char *page, unsigned step, const char *part, const char *text)
{
    g_autofree char *section = page_part(page, step, part);
    assert_has(section, text);
}

json_t *page_calls(const char *text, const char *variables)
{
    const char *stand_in = "#!/bin/sh\nprintf '%s\\037' \"$@\"\nprintf '\\036'\n";
    cr_assert(g_file_set_contents_full("curl", stand_in, -1, 0, 0700, NULL));
    cr_assert(g_file_set_contents_full("pd-ctl", stand_in, -1, 0, 0700, NULL));
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "set -e; PATH=$PWD; CLUSTER_URL=URL; PD_URL=URL; %s\n", variables);
    g_autoptr(GRegex) block = g_regex_new("^(```+)sh\n(.*?)^\\1$", G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(block, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *commands = g_match_info_fetch(match, 2);
        g_string_append(script, commands);
    }
    g_auto(Ending) ending = shell(script->str);
    cr_assert(ending.status == 0 && !*ending.err, "%s\n%s", script->str, ending.err);
    json_t *calls = json_array();
    g_auto(GStrv) lines = g_strsplit(ending.out, "\036", 0);
    for (char **line = lines; *line && line[1]; line++) {
        g_auto(GStrv) words = g_strsplit(*line, "\037", 0);
        json_t *call = json_array();
        for (char **word = words; word[1]; word++)
            json_array_append_new(call, json_string(*word));
        json_array_append_new(calls, call);
    }
    return calls;
}
