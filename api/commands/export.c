#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for fopencookie
#include "analysis/store/export.h"

#include "analysis/store/result_file.h"
#include "analysis/studies/present/runs_table.h"
#include "api/call/call.h"
#include "api/call/gate.h"
#include "sim/util/choose.h"

/* Those of export_table_names, and then a study's. */
#define TABLES "moves|nodes|cluster|placement|events|figures|runs"

typedef struct {
    const ShardsimRequest *request;
    GString *text; /* takes what no host does */
    bool is_refused;
} Sink;

static ssize_t hand_over(void *cookie, const char *bytes, size_t size)
{
    Sink *sink = cookie;
    if (!sink->request->write) {
        g_string_append_len(sink->text, bytes, (gssize)size);
    } else if (!sink->is_refused) {
        gate_leave();
        sink->is_refused = !sink->request->write(sink->request->write_context, bytes, size);
        gate_enter();
    }
    return sink->is_refused ? 0 : (ssize_t)size;
}

static bool export(Call *call, GError **error)
{
    const char *table_name = call_text(call, "table"), *format_name = call_text(call, "format");
    if (!table_name)
        return input_error(call->name, error, "choose a table with --table " TABLES);
    g_auto(GStrv) table_names = g_strsplit(TABLES, "|", -1);
    int table = 0, format = EXPORT_CSV;
    if (!choose("table", table_name, (const char *const *)table_names, &table, error) ||
        (format_name && !choose("format", format_name, export_format_names, &format, error)))
        return false;
    g_autoptr(Record) record = export_table_names[table] ? result_file_read(*call->operands, error) : NULL;
    g_autoptr(Study) study = export_table_names[table] ? NULL : study_read(*call->operands, error);
    if (!record && !study)
        return false;

    Sink sink = { call->request, .text = g_string_new(NULL) };
    FILE *stream = fopencookie(&sink, "w", (cookie_io_functions_t){ .write = hand_over });
    g_assert(stream);
    if (record)
        export_write(record, (ExportTable)table, (ExportFormat)format, stream);
    else
        runs_table_write(study, (ExportFormat)format, stream);
    (void)fclose(stream);
    result_set_document(call->result, g_string_free(sink.text, FALSE));
    return true;
}

static const ShardsimOption options[] = {
    TEXT_OPTION("table", TABLES, "The table to print"),
    TEXT_OPTION("format", "csv|json", "The default is csv"),
    { .name = NULL },
};

const Command export_command = {
    .about = { "export", "RESULT", "Print a table from a results folder or its results.h5." },
    .options = { options },
    .run = export,
};
