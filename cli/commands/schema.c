#include "cli/command.h"
#include "models/systems.h"

static bool print_schema(Call *call, GError **error)
{
    if (!command_parse(call, (const GOptionEntry[]){ { .long_name = NULL } }, error))
        return false;
    g_autofree char *schema = scenario_json_schema(systems);
    puts(schema);
    return true;
}

const Command schema_command = {
    .name = "schema",
    .summary = "Print a JSON Schema of scenarios, for editors.",
    .run = print_schema,
};
