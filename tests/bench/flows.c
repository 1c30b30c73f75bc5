/* Times the bandwidth solver on a list of transfers. Reading the file is not counted. */
#include <stdio.h>
#include <time.h>

#include "sim/units.h"
#include "tests/sim/transfers.h"

int main(int argc, char **argv)
{
    if (argc != 6) {
        fprintf(stderr, "usage: %s TRANSFERS.csv RACKS HOSTS_PER_RACK NIC_RATE UPLINK_RATE\n", argv[0]);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) table = transfers_read_table(argv[1], 4, &error);
    guint64 racks = 0;
    guint64 hosts = 0;
    Platform platform = { 0 };
    if (!table || !g_ascii_string_to_unsigned(argv[2], 10, 1, 10000, &racks, &error) ||
        !g_ascii_string_to_unsigned(argv[3], 10, 1, 10000, &hosts, &error) ||
        !units_parse_rate(argv[4], &platform.nic_bytes_s, &error) ||
        !units_parse_rate(argv[5], &platform.uplink_bytes_s, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    platform.racks = (unsigned)racks;
    platform.hosts_per_rack = (unsigned)hosts;

    clock_t before = clock();
    g_autofree double *finish_s = transfers_replay(&platform, table);
    double cpu_ms = 1e3 * (double)(clock() - before) / CLOCKS_PER_SEC;

    double last_s = 0;
    for (guint i = 0; i < table->len / 4; i++)
        last_s = fmax(last_s, finish_s[i]);
    printf("%u transfers, the last ends at %.6f s; %.1f ms of CPU\n", table->len / 4, last_s, cpu_ms);
    return 0;
}
