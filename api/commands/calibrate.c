#include "analysis/calibrate/calibration.h"
#include "api/call/call.h"
#include "models/import/import.h"
#include "models/import/sealed_file.h"
#include "sim/util/choose.h"

static bool apply_units(const Call *call, ImportedCluster *imported, GError **error)
{
    static const char *const sizes[] = { "b", "kb", "mb", "gb", NULL }, *const times[] = { "ms", "s", "m", NULL };
    static const double seconds[] = { 1e-3, 1, 60 };
    const char *size_name = call_text(call, "bytes"), *time_name = call_text(call, "time");
    int size = 0, time = 0;
    if ((size_name && !choose("unit", size_name, sizes, &size, error)) ||
        (time_name && !choose("unit", time_name, times, &time, error)))
        return false;
    imported->bare_size_bytes = size_name ? pow(KIB, size) : 0;
    imported->recoveries->bare_time_s = time_name ? seconds[time] : 0;
    return true;
}

static void conclude(Call *call, const Calibration *calibration, const char *path)
{
    g_autofree char *text = calibration_text(calibration), *account = g_strdup_printf("%s\nWrote %s.", text, path);
    g_autoptr(json_t) fit = calibration_json(calibration);
    g_autofree char *json = json_dumps(fit, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    call->result->text = arena_printf(call->arena, "%s\n", account);
    call->result->json = arena_printf(call->arena, "%s\n", json);
    if (call_has(call, "json"))
        call_remark(call, "fit", account);
}

static bool check_scenario_is_file(const char *path, GError **error)
{
    bool is_stream =
        g_str_equal(path, "-") || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    return !is_stream || input_error("calibrate", error, "SCENARIO must be a file, because the output includes it");
}

static bool run_calibrate(Call *call, GError **error)
{
    SealedFile output = { call_text(call, "output"), "calibrate", call_has(call, "force") };
    if (!call->operands[1])
        return input_error("calibrate", error, "RECORDS is missing; give PD's log, or the output of GET _recovery");
    if (!output.path || g_str_equal(output.path, "-"))
        return input_error("calibrate", error, "name a file for the fitted scenario, as in -o fitted.yaml");
    g_autoptr(ImportedCluster) imported = imported_new();
    if (!check_scenario_is_file(*call->operands, error) || !apply_units(call, imported, error) ||
        !sealed_file_check_is_no_input(output, call->operands, error) || !sealed_file_check(output, error))
        return false;
    g_autoptr(ShardsimScenario) loaded = call_load(call, &(OriginalRequest){ .path = *call->operands }, NULL, error);
    if (!loaded)
        return false;
    bool read = import_read_records(call->operands + 1, &(SourceOptions){ 0 }, imported, error);
    call_remarks(call, "note", imported->notes);
    const Calibration *calibration =
        read ? calibrate(imported->arena, loaded->scenario, imported->recoveries, false, error) : NULL;
    if (!calibration || !calibration_save(calibration, *call->operands, output.path, output.replaces_any, error))
        return false;
    conclude(call, calibration, output.path);
    return true;
}

static const ShardsimOption options[] = {
    OUTPUT_OPTION("SCENARIO", "The fitted scenario to write"),
    SWITCH_OPTION("force", "Let -o replace any file"),
    SWITCH_OPTION("json", "Print the fit as JSON"),
    TEXT_OPTION("bytes", "UNIT", "The bytes= that tables were asked with"),
    TEXT_OPTION("time", "UNIT", "The time= that tables were asked with"),
    { .name = NULL },
};

const Command calibrate_command = {
    .about = { "calibrate", "SCENARIO RECORDS...",
               "Fit a scenario's speeds to the recoveries that its cluster has recorded." },
    .takes_many = true,
    .options = { options },
    .run = run_calibrate,
};
