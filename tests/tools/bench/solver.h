/* The bandwidth solver that flows.c times: ours in bench_flows, SimGrid's in bench_simgrid. */
#pragma once

#include "tests/sim/transfers.h"

typedef struct {
    double start_s, source, target, bytes;
} TransferRow;

enum { TRANSFER_COLUMNS = sizeof(TransferRow) / sizeof(double) };

/* As transfers_replay. `cpu_s` is the time of simulating alone. */
double *solver_replay(const Platform *platform, const GArray *table, double *cpu_s);
