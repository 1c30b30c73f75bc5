#include "analysis/studies/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#define EACH_TAIL 0.025

static double standard_error(const double *figures, size_t count)
{
    return gsl_stats_sd(figures, 1, count) / sqrt((double)count);
}

Spread statistics_spread(const double *figures, size_t count)
{
    Spread spread = { NAN, NAN, NAN, NAN, NAN, 0 };
    g_autofree double *known = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (!isnan(figures[i]))
            known[spread.count++] = figures[i];
    if (spread.count == 0)
        return spread;
    spread.mean = gsl_stats_mean(known, 1, spread.count);
    gsl_stats_minmax(&spread.min, &spread.max, known, 1, spread.count);
    if (spread.count > 1) {
        double margin = gsl_cdf_tdist_Qinv(EACH_TAIL, (double)spread.count - 1) * standard_error(known, spread.count);
        spread.low = spread.mean - margin;
        spread.high = spread.mean + margin;
    }
    return spread;
}

/* By bisection: GSL's own inverse gives up on large counts. */
static double least_plausible_share(size_t hits, size_t count)
{
    double low = 0, high = 1;
    for (int halving = 0; hits > 0 && halving < 48; halving++) {
        double middle = (low + high) / 2;
        *(gsl_cdf_binomial_Q((unsigned)hits - 1, middle, (unsigned)count) < EACH_TAIL ? &low : &high) = middle;
    }
    return low;
}

Estimate statistics_share(size_t hits, size_t count)
{
    if (count == 0)
        return (Estimate){ NAN, NAN, NAN };
    return (Estimate){ (double)hits / (double)count, least_plausible_share(hits, count),
                       1 - least_plausible_share(count - hits, count) };
}

Estimate statistics_quantile(const double *sorted, size_t count, double share)
{
    Estimate estimate = { NAN, NAN, NAN };
    if (count == 0)
        return estimate;
    estimate.value = sorted[(size_t)ceil(share * (double)count - 1e-9) - 1];
    for (unsigned i = 0; i < count && isnan(estimate.high); i++) {
        /* The chance that the true quantile lies below sorted[i]. */
        double below = share < 1 ? gsl_cdf_binomial_P(i, share, (unsigned)count) : 0;
        if (below <= EACH_TAIL)
            estimate.low = sorted[i];
        if (below >= 1 - EACH_TAIL)
            estimate.high = sorted[i];
    }
    return estimate;
}

bool statistics_differ(const double *differences, size_t count, double tests)
{
    if (count < 2)
        return false;
    double mean = fabs(gsl_stats_mean(differences, 1, count)), error = standard_error(differences, count);
    return error == 0 ? mean > 0 : gsl_cdf_tdist_Q(mean / error, (double)count - 1) < EACH_TAIL / tests;
}

bool statistics_rows_differ(const double *table, size_t rows, size_t count, size_t low, size_t high, double tests)
{
    g_autofree double *differences = g_new(double, count);
    for (size_t seed = 0; seed < count; seed++)
        differences[seed] = table[high * count + seed] - table[low * count + seed];
    if (count < 2 || rows <= 2)
        return statistics_differ(differences, count, tests);
    /* Either test may say yes, so each gets half of the level. */
    if (statistics_differ(differences, count, 2 * tests))
        return true;
    double mean = gsl_stats_mean(table, 1, rows * count);
    double squares = gsl_stats_tss_m(table, 1, rows * count, mean);
    for (size_t row = 0; row < rows; row++)
        squares -= (double)count * pow(gsl_stats_mean(table + row * count, 1, count) - mean, 2);
    for (size_t seed = 0; seed < count; seed++)
        squares -= (double)rows * pow(gsl_stats_mean(table + seed, count, rows) - mean, 2);
    double freedom = (double)((rows - 1) * (count - 1));
    double error = fmax(sqrt(2 * fmax(squares, 0) / freedom / (double)count), standard_error(differences, count));
    return error > 0 &&
           gsl_cdf_tdist_Q(fabs(gsl_stats_mean(differences, 1, count)) / error, freedom) < EACH_TAIL / (2 * tests);
}
