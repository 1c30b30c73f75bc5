#include "analysis/explain/explain.h"

#include "analysis/store/result_file.h"
#include "api/call/call.h"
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
    const char *shard = call_text(call, "shard"), *node = call_text(call, "node"), *at = call_text(call, "at");
    SimTime at_ns = SIM_NEVER;
    if (!parse_at(at, &at_ns, error))
        return false;
    if (shard && node)
        return input_error(call->name, error, "give --shard or --node, not both");

    g_autoptr(Record) record = result_file_read(*call->operands, error);
    g_auto(Answer) answer = { 0 };
    if (!record || !explain(record, (Inquiry){ shard, node, at_ns }, &answer, error))
        return false;
    if (at && sim_seconds(at_ns) > answer.at_s)
        call_note(call, "the run ends before %s, so this is about its end", at);
    call->result->json = arena_own(call->arena, answer_json(&answer, record), g_free);
    call->result->text = arena_own(call->arena, answer_text(&answer, record), g_free);
    return true;
}

static const ShardsimOption options[] = {
    TEXT_OPTION("shard", "DATA/N", "Why this shard moved, or is stuck"),
    TEXT_OPTION("node", "NAME", "Why this node is full, hot or empty"),
    TEXT_OPTION("at", "TIME", "The moment; the default is the end of the run"),
    SWITCH_OPTION("json", "Print the answer as JSON"),
    { .name = NULL },
};

const Command explain_command = {
    .about = { "explain", "RESULT", "Say why a shard moved or is stuck, or a node is full, hot or empty." },
    .options = { options },
    .run = run,
};
