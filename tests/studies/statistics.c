/* The wanted values are from printed tables, or have a closed form. */
#include "analysis/studies/statistics.h"

#include <criterion/criterion.h>

Test(statistics, a_mean_has_students_interval_and_leaves_nulls_out)
{
    Spread spread = statistics_spread((double[]){ 1, 2, NAN, 3, 4, 5 }, 6);
    cr_assert(spread.count == 5 && spread.mean == 3 && spread.min == 1 && spread.max == 5);
    cr_assert_float_eq(spread.high, 3 + 2.776 * sqrt(0.5), 1e-3);
    cr_assert(isnan(statistics_spread((double[]){ 7 }, 1).low));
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
    const double differences[] = { 1, 2, 3, 4, 5 }; /* p = 0.013 */
    cr_assert(statistics_differ(differences, 5, 1));
    cr_assert_not(statistics_differ(differences, 5, 6));
    cr_assert_not(statistics_differ((double[]){ 0, 0 }, 2, 1));
    cr_assert(statistics_differ((double[]){ 2, 2 }, 2, 100));
}

Test(statistics, many_points_make_up_for_few_seeds)
{
    const double table[] = { 7000, 8000, 9000, 3700, 4000, 4300, 1900, 2000, 2100, 950, 1000, 1050, 230, 240, 250 };
    cr_expect(statistics_rows_differ(table, 5, 3, 4, 0, 50));
    cr_expect_not(statistics_rows_differ(table, 2, 3, 1, 0, 50));
    const double noise[] = { 5, 9, 7, 8, 4, 7, 6, 8, 9, 9, 5, 4, 7, 7, 3 };
    cr_expect_not(statistics_rows_differ(noise, 5, 3, 4, 2, 10));
}
