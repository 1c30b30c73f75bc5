#include "analysis/calibrate/calibration.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "models/import/import.h"
#include "models/import/sealed_file.h"
#include "sim/util/each.h"

typedef struct {
    char *output, *bytes, *time;
    gboolean json, force;
} CalibrateFlags;

static bool apply_units(const CalibrateFlags *flags, ImportedCluster *imported, GError **error)
{
    static const char *const sizes[] = { "b", "kb", "mb", "gb", NULL }, *const times[] = { "ms", "s", "m", NULL };
    static const double seconds[] = { 1e-3, 1, 60 };
    int size = 0, time = 0;
    if ((flags->bytes && !command_choose("unit", flags->bytes, sizes, &size, error)) ||
        (flags->time && !command_choose("unit", flags->time, times, &time, error)))
        return false;
    imported->bare_size_bytes = flags->bytes ? pow(KIB, size) : 0;
    imported->recoveries->bare_time_s = flags->time ? seconds[time] : 0;
    return true;
}

static void print_calibration(const CalibrateFlags *flags, const Calibration *calibration)
{
    g_autofree char *text = calibration_text(calibration);
    terminal_print(flags->json ? stderr : stdout, "%s\nWrote %s.\n", text, flags->output);
    if (!flags->json)
        return;
    g_autoptr(json_t) json = calibration_json(calibration);
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
}

static bool run_calibrate(Call *call, GError **error)
{
    CalibrateFlags flags = { 0 };
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output, "The fitted scenario to write", "SCENARIO" },
        { "force", 0, 0, G_OPTION_ARG_NONE, &flags.force, "Let -o replace any file", NULL },
        { "json", 0, 0, G_OPTION_ARG_NONE, &flags.json, "Print the fit as JSON", NULL },
        { "bytes", 0, 0, G_OPTION_ARG_FILENAME, &flags.bytes, "The bytes= that tables were asked with", "UNIT" },
        { "time", 0, 0, G_OPTION_ARG_FILENAME, &flags.time, "The time= that tables were asked with", "UNIT" },
        { .long_name = NULL },
    };
    if (!command_parse_many(call, entries, error))
        return false;
    if (!call->operands[1])
        return input_error("calibrate", error, "RECORDS is missing; give PD's log, or the output of GET _recovery");
    if (!flags.output || g_str_equal(flags.output, "-"))
        return input_error("calibrate", error, "name a file for the fitted scenario, as in -o fitted.yaml");
    g_autoptr(ImportedCluster) imported = imported_new();
    Loaded loaded = { 0 };
    if (!apply_units(&flags, imported, error) ||
        !sealed_file_check((SealedFile){ flags.output, "calibrate", flags.force }, error) ||
        !command_load(call, NULL, &loaded, error))
        return false;
    bool read = import_read_records((const char *const *)call->operands + 1, &(SourceOptions){ 0 }, imported, error);
    EACH_POINTER (imported->notes, const char, note)
        terminal_print(stderr, "note: %s\n", note);
    const Calibration *calibration =
        read ? calibrate(imported->arena, loaded.scenario, imported->recoveries, false, error) : NULL;
    if (!calibration || !calibration_save(calibration, *call->operands, flags.output, flags.force, error))
        return false;
    print_calibration(&flags, calibration);
    return true;
}

const Command calibrate_command = {
    .name = "calibrate",
    .operand = "SCENARIO RECORDS...",
    .summary = "Fit a scenario's speeds to the recoveries that its cluster has recorded.",
    .run = run_calibrate,
};
