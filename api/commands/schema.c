#include "api/call/call.h"
#include "models/systems.h"

static bool make_schema(Call *call, G_GNUC_UNUSED GError **error)
{
    g_autofree char *schema = scenario_json_schema(systems);
    result_set_document(call->result, g_strconcat(schema, "\n", NULL));
    return true;
}

const Command schema_command = {
    .about = { "schema", NULL, "Print a JSON Schema of scenarios, for editors." },
    .run = make_schema,
};
