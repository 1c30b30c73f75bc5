#include "cli/command.h"
#include "cli/terminal.h"

static void print_count(uint64_t count, const char *noun, const char *after)
{
    printf("%" G_GUINT64_FORMAT " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void print_outline(const char *path, const Scenario *scenario)
{
    uint64_t nodes = 0, shards = 0;
    for (size_t i = 0; i < scenario->node_count; i++)
        nodes += scenario->nodes[i].naming.count;
    for (size_t i = 0; i < scenario->data_count; i++)
        shards += (uint64_t)scenario->data[i].naming.count * scenario->data[i].shards;
    terminal_print(stdout, "%s is valid: %s, ", path, scenario->system->name);
    print_count(nodes, "node", ", ");
    print_count(shards, "shard", ", ");
    print_count(scenario->event_count, "event", ", ");
    print_count(scenario->expectation_count, "expect line", ".\n");
}

static bool check(Call *call, GError **error)
{
    char **overrides = NULL;
    const GOptionEntry entries[] = { SET_ENTRY(overrides), { .long_name = NULL } };
    Loaded loaded = { 0 };
    if (!command_parse(call, entries, error) || !command_load(call, overrides, &loaded, error))
        return false;
    print_outline(*call->operands, loaded.scenario);
    return true;
}

const Command check_command = {
    .name = "check",
    .operand = "SCENARIO",
    .summary = "Look for mistakes in a scenario without running it.",
    .run = check,
};
