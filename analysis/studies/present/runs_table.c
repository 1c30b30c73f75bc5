#include "analysis/studies/present/runs_table.h"

#include "analysis/metrics/metrics.h"

json_t *runs_table_row(const Study *study, const StudyRun *run)
{
    g_autoptr(json_t) summary = json_loads(run->json, 0, NULL);
    json_t *row = json_object();
    json_object_update(row, json_object_get(summary, "values"));
    json_object_set(row, "seed", json_object_get(summary, "seed"));
    for (const Metric *metric = metrics; metric->key; metric++) {
        json_t *figure = json_object_get(summary, metric->key);
        json_object_set(row, metric->key, figure ? figure : json_null());
    }
    json_int_t failed = 0;
    for (size_t line = 0; line <= study->requirement_count; line++)
        failed += run->failures[line] != NULL;
    json_object_set_new(row, "expect_failed", json_integer(failed));
    json_object_set_new(row, "error", json_text(run->error));
    for (size_t i = 0; i < study->metric_count; i++)
        if (study->metrics[i].tier || study->metrics[i].is_own)
            json_object_set_new(row, study->metrics[i].key,
                                metric_value_json(metric_value_of(study->metrics[i].unit, run->figures[i])));
    return row;
}

static void write_csv_line(json_t *row, bool is_header, FILE *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    EACH_MEMBER (row, name, cell) {
        if (is_header || json_is_string(cell))
            export_append_csv_text(line, is_header ? name : json_string_value(cell));
        else if (json_is_integer(cell))
            g_string_append_printf(line, "%" JSON_INTEGER_FORMAT, json_integer_value(cell));
        else if (json_is_real(cell))
            metric_value_append_plain(line, (MetricValue){ .unit = UNIT_RATIO, .number = json_real_value(cell) });
        g_string_append_c(line, ',');
    }
    line->str[line->len - 1] = '\n';
    fputs(line->str, stream);
}

void runs_table_write(const Study *study, ExportFormat format, FILE *stream)
{
    for (size_t i = 0; i < study->run_count && !ferror(stream); i++) {
        g_autoptr(json_t) row = runs_table_row(study, &study->runs[i]);
        if (format == EXPORT_JSON) {
            g_autofree char *line = json_to_text(row, false);
            fprintf(stream, "%s\n%s%s", i ? "," : "[", line, i + 1 == study->run_count ? "\n]\n" : "");
            continue;
        }
        if (i == 0)
            write_csv_line(row, true, stream);
        write_csv_line(row, false, stream);
    }
}
