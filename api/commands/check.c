#include "api/call/call.h"

static void add_count(GString *text, uint64_t count, const char *noun, const char *after)
{
    g_string_append_printf(text, "%" G_GUINT64_FORMAT " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void add_outline(GString *text, const char *path, const Scenario *scenario)
{
    uint64_t nodes = 0, shards = 0;
    for (size_t i = 0; i < scenario->node_count; i++)
        nodes += scenario->nodes[i].naming.count;
    for (size_t i = 0; i < scenario->data_count; i++)
        shards += (uint64_t)scenario->data[i].naming.count * scenario->data[i].shards;
    g_string_append_printf(text, "%s is valid: %s, ", path, scenario->system->name);
    add_count(text, nodes, "node", ", ");
    add_count(text, shards, "shard", ", ");
    add_count(text, scenario->event_count, "event", ", ");
    add_count(text, scenario->expectation_count, "expect line", ".\n");
}

static bool check(Call *call, GError **error)
{
    OriginalRequest origin = call_origin(call);
    g_autoptr(ShardsimScenario) loaded = call_load(call, &origin, NULL, error);
    if (!loaded)
        return false;
    GString *text = arena_string(call->arena);
    add_outline(text, origin.path, loaded->scenario);
    call->result->text = text->str;
    return true;
}

static const ShardsimOption options[] = { SET_OPTION, { .name = NULL } };

const Command check_command = {
    .about = { "check", SCENARIO_OPERAND, "Look for mistakes in a scenario without running it." },
    .options = { options },
    .run = check,
};
