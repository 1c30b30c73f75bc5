/* The wanted values are from printed tables, or have a closed form. */
#include "analysis/studies/statistics/statistics.h"

#include <criterion/criterion.h>

Test(statistics, a_mean_has_students_interval_within_what_the_figure_can_be)
{
    Spread spread = statistics_spread((double[]){ 1, 2, 3, 4, 5 }, 5, 0, INFINITY);
    cr_assert(spread.count == 5 && spread.mean == 3 && spread.min == 1 && spread.max == 5);
    cr_assert_float_eq(spread.high, 3 + 2.776 * sqrt(0.5), 1e-3);
    cr_assert(isnan(statistics_spread((double[]){ 7 }, 1, 0, INFINITY).low));
    Spread wide = statistics_spread((double[]){ 0.1, 0.9 }, 2, 0, 1);
    cr_assert(wide.low == 0 && wide.high == 1);
}

Test(statistics, a_share_has_the_exact_binomial_interval)
{
    cr_assert_float_eq(statistics_share(3, 10).low, 0.0667, 1e-4);
    cr_assert_float_eq(statistics_share(3, 10).high, 0.6525, 1e-4);
    cr_assert_eq(statistics_share(0, 100).low, 0);
    cr_assert_float_eq(statistics_share(0, 100).high, 1 - pow(0.025, 0.01), 1e-9);
    cr_assert_float_eq(statistics_share(50000, 100000).high, 0.5 + 1.96 * sqrt(0.25 / 100000), 1e-5);
}

Test(statistics, a_quantile_lies_between_order_statistics)
{
    double ranks[100];
    for (int i = 0; i < 100; i++)
        ranks[i] = i + 1;
    Estimate median = statistics_quantile(ranks, 100, 0.5), most = statistics_quantile(ranks, 100, 1);
    cr_assert(median.value == 50 && median.low == 40 && median.high == 61);
    cr_assert(most.value == 100 && most.low == 100 && isnan(most.high));
    cr_assert(isnan(statistics_quantile(ranks, 100, 0.99).high));
}

Test(statistics, a_difference_must_outgrow_the_noise_and_the_number_of_tests)
{
    const double table[] = { 0, 0, 0, 0, 0, 1, 2, 3, 4, 5 }; /* p = 0.013 */
    cr_assert(statistics_rows_differ(table, 2, 5, 1));
    cr_assert_not(statistics_rows_differ(table, 2, 5, 6));
}

Test(statistics, two_seeds_that_agree_prove_nothing_and_three_do)
{
    cr_assert_not(statistics_rows_differ((double[]){ 1, 1, 2, 2 }, 2, 2, 1));
    cr_assert(statistics_rows_differ((double[]){ 1, 1, 1, 2, 2, 2 }, 2, 3, 5));
    cr_assert(statistics_rows_differ((double[]){ 1, 1, 1, 2, 2, 2, 3, 3, 3 }, 3, 3, 5));
    cr_assert_not(statistics_rows_differ((double[]){ 1, 1, 1, 1, 1, 1 }, 2, 3, 1));
}

Test(statistics, many_points_make_up_for_few_seeds)
{
    const double table[] = { 7000, 8000, 9000, 3700, 4000, 4300, 1900, 2000, 2100, 950, 1000, 1050, 230, 240, 250 };
    cr_expect(statistics_rows_differ(table, 5, 3, 5));
    cr_expect_not(statistics_rows_differ(table, 2, 3, 5));
    const double noise[] = { 5, 9, 7, 8, 4, 7, 6, 8, 9, 9, 5, 4, 7, 7, 3 };
    cr_expect_not(statistics_rows_differ(noise, 5, 3, 1));
}

enum { EVEN, SKEWED, COIN, RARE, ROUNDS, KINDS_OF_NOISE };

static double draw_noise(GRand *random, int kind)
{
    double even = g_rand_double(random);
    const double kinds[] = { [EVEN] = even,
                             [SKEWED] = -log(1 - even),
                             [COIN] = even < 0.5,
                             [RARE] = even < 0.12,
                             [ROUNDS] = floor(3 * even) * 600 + g_rand_double(random) };
    return kinds[kind];
}

/* A sweep has one figure of each kind, and its points differ in nothing. */
Test(statistics, noise_passes_for_a_difference_in_at_most_one_sweep_of_twenty)
{
    enum { SWEEPS = 1000, MOST_ROWS = 12, MOST_SEEDS = 10 };
    static const size_t row_counts[] = { 2, 3, 5, 8, MOST_ROWS }, seed_counts[] = { 2, 3, 4, MOST_SEEDS };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double table[MOST_ROWS * MOST_SEEDS];
    for (size_t shape = 0; shape < G_N_ELEMENTS(row_counts) * G_N_ELEMENTS(seed_counts); shape++) {
        size_t rows = row_counts[shape / G_N_ELEMENTS(seed_counts)],
               seeds = seed_counts[shape % G_N_ELEMENTS(seed_counts)];
        unsigned fooled = 0;
        for (int sweep = 0; sweep < SWEEPS; sweep++) {
            bool differs = false;
            for (int kind = 0; kind < KINDS_OF_NOISE; kind++) {
                for (size_t cell = 0; cell < rows * seeds; cell++)
                    table[cell] = draw_noise(random, kind);
                differs |= statistics_rows_differ(table, rows, seeds, KINDS_OF_NOISE);
            }
            fooled += differs;
        }
        /* 5% and chance. Three seeds of two points line up in 3% of sweeps for each unrelated figure with few values.
         */
        unsigned most = rows == 2 && seeds == 3 ? 100 : 65;
        cr_expect_leq(fooled, most, "%zu points, %zu seeds: %u of %d", rows, seeds, fooled, SWEEPS);
    }
}
