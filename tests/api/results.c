#include <math.h>

#include "sim/util/json.h"
#include "tests/api/harness.h"

TestSuite(results, .init = enter_scratch, .fini = leave_scratch);

/* `printed` is the cell as export has it, which rounds numbers. */
static bool is_cell(const ShardsimColumn *column, size_t row, const json_t *printed)
{
    const void *cell = (const char *)column->first + row * column->stride;
    if (column->type == SHARDSIM_COLUMN_NAME) {
        uint32_t name = *(const uint32_t *)cell;
        return name == UINT32_MAX
                   ? json_is_null(printed)
                   : name < column->name_count && g_strcmp0(column->names[name], json_string_value(printed)) == 0;
    }
    if (column->type == SHARDSIM_COLUMN_BOOL)
        return *(const bool *)cell == json_is_true(printed);
    double number = column->type == SHARDSIM_COLUMN_DOUBLE   ? *(const double *)cell
                    : column->type == SHARDSIM_COLUMN_UINT32 ? *(const uint32_t *)cell
                                                             : (double)*(const uint64_t *)cell;
    return json_is_null(printed) ? isnan(number) : fabs(number - json_number_value(printed)) <= 1e-3 + 1e-6 * number;
}

static void assert_tables_are_exported(ShardsimResult *result, size_t table_count)
{
    cr_assert_null(shardsim_result_table_name_at(result, table_count));
    for (size_t i = 0; i < table_count; i++) {
        const char *name = shardsim_result_table_name_at(result, i);
        g_autofree char *line = g_strconcat("export saved --format=json --table=", name, NULL);
        g_autoptr(ShardsimResult) export = result_of(line, NULL);
        g_autoptr(json_t) rows = json_loads(shardsim_result_text(export), 0, NULL);
        const ShardsimTable *table = shardsim_result_table(result, name, NULL);
        cr_assert_eq(table, shardsim_result_table(result, name, NULL));
        cr_assert(json_array_size(rows) > 0 || g_str_equal(name, "figures"), "%s", name); /* only a plug-in has any */
        EACH_ELEMENT (rows, row) {
            size_t index = 0;
            EACH_MEMBER (row, key, printed) {
                const ShardsimColumn *column = shardsim_table_column_at(table, index++);
                if (!g_str_equal(column->name, key) || column->row_count != json_array_size(rows) ||
                    !is_cell(column, row_index, printed))
                    cr_assert_fail("%s, row %zu, %s", name, row_index, key);
            }
            g_assert(!shardsim_table_column_at(table, index));
        }
    }
}

static void assert_opens_as_it_was(const char *line, const char *text, size_t table_count)
{
    g_autoptr(ShardsimResult) made = result_of(line, text), opened = shardsim_result_open("saved", NULL);
    cr_assert(opened);
    cr_expect_str_eq(shardsim_result_folder(made), "saved");
    cr_expect_str_eq(shardsim_result_command(opened), shardsim_result_command(made));
    cr_expect_str_eq(shardsim_result_json(opened), shardsim_result_json(made));
    cr_expect_str_eq(shardsim_result_text(opened), shardsim_result_text(made));
    cr_expect_eq(shardsim_result_status(opened), shardsim_result_status(made));
    assert_tables_are_exported(made, table_count);
    assert_tables_are_exported(opened, table_count);
}

Test(results, a_run_has_the_tables_of_export_and_opens_again)
{
    assert_opens_as_it_was("run --output=saved --no-report", SMALL "expect: [lost_shards == 1, moves < 99]\n", 6);
}

Test(results, a_study_has_its_runs_and_opens_again)
{
    assert_opens_as_it_was(
        "sweep --vary=nodes.n.count=1,4 --vary=start=aged,fresh --seeds=2 --output=saved --no-report", SMALL, 1);
}

Test(results, files_are_made_in_memory)
{
    g_autoptr(ShardsimResult) result = result_of("run --runbook", SMALL "expect: [lost_shards == 1]\n");
    cr_expect(strstr(shardsim_result_failure_at(result, 0), "s.yaml:4:10: expect failed"));
    cr_expect_null(shardsim_result_failure_at(result, 1));
    size_t size = 0;
    const char *page = shardsim_result_file(result, "report.html", &size, NULL);
    cr_expect(size == strlen(page) && strstr(page, "<svg"));
    cr_expect(shardsim_result_file(result, "runbook.md", NULL, NULL));
    g_autoptr(ShardsimError) file = NULL, table = NULL, folder = NULL;
    cr_assert_null(shardsim_result_file(result, "remedy.yaml", NULL, &file));
    cr_expect_str_eq(shardsim_error_message(file), "remedy.yaml: this result of run has no such file");
    cr_assert_null(shardsim_result_table(result, "move", &table));
    cr_expect_str_eq(shardsim_error_message(table), "no table \"move\"; did you mean \"moves\"?");
    cr_assert_null(shardsim_result_open("nowhere", &folder));
    cr_expect_eq(shardsim_error_status(folder), SHARDSIM_STATUS_BAD_INPUT);

    cr_assert(shardsim_result_save(result, "saved", false, NULL));
    g_autoptr(ShardsimResult) report = result_of("report saved", NULL), example = result_of("examples drain", NULL);
    cr_expect_str_eq(shardsim_result_file(report, "report.html", NULL, NULL), page);
    cr_expect(strstr(shardsim_result_text(example), "nodes:"));
    cr_expect_not(shardsim_result_save(example, "saved", true, NULL));
    cr_expect_null(shardsim_result_table(example, "moves", NULL));
    assert_says("ls . saved | xargs", 0, ".: loss.yaml saved saved: results.h5 runbook.md summary.json\n");
}
