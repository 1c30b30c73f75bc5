#include "tests/tools/bench/generate.h"

#include <math.h>

enum { TRANSFERS = 20000, AT_ONCE = 2000 };
static const double smallest_bytes = 32e6, largest_bytes = 2e9;

GString *generate_transfers(double arrivals_per_s, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *csv = g_string_new("start_s,src,dst,bytes\n");
    double start_s = 0;
    for (int i = 0; i < TRANSFERS; i++) {
        if (i >= AT_ONCE)
            start_s -= log1p(-g_rand_double(random)) / arrivals_per_s;
        int source = g_rand_int_range(random, 0, GENERATED_HOSTS);
        int target = (source + g_rand_int_range(random, 1, GENERATED_HOSTS)) % GENERATED_HOSTS;
        double bytes = exp(g_rand_double_range(random, log(smallest_bytes), log(largest_bytes)));
        g_string_append_printf(csv, "%.6f,%d,%d,%.0f\n", start_s, source, target, bytes);
    }
    return csv;
}
