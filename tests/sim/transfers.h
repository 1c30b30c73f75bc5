/* Replays a list of transfers (tests/cases/flows/README.md) on racks of hosts. Shared by the tests and the benchmark.
 */
#pragma once

#include <glib.h>

typedef struct {
    unsigned racks;
    unsigned hosts_per_rack;
    double nic_bytes_s;
    double uplink_bytes_s;
} Platform;

/* The numbers under a CSV file's header, row after row, as doubles. NULL on error. */
GArray *transfers_read_table(const char *path, unsigned columns, GError **error);
/* Takes rows of start_s,src,dst,bytes in order of start. Gives each row's finishing time in seconds. */
double *transfers_replay(const Platform *platform, const GArray *table);
