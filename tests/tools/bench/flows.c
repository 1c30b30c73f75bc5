/* Times a bandwidth solver on a list of transfers. Reading and writing files is not counted. */
#include <math.h>
#include <stdio.h>

#include "sim/util/units.h"
#include "tests/tools/bench/solver.h"

static bool is_host(const Platform *platform, double number)
{
    return number >= 0 && number < platform->racks * platform->hosts_per_rack && number == floor(number);
}

static const char *row_fault(const Platform *platform, const TransferRow *row, double earliest_s)
{
    if (!is_host(platform, row->source) || !is_host(platform, row->target) || row->source == row->target)
        return "src and dst must be two hosts of the racks, numbered from 0";
    if (row->start_s < earliest_s || row->start_s > 1e9)
        return "start_s must be from 0 to 1e9, and in rising order";
    return row->bytes >= 1 && row->bytes <= 1e15 ? NULL : "bytes must be from 1 to 1e15";
}

static bool check_rows(const char *path, const Platform *platform, const GArray *table, GError **error)
{
    const TransferRow *rows = (const void *)table->data;
    if (table->len == 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: there are no transfers", path);
        return false;
    }
    for (guint i = 0; i < table->len / TRANSFER_COLUMNS; i++) {
        const char *fault = row_fault(platform, &rows[i], i > 0 ? rows[i - 1].start_s : 0);
        if (fault) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: %s", path, i + 2, fault);
            return false;
        }
    }
    return true;
}

static bool parse_platform(char **words, Platform *platform, GError **error)
{
    guint64 racks = 0;
    guint64 hosts = 0;
    bool parsed = g_ascii_string_to_unsigned(words[0], 10, 1, 10000, &racks, error) &&
                  g_ascii_string_to_unsigned(words[1], 10, 1, 10000, &hosts, error) &&
                  units_parse_rate(words[2], &platform->nic_bytes_s, error) &&
                  units_parse_rate(words[3], &platform->uplink_bytes_s, error);
    platform->racks = (unsigned)racks;
    platform->hosts_per_rack = (unsigned)hosts;
    return parsed;
}

static bool time_solver(char **argv, GError **error)
{
    Platform platform = { 0 };
    g_autoptr(GArray) table = transfers_read_table(argv[1], TRANSFER_COLUMNS, error);
    if (!table || !parse_platform(argv + 2, &platform, error) || !check_rows(argv[1], &platform, table, error))
        return false;

    double cpu_s = 0;
    g_autofree double *finish_s = solver_replay(&platform, table, &cpu_s);

    g_autoptr(GString) finishes = g_string_new("finish_s\n");
    guint count = table->len / TRANSFER_COLUMNS;
    double last_s = 0;
    for (guint i = 0; i < count; i++) {
        last_s = fmax(last_s, finish_s[i]);
        g_string_append_printf(finishes, "%.9f\n", finish_s[i]);
    }
    printf("%.6f s of CPU: %u transfers, the last ends at %.6f s\n", cpu_s, count, last_s);
    return !argv[6] || g_file_set_contents(argv[6], finishes->str, -1, error);
}

int main(int argc, char **argv)
{
    if (argc != 6 && argc != 7) {
        fprintf(stderr, "usage: %s TRANSFERS.csv RACKS HOSTS_PER_RACK NIC_RATE UPLINK_RATE [FINISHES.csv]\n", argv[0]);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    if (time_solver(argv, &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 2;
}
