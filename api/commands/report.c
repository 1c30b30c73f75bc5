#include "analysis/report/report.h"

#include "analysis/report/charts/observed.h"
#include "analysis/store/result_file.h"
#include "analysis/studies/study.h"
#include "api/call/call.h"
#include "sim/util/choose.h"
#include "sim/util/each.h"

typedef struct {
    const char *const *paths;
    const char *folder; /* or NULL */
    const char *observed, *observed_start;
    ReportOptions options;
} ReportRequest;

static const char *default_folder(Arena *arena, const char *const *paths)
{
    if (paths[1])
        return output_default_folder(arena, "comparison");
    return g_file_test(paths[0], G_FILE_TEST_IS_DIR) ? paths[0]
                                                     : arena_own(arena, g_path_get_dirname(paths[0]), g_free);
}

static bool parse_request(Call *call, ReportRequest *request, GError **error)
{
    *request = (ReportRequest){ call->operands, call_text(call, "output"), call_text(call, "observed"),
                                .observed_start = call_text(call, "observed-start") };
    const char *format_name = call_text(call, "format");
    int format = CHART_SVG;
    if (format_name && !choose("format", format_name, chart_format_names, &format, error))
        return false;
    if (!*request->paths)
        return input_error(call->name, error, "RESULT is missing; see shardsim report --help");
    if (g_strv_length((GStrv)request->paths) > REPORT_MOST_RUNS)
        return input_error(call->name, error,
                           "at most %d runs can be told apart in a chart; compare more with shardsim sweep",
                           REPORT_MOST_RUNS);
    if (request->observed_start && (!request->observed || !g_utf8_validate(request->observed_start, -1, NULL)))
        return input_error("--observed-start", error, "it takes a time, and needs --observed");
    request->options.format = (ChartFormat)format;
    if (!request->folder && call->request->uses_default_folder)
        request->folder = default_folder(call->arena, request->paths);
    return true;
}

static bool names_differ(const GPtrArray *records)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (records, const Record, record)
        g_hash_table_add(names, (char *)record->name);
    return g_hash_table_size(names) == records->len;
}

/* `undrawn` says why the charts are missing; `error` why there is no report at all. */
static bool add_runs(Output *output, const ReportRequest *request, GError **undrawn, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    for (const char *const *path = request->paths; *path; path++) {
        if (study_is_at(*path))
            return input_error(*path, error, "a sweep or plan cannot be laid over another result");
        Record *record = result_file_read(*path, error);
        if (!record)
            return false;
        g_ptr_array_add(records, record);
    }
    LabelledRun runs[REPORT_MOST_RUNS];
    for (guint i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        runs[i] = (LabelledRun){ names_differ(records) ? record->name : request->paths[i], record };
    }
    g_autoptr(Arena) arena = arena_new();
    ReportOptions options = request->options;
    if (request->observed && !(options.observed = observed_read(arena, request->observed, request->observed_start,
                                                                records->pdata[0], error)))
        return false;
    if (records->len == 1)
        report_add_run(output, records->pdata[0], options, undrawn);
    else
        report_add_comparison(output, runs, records->len, options, undrawn);
    return true;
}

static bool add_report(Output *output, const ReportRequest *request, GError **undrawn, GError **error)
{
    if (request->paths[1] || !study_is_at(request->paths[0]))
        return add_runs(output, request, undrawn, error);
    if (request->observed)
        return input_error(request->paths[0], error, "--observed needs a run, not a sweep or plan");
    g_autoptr(Study) study = study_read(request->paths[0], error);
    if (study)
        report_add_study(output, study, request->options, undrawn);
    return study != NULL;
}

static GBytes *result_bytes(const char *path)
{
    g_autofree char *file = result_file_path(path);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, FALSE, NULL);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

/* A page beside a result is taken to be about it, so it has to be. */
static bool check_folder(const ReportRequest *request, GError **error)
{
    g_autoptr(GBytes) there = result_bytes(request->folder);
    g_autoptr(GBytes) shown = there && !request->paths[1] ? result_bytes(request->paths[0]) : NULL;
    if (!there || (shown && g_bytes_equal(there, shown)))
        return true;
    return input_error(request->folder, error,
                       "its " RESULT_FILE_NAME " is %s, and a folder holds one result with its own report; choose "
                       "another folder with -o",
                       request->paths[1] ? "not this comparison" : "another result");
}

static bool report(Call *call, GError **error)
{
    ReportRequest request = { 0 };
    if (!parse_request(call, &request, error))
        return false;
    g_autoptr(Output) output =
        request.folder ? output_open(request.folder, (const char *[]){ REPORT_FILE_NAME, NULL }, OUTPUT_AMEND, error)
                       : NULL;
    ShardsimResult *result = call->result;
    result->report = result_new_output(result);
    g_autoptr(GError) undrawn = NULL;
    if ((request.folder && !output) || !add_report(result->report, &request, &undrawn, error) ||
        (output && !check_folder(&request, error)))
        return false;
    /* A good report from before is worth more than one without charts. */
    if (undrawn) {
        g_propagate_error(error, g_steal_pointer(&undrawn));
        return false;
    }
    if (!output)
        return true;
    output_add_all(output, result->report);
    result->folder = arena_text(call->arena, request.folder);
    result->has_saved_report = true;
    return output_commit(output, error);
}

static const ShardsimOption report_options[] = {
    OUTPUT_OPTION("DIR", "Save here instead of beside the result, or for several in results/comparison"),
    TEXT_OPTION("format", "svg|png|pdf", "Save the charts in this form as well as SVG"),
    TEXT_OPTION("observed", "FILE.csv", "Lay the series measured on a real cluster over the simulated ones"),
    TEXT_OPTION("observed-start", "TIME", "The time in that file that is time 0 of the run; by default its first date"),
    { .name = NULL },
};

const Command report_command = {
    .about = { "report", "RESULT...", "Draw a result's charts and page again, or lay several runs over one another." },
    .operand_optional = true,
    .takes_many = true,
    .options = { report_options },
    .run = report,
};
