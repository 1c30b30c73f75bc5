#include "models/import/import.h"

#include "analysis/calibrate/calibration.h"
#include "api/call/call.h"
#include "models/import/sealed_file.h"
#include "models/systems.h"
#include "sim/util/choose.h"
#include "sim/util/secrets.h"
#include "sim/util/units.h"

#define DRAFT "the imported scenario"
#define ENTRY "  - name: "

static const ShardsimOption import_options[] = {
    OUTPUT_OPTION("SCENARIO", "The default is standard output"),
    SWITCH_OPTION("force", "Let -o replace any file"),
    SWITCH_OPTION("anonymise", "Replace names and addresses"),
    SWITCH_OPTION("anonymize", NULL),
    TEXT_OPTION("system", "NAME", "The system, if the dumps do not tell"),
    LIST_OPTION("ignore", "NAME", "Go on without a feature that is not modelled"),
    TEXT_OPTION("bytes", "UNIT", "The bytes= that tables were asked with"),
    TEXT_OPTION("interval", "TIME", "The time between two statistics dumps"),
    TEXT_OPTION("ca", "FILE", "The certificates to trust for a URL"),
    TEXT_OPTION("cert", "FILE", "The client's certificate for a URL"),
    TEXT_OPTION("key", "FILE", "That certificate's private key"),
    TEXT_OPTION("timeout", "TIME", "How long to wait for each reply of a URL"),
    SWITCH_OPTION("allow-plain-http", "Send credentials to another machine without TLS"),
    { .name = NULL },
};

static bool parse_seconds(const char *flag, const char *text, double *seconds, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return !text || (units_parse_seconds_in(UNITS_PLAIN, text, seconds, &cause) && *seconds > 0) ||
           input_error(flag, error, "%s", cause ? cause->message : "the time must be above 0");
}

/* A flag that lacks its value takes the URL after it, and would quote that. */
static bool check_values(const Call *call, GError **error)
{
    for (const ShardsimOption *option = import_options; option->name; option++) {
        const char *value = option->kind == SHARDSIM_OPTION_TEXT ? call_text(call, option->name) : NULL;
        if (value && secrets_are_in(value) && !g_file_test(value, G_FILE_TEST_EXISTS))
            return input_error("import", error, "--%s takes a %s, not an address with a login or a query", option->name,
                               option->value_name);
    }
    return true;
}

static bool apply_options(Call *call, ImportedCluster *imported, SourceOptions *options, GError **error)
{
    static const char *const units[] = { "b", "kb", "mb", "gb", "tb", "pb", NULL };
    const char *unit_name = call_text(call, "bytes"), *system_name = call_text(call, "system");
    int unit = 0, system = 0;
    if ((unit_name && !choose("unit", unit_name, units, &unit, error)) ||
        (system_name && !choose("system", system_name, system_names(systems, imported->arena), &system, error)))
        return false;
    imported->bare_size_bytes = unit_name ? pow(KIB, unit) : 0;
    imported->system = system_name ? systems[system]->name : NULL;
    imported->anonymise = call_has(call, "anonymise") || call_has(call, "anonymize");
    imported->ignored = (GStrv)call_list(call, "ignore");
    options->system = imported->system;
    options->allows_plain_http = call_has(call, "allow-plain-http");
    options->ca_file = call_text(call, "ca");
    options->cert_file = call_text(call, "cert");
    options->key_file = call_text(call, "key");
    return parse_seconds("--interval", call_text(call, "interval"), &imported->interval_s, error) &&
           parse_seconds("--timeout", call_text(call, "timeout"), &options->timeout_s, error);
}

static SealedFile output_of(const Call *call)
{
    const char *path = call_text(call, "output");
    return (SealedFile){ g_strcmp0(path, "-") == 0 ? NULL : path, "import", call_has(call, "force") };
}

/* The user never sees the text that the loader's error points into, so its entry is named instead. */
static bool refuse_scenario(const char *text, const char *message, GError **error)
{
    char *cause = NULL;
    guint64 number = g_str_has_prefix(message, DRAFT ":") ? g_ascii_strtoull(message + sizeof DRAFT, &cause, 10) : 0;
    const char *entry = NULL;
    for (const char *line = text; number > 0 && *line; number--, line = strchr(line, '\n') + 1)
        entry = g_str_has_prefix(line, ENTRY) ? line + strlen(ENTRY) : *line == ' ' ? entry : NULL;
    return input_error("import", error, "the dumps make no valid scenario: %.*s%s%s",
                       entry ? (int)strcspn(entry, "\n") : 0, entry ? entry : "", entry ? ": " : "",
                       cause ? strchr(cause, ' ') + 1 : message);
}

static bool save(Call *call, const ImportedCluster *imported, const char *body, GError **error)
{
    g_autofree char *text = sealed_text("import", body);
    const char *path = output_of(call).path;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(text, strlen(text), DRAFT, &(ScenarioOptions){ .systems = systems }, &cause);
    if (!scenario)
        return refuse_scenario(text, cause->message, error);
    if (path && !sealed_file_write(output_of(call), text, error))
        return false;
    call_remarks(call, "found", imported->facts);
    call_remarks(call, "assumed", imported->assumptions);
    if (path)
        call->result->text = arena_printf(call->arena, "Wrote %s.\n", path);
    else
        result_set_document(call->result, g_steal_pointer(&text));
    return true;
}

static bool import(Call *call, GError **error)
{
    g_autoptr(ImportedCluster) imported = imported_new();
    SourceOptions options = { 0 };
    if (!check_values(call, error) || !apply_options(call, imported, &options, error) ||
        !sealed_file_check(output_of(call), error) ||
        (call_has(call, "force") && !sealed_file_check_is_no_input(output_of(call), call->operands, error)))
        return false;
    bool read = import_read(call->operands, &options, imported, error);
    if (read)
        calibrate_imported(imported);
    g_autofree char *body = read ? imported_to_yaml(imported, systems) : NULL;
    call_remarks(call, "note", imported->notes);
    return read && save(call, imported, body, error);
}

const Command import_command = {
    .about = { "import", "PATH...|URL", "Make a scenario from a cluster's dumps, or from its API." },
    .takes_many = true,
    .options = { import_options },
    .run = import,
};
