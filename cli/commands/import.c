#include "models/import/import.h"

#include "analysis/calibrate/calibration.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "models/import/sealed_file.h"
#include "models/import/source/secrets.h"
#include "models/systems.h"
#include "sim/util/each.h"
#include "sim/util/units.h"

#define DRAFT "the imported scenario"
#define ENTRY "  - name: "

typedef struct {
    char *output, *system, *bytes, *interval, *ca_file, *cert_file, *key_file, *timeout;
    gboolean anonymise, force, allows_plain_http;
    GStrv ignored;
} ImportFlags;

static bool parse_seconds(const char *flag, const char *text, double *seconds, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return !text || (units_parse_seconds_in(UNITS_PLAIN, text, seconds, &cause) && *seconds > 0) ||
           input_error(flag, error, "%s", cause ? cause->message : "the time must be above 0");
}

/* A flag that lacks its value takes the URL after it, and would quote that. */
static bool check_values(const GOptionEntry *entries, GError **error)
{
    for (; entries->long_name; entries++) {
        const char *value = entries->arg == G_OPTION_ARG_FILENAME ? *(char **)entries->arg_data : NULL;
        if (value && secrets_are_in(value) && !g_file_test(value, G_FILE_TEST_EXISTS))
            return input_error("import", error, "--%s takes a %s, not an address with a login or a query",
                               entries->long_name, entries->arg_description);
    }
    return true;
}

static bool apply_flags(const ImportFlags *flags, ImportedCluster *imported, SourceOptions *options, GError **error)
{
    static const char *const units[] = { "b", "kb", "mb", "gb", "tb", "pb", NULL };
    int unit = 0, system = 0;
    if ((flags->bytes && !command_choose("unit", flags->bytes, units, &unit, error)) ||
        (flags->system &&
         !command_choose("system", flags->system, system_names(systems, imported->arena), &system, error)))
        return false;
    imported->bare_size_bytes = flags->bytes ? pow(KIB, unit) : 0;
    imported->system = flags->system ? systems[system]->name : NULL;
    imported->anonymise = flags->anonymise;
    imported->ignored = flags->ignored;
    options->system = imported->system;
    options->allows_plain_http = flags->allows_plain_http;
    options->ca_file = flags->ca_file;
    options->cert_file = flags->cert_file;
    options->key_file = flags->key_file;
    return parse_seconds("--interval", flags->interval, &imported->interval_s, error) &&
           parse_seconds("--timeout", flags->timeout, &options->timeout_s, error);
}

static SealedFile output_of(const ImportFlags *flags)
{
    return (SealedFile){ flags->output, "import", flags->force };
}

static void print_remarks(const char *kind, const GPtrArray *remarks)
{
    EACH_POINTER (remarks, const char, remark)
        terminal_print(stderr, "%s: %s\n", kind, remark);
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

static bool save(const ImportedCluster *imported, const char *body, const ImportFlags *flags, GError **error)
{
    g_autofree char *text = sealed_text("import", body);
    const char *path = flags->output;
    g_autoptr(GError) cause = NULL;
    g_autoptr(Scenario) scenario =
        scenario_parse(text, strlen(text), DRAFT, &(ScenarioOptions){ .systems = systems }, &cause);
    if (!scenario)
        return refuse_scenario(text, cause->message, error);
    if (path && !sealed_file_write(output_of(flags), text, error))
        return false;
    print_remarks("found", imported->facts);
    print_remarks("assumed", imported->assumptions);
    if (path)
        terminal_print(stdout, "Wrote %s.\n", path);
    else
        fputs(text, stdout);
    return true;
}

static bool import(Call *call, GError **error)
{
    ImportFlags flags = { 0 };
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output, "The default is standard output", "SCENARIO" },
        { "force", 0, 0, G_OPTION_ARG_NONE, &flags.force, "Let -o replace any file", NULL },
        { "anonymise", 0, 0, G_OPTION_ARG_NONE, &flags.anonymise, "Replace names and addresses", NULL },
        { "anonymize", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags.anonymise, NULL, NULL },
        { "system", 0, 0, G_OPTION_ARG_FILENAME, &flags.system, "The system, if the dumps do not tell", "NAME" },
        { "ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.ignored, "Go on without a feature that is not modelled",
          "NAME" },
        { "bytes", 0, 0, G_OPTION_ARG_FILENAME, &flags.bytes, "The bytes= that tables were asked with", "UNIT" },
        { "interval", 0, 0, G_OPTION_ARG_FILENAME, &flags.interval, "The time between two statistics dumps", "TIME" },
        { "ca", 0, 0, G_OPTION_ARG_FILENAME, &flags.ca_file, "The certificates to trust for a URL", "FILE" },
        { "cert", 0, 0, G_OPTION_ARG_FILENAME, &flags.cert_file, "The client's certificate for a URL", "FILE" },
        { "key", 0, 0, G_OPTION_ARG_FILENAME, &flags.key_file, "That certificate's private key", "FILE" },
        { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &flags.timeout, "How long to wait for each reply of a URL", "TIME" },
        { "allow-plain-http", 0, 0, G_OPTION_ARG_NONE, &flags.allows_plain_http,
          "Send credentials to another machine without TLS", NULL },
        { .long_name = NULL },
    };
    g_autoptr(ImportedCluster) imported = imported_new();
    SourceOptions options = { 0 };
    if (!command_parse_many(call, entries, error) || !check_values(entries, error))
        return false;
    if (g_strcmp0(flags.output, "-") == 0)
        flags.output = NULL;
    if (!apply_flags(&flags, imported, &options, error) || !sealed_file_check(output_of(&flags), error))
        return false;
    bool read = import_read((const char *const *)call->operands, &options, imported, error);
    if (read)
        calibrate_imported(imported);
    g_autofree char *body = read ? imported_to_yaml(imported, systems) : NULL;
    print_remarks("note", imported->notes);
    return read && save(imported, body, &flags, error);
}

const Command import_command = {
    .name = "import",
    .operand = "PATH...|URL",
    .summary = "Make a scenario from a cluster's dumps, or from its API.",
    .run = import,
};
