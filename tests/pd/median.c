#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>

#include "models/pd/statistics/median.h"
#include "sim/kernel/random.h"

Test(median, is_the_middle_of_the_last_five_samples)
{
    enum { SAMPLES = 20 };
    g_autoptr(Random) random = random_new(1, "median");
    for (int series = 0; series < 500; series++) {
        Median median = { .count = 0 };
        double samples[SAMPLES];
        for (size_t count = 1; count <= SAMPLES; count++) {
            samples[count - 1] = random_below(random, 6);
            median_add(&median, samples[count - 1]);
            size_t used = MIN(count, MEDIAN_WINDOW);
            g_autofree double *window = g_memdup2(samples + count - used, used * sizeof(double));
            cr_assert_eq(median.value, gsl_stats_median(window, 1, used), "series %d, sample %zu", series, count);
        }
    }
}
