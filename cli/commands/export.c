#include "analysis/store/export.h"

#include "analysis/store/result_file.h"
#include "analysis/studies/present/runs_table.h"
#include "cli/command.h"

static bool export_runs(const char *path, ExportFormat format, GError **error)
{
    g_autoptr(Study) study = study_read(path, error);
    if (study)
        runs_table_write(study, format, stdout);
    return study != NULL;
}

static bool export(Call *call, GError **error)
{
    char *table_name = NULL, *format_name = NULL;
    g_autofree char *run_tables = g_strjoinv("|", (char **)export_table_names);
    g_autofree char *tables = g_strconcat(run_tables, "|runs", NULL);
    g_auto(GStrv) table_names = g_strsplit(tables, "|", -1);
    const GOptionEntry entries[] = {
        { "table", 0, 0, G_OPTION_ARG_FILENAME, &table_name, "The table to print", tables },
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "The default is csv", "csv|json" },
        { .long_name = NULL },
    };
    if (!command_parse(call, entries, error))
        return false;
    if (!table_name)
        return input_error(call->command->name, error, "choose a table with --table %s", tables);
    int table = 0, format = EXPORT_CSV;
    if (!command_choose("table", table_name, (const char *const *)table_names, &table, error) ||
        (format_name && !command_choose("format", format_name, export_format_names, &format, error)))
        return false;
    if (!export_table_names[table])
        return export_runs(*call->operands, (ExportFormat)format, error);

    g_autoptr(Record) record = result_file_read(*call->operands, error);
    if (!record)
        return false;
    export_write(record, (ExportTable)table, (ExportFormat)format, stdout);
    return true;
}

const Command export_command = {
    .name = "export",
    .operand = "RESULT",
    .summary = "Print a table from a results folder or its results.h5.",
    .run = export,
};
