#include <time.h>

#include "tests/tools/bench/solver.h"

double *solver_replay(const Platform *platform, const GArray *table, double *cpu_s)
{
    clock_t before = clock();
    double *finish_s = transfers_replay(platform, table);
    *cpu_s = (double)(clock() - before) / CLOCKS_PER_SEC;
    return finish_s;
}
