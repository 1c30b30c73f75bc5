#include "analysis/explain/explain.h"

#include "analysis/store/result_file.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "sim/util/units.h"

static bool parse_at(const char *typed, SimTime *at_ns, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (typed && !units_parse_time(typed, at_ns, &cause))
        return input_error("--at", error, "%s", cause->message);
    return *at_ns >= 0 || input_error("--at", error, "%s is before the start of the run", typed);
}

static bool run(Call *call, GError **error)
{
    char *shard = NULL, *node = NULL, *at = NULL;
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        { "shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Why this shard moved, or is stuck", "DATA/N" },
        { "node", 0, 0, G_OPTION_ARG_FILENAME, &node, "Why this node is full, hot or empty", "NAME" },
        { "at", 0, 0, G_OPTION_ARG_FILENAME, &at, "The moment; the default is the end of the run", "TIME" },
        { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print the answer as JSON", NULL },
        { .long_name = NULL },
    };
    SimTime at_ns = SIM_NEVER;
    if (!command_parse(call, entries, error) || !parse_at(at, &at_ns, error))
        return false;
    if (shard && node)
        return input_error(call->command->name, error, "give --shard or --node, not both");

    g_autoptr(Record) record = result_file_read(*call->operands, error);
    g_auto(Answer) answer = { 0 };
    if (!record || !explain(record, (Inquiry){ shard, node, at_ns }, &answer, error))
        return false;
    if (at && sim_seconds(at_ns) > answer.at_s)
        terminal_print(stderr, "note: the run ends before %s, so this is about its end\n", at);
    g_autofree char *text = (json ? answer_json : answer_text)(&answer, record);
    if (json)
        fputs(text, stdout);
    else
        terminal_print(stdout, "%s", text);
    return true;
}

const Command explain_command = {
    .name = "explain",
    .operand = "RESULT",
    .summary = "Say why a shard moved or is stuck, or a node is full, hot or empty.",
    .run = run,
};
