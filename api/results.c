/* Opening, reading and saving results. */
#include <string.h>

#include "analysis/report/report.h"
#include "analysis/store/result_file.h"
#include "api/call/forms.h"
#include "api/call/gate.h"
#include "api/call/loaded.h"
#include "api/call/tables.h"
#include "api/error.h"
#include "sim/util/choose.h"
#include "sim/util/printable.h"

/* For the rest of the scope. */
#define HOLDING(result)                                                                                                \
    INSIDE_GATE;                                                                                                       \
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&(result)->lock)

static bool open_study(ShardsimResult *result, const char *path, GError **error)
{
    static const char *const makers[] = { [STUDY_SWEEP] = "sweep", [STUDY_PLAN] = "plan", [STUDY_TUNE] = "tune" };
    Study *study = study_read(path, error);
    if (!arena_own(result->arena, study, (GDestroyNotify)study_free))
        return false;
    result->command = makers[study->kind];
    result_hold_study(result, study);
    return true;
}

/* It is judged by the expect lines of the scenario that it holds, if that still loads. */
static bool open_run(ShardsimResult *result, const char *path, GError **error)
{
    Record *record = result_file_read(path, error);
    if (!arena_own(result->arena, record, (GDestroyNotify)record_free))
        return false;
    g_autoptr(GString) source = g_string_new(record->scenario_yaml);
    g_autofree char *file = result_file_path(path);
    g_autoptr(ShardsimScenario) loaded = loaded_new(&(OriginalRequest){ file, .source = source }, NULL, NULL);
    result_hold_run(result, record, loaded ? loaded->expectations : NULL,
                    loaded ? loaded->scenario->expectation_count : 0, NULL);
    return true;
}

ShardsimResult *shardsim_result_open(const char *path, ShardsimError **error)
{
    INSIDE_GATE;
    g_autoptr(ShardsimResult) result = result_new("run");
    g_autoptr(GError) cause = NULL;
    if ((study_is_at(path) ? open_study : open_run)(result, path, &cause))
        return g_steal_pointer(&result);
    error_hand_over(cause, error);
    return NULL;
}

void shardsim_result_free(ShardsimResult *result)
{
    INSIDE_GATE;
    if (result)
        result_free(result);
}

const char *shardsim_result_command(const ShardsimResult *result)
{
    return result->command;
}

ShardsimStatus shardsim_result_status(const ShardsimResult *result)
{
    return result->failures->len > 0 ? SHARDSIM_STATUS_UNMET : SHARDSIM_STATUS_DONE;
}

const char *shardsim_result_json(ShardsimResult *result)
{
    HOLDING(result);
    return result_json(result);
}

const char *shardsim_result_text(ShardsimResult *result)
{
    HOLDING(result);
    return result_text(result);
}

static const char *make_output(ShardsimResult *result)
{
    if (result->prints_json && result_json(result))
        return result->json;
    if (result->is_document)
        return result->text;
    GString *output = g_string_append(arena_string(result->arena), result_text(result));
    if (result->folder && result->files)
        g_string_append_printf(output, "Results are in %s\n", result->folder);
    if (result->has_saved_report) {
        g_autofree char *page = g_build_filename(result->folder, REPORT_FILE_NAME, NULL);
        g_string_append_printf(output, "The report is %s\n", page);
    }
    return make_printable(output->str);
}

const char *shardsim_result_output(ShardsimResult *result)
{
    HOLDING(result);
    if (!result->output)
        result->output = make_output(result);
    return result->output;
}

const char *shardsim_result_failure_at(const ShardsimResult *result, size_t index)
{
    return index < result->failures->len ? result->failures->pdata[index] : NULL;
}

const char *shardsim_result_folder(const ShardsimResult *result)
{
    return result->folder;
}

static GBytes *find_file(ShardsimResult *result, const char *name, GError **error)
{
    bool is_chart = g_str_has_prefix(name, "charts/");
    const Output *files =
        is_chart || g_str_equal(name, REPORT_FILE_NAME) ? result_report(result) : result_files(result);
    GBytes *bytes = files ? output_find(files, name) : NULL;
    if (!bytes && is_chart && result->undrawn)
        g_propagate_error(error, g_error_copy(result->undrawn));
    else if (!bytes)
        input_error(name, error, "this result of %s has no such file", result->command);
    return bytes;
}

const char *shardsim_result_file(ShardsimResult *result, const char *name, size_t *size, ShardsimError **error)
{
    HOLDING(result);
    if (!result->file_texts)
        result->file_texts = arena_table(result->arena);
    GString *text = g_hash_table_lookup(result->file_texts, name);
    if (!text) {
        g_autoptr(GError) cause = NULL;
        GBytes *bytes = find_file(result, name, &cause);
        if (!bytes) {
            error_hand_over(cause, error);
            return NULL;
        }
        text = g_string_append_len(arena_string(result->arena), g_bytes_get_data(bytes, NULL),
                                   (gssize)g_bytes_get_size(bytes));
        g_hash_table_insert(result->file_texts, arena_text(result->arena, name), text);
    }
    if (size)
        *size = text->len;
    return text->str;
}

static bool save(ShardsimResult *result, const char *folder, bool with_report, GError **error)
{
    /* Saving a report alone would have to leave the folder's results there, and check that it is about them. */
    if (!result->form->add_files)
        return input_error(result->command, error, "its result is not saved apart; give it the option \"output\"");
    g_autoptr(Output) output = output_open(folder, (const char *[]){ NULL }, OUTPUT_REPLACE, error);
    return output && result_commit(result, output, with_report, error);
}

bool shardsim_result_save(ShardsimResult *result, const char *folder, bool with_report, ShardsimError **error)
{
    HOLDING(result);
    g_autoptr(GError) cause = NULL;
    if (!save(result, folder, with_report, &cause))
        error_hand_over(cause, error);
    return !cause;
}

static const char *const *table_names(const ShardsimResult *result)
{
    static const char *const of_study[] = { "runs", NULL }, *const none[] = { NULL };
    return result->record ? export_table_names : result->study ? of_study : none;
}

const char *shardsim_result_table_name_at(const ShardsimResult *result, size_t index)
{
    const char *const *names = table_names(result);
    return index < g_strv_length((GStrv)names) ? names[index] : NULL;
}

const ShardsimTable *shardsim_result_table(ShardsimResult *result, const char *name, ShardsimError **error)
{
    HOLDING(result);
    const char *const *names = table_names(result);
    g_autoptr(GError) cause = NULL;
    int index = 0;
    if (!(*names ? choose("table", name, names, &index, &cause)
                 : input_error(result->command, &cause, "its result has no tables"))) {
        error_hand_over(cause, error);
        return NULL;
    }
    if (!result->tables)
        result->tables = arena_table(result->arena);
    ShardsimTable *table = g_hash_table_lookup(result->tables, names[index]);
    if (!table) {
        table = result->record ? table_of_record(result->arena, result->record, (ExportTable)index)
                               : table_of_runs(result->arena, result->study);
        g_hash_table_insert(result->tables, (char *)names[index], table);
    }
    return table;
}

const ShardsimColumn *shardsim_table_column_at(const ShardsimTable *table, size_t index)
{
    return index < table->columns->len ? &g_array_index(table->columns, ShardsimColumn, index) : NULL;
}
